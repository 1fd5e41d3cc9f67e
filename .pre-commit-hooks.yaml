- id: kmp-sepcheck
  name: kmp-sepcheck
  description: Reports what kotlin.kmp.separateCompilation changes
  entry: tools/pre-commit --format concise
  # `rust` would build the program without its lock file.
  language: script
  files: \.(kt|kts|java|gradle|properties|toml)$|(^|/)kmp-project\.json$
  # An edit in one file can change what another one calls.
  pass_filenames: false

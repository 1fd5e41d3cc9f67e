- id: kmp-sepcheck
  name: kmp-sepcheck
  description: Reports what kotlin.kmp.separateCompilation changes
  entry: kmp-sepcheck --format concise
  # `rust` would build the program without its lock file.
  language: system
  files: \.(kt|kts|java|gradle|properties|toml)$|(^|/)kmp-project\.json$
  # An edit in one file can change what another one calls.
  pass_filenames: false

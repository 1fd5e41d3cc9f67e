name: kmp-sepcheck
description: Reports what kotlin.kmp.separateCompilation changes in a Kotlin Multiplatform project
inputs:
  project:
    description: The project's folder
    default: .
  format:
    description: The report's format
    default: github
  arguments:
    description: Other options, separated by blanks or line breaks
    default: ""
runs:
  using: composite
  steps:
    - name: Fetch the released program
      id: release
      shell: bash
      env:
        REPOSITORY: ${{ github.server_url }}/${{ github.action_repository }}
        TAG: ${{ github.action_ref }}
      run: |
        if [[ $TAG == v* ]] && "$GITHUB_ACTION_PATH/tools/fetch-release" "$REPOSITORY" "$TAG" "$RUNNER_TEMP/kmp-sepcheck"; then
          echo "found=true" >>"$GITHUB_OUTPUT"
        fi
    - name: Identify this version
      id: version
      shell: bash
      working-directory: ${{ github.action_path }}
      run: |
        sources=$(find Cargo.* build.rs proto src docs -type f | sort | git hash-object --stdin-paths)
        echo "digest=$(git hash-object --stdin <<<"$sources")" >>"$GITHUB_OUTPUT"
        echo "image=${ImageOS:-$RUNNER_OS}-$RUNNER_ARCH" >>"$GITHUB_OUTPUT"
    - id: cache
      if: steps.release.outputs.found != 'true'
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/kmp-sepcheck
        key: kmp-sepcheck-${{ steps.version.outputs.image }}-${{ steps.version.outputs.digest }}
    - name: Build kmp-sepcheck
      if: steps.release.outputs.found != 'true' && steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: cargo install --locked --path "$GITHUB_ACTION_PATH" --root "$RUNNER_TEMP/kmp-sepcheck"
    # Saved before the check, because findings fail the job, and a failed job saves nothing at its end.
    - if: steps.release.outputs.found != 'true' && steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/kmp-sepcheck
        key: ${{ steps.cache.outputs.cache-primary-key }}
    - name: Check
      shell: bash
      env:
        PROJECT: ${{ inputs.project }}
        FORMAT: ${{ inputs.format }}
        ARGUMENTS: ${{ inputs.arguments }}
      run: |
        read -ra arguments <<<"${ARGUMENTS//$'\n'/ }"
        "$RUNNER_TEMP/kmp-sepcheck/bin/kmp-sepcheck" --project "$PROJECT" --format "$FORMAT" "${arguments[@]}"

name: MemHooks check
description: Annotate the lines of a pull request that repeat a reverted change or undo a fix.

inputs:
  range:
    description: The commits to check, as A..B. By default, those of the pull request or the push.
    default: ""
  fail:
    description: Whether a warning fails the step.
    default: "true"

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v5
      with:
        python-version: "3.11"
        update-environment: false
    - name: Install
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -I -m venv "$RUNNER_TEMP/memhooks"
        source "$RUNNER_TEMP"/memhooks/*/activate
        python -I -m pip install --quiet "$GITHUB_ACTION_PATH"
    - name: Check
      shell: bash
      env:
        RANGE: ${{ inputs.range }}
        BASE: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha || github.event.before }}
        TIP: ${{ github.event.pull_request.head.sha || github.sha }}
        FAIL: ${{ inputs.fail }}
      run: |
        source "$RUNNER_TEMP"/memhooks/*/activate
        # A new branch has no commit before it, and a forced push may have dropped that one.
        git cat-file -e "$BASE^{commit}" 2>/dev/null || BASE="$TIP~1"
        status=0
        memhooks check --format github -- "${RANGE:-$BASE..$TIP}" >"$RUNNER_TEMP/memhooks.txt" || status=$?
        cat "$RUNNER_TEMP/memhooks.txt"
        if [ "$FAIL" = false ] && grep -q '^::warning ' "$RUNNER_TEMP/memhooks.txt"; then status=0; fi
        exit "$status"

name: qamesh
description: Run browser tests written in plain English, or merge the results of their shards.

inputs:
  command:
    description: run or merge
    default: run
  paths:
    description: Flow files, folders or patterns, one a line; for merge, the shards' JSON files
    required: true
  base-url:
    description: The URL to run against
  shard:
    description: The part of the flows to run, such as 2/4
  wait-for:
    description: A URL, or a path on the base URL, that must answer with a 2xx before the run starts
  args:
    description: More arguments, one a line, such as --html=report.html
  working-directory:
    description: The folder that has qamesh.yaml
    default: .

runs:
  using: composite
  steps:
    - uses: actions/setup-go@v6
      with:
        go-version-file: ${{ github.action_path }}/go.mod
        cache: false
    - name: Build qamesh
      shell: bash
      working-directory: ${{ github.action_path }}
      run: |
        CGO_ENABLED=0 GOWORK=off go build -o "$RUNNER_TEMP/qamesh-bin/" ./cmd/qamesh
        echo "$RUNNER_TEMP/qamesh-bin" >>"$GITHUB_PATH"
    - name: Run qamesh
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      # An input that stood in the script itself could run commands.
      env:
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_BASE_URL: ${{ inputs.base-url }}
        INPUT_SHARD: ${{ inputs.shard }}
        INPUT_WAIT_FOR: ${{ inputs.wait-for }}
        INPUT_ARGS: ${{ inputs.args }}
      run: |
        case $INPUT_COMMAND in run | merge) ;; *) echo "qamesh: the command must be run or merge" >&2 && exit 2 ;; esac
        words=("$INPUT_COMMAND")
        add() { while read -r line; do [ -z "$line" ] || words+=("$line"); done <<<"${1//$'\r'/}"; }
        [ -z "$INPUT_BASE_URL" ] || words+=("--base-url=$INPUT_BASE_URL")
        [ -z "$INPUT_SHARD" ] || words+=("--shard=$INPUT_SHARD")
        [ -z "$INPUT_WAIT_FOR" ] || words+=("--wait-for=$INPUT_WAIT_FOR")
        add "$INPUT_ARGS"
        add "--"
        add "$INPUT_PATHS"
        exec qamesh "${words[@]}"

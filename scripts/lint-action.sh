#!/bin/sh
# Checks action.yml and the example workflow. actionlint reads an action only where a workflow of the same repository uses it.
# Usage: lint-action.sh FOLDER_OF_ACTIONLINT
set -eu
PATH=$1:$PATH
repository=$(mktemp -d)
trap 'rm -rf "$repository"' EXIT
mkdir -p "$repository/.git" "$repository/.github/workflows"
cp action.yml "$repository"
sed 's|uses: your-org/qamesh@.*|uses: ./|' examples/ci/github.yml >"$repository/.github/workflows/github.yml"
cd "$repository"
actionlint

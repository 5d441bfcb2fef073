#!/bin/sh
# Installs what exported projects need into the folder $1, and runs them. FRAMEWORKS may name only some.
set -eu
runtime=services/codegen/internal/project/runtime

if ! command -v chromedriver >/dev/null; then
	echo "Installing Debian's chromium-driver"
	sudo=$([ "$(id -u)" = 0 ] || echo sudo)
	$sudo apt-get update -q
	$sudo apt-get install -y -q chromium-driver
fi
[ -x "$1/bin/pip" ] || python3 -m venv "$1"
"$1/bin/pip" install -q -r $runtime/playwright-python/requirements.txt -r $runtime/selenium-python/requirements.txt

PATH="$1/bin:$PATH" CHROMEDRIVER_PATH=$(command -v chromedriver) FRAMEWORKS="${FRAMEWORKS:-playwright-ts playwright-python selenium-python selenium-java}" \
	go test -count=1 -vet=off -parallel 2 -timeout 60m -v -run TestExports ./e2e

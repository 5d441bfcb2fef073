#!/bin/sh
# Lints and type-checks the support files of exported projects, with tools that it installs into the folder $1.
set -eu
tools=$1
cd services/codegen/internal/project/runtime
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

if ! python3 -c 'import ensurepip' 2>/dev/null || ! command -v mvn >/dev/null; then
	echo "Installing Debian's python3-venv and maven"
	$([ "$(id -u)" = 0 ] || echo sudo) apt-get install -y -q python3-venv maven default-jdk-headless
fi

npx oxlint --deny-warnings playwright-ts
npx tsc -p ../tsconfig.json

[ -x "$tools/bin/pip" ] || python3 -m venv "$tools"
"$tools/bin/pip" install -q --no-compile --disable-pip-version-check ruff==0.17.8 mypy==2.5.0 -r playwright-python/requirements.txt -r selenium-python/requirements.txt
"$tools/bin/ruff" check --no-cache .
for each in playwright-python selenium-python; do
	"$tools/bin/mypy" --strict --cache-dir "$tools/mypy" python/support.py $each/*.py
done

cp -R selenium-java/. "$work"
mvn -B -q -f "$work/pom.xml" -Dmaven.compiler.failOnWarning -Dmaven.compiler.showWarnings test-compile

#!/bin/sh
# Runs flows on Selenium's own Grid, from Maven, with Debian's chromedriver.
# Usage: test-grid.sh DIR
set -eu

if ! command -v chromedriver >/dev/null || ! command -v mvn >/dev/null; then
	echo "Installing Debian's chromium-driver and maven"
	$([ "$(id -u)" = 0 ] || echo sudo) apt-get install -y -q --no-install-recommends chromium-driver maven default-jdk-headless
fi
mkdir -p "$1"
cat >"$1/pom.xml" <<'POM'
<project>
  <modelVersion>4.0.0</modelVersion><groupId>qamesh</groupId><artifactId>grid</artifactId><version>1</version>
  <dependencies><dependency><groupId>org.seleniumhq.selenium</groupId><artifactId>selenium-grid</artifactId><version>4.40.0</version></dependency></dependencies>
</project>
POM
mvn -B -q -f "$1/pom.xml" dependency:copy-dependencies -DoutputDirectory=jars
GRID_JARS="$1/jars" go test -count=1 -vet=off -v -run TestSeleniumsOwnGrid ./e2e

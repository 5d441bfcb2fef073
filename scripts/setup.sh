#!/bin/sh
# Installs, from Debian's packages, what "qamesh doctor" says is missing.
# Usage: setup.sh [QAMESH]
# Without QAMESH it goes by PATH, and so can run while qamesh is being built.
set -eu

guess() {
	command -v chromium-headless-shell || command -v chromium || command -v google-chrome || echo "MISSING  browser"
	command -v ffmpeg || echo "warning  ffmpeg"
	command -v tesseract || echo "warning  ocr"
}

report=$("${1:-guess}" doctor 2>/dev/null) || true
packages=
case $report in *"MISSING  browser"*) packages="chromium-headless-shell fonts-liberation" ;; esac
case $report in *"warning  ffmpeg"*) packages="${packages:+$packages }ffmpeg" ;; esac
case $report in *"warning  ocr"*) packages="${packages:+$packages }tesseract-ocr" ;; esac

if [ -n "$packages" ] && command -v apt-get >/dev/null; then
	sudo=
	[ "$(id -u)" = 0 ] || sudo=sudo
	echo "Installing with ${sudo:+sudo }apt-get: $packages"
	# shellcheck disable=SC2086 # One word for each package.
	{ $sudo apt-get update -qq && $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends $packages; } >/dev/null ||
		echo "Could not install them." >&2
fi
[ $# = 0 ] || "$1" doctor

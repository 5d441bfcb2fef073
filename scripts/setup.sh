#!/bin/sh
# Installs, from Debian's packages, what "qamesh doctor" says is missing.
# Usage: setup.sh QAMESH
set -eu

report=$("$1" doctor 2>/dev/null) || true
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
"$1" doctor

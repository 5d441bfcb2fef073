#!/bin/sh
# Installs the real servers and tools that the tests use, if they are missing, and names those that cannot be had.
# Usage: servers.sh TOOLS [report|packages]
# With "report" it installs nothing, and with "packages" it compiles nothing. libs/testbed looks in the same places.
set -eu

tools=$1
prefix=$tools/servers
# SeaweedFS 4.18 holds every write for its first 15 s.
pinned="mailpit=1.30.1 seaweedfs=4.09 kubernetes-helm=4.2.0 docker-compose=5.5.1"

have() {
	for each in "$prefix/bin/$1" "$tools/bin/$1" /usr/lib/postgresql/*/bin/"$1"; do
		[ ! -x "$each" ] || return 0
	done
	command -v "$1" >/dev/null
}

from_debian() {
	packages=
	have initdb || packages=postgresql
	have redis-server || packages="${packages:+$packages }redis-server"
	servers=$packages
	for pair in firefox-esr:firefox-esr Xvfb:xvfb openbox:openbox dbus-daemon:dbus-daemon /usr/libexec/at-spi-bus-launcher:at-spi2-core mousepad:mousepad gtk-builder-tool:libgtk-3-bin xmessage:x11-utils; do
		have "${pair%:*}" || packages="${packages:+$packages }${pair#*:}"
	done
	[ -n "$packages" ] && command -v apt-get >/dev/null || return 0
	sudo=
	[ "$(id -u)" = 0 ] || sudo=sudo
	echo "Installing with ${sudo:+sudo }apt-get: $packages"
	# shellcheck disable=SC2086 # One word for each package.
	get() { $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends -o DPkg::Lock::Timeout=120 $packages >/dev/null; }
	# The lists are often fresh already.
	get 2>/dev/null || { $sudo apt-get update -qq && get; } || return 0
	# Debian starts a server that it installs, now and at every boot. The tests start their own.
	for each in $servers; do
		{ $sudo service "$each" stop && $sudo update-rc.d "$each" disable; } >/dev/null || echo "Could not turn off the service $each." >&2
	done
}

from_conda() {
	packages=
	for each in $pinned; do
		ls "$prefix/conda-meta/${each%=*}-${each#*=}"-*.json >/dev/null 2>&1 || packages="${packages:+$packages }$each"
	done
	[ -n "$packages" ] && command -v micromamba >/dev/null || return 0
	echo "Installing from conda-forge into .tools: $packages"
	verb=create
	[ ! -d "$prefix/conda-meta" ] || verb=install
	# shellcheck disable=SC2086 # One word for each package.
	micromamba $verb -y -q -p "$prefix" --override-channels -c conda-forge $packages >/dev/null || true
}

# need PROGRAM WHAT REMEDY
need() { have "$1" || echo "SKIPPING the tests that need $2: $1 is missing. $3."; }

if [ "${2:-}" != report ]; then
	from_conda &
	# Go leaves it alone if it is already at the version in go.mod.
	[ "${2:-}" = packages ] || GOWORK=off go build -o "$tools/bin/nats-server" github.com/nats-io/nats-server/v2 &
	from_debian
	wait
fi
[ "${2:-}" != packages ] || exit 0

need initdb PostgreSQL "Install postgresql"
need redis-server Redis "Install it"
need firefox-esr Firefox "Install it"
for each in Xvfb openbox dbus-daemon /usr/libexec/at-spi-bus-launcher mousepad gtk-builder-tool xmessage; do
	need "$each" "a desktop" "Install xvfb, openbox, dbus-daemon, at-spi2-core, mousepad, libgtk-3-bin and x11-utils"
done
need nats-server "a NATS cluster" "Run make servers to see why it does not build"
conda="Put micromamba on PATH and run make servers"
need weed S3 "$conda"
need mailpit Mailpit "$conda"
need helm Helm "$conda"
need docker-compose Compose "$conda"

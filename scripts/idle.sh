#!/bin/sh
# Runs a command on the CPU time that nothing else wants.
# Usage: idle.sh COMMAND...
set -eu

[ -w /proc/self/autogroup ] && command -v setsid >/dev/null || exec nice -n 19 "$@"

# Linux shares the cores between sessions before it looks at a process's niceness, and each browser is a session.
# Signals for this process's group do not reach the new one, so they are passed on.
setsid sh -c '{ echo 19 >/proc/self/autogroup; } 2>/dev/null; exec nice -n 19 "$@"' sh "$@" &
trap 'kill -TERM -$!; exit 1' HUP INT TERM
wait $!

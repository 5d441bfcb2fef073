#!/bin/sh
# Ends a desktop's programs and removes its folder, $1. Input is process groups, a line each, and its end is the signal.
# A daemon leaves its group, but keeps QAMESH_DESKTOP in its environment.
trap '' HUP INT TERM
groups=$(sed 's/^/-/')
marked() { grep -lszxF "QAMESH_DESKTOP=$1" /proc/[0-9]*/environ | cut -d/ -f3; }
# The display removes its socket only if it is asked to stop.
# shellcheck disable=SC2046,SC2086 # One word for each process.
kill -s TERM -- $groups $(marked "$1")
for _ in 1 2 3 4 5 6 7 8 9 10; do
	[ -n "$(marked "$1")" ] || break
	sleep 0.1
done
for _ in 1 2 3 4 5; do
	left=$(marked "$1")
	# shellcheck disable=SC2086
	kill -s KILL -- $groups $left
	[ -n "$left" ] || break
	sleep 0.1
done
rm -rf "$1"

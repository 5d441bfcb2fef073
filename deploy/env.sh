#!/bin/sh
# Writes random passwords and keys for docker-compose.yml to a file that only you can read.
# Usage: env.sh [FILE]    The default is .env at the repository's root.
set -eu

file=${1:-$(dirname "$0")/../.env}
if [ -e "$file" ]; then
	echo "$file is left as it is: stored data may depend on its keys." >&2
	exit 0
fi

# In hex, a password needs no escaping in a URL.
password() { od -An -N24 -tx1 /dev/urandom | tr -d ' \n'; }
key() { head -c 32 /dev/urandom | base64; }

values=
add() {
	value=$($1)
	[ "${#value}" -ge 44 ] || { echo "Could not make a random $1." >&2; exit 1; }
	values="$values$2=$value
"
}
for name in NATS_PASSWORD POSTGRES_PASSWORD REDIS_PASSWORD S3_ACCESS_KEY S3_SECRET_KEY QAMESH_RPC_TOKEN QAMESH_ADMIN_PASSWORD; do
	add password "$name"
done
add key QAMESH_SEALING_KEY
add key QAMESH_ENCRYPTION_KEYS

umask 077
set -C
printf %s "$values" >"$file"
echo "Wrote $file. The administrator is admin@localhost, with its QAMESH_ADMIN_PASSWORD."

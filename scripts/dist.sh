#!/bin/sh
# Builds an archive for each platform, and SHA256SUMS.
# Usage: dist.sh DIR VERSION OS/ARCH...
set -eu
version=${2:?name one, as in: make dist VERSION=v1.0.0}
mkdir -p "$1"
out=$(cd "$1" && pwd)
shift 2
rm -f "$out"/qamesh_* "$out/SHA256SUMS"
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT

commit=$(git rev-parse HEAD 2>/dev/null) || true
date=$(TZ=UTC git log -1 --format=%cd --date=format-local:%Y-%m-%dT%H:%M:%SZ 2>/dev/null) || true

for platform; do
	os=${platform%/*} arch=${platform#*/}
	name=qamesh_${version}_${os}_$arch
	echo "Building $name"
	mkdir "$stage/$name"
	cp LICENSE README.md "$stage/$name"
	CGO_ENABLED=0 GOWORK=off GOOS=$os GOARCH=$arch go build -trimpath -o "$stage/$name/" \
		-ldflags "-s -w -X main.version=$version -X main.commit=$commit -X main.date=$date" ./cmd/qamesh
	if [ "$os" = windows ]; then
		(cd "$stage" && zip -qr "$out/$name.zip" "$name")
	else
		tar -C "$stage" -czf "$out/$name.tar.gz" "$name"
	fi
done

cd "$out"
if command -v sha256sum >/dev/null; then sha256sum qamesh_*; else shasum -a 256 qamesh_*; fi >SHA256SUMS
cat SHA256SUMS

#!/bin/sh
# Copies the protos that ours import into the folder $1, from Go modules, so that no schema registry is needed.
set -eu

module() { GOWORK=off go mod download -json "$1" | sed -n 's/^[[:space:]]*"Dir": "\(.*\)",$/\1/p'; }

validate=$(module github.com/bufbuild/protovalidate@v1.2.2)/proto/protovalidate/buf/validate
api=$(module github.com/grpc-ecosystem/grpc-gateway@v1.16.0)/third_party/googleapis/google/api
mkdir -p "$1.partial/buf/validate" "$1.partial/google/api"
install -m 644 "$validate/validate.proto" "$1.partial/buf/validate"
install -m 644 "$api/annotations.proto" "$api/http.proto" "$1.partial/google/api"
mv "$1.partial" "$1"

version: v2
clean: true
inputs:
  - directory: proto
managed:
  enabled: true
  disable:
    - path: buf/validate
    - path: google/api
  override:
    - file_option: go_package_prefix
      value: github.com/qamesh/qamesh/libs/gen
plugins:
  - local: protoc-gen-go
    out: libs/gen
    opt: paths=source_relative
  - local: protoc-gen-go-grpc
    out: libs/gen
    opt: paths=source_relative
  # The REST handlers are the gateway's own, and no promised API.
  - local: protoc-gen-grpc-gateway
    out: services/gateway/internal/rest
    opt: [paths=source_relative, standalone=true]
  - local: protoc-gen-openapiv2
    out: services/gateway/openapi
    strategy: all
    types: [qamesh.gateway.v1]
    opt:
      - allow_merge=true
      - merge_file_name=api
      - json_names_for_fields=false
      - simple_operation_ids=true
      - openapi_configuration=proto/openapi.yaml

version: v2
clean: true
managed:
  enabled: true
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

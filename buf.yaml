version: v2
modules:
  - path: proto
  # Written by "make generate".
  - path: .tools/proto
lint:
  use:
    - STANDARD
    - COMMENT_SERVICE
    - COMMENT_RPC
breaking:
  use:
    - FILE

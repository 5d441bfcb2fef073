version: "2"
linters:
  default: standard
  enable:
    - bodyclose
    - errorlint
    - misspell
    - revive
    - unconvert
    - unparam
  settings:
    errcheck:
      exclude-functions:
        - (*net/http.Server).Close
        - (*github.com/gofrs/flock.Flock).Close
  exclusions:
    presets:
      - std-error-handling
    rules:
      # A function literal has the type that its place wants.
      - linters: [unparam]
        text: \$\d+ - result .* is always nil
      # A handler's comment is that of its RPC, in the proto.
      - linters: [revive]
        text: exported method .* should have comment
        source: \*gatewayv1\.\w+Request\b
formatters:
  enable:
    - gofmt
    - goimports
  settings:
    goimports:
      local-prefixes:
        - github.com/qamesh/qamesh
issues:
  max-issues-per-linter: 0
  max-same-issues: 0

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

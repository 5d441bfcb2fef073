module github.com/qamesh/qamesh/e2e

go 1.26.0

require (
	github.com/creack/pty v1.1.24
	github.com/qamesh/qamesh v0.0.0
	github.com/rogpeppe/go-internal v1.16.0
	github.com/stretchr/testify v1.12.1
	go.yaml.in/yaml/v3 v3.0.6
	gonum.org/v1/gonum v0.18.0
)

require (
	github.com/agnivade/levenshtein v1.2.2 // indirect
	github.com/jinzhu/inflection v1.0.0 // indirect
	github.com/kljensen/snowball v0.10.0 // indirect
	golang.org/x/crypto v0.62.0 // indirect
	golang.org/x/sys v0.51.0 // indirect
	golang.org/x/text v0.45.0 // indirect
	golang.org/x/tools v0.53.0 // indirect
	google.golang.org/protobuf v1.36.12 // indirect
)

replace github.com/qamesh/qamesh => ../

module github.com/qamesh/qamesh

go 1.26.8

require (
	github.com/deckarep/golang-set/v2 v2.8.0 // indirect
	github.com/go-stack/stack v1.8.1 // indirect
	github.com/mxschmitt/playwright-go v0.6401.0 // indirect
)

module github.com/qamesh/qamesh/e2e

go 1.26.0

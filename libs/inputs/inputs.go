// Package inputs opens the files that agents are given to read, and words what is wrong with them.
package inputs

import (
	"bytes"
	"context"
	"io"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/qamesh/qamesh/libs/document"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// A Store is the evidence store or, on the command line, a Lender.
type Store interface {
	Open(ctx context.Context, key string) (io.ReadCloser, error)
}

// Open returns an *os.File for what is on this machine's disk.
func Open(ctx context.Context, store Store, file *corev1.InputFile) (io.ReadCloser, error) {
	if file.GetKey() == "" {
		return io.NopCloser(bytes.NewReader(file.GetContent())), nil
	}
	opened, err := store.Open(ctx, file.GetKey())
	if err != nil {
		return nil, Refuse("%v", document.FileError(file.GetName(), err))
	}
	return opened, nil
}

// Text returns a file of up to most bytes as UTF-8, with no byte-order mark.
func Text(ctx context.Context, store Store, file *corev1.InputFile, most int) ([]byte, error) {
	opened, err := Open(ctx, store, file)
	if err != nil {
		return nil, err
	}
	defer opened.Close()
	text, err := document.TextOf(file.GetName(), opened, most)
	if err != nil {
		return nil, Refuse("%v", err)
	}
	return text, nil
}

// Refuse returns the error for input that cannot be used. Its words reach the person who gave it, as they are.
func Refuse(format string, args ...any) error {
	return status.Errorf(codes.InvalidArgument, format, args...)
}

package bus

import (
	"bytes"
	"context"
	"io"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/qamesh/qamesh/libs/blob"
)

const (
	// overflowPrefix cannot be a workspace's name.
	overflowPrefix = ".tasks/"
	// largestInline is half of what a NATS server takes by default.
	largestInline = 512 << 10
)

// OverflowTo names the store for what is too large for a message. It must be called before any task is sent or taken.
func (b *Bus) OverflowTo(store blob.Store) { b.overflow = store }

// BulkAgent is Agent for one that shares that store. Its requests and responses may be of any size.
func (b *Bus) BulkAgent(name string) grpc.ClientConnInterface {
	return agentConn{bus: b, subject: taskPrefix + name, bulk: true}
}

// stow returns what is left of data for the message to carry.
func (b *Bus) stow(ctx context.Context, folder, name string, data []byte) (inline []byte, overflowed bool, err error) {
	if folder == "" || len(data) <= largestInline {
		return data, false, nil
	} else if err := b.overflow.Put(ctx, folder+"/"+name, bytes.NewReader(data)); err != nil {
		return nil, false, status.Errorf(codes.Unavailable, "store the %s: %v", name, err)
	}
	return nil, true, nil
}

// fetch undoes stow.
func (b *Bus) fetch(ctx context.Context, folder, name string, inline []byte, overflowed bool) (data []byte, err error) {
	if !overflowed {
		return inline, nil
	}
	file, err := b.overflow.Open(ctx, folder+"/"+name)
	if err == nil {
		defer file.Close()
		data, err = io.ReadAll(file)
	}
	if err != nil {
		return nil, status.Errorf(codes.Unavailable, "read the %s: %v", name, err)
	}
	return data, nil
}

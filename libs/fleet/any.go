package fleet

import (
	"context"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// Any returns a connection to whichever replica of a service answers. A call may reach more than one, so it must be safe to repeat.
func (d *Directory) Any(service string, dial func(address string) (grpc.ClientConnInterface, error)) grpc.ClientConnInterface {
	return anyOf{d, service, dial}
}

type anyOf struct {
	*Directory
	service string
	dial    func(string) (grpc.ClientConnInterface, error)
}

func (a anyOf) Invoke(ctx context.Context, method string, args, reply any, options ...grpc.CallOption) error {
	for _, e := range a.entries(a.service) {
		conn, err := a.dial(e.replica.GetAddress())
		if err != nil {
			return err
		}
		// A replica that is paused, or cut off, refuses nothing; but its lease lapses.
		try, cancel := context.WithCancel(ctx)
		stop := context.AfterFunc(e.listed, cancel)
		err = conn.Invoke(try, method, args, reply, options...)
		stop()
		cancel()
		if code := status.Code(err); ctx.Err() != nil || code != codes.Unavailable && code != codes.Canceled {
			return err
		}
	}
	return status.Errorf(codes.Unavailable, "no %s is running", a.service)
}

func (anyOf) NewStream(context.Context, *grpc.StreamDesc, string, ...grpc.CallOption) (grpc.ClientStream, error) {
	return nil, status.Error(codes.InvalidArgument, "a stream cannot move between replicas")
}

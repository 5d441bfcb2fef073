package hosts

import (
	"context"
	"errors"

	lru "github.com/hashicorp/golang-lru/v2"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	browserhostv1 "github.com/qamesh/qamesh/libs/gen/qamesh/browserhost/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// Holding returns a Dial that holds the last page of that many sessions, so that
// hosts send only what has changed. Pages then share nodes, which must not be edited.
func (dial Dial) Holding(sessions int) Dial {
	held, _ := lru.New[string, edition](max(1, sessions)) // It fails only for a size below 1.
	return func(address string) (grpc.ClientConnInterface, error) {
		conn, err := dial(address)
		return holder{conn, held}, err
	}
}

type edition struct {
	name  string
	nodes []*corev1.Node
}

type holder struct {
	grpc.ClientConnInterface
	held *lru.Cache[string, edition]
}

func (h holder) Invoke(ctx context.Context, method string, args, reply any, options ...grpc.CallOption) error {
	req, observes := args.(*browserhostv1.ObserveRequest)
	if !observes {
		return h.ClientConnInterface.Invoke(ctx, method, args, reply, options...)
	}
	last, _ := h.held.Get(req.GetSession().GetId())
	req = proto.CloneOf(req)
	req.HeldEdition = last.name
	err := h.ClientConnInterface.Invoke(ctx, method, req, reply, options...)
	seen, _ := reply.(*browserhostv1.ObserveResponse)
	if err != nil || seen.GetEdition() == "" || seen.GetPage() == nil {
		return err
	}
	if seen.Page.Nodes, err = restore(last.nodes, seen.GetPage().GetNodes(), seen.GetHeld()); err == nil {
		h.held.Add(req.GetSession().GetId(), edition{seen.GetEdition(), seen.GetPage().GetNodes()})
	}
	seen.Held = nil
	return err
}

// restore puts the runs of the old nodes among the others.
func restore(old, others []*corev1.Node, runs []*browserhostv1.HeldNodes) ([]*corev1.Node, error) {
	nodes := make([]*corev1.Node, 0, max(len(old), len(others)))
	for _, run := range runs {
		from, count, gap := int(run.GetFrom()), int(run.GetCount()), int(run.GetTo())-len(nodes)
		if gap < 0 || gap > len(others) || from+count > len(old) {
			return nil, errors.New("the host's page does not fit the last one")
		}
		nodes, others = append(append(nodes, others[:gap]...), old[from:from+count]...), others[gap:]
	}
	return append(nodes, others...), nil
}

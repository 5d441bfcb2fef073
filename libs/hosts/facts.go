package hosts

import (
	"context"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"

	browserhostv1 "github.com/qamesh/qamesh/libs/gen/qamesh/browserhost/v1"
)

// Follow is Watch for what the browser has seen on a topic.
func (dial Dial) Follow(ctx context.Context, req *browserhostv1.InspectRequest, timeout time.Duration, done func(*browserhostv1.Facts) bool) error {
	host, err := dial.At(req.GetSession().GetHost())
	if err != nil {
		return err
	}
	req = proto.CloneOf(req)
	var facts *browserhostv1.Facts
	return poll(timeout, func(wait *durationpb.Duration) error {
		req.Wait = wait
		seen, err := host.Inspect(ctx, req)
		if facts = seen.GetFacts(); facts != nil {
			req.AfterVersion = facts.GetVersion()
		}
		return err
	}, func() bool { return facts != nil && done(facts) })
}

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
	var deadline time.Time
	for {
		seen, err := host.Inspect(ctx, req)
		if err != nil {
			return err
		}
		if deadline.IsZero() {
			deadline = time.Now().Add(timeout)
		}
		if facts := seen.GetFacts(); facts != nil {
			if done(facts) {
				return nil
			}
			req.AfterVersion = facts.GetVersion()
		}
		left := time.Until(deadline)
		if left <= 0 {
			return nil
		}
		req.Wait = durationpb.New(left)
	}
}

package fleet

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// A fake does what its address says.
type fake struct {
	grpc.ClientConnInterface
	address string
}

func (f fake) Invoke(ctx context.Context, _ string, _, tried any, _ ...grpc.CallOption) error {
	*tried.(*[]string) = append(*tried.(*[]string), f.address)
	switch f.address {
	case "dead":
		return status.Error(codes.Unavailable, "connection refused")
	case "refusing":
		return status.Error(codes.NotFound, "no such thing")
	case "paused":
		<-ctx.Done()
		return status.FromContextError(ctx.Err()).Err()
	}
	return nil
}

// calls makes two, which start at different replicas, and returns whom each tried and how it ended.
func (w world) calls() []string {
	conn := w.Any(BrowserHost, func(address string) (grpc.ClientConnInterface, error) { return fake{address: address}, nil })
	ends := make([]string, 2)
	for i := range ends {
		ctx, cancel := context.WithTimeout(w.Context(), time.Minute)
		var tried []string
		err := conn.Invoke(ctx, "", nil, &tried)
		cancel()
		ends[i] = fmt.Sprint(tried, status.Code(err))
	}
	return ends
}

func TestAnyMovesOnOnlyFromAReplicaThatIsGone(t *testing.T) {
	for hosts, want := range map[string][]string{
		"":              {"[] Unavailable", "[] Unavailable"},
		"dead":          {"[dead] Unavailable", "[dead] Unavailable"},
		"dead well":     {"[dead well] OK", "[well] OK"},
		"refusing well": {"[refusing] NotFound", "[well] OK"},
		// One that holds its lease is only slow.
		"paused well": {"[paused] DeadlineExceeded", "[well] OK"},
	} {
		inWorld(t, func(w world) {
			for id := range strings.FieldsSeq(hosts) {
				w.host(id)
			}
			assert.ElementsMatch(w, want, w.calls(), hosts)
		})
	}
}

func TestAnyMovesOnFromAReplicaWhoseLeaseLapses(t *testing.T) {
	inWorld(t, func(w world) {
		w.host("well")
		w.host("paused")()
		assert.ElementsMatch(w, []string{"[paused well] OK", "[well] OK"}, w.calls())
	})
}

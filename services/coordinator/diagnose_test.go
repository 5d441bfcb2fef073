package coordinator

import (
	"context"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	coordinatorv1 "github.com/qamesh/qamesh/libs/gen/qamesh/coordinator/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/outcome"
	"github.com/qamesh/qamesh/libs/store"
)

// emptyBus has no agent on it.
type emptyBus struct {
	Bus
	grpc.ClientConnInterface
}

func (b emptyBus) Agent(string) grpc.ClientConnInterface { return b }

func (emptyBus) Invoke(context.Context, string, any, any, ...grpc.CallOption) error {
	return status.Error(codes.Unavailable, "nobody is there")
}

func (emptyBus) PublishEvent(context.Context, string, *coordinatorv1.Event) error { return nil }

func TestWithoutRCATheVerdictStandsAndAPassDoesNotAsk(t *testing.T) {
	records, err := store.OpenSQLite(t.Context(), filepath.Join(t.TempDir(), "db"))
	require.NoError(t, err)
	defer records.Close()
	s := &server{Config: Config{Store: records, Bus: emptyBus{}}, held: t.Context()}
	for id, c := range map[string]struct {
		verdict  *corev1.Outcome
		warnings []string
	}{
		"fail": {outcome.Fail("No."), []string{"No root cause was found: nobody is there"}},
		"pass": {outcome.Pass(""), nil},
	} {
		require.NoError(t, records.Enqueue(t.Context(), "q", &coordinatorv1.SubmitRequest{ExecutionId: id, Flow: &corev1.Flow{Name: id}}, ""))
		claim, err := records.ClaimQueued(t.Context(), store.Owner{Queue: "q"}, id, "")
		require.NoError(t, err)
		f := &flight{server: s, claim: claim, live: t.Context()}
		a, want := f.newAttempt(nil), c.verdict.GetStatus()
		require.NoError(t, a.begin(t.Context()))
		a.result.Outcome = c.verdict
		a.diagnose(t.Context())
		assert.Equal(t, want, a.result.GetOutcome().GetStatus())
		assert.Nil(t, a.result.GetRootCause())
		assert.Equal(t, c.warnings, a.warnings)
	}
}

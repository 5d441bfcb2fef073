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
	rcav1 "github.com/qamesh/qamesh/libs/gen/qamesh/rca/v1"
	"github.com/qamesh/qamesh/libs/outcome"
	"github.com/qamesh/qamesh/libs/store"
)

type absentRCA struct{}

func (absentRCA) Explain(context.Context, *rcav1.ExplainRequest, ...grpc.CallOption) (*rcav1.ExplainResponse, error) {
	return nil, status.Error(codes.Unavailable, "nobody is there")
}

func TestWithoutRCATheVerdictStandsAndAPassDoesNotAsk(t *testing.T) {
	records, err := store.OpenSQLite(t.Context(), filepath.Join(t.TempDir(), "db"))
	require.NoError(t, err)
	defer records.Close()
	s := &server{Config: Config{Store: records}, rca: absentRCA{}}
	for id, c := range map[string]struct {
		verdict  *corev1.Outcome
		warnings []string
	}{
		"fail": {outcome.Fail("No."), []string{"No root cause was found: nobody is there"}},
		"pass": {outcome.Pass(""), nil},
	} {
		require.NoError(t, records.Enqueue(t.Context(), "q", &coordinatorv1.SubmitRequest{ExecutionId: id, Flow: &corev1.Flow{Name: id}}, ""))
		claim, err := records.ClaimNext(t.Context(), "q")
		require.NoError(t, err)
		a, want := s.newAttempt(claim, 1), c.verdict.GetStatus()
		a.result.Outcome = c.verdict
		a.diagnose(t.Context())
		assert.Equal(t, want, a.result.GetOutcome().GetStatus())
		assert.Nil(t, a.result.GetRootCause())
		assert.Equal(t, c.warnings, a.warnings)
	}
}

package browserhost

import (
	"context"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	browserhostv1 "github.com/qamesh/qamesh/libs/gen/qamesh/browserhost/v1"
	clusterv1 "github.com/qamesh/qamesh/libs/gen/qamesh/cluster/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/rpc"
)

// as makes a call through the fence.
func as[Q, A any](v *visit, epoch uint64, call uint32, method func(context.Context, Q) (*A, error), req Q) (*A, error) {
	answer, err := v.host.fence(rpc.WithOrigin(v.Context(), &corev1.Origin{Epoch: epoch, Call: call}), req, nil, func(ctx context.Context, _ any) (any, error) { return method(ctx, req) })
	got, _ := answer.(*A)
	return got, err
}

func TestACallWhoseTimeHasPassedIsStopped(t *testing.T) {
	v := openVisit(t, newHost(t), &browserhostv1.OpenRequest{})
	req := &browserhostv1.RedactRequest{Session: v.session}
	code := func(epoch uint64, call uint32) codes.Code {
		_, err := as(v, epoch, call, v.host.Redact, req)
		return status.Code(err)
	}
	_, err := as(v, 1, 5, func(ctx context.Context, req *browserhostv1.RedactRequest) (*browserhostv1.RedactResponse, error) {
		assert.Equal(t, codes.OK, code(1, 5), "a twin")
		assert.Equal(t, codes.OK, code(1, 0), "a heartbeat")
		assert.NoError(t, ctx.Err())
		assert.Equal(t, codes.OK, code(1, 6))
		<-ctx.Done()
		return v.host.Redact(ctx, req)
	}, req)
	assert.Equal(t, codes.Aborted, status.Code(err))
	assert.Equal(t, codes.Aborted, code(1, 5))
	assert.Equal(t, codes.OK, code(2, 3), "a successor may be further back")
	assert.Equal(t, codes.Aborted, code(1, 7))
}

func TestASuccessorGetsTheJournalAndTheLastReview(t *testing.T) {
	v := openVisit(t, newHost(t), &browserhostv1.OpenRequest{})
	keep := func(epoch uint64, after uint32, entries ...[]byte) error {
		_, err := as(v, epoch, 0, v.host.Keep, &browserhostv1.KeepRequest{Session: v.session, After: after, Entries: entries})
		return err
	}
	troubles := func(epoch uint64, call uint32) []string {
		seen, err := as(v, epoch, call, v.host.Review, &browserhostv1.ReviewRequest{Session: v.session})
		require.NoError(t, err)
		return seen.GetTroubles()
	}
	a, b := []byte("a"), []byte("b")
	for _, err := range []error{keep(1, 0, a), keep(1, 1, b), keep(1, 1, b), keep(1, 0)} {
		require.NoError(t, err)
	}
	assert.Error(t, keep(1, 3, a), "a gap")
	v.host.find(v.session).noteTrouble(0, "It broke")
	assert.Equal(t, []string{"It broke."}, troubles(1, 3))

	found, err := as(v, 2, 0, v.host.Resume, &browserhostv1.ResumeRequest{Session: v.session})
	require.NoError(t, err)
	assert.Equal(t, [][]byte{a, b}, found.GetEntries())
	assert.Equal(t, codes.Aborted, status.Code(keep(1, 2, a)))
	assert.Equal(t, []string{"It broke."}, troubles(2, 3))
	assert.Empty(t, troubles(2, 4))

	require.NoError(t, keep(2, 2, make([]byte, largestJournal)), "the flow itself goes on")
	_, err = as(v, 3, 0, v.host.Resume, &browserhostv1.ResumeRequest{Session: v.session})
	assert.Equal(t, codes.DataLoss, status.Code(err))
}

func TestAnAbandonedSessionIsClosedAndForgotten(t *testing.T) {
	host := newHost(t)
	left, wanted := openVisit(t, host, &browserhostv1.OpenRequest{}), openVisit(t, host, &browserhostv1.OpenRequest{})
	for range abandonedAfter + 1 {
		_, err := host.Keep(t.Context(), &browserhostv1.KeepRequest{Session: wanted.session})
		require.NoError(t, err)
		host.reap()
	}
	host.closing.Wait()
	host.reap()
	assert.Nil(t, host.find(left.session))
	assert.NoError(t, host.find(wanted.session).alive.Err())
	assert.Equal(t, 1, host.busy())
}

func TestAHostWithPeersOffersNoSlotsWithoutABrowser(t *testing.T) {
	cfg := newHost(t).cfg
	cfg.Slots, cfg.HasPeers = 3, true
	spec := New(cfg)
	host := spec.Handler.(*server)
	defer host.launcher.stop()
	for _, c := range []struct {
		browser string
		slots   uint32
	}{{filepath.Join(t.TempDir(), "none"), 0}, {cfg.Tools.Browser, 3}} {
		host.launcher.tools.Browser = c.browser
		host.warm(t.Context())
		said := &clusterv1.Replica{}
		spec.Describe(said)
		assert.Equal(t, c.slots, said.GetSlots())
		assert.Equal(t, c.slots > 0, spec.Ready() == nil)
	}
}

package browserhost

import (
	"cmp"
	"crypto/rand"
	"io"
	"log/slog"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/qamesh/qamesh/libs/blob"
	browserhostv1 "github.com/qamesh/qamesh/libs/gen/qamesh/browserhost/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/secret"
	"github.com/qamesh/qamesh/libs/toolchain"
)

// newHost starts no browser until a session needs one.
func newHost(t *testing.T) *server {
	cfg := Config{Scratch: t.TempDir(), Evidence: blob.NewFiles(t.TempDir()), Log: slog.New(slog.DiscardHandler)}
	var err error
	cfg.Tools.Browser, err = toolchain.FindBrowser("", false)
	require.NoError(t, err)
	cfg.Tools.Driver, err = toolchain.EnsureDriver(t.Context(), io.Discard)
	require.NoError(t, err)
	cfg.Key, err = secret.NewKey()
	require.NoError(t, err)
	host := New(cfg).Handler.(*server)
	t.Cleanup(func() {
		host.stop()
		host.launcher.stop()
	})
	return host
}

// A visit is a session that numbers its own actions.
type visit struct {
	fixture
	actions uint32
}

func openVisit(t *testing.T, host *server, req *browserhostv1.OpenRequest) *visit {
	req.Workspace, req.ExecutionId, req.Evidence = "w", rand.Text(), cmp.Or(req.GetEvidence(), corev1.EvidenceMode_EVIDENCE_MODE_NONE)
	opened, err := host.Open(t.Context(), req)
	require.NoError(t, err)
	return &visit{fixture: fixture{t, host, opened.GetSession()}}
}

func (v *visit) next() *corev1.ActionId {
	v.actions++
	return &corev1.ActionId{Sequence: v.actions}
}

func (v *visit) load(address string) *browserhostv1.LoadResponse {
	loaded, err := v.host.Load(v.Context(), &browserhostv1.LoadRequest{Session: v.session, ActionId: v.next(), Navigate: &corev1.Navigate{To: &corev1.Navigate_Url{Url: address}}})
	require.NoError(v, err)
	return loaded
}

func (v *visit) run(script string) *browserhostv1.EvaluateResponse {
	ran, err := v.host.Evaluate(v.Context(), &browserhostv1.EvaluateRequest{Session: v.session, ActionId: v.next(), Source: script})
	require.NoError(v, err)
	return ran
}

// value returns what a script gives, as JSON.
func (v *visit) value(script string) string {
	ran := v.run(script)
	require.Equal(v, corev1.Status_STATUS_PASS, ran.GetOutcome().GetStatus(), ran.GetOutcome())
	return ran.GetJson()
}

func (v *visit) end() *browserhostv1.CloseResponse {
	closed, err := v.host.Close(v.Context(), &browserhostv1.CloseRequest{Session: v.session})
	require.NoError(v, err)
	return closed
}

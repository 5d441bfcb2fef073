package store

import (
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/outcome"
)

func flowWaitsForLogin(w *world) {
	w.add(&request{ExecutionId: "login", Workspace: "ours"}, &request{ExecutionId: "member", Workspace: "ours", LoginExecutionId: "login"},
		&request{ExecutionId: "guest", Workspace: "ours"})
	login := w.ready("login", "guest")[0]
	for _, state := range []*corev1.Secret{{}, {Sealed: []byte("state")}} {
		require.NoError(w, w.SaveLogin(w.ctx, login, state))
	}
	assert.ErrorIs(w, errorOf(w.Login(w.ctx, "ours", "login")), ErrNotFound)
	assert.Equal(w, "state", string(must(w.Leftovers(w.ctx, "ours", "login"))(w).GetSealed()))
	w.end(login, outcome.Pass(""))
	w.ready("member")

	require.NoError(w, w.ForgetLogins(w.ctx, "theirs"))
	assert.Equal(w, "state", string(must(w.Login(w.ctx, "ours", "login"))(w).GetSealed()))
	assert.ErrorIs(w, errorOf(w.Login(w.ctx, "theirs", "login")), ErrNotFound)
	assert.ErrorIs(w, errorOf(w.Leftovers(w.ctx, "theirs", "login")), ErrNotFound)
	require.NoError(w, w.ForgetLogins(w.ctx, "q"))
	assert.ErrorIs(w, errorOf(w.Login(w.ctx, "ours", "login")), ErrNotFound)
}

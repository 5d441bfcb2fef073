package vault

import (
	"encoding/base64"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/qamesh/qamesh/libs/records"
	"github.com/qamesh/qamesh/libs/store"
)

func TestKeysCanBeRotatedAndValuesCannotBeMoved(t *testing.T) {
	ctx, dir := t.Context(), t.TempDir()
	s, err := store.OpenSQLite(ctx, filepath.Join(dir, "db"))
	require.NoError(t, err)
	defer s.Close()
	db, file := s.Records(), filepath.Join(dir, "keys")
	v, err := Open(ctx, db, Keys{File: file})
	require.NoError(t, err)
	want := map[string]string{}
	require.NoError(t, db.Write(ctx, func(tx records.Tx) error {
		for _, name := range "abcdefghijklmnopqrstuvwxyz" {
			want[string(name)] = "secret " + string(name)
			require.NoError(t, v.Put(tx, "owner", string(name), []byte(want[string(name)])))
		}
		return nil
	}))

	first, second := base64.StdEncoding.EncodeToString(randomKey()), base64.StdEncoding.EncodeToString(randomKey())
	for i, step := range []struct {
		keys    Keys
		refusal string
	}{
		{Keys{Rotate: true}, ""},
		{Keys{Given: "short"}, "not 32 bytes"},
		{Keys{Given: first}, ""},
		{Keys{}, "is missing"},
		{Keys{Given: second}, "another key"},
		{Keys{Given: second, Rotate: true}, "a new one before the old"},
		{Keys{Given: second + ", " + first}, ""},
		{Keys{Given: first}, "another key"},
		{Keys{Given: second}, ""},
	} {
		step.keys.File = file
		if v, err = Open(ctx, db, step.keys); step.refusal != "" {
			require.ErrorContains(t, err, step.refusal, i)
			continue
		}
		require.NoError(t, err, i)
		got, err := v.Get(db.Read(ctx), "owner")
		require.NoError(t, err)
		assert.Equal(t, want, got, i)
	}

	require.NoError(t, db.Write(ctx, func(tx records.Tx) error { return tx.Exec(`UPDATE secrets SET owner = 'thief' WHERE name = 'a'`) }))
	_, err = v.Get(db.Read(ctx), "thief")
	assert.ErrorContains(t, err, "authentication failed")
}

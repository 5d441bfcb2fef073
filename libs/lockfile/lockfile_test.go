package lockfile

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/memory"
)

func named(name string) *corev1.Memory {
	element := &corev1.Signals{Name: name, Frames: []string{name}, Attributes: map[string]string{"id": name, "class": "a b"}, Box: &corev1.Box{X: -3, Width: 1e6}}
	seen := &corev1.Sighting{Element: element, LookAlikes: []*corev1.Signals{element}, Others: []string{name}, Named: true}
	m := &corev1.Memory{Key: &corev1.MemoryKey{Flow: name, Step: "click " + name, Repeat: 2}, Seen: seen}
	memory.Note(m, &corev1.Heal{Id: "00123e45", State: corev1.HealState_HEAL_STATE_KEPT, After: name, Confidence: 0.97, Seen: seen}, time.Now())
	return m
}

func add(t *testing.T, path string, m *corev1.Memory) {
	assert.NoError(t, Update(t.Context(), path, func(all []*corev1.Memory) []*corev1.Memory { return append(all, m) }))
}

func TestAnyTextComesBackAsItWas(t *testing.T) {
	for _, name := range []string{"Save", "null", "~", "no", "007", "a: b #c", "- [x], {y}", `'"\`, "*a &b !c", "a\nb", "\x00\x1b\u0085\ufeff", "\u00a0x", "<<<<<<< HEAD", "日本語 🙂", "a #b"} {
		path := filepath.Join(t.TempDir(), "new folder", "qamesh.lock")
		add(t, path, named(name))
		got, err := Read(path)
		require.NoError(t, err, name)
		require.Len(t, got, 1)
		want := named(name)
		want.Heals[0].History = got[0].GetHeals()[0].GetHistory()
		assert.True(t, proto.Equal(want, got[0]), "%q came back as %v", name, got[0])
	}
}

func TestWritersAtOnceLoseNothingAndTheirOrderDoesNotShow(t *testing.T) {
	path := filepath.Join(t.TempDir(), "qamesh.lock")
	var writers sync.WaitGroup
	var all []*corev1.Memory
	for i := range 8 {
		m := named(fmt.Sprint("Button ", i))
		all = append(all, m)
		writers.Go(func() { add(t, path, m) })
	}
	writers.Wait()
	want, err := format(all)
	require.NoError(t, err)
	got, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, string(want), string(got))
}

func TestAFileAsWindowsSavesItIsReadAndLeftAlone(t *testing.T) {
	text, err := format([]*corev1.Memory{named("Save")})
	require.NoError(t, err)
	path, saved := filepath.Join(t.TempDir(), "qamesh.lock"), "\ufeff"+strings.ReplaceAll(string(text), "\n", "\r\n")
	require.NoError(t, os.WriteFile(path, []byte(saved), 0o600))
	require.NoError(t, Update(t.Context(), path, func(all []*corev1.Memory) []*corev1.Memory {
		assert.Equal(t, "Save", all[0].GetSeen().GetElement().GetName())
		return all
	}))
	after, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, saved, string(after))
}

func TestABadFileIsRefusedAtItsLineAndNotWritten(t *testing.T) {
	const good = "version: 1\nelements:\n  - step: click Save\n    seen: {element: {name: Save}}\n"
	for text, want := range map[string]string{
		"name: A flow\nsteps: [Click Save]\n":        ":1: this is not a lock file",
		"version: 2\nnew: thing\n":                   ":1: the lock file is of version 2",
		good + "<<<<<<< HEAD\n":                      ":5: the file has a merge conflict",
		good + "    repeat: often\n":                 `:5: repeat cannot be "often"`,
		good + "    heels: []\n":                     `:5: unknown key "heels"`,
		good + "    heals: [{state: fine}]\n":        `:5: state cannot be "fine"`,
		good + "    heals: [{state: approved}]\n":    ":3: each heal needs an id",
		good + "  - step: click Send\n":              ":5: it has no element",
		good + good[len("version: 1\nelements:\n"):]: ":5: this element is given twice, here and on line 3",
		"version: 1\nelements:\n  - &a {step: a}\n":  ":3: a lock file can have no anchors",
	} {
		path := filepath.Join(t.TempDir(), "qamesh.lock")
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
		assert.ErrorContains(t, Update(t.Context(), path, func([]*corev1.Memory) []*corev1.Memory { return nil }), want)
		after, err := os.ReadFile(path)
		require.NoError(t, err)
		assert.Equal(t, text, string(after))
	}
}

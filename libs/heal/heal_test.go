package heal_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/heal"
	"github.com/qamesh/qamesh/libs/heal/healtest"
)

func TestCases(t *testing.T) {
	cases, err := healtest.Load("testdata/cases")
	require.NoError(t, err)
	for _, c := range cases {
		t.Run(c.Name, func(t *testing.T) {
			d := heal.Decide(c.Lost, c.Candidates)
			assert.Equal(t, d.Sure, d.Doubt == "")
			if c.Want != healtest.Suggest {
				assert.Equal(t, c.Want == healtest.Heal, d.Sure, "confidence %.2f: %s", d.Confidence, d.Doubt)
			}
			switch c.Want {
			case healtest.Heal, healtest.Suggest:
				assert.Equal(t, c.Starred, d.Best, d.Doubt)
				assert.Empty(t, heal.Forbidden(c.Lost, c.Candidates[c.Starred]))
			case healtest.Forbid:
				assert.NotEmpty(t, heal.Forbidden(c.Lost, c.Candidates[c.Starred]))
				assert.NotEqual(t, c.Starred, d.Best)
			case healtest.Ambiguous:
				assert.Contains(t, d.Doubt, "ambiguous")
				assert.Equal(t, -1, d.Best)
			}
		})
	}
}

func control(role, name, path string) *corev1.Signals {
	return &corev1.Signals{Role: role, Tag: role, Name: name, Path: path}
}

func TestBeingUnalikeForbidsNothing(t *testing.T) {
	icon := func(name string) *corev1.Signals {
		return &corev1.Signals{Role: "button", Attributes: map[string]string{"icon": name}}
	}
	for name, pair := range map[string][2]*corev1.Signals{
		"an unnamed button gets a name": {{Role: "button"}, {Role: "button", Name: "Delete"}},
		"a cross gets a name":           {icon("x"), {Role: "button", Name: "Remove"}},
		"a button becomes a link":       {{Role: "button", Name: "Settings"}, {Role: "link", Name: "Your preferences", Path: "/html[1]/body[1]/nav[1]/a[9]"}},
		"a box becomes a button":        {{Tag: "div", Name: "Open"}, {Role: "button", Name: "Open"}},
		"a row says more":               {{Name: "Edit", Record: "Zoe Active"}, {Name: "Edit", Record: "ZS Zoe Smith Invited 2 days ago"}},
		"a section is retitled":         {{Name: "Save", Section: "Profile"}, {Name: "Save", Section: "About you"}},
		"a total changes":               {{Name: "Pay $20"}, {Name: "Pay $35"}},
	} {
		lost := &corev1.Sighting{Element: pair[0], LookAlikes: []*corev1.Signals{{Role: "button", Name: "Help"}, {Role: "button"}}, Others: []string{"Print", ""}}
		assert.Empty(t, heal.Forbidden(lost, pair[1]), name)
	}
}

func TestAWrapperIsNoRivalButAnInnerControlIs(t *testing.T) {
	lost := &corev1.Sighting{Element: control("link", "Help", "/ul[1]/li[1]/a[1]")}
	d := heal.Decide(lost, []*corev1.Signals{control("", "Help", "/ul[1]/li[1]"), control("link", "Help", "/ul[1]/li[1]/a[1]")})
	assert.True(t, d.Sure, d.Doubt)
	assert.Equal(t, 1, d.Best)

	inner := control("button", "Mug options", "/a[1]/button[1]")
	card := &corev1.Sighting{Element: control("link", "Mug", "/a[1]"), LookAlikes: []*corev1.Signals{inner}}
	assert.Equal(t, `button "Mug options" already stood beside it`, heal.Forbidden(card, inner))
}

func TestAnotherFrameIsOnlySuggested(t *testing.T) {
	lost, now := &corev1.Sighting{Element: control("button", "Log in", "/button[1]")}, control("button", "Sign in", "/button[1]")
	require.True(t, heal.Decide(lost, []*corev1.Signals{now}).Sure)
	now.Frames = []string{"advert"}
	d := heal.Decide(lost, []*corev1.Signals{now})
	assert.Equal(t, 0, d.Best)
	assert.Contains(t, d.Doubt, "another frame")
}

func TestOnlyWhatPlainlyDoesSomethingElseIsDisputed(t *testing.T) {
	lost := &corev1.Sighting{Element: control("button", "Add to cart", "/button[1]")}
	lost.Element.Box, lost.Element.Neighbours = &corev1.Box{Width: 90, Height: 30}, "Teapot"
	for name, want := range map[string]bool{"Sold out": true, "Share": true, "I want it": false} {
		now := control("button", name, "/button[1]")
		now.Box, now.Neighbours = lost.GetElement().GetBox(), "Teapot"
		d := heal.Decide(lost, []*corev1.Signals{now})
		assert.Equal(t, []any{0, false, want}, []any{d.Best, d.Sure, d.Disputed}, name)
	}
}

func TestNothingHealsFromOrToNothing(t *testing.T) {
	save := control("button", "Save", "/button[1]")
	for _, d := range []heal.Decision{
		heal.Decide(nil, []*corev1.Signals{save}),
		heal.Decide(nil, []*corev1.Signals{nil}),
		heal.Decide(&corev1.Sighting{Element: save}, nil),
	} {
		assert.False(t, d.Sure)
		assert.NotEmpty(t, d.Doubt)
	}
}

func TestLikenessPutsTwinsBeforeFellowsBeforeStrangers(t *testing.T) {
	edit := control("button", "Edit", "/tr[1]/button[1]")
	twin, fellow := heal.Likeness(edit, control("button", "Edit", "/tr[2]/button[1]")), heal.Likeness(edit, control("button", "Delete", "/tr[1]/button[2]"))
	assert.Greater(t, twin, fellow)
	assert.Greater(t, fellow, heal.Likeness(edit, control("link", "Help", "/nav[1]/a[1]")))
	edit.Box, edit.Attributes = &corev1.Box{}, map[string]string{"class": "btn"}
	assert.InDelta(t, 1, heal.Likeness(edit, edit), 1e-9)
}

// table is 2,000 rows with the same button, and text after all that each says.
func table(name, text string) []*corev1.Signals {
	rows := make([]*corev1.Signals, 2000)
	for i := range rows {
		rows[i] = control("button", name, fmt.Sprintf("/table[1]/tr[%d]/button[1]", i+1))
		rows[i].Record, rows[i].Neighbours, rows[i].Section = fmt.Sprint("Order ", 1000+i), text, text
	}
	return rows
}

func TestTheRightRowOfAVeryLargeTable(t *testing.T) {
	text := strings.Repeat("lorem ipsum ", 100_000)
	old := table("Edit", text)
	d := heal.Decide(&corev1.Sighting{Element: old[1234], LookAlikes: old[1235:1241]}, table("Modify", text))
	assert.True(t, d.Sure, d.Doubt)
	assert.Equal(t, 1234, d.Best)
}

func BenchmarkDecide(b *testing.B) {
	text := strings.Repeat("lorem ipsum ", 100_000)
	old, page := table("Edit", text), table("Modify", text)
	for b.Loop() {
		heal.Decide(&corev1.Sighting{Element: old[1234], LookAlikes: old[1235:1241]}, page)
	}
}

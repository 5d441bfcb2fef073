package heal_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/heal"
)

func button(name string) *corev1.Signals {
	return &corev1.Signals{Role: "button", Tag: "button", Name: name, Submits: true, Path: "/html[1]/body[1]/button[1]", Box: &corev1.Box{Width: 90, Height: 30}}
}

func TestARenameHealsAndAnOppositeDoesNot(t *testing.T) {
	lost := &corev1.Sighting{Element: button("Submit order")}
	assert.True(t, heal.Decide(lost, []*corev1.Signals{button("Place order")}).Sure)
	assert.Equal(t, -1, heal.Decide(lost, []*corev1.Signals{button("Cancel order")}).Best)
	assert.NotEmpty(t, heal.Forbidden(lost, button("Preview order")))
}

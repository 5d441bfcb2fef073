package browserhost

import (
	"testing"

	"github.com/mxschmitt/playwright-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestASpareThatHasCrashedIsClosedAndReplaced(t *testing.T) {
	spares, want := showing(t, "").host.spares, shape{size: playwright.Size{Width: 200, Height: 200}}
	spares.stock(want, 1)
	spare, err := spares.ready[0].made()
	require.NoError(t, err)
	crashed := make(chan struct{})
	spare.page.OnCrash(func(playwright.Page) { close(crashed) })
	_, err = spare.page.Goto("chrome://kill")
	require.Error(t, err)
	<-crashed

	taken, err := spares.take(want, 0, nil)
	require.NoError(t, err)
	_, err = taken.page.Evaluate("1")
	assert.NoError(t, err)
	assert.True(t, spare.page.IsClosed())
}

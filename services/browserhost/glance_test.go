package browserhost

import (
	"context"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/proto"

	browserhostv1 "github.com/qamesh/qamesh/libs/gen/qamesh/browserhost/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/hosts"
)

// wire passes calls to Observe, and notes how many nodes the last answer carried.
type wire struct {
	grpc.ClientConnInterface
	host    *server
	carried int
}

func (w *wire) Invoke(ctx context.Context, _ string, args, reply any, _ ...grpc.CallOption) error {
	seen, err := w.host.Observe(ctx, args.(*browserhostv1.ObserveRequest))
	if err == nil {
		w.carried = len(seen.GetPage().GetNodes())
		proto.Merge(reply.(proto.Message), seen)
	}
	return err
}

func listed(page *corev1.Page) (lines []string) {
	for _, node := range page.GetNodes() {
		lines = append(lines, prototext.MarshalOptions{}.Format(node))
	}
	return lines
}

func TestAGlanceAgreesWithAWholeLook(t *testing.T) {
	f := showing(t, `<style>* { font: 16px/20px monospace } #more:not(:checked) ~ div .extra { visibility: hidden } .dark td { color: red } .bar { position: fixed; top: 0 }</style>
		<main><p id="note"></p><input id="more" type="checkbox"><div><p>Some <b class="extra">extra</b></p></div>
		<div><p><label id="caption" for="name">Name</label></p></div> <div><p><input id="name"></p></div>
		<div><p><select id="size"><option>S<option>L</select></p></div> <div><p><button aria-labelledby="note">?</button></p></div>
		<div><div id="host"><p id="slotted">Slotted</p></div></div> <div><p class="bar">Bar</p></div>
		<div><div id="pane" style="height: 40px; overflow: auto"><p>1</p><p>2</p><p>3</p></div></div>
		<div><details id="fold"><summary>Fold</summary><p>Folded</p></details></div>
		<table id="list">`+strings.Repeat(`<tr><td>Part<td><a href="#">Open</a>`, 100)+`</table></main>`)
	ses := f.host.sessions[f.session.GetId()]
	tab, err := ses.page()
	require.NoError(t, err)
	line := &wire{host: f.host}
	dial := hosts.Dial(func(string) (grpc.ClientConnInterface, error) { return line, nil }).Holding(1)
	look := func(glance browserhostv1.Glance) *corev1.Page {
		ses.action.Add(1) // Otherwise the last scan would stand for a while.
		page, err := dial.Glance(t.Context(), f.session, glance)
		require.NoError(t, err)
		return page.Page
	}
	look(browserhostv1.Glance_GLANCE_UNSPECIFIED)

	for _, c := range []struct {
		change string
		// copies is set if the table need not be read again, and holds if it need not be sent again.
		copies, holds bool
	}{
		{`document.getElementById("name").value = "Ann"`, true, true},
		{`size.selectedIndex = 1`, true, true},
		{`size.focus()`, true, true},
		{`size.blur()`, true, true},
		{`caption.firstChild.data = "Mane"`, true, true},
		{`pane.scrollTop = 20`, true, true},
		{`note.textContent = "Saved"`, true, false},
		{`scrollTo(0, 300)`, true, false},
		{`list.rows[50].cells[0].firstChild.data = "Trap"`, true, true},
		{`list.rows[99].remove()`, true, true},
		{`list.tBodies[0].append(list.rows[0])`, true, false},
		{`host.attachShadow({mode: "open"}).innerHTML = "<p id=inner>Inner</p><div><slot></slot></div>"`, true, false},
		{`host.shadowRoot.getElementById("inner").textContent = "Renni"`, true, true},
		{`slotted.textContent = "Dettols"`, true, true},
		{`fold.open = true`, false, false},
		{`more.checked = true`, false, true},
		{`document.body.className = "dark"`, false, false},
		{`document.querySelector("style").append("td { color: blue !important }")`, false, false},
	} {
		_, err := tab.Evaluate("void (" + c.change + ")")
		require.NoError(t, err, c.change)
		glanced := look(browserhostv1.Glance_GLANCE_TO_ACT)
		carried, copied := line.carried, 0
		for _, run := range glanced.GetCopied() {
			copied += int(run.GetCount())
		}
		assert.Equal(t, c.copies, copied > 400, "%s: %d nodes were copied", c.change, copied)
		assert.Equal(t, c.holds, carried < 50, "%s: %d nodes were sent", c.change, carried)

		ses.frames.forget() // The whole look then comes from the page with nothing left out.
		whole := look(browserhostv1.Glance_GLANCE_UNSPECIFIED)
		assert.Empty(t, whole.GetCopied())
		require.Equal(t, listed(whole), listed(glanced), c.change)
	}
}

func TestBoxesAreWhereTheBrowserHasThem(t *testing.T) {
	f := showing(t, `<div style="margin: 500px 20px; padding: 7px"><p style="position: relative; left: 3px"><button style="display: block">Pay</button></p></div>`)
	tab, err := f.host.sessions[f.session.GetId()].page()
	require.NoError(t, err)
	for _, top := range []int{0, 250} {
		_, err := tab.Evaluate("top => scrollTo(0, top)", top)
		require.NoError(t, err)
		want, err := tab.Locator("button").BoundingBox()
		require.NoError(t, err)
		nodes := f.look().GetNodes()
		got := nodes[len(nodes)-2].GetBox()
		assert.InDeltaSlice(t, []float64{want.X, want.Y, want.Width, want.Height}, []float32{got.GetX(), got.GetY(), got.GetWidth(), got.GetHeight()}, 1)
	}
}

package browserhost

import (
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"

	"github.com/mxschmitt/playwright-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	browserhostv1 "github.com/qamesh/qamesh/libs/gen/qamesh/browserhost/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/toolchain"
)

type fixture struct {
	*testing.T
	host    *server
	session *corev1.Session
}

// showing returns a host, with a real browser, whose one session has loaded html as action 1.
func showing(t *testing.T, html string) fixture {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<!doctype html>", html) }))
	t.Cleanup(site.Close)
	var tools toolchain.Tools
	var err error
	tools.Browser, err = toolchain.FindBrowser("", false)
	require.NoError(t, err)
	tools.Driver, err = toolchain.EnsureDriver(t.Context(), io.Discard)
	require.NoError(t, err)
	host := New(Config{Tools: tools, Scratch: t.TempDir(), Log: slog.New(slog.DiscardHandler)}).Handler.(*server)
	t.Cleanup(host.launcher.stop)

	opened, err := host.Open(t.Context(), &browserhostv1.OpenRequest{ExecutionId: "e", Attempt: 1, Epoch: 2, Evidence: corev1.EvidenceMode_EVIDENCE_MODE_NONE})
	require.NoError(t, err)
	_, err = host.Load(t.Context(), &browserhostv1.LoadRequest{
		Session: opened.GetSession(), ActionId: &corev1.ActionId{Sequence: 1, Epoch: 2}, Navigate: &corev1.Navigate{To: &corev1.Navigate_Url{Url: site.URL}},
	})
	require.NoError(t, err)
	return fixture{t, host, opened.GetSession()}
}

func (f fixture) look() *corev1.Page {
	seen, err := f.host.Observe(f.Context(), &browserhostv1.ObserveRequest{Session: f.session})
	require.NoError(f, err)
	return seen.GetPage()
}

func (f fixture) find(name string) *corev1.ElementRef {
	nodes := f.look().GetNodes()
	node := nodes[slices.IndexFunc(nodes, func(n *corev1.Node) bool { return n.GetName() == name })]
	return &corev1.ElementRef{Document: node.GetDocument(), Id: node.GetId()}
}

func (f fixture) click(element *corev1.ElementRef, sequence uint32, epoch uint64) (*browserhostv1.ActResponse, error) {
	return f.host.Act(f.Context(), &browserhostv1.ActRequest{
		Session: f.session, ActionId: &corev1.ActionId{Sequence: sequence, Epoch: epoch}, Element: element,
		Gesture: &corev1.Gesture{Kind: &corev1.Gesture_Click{Click: &corev1.Click{}}},
	})
}

func TestAnActionIdIsPerformedOnce(t *testing.T) {
	f := showing(t, `<button onclick="document.title += 'x'">Pay</button>`)
	pay := f.find("Pay")
	var repeats sync.WaitGroup
	for range 3 {
		repeats.Go(func() {
			response, err := f.click(pay, 2, 2)
			assert.NoError(t, err)
			assert.Equal(t, corev1.Status_STATUS_PASS, response.GetOutcome().GetStatus())
		})
	}
	repeats.Wait()
	_, err := f.click(pay, 2, 3)
	require.NoError(t, err, "a successor gets the first answer")
	_, err = f.click(pay, 3, 2)
	assert.Equal(t, codes.Aborted, status.Code(err), "and the coordinator before it is refused")
	assert.Equal(t, "x", f.look().GetTitle())

	_, err = f.click(pay, 3, 3)
	require.NoError(t, err)
	assert.Equal(t, "xx", f.look().GetTitle())
}

func TestAReferenceLapsesWhenItsElementChangesItsName(t *testing.T) {
	f := showing(t, `<button onclick="document.title += textContent; textContent = 'Delete all'">Save</button>`)
	save := f.find("Save")
	_, err := f.click(save, 2, 2)
	require.NoError(t, err)
	response, err := f.click(save, 3, 2)
	require.NoError(t, err)
	assert.True(t, response.GetLapsed())
	assert.Equal(t, "Save", f.look().GetTitle())
}

func TestRolesAndNamesAgreeWithPlaywrights(t *testing.T) {
	f := showing(t, `<style>.new::before { content: "New " }</style>
		<h2>Plain <b>heading</b></h2>
		<a href="#"><img alt="Home"><span hidden>secret</span></a> <a href="#" title="Only a title"><i style="padding: 5px"></i></a>
		<button aria-label="Close">x</button> <button class="new"><div>two</div><div>blocks</div></button>
		<button><svg width="9" height="9"><title>Print</title></svg><span aria-hidden="true">icon</span></button>
		<span id="a">Delete</span><span id="b">Oslo</span><button aria-labelledby="a b">?</button>
		<label for="e">Email</label><input id="e" type="email"> <input placeholder="Search here" type="search">
		<label>Size <select><option>Small</select></label> <label><input type="checkbox"> Agree</label>
		<input type="submit"> <input type="button" value="Go"> <input type="number" title="Nights">
		<fieldset><legend>Post</legend></fieldset> <table><caption>Cities</caption><tr><th>A</table>
		<nav aria-label="Main">n</nav> <div role="tab">Plans</div>`)
	page, err := f.host.sessions[f.session.GetId()].page()
	require.NoError(t, err)
	named := 0
	for _, node := range f.look().GetNodes() {
		if node.GetRole() == "" || node.GetName() == "" {
			continue
		}
		named++
		count, err := page.GetByRole(playwright.AriaRole(node.GetRole()), playwright.PageGetByRoleOptions{Name: node.GetName(), Exact: new(true)}).Count()
		require.NoError(t, err)
		assert.Equal(t, 1, count, "%s %q", node.GetRole(), node.GetName())
	}
	assert.Equal(t, 20, named)
}

func TestTheDriverVersionIsTheLibrarys(t *testing.T) {
	driver, err := playwright.NewDriver(&playwright.RunOptions{DriverDirectory: t.TempDir()})
	require.NoError(t, err)
	assert.Equal(t, driver.Version, toolchain.DriverVersion)
}

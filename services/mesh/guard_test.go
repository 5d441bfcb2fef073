package mesh

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	coordinatorv1 "github.com/qamesh/qamesh/libs/gen/qamesh/coordinator/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

func TestAStepThatTheGuardRefusesIsAnError(t *testing.T) {
	f := start(t)
	var connections atomic.Int32
	other := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/file" {
			w.Header().Set("Content-Disposition", "attachment; filename=inside.txt")
		}
		fmt.Fprint(w, "<!doctype html>Inside")
	}))
	other.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			connections.Add(1)
		}
	}
	other.Start()
	defer other.Close()
	home := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/away" {
			http.Redirect(w, r, other.URL+"/"+r.URL.RawQuery, http.StatusFound)
			return
		}
		fmt.Fprintf(w, `<!doctype html><a href="/away">Leave</a> <a href="/away?file" download>Export</a> <button onclick="window.open('%s')">Preview</button>`, other.URL)
	}))
	defer home.Close()
	homeHost, otherHost := home.Listener.Addr().String(), other.Listener.Addr().String()
	const shown, answered = "I should see 'Inside'", "The response status is 200"
	ways := []struct{ step, proof string }{
		{"Go to " + other.URL, shown}, {"Go to /away", shown}, {"Click Leave", shown}, {`Run the JavaScript "location = '/away'"`, shown},
		{"Click Export", "The file 'inside.txt' is downloaded"}, {"Click Preview", shown},
		{"GET " + other.URL, answered}, {"GET " + other.URL + " without cookies", answered}, {"GET /away, following redirects", answered},
	}
	run := func(name string, flows [][]string, trusted ...string) []*corev1.Execution {
		var requests []*coordinatorv1.SubmitRequest
		for i, texts := range flows {
			flow := &corev1.Flow{Name: texts[0], BaseUrl: home.URL}
			for _, text := range texts {
				flow.Steps = append(flow.Steps, &corev1.Step{Text: text})
			}
			requests = append(requests, &coordinatorv1.SubmitRequest{ExecutionId: fmt.Sprint(name, i), Workspace: "w", Flow: flow, Options: &corev1.RunOptions{
				Evidence: corev1.EvidenceMode_EVIDENCE_MODE_NONE, Environment: &corev1.Environment{Guard: &corev1.Guard{TrustedHosts: trusted}},
			}})
		}
		f.ended = nil
		require.NoError(t, f.Run(t.Context(), requests, f))
		require.Len(t, f.ended, len(flows))
		return f.ended
	}

	var refused [][]string
	var allowed []string
	for _, way := range ways {
		if refused = append(refused, []string{way.step}); way.proof != answered {
			allowed = append(allowed, "Go to /")
		} else {
			refused = append(refused, []string{way.step, "Go to /"}) // It then goes through the browser.
		}
		allowed = append(allowed, way.step, way.proof)
	}
	for _, execution := range run("refused", refused, homeHost) {
		attempt, step := execution.GetAttempts()[0], execution.GetFlow().GetName()
		verdict := attempt.GetSteps()[0].GetOutcome()
		assert.Equal(t, corev1.Status_STATUS_ERROR, execution.GetStatus(), step)
		assert.Equal(t, corev1.Reason_REASON_ADDRESS_REFUSED, verdict.GetReason(), step)
		assert.Equal(t, otherHost+" is a loopback address and is not trusted; an administrator can add it to the workspace's trusted domains.", verdict.GetDetail(), step)
		assert.Equal(t, "The server does not let tests reach "+otherHost, attempt.GetRootCause().GetTitle(), step)
	}
	assert.Zero(t, connections.Load())

	twin := run("allowed", [][]string{allowed}, homeHost, otherHost)[0]
	assert.Equal(t, corev1.Status_STATUS_PASS, twin.GetStatus(), twin.GetAttempts()[0].GetOutcome())
	assert.Positive(t, connections.Load())
}

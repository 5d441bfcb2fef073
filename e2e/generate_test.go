package e2e

import (
	"net/http"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
)

func example(t *testing.T, name string) string { return absolute(t, "../examples/generate/"+name) }

func TestExploringProposesFlowsAndChangesNothing(t *testing.T) {
	t.Parallel()
	var seen journal
	note := func(w http.ResponseWriter, r *http.Request) {
		seen.add(r.Method, r.URL.Path, r.FormValue("email"))
		page(w, `<h1>Join</h1><p role=alert>Enter a valid email</p>`)
	}
	elsewhere := site(t, map[string]any{"/": note})
	base := site(t, map[string]any{
		"/{$}": `<h1>Home</h1><a href=/join>Join us</a> <a href=/account>Account</a> <a href=/gone>Old</a> <a href=/private>Private</a> <a href="` + elsewhere + `">Partner</a>
			<a href=/out>Log out</a> <a href=/items/1/delete>x</a> <a href="/go?token=abc">Go</a> <a href=/report.pdf>Report</a> <button onclick="fetch('/out')">Refresh</button>`,
		"GET /join": `<h1>Join</h1><form method=post novalidate><label>Email <input name=email type=email required></label><button>Send</button></form>`,
		"GET /account": `<h1>It's "yours"</h1><form method=post><label>Password <input type=password required></label><button>Delete account</button></form>
			<form method=post><label>Nickname <input></label><button>Save</button></form>`,
		"/private": func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, "/join", http.StatusFound) },
		"/gone":    func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "Gone", http.StatusNotFound) },
		"/":        note,
	})
	r := command(t, t.TempDir(), "generate", "task", base, "-o", "flows.md", "--report", "report.json", "--verify", "--evidence", "none")
	r.wait(0)
	made := gjson.ParseBytes(read(t, filepath.Join(r.dir, "report.json")))
	assert.Equal(t, []string{
		"Open /: Home", "Open /join: Join", `Open /account: It's "yours"`, "/private leads to /join", "The Send form can be filled in", "The Send form refuses an empty form",
		"The Send form refuses a malformed email", "The Delete account form can be filled in", "The Save form can be filled in",
	}, texts(made.Get("flows.#.name")))
	assert.Equal(t, []string{"Navigate to /join", "Click the 'Send' button", "Verify 'Enter a valid email' is shown"}, texts(made.Get("flows.5.steps")))
	assert.Contains(t, made.Get("left_out.0.reason").Str, "404")
	assert.Equal(t, "Log out (/out), x (/items/1/delete), Go (/go)", made.Get("left_out.1.text").Str)
	assert.ElementsMatch(t, []string{"POST /join", "POST /join", "POST /join not-an-email", "POST /join not-an-email"}, seen.take(), "each once in exploring, and once in verifying")
}

func TestATaskIsGroundedInThePage(t *testing.T) {
	t.Parallel()
	r := command(t, t.TempDir(), "generate", "task", "Join:\n1. Type 'ann' in email\n2. Click create account\n3. Verify 'Enter a valid email address' is shown", "--base-url", shopWith(t), "-o", "flows.json")
	require.NoError(t, r.cmd.Run(), "%s", &r.stderr)
	assert.Equal(t, []string{"Navigate to /signup", "Type 'ann' in the 'Email' field", "Click the 'Create Account' button", "Verify 'Enter a valid email address' is shown"},
		texts(gjson.GetBytes(read(t, filepath.Join(r.dir, "flows.json")), "0.steps")))
}

func TestATicketABugReportAndADesignCatchPlantedBugs(t *testing.T) {
	t.Parallel()
	for source, caught := range map[[2]string]string{
		{"ticket", "ticket.json"}: "SHOP-12 The total covers every row",
		{"ticket", "bug.txt"}:     "Bug: the cart's total leaves out the last coffee",
		{"figma", "design.json"}:  "Shop → Sign up → Dashboard",
	} {
		t.Run(source[1], func(t *testing.T) {
			t.Parallel()
			r := command(t, t.TempDir(), "generate", source[0], example(t, source[1]), "-o", "flows.yaml", "--base-url", shopWith(t), "--verify", "--evidence", "none")
			r.wait(0)
			assert.NotContains(t, r.stdout.String(), "uncertain")
			broken := command(t, r.dir, "run", "flows.yaml", "--base-url", shopWith(t, "signup", "cart-total"), "--grep", caught, "--evidence", "none", "--timeout", "4s").wait(1)
			require.Len(t, broken, 1)
			assert.Greater(t, broken[0].FailedStep, 2, broken[0].Reason)
		})
	}
}

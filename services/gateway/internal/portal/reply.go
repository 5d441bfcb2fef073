package portal

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/a-h/templ"
	"github.com/grpc-ecosystem/grpc-gateway/v2/runtime"
	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	gatewayv1 "github.com/qamesh/qamesh/libs/gen/qamesh/gateway/v1"
	"github.com/qamesh/qamesh/services/gateway/internal/portal/kit"
)

// A reply is a line of the answer to a form. Any but the last has only Progress.
type reply struct {
	Progress string `json:"progress,omitempty"`
	// Message says what went wrong, and Field with which control.
	Message string `json:"message,omitempty"`
	Field   string `json:"field,omitempty"`
	Notice  string `json:"notice,omitempty"`
	// Question is to be asked. If the answer is Verb, the form is sent again with "confirmed".
	Question string `json:"question,omitempty"`
	Verb     string `json:"verb,omitempty"`
	// Revision is the one that a form which stays open now stands on.
	Revision uint32 `json:"revision,omitempty"`
	// Location is where to go. Without it, Done has the page's parts brought up to date.
	Location string `json:"location,omitempty"`
	Done     bool   `json:"done,omitempty"`
	// HTML is made from show, for the page's place for output.
	HTML string `json:"html,omitempty"`
	show templ.Component
	// Readings holds, for each list of steps in an editor, one for each row.
	Readings map[string][]reading `json:"readings,omitempty"`
	// download, if set, is the whole answer.
	download *gatewayv1.Upload
}

func done(notice string) reply { return reply{Done: true, Notice: notice} }

func (v *visit) confirmed() bool { return v.form.Get("confirmed") != "" }

func (v *visit) send(r reply) {
	_ = json.NewEncoder(v.w).Encode(r) // The caller may have gone.
	_ = http.NewResponseController(v.w).Flush()
}

// progress is sent at once, so what follows has the status 200 even if it is an error.
func (v *visit) progress(text string) {
	v.begun = true
	v.send(reply{Progress: text})
}

func (p *Portal) doing(do action) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/x-ndjson")
		w.Header().Set("X-Accel-Buffering", "no")
		v, err := p.visit(w, r)
		var answer reply
		if err == nil {
			v.form, err = kit.ReadForm(r)
		}
		if err == nil {
			answer, err = do(v)
		}
		if err == nil && answer.show != nil {
			answer.HTML, err = v.render(answer.show)
		}
		if file := answer.download; err == nil && file != nil {
			w.Header().Set("Content-Type", "application/octet-stream")
			w.Header().Set("Content-Disposition", "attachment; filename="+url.PathEscape(file.GetName()))
			_, _ = w.Write(file.GetContent()) // The caller may have gone.
			return
		} else if err != nil {
			refusal := p.Final(r, err)
			if answer = complaint(refusal); !v.begun {
				w.WriteHeader(runtime.HTTPStatusFromCode(refusal.Code()))
			}
		}
		v.send(answer)
	}
}

// plainer rewords what the API says in terms of its fields, or a flow in those of the command line.
var plainer = strings.NewReplacer(
	"the test case ", "the test ", "no test case ", "no test ", "value is required", "this is required", "the caller's is", "yours is", "the caller is no member", "you are not a member",
	"base_url, or an environment_id", "a base URL, or choose an environment", "set base_url in the flow, or pass ", "give the test ", "set explore to 0", "set the pages to explore to 0",
	"if the change is meant, run with --update-baselines", "if the change is meant, accept it as the baseline", "raise --timeout", "raise the timeout", "run: qamesh heals approve", "approve the heal",
)

var (
	idInBrackets = regexp.MustCompile(` \([0-9a-f-]{36}\)`)
	plainWord    = regexp.MustCompile(`^[a-z]+([ ,]|: )`)
)

// sentence leaves the case of a file's name alone.
func sentence(text string) string {
	if text = idInBrackets.ReplaceAllString(plainer.Replace(strings.TrimSpace(text)), ""); plainWord.MatchString(text) {
		text = kit.Capital(text)
	}
	if text == "" || strings.ContainsAny(text[len(text)-1:], ".?") || strings.Contains(text, "\n") {
		return text
	}
	return text + "."
}

func complaint(refusal *status.Status) reply {
	for _, detail := range refusal.Details() {
		if bad, is := detail.(*errdetails.BadRequest); is && len(bad.GetFieldViolations()) > 0 {
			return reply{Message: sentence(bad.GetFieldViolations()[0].GetDescription()), Field: bad.GetFieldViolations()[0].GetField()}
		}
	}
	switch {
	case refusal.Code() == codes.Unauthenticated:
		return reply{Message: "Your session has ended. Sign in again in another tab, and then send this once more."}
	case refusal.Code() == codes.Aborted && strings.Contains(refusal.Message(), ".revision: "):
		return reply{Message: "Someone has changed this since you opened it, so it was not saved. Your edits are still here. Open it in another tab to see theirs."}
	}
	return reply{Message: sentence(refusal.Message())}
}

// zipped takes files whose names are their paths.
func zipped(name string, files []*gatewayv1.Upload) (reply, error) {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for _, file := range files {
		w, err := archive.CreateHeader(&zip.FileHeader{Name: file.GetName(), Method: zip.Deflate, Modified: time.Now()})
		if err == nil {
			_, err = w.Write(file.GetContent())
		}
		if err != nil {
			return reply{}, err
		}
	}
	err := archive.Close()
	return reply{download: &gatewayv1.Upload{Name: name + ".zip", Content: out.Bytes()}}, err
}

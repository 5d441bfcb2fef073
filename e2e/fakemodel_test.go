package e2e

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"image"
	"image/png"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
)

// A question is one request that the fake model got.
type question struct {
	kind, body string
	pictures   []image.Image

	Step, Wanted, Goal, Condition, Control, Focus string
	Controls, Prohibitions                        []string
	SoFar                                         []struct{ Step string } `json:"so_far"`
	Page                                          struct{ Text []string }
}

// control is the number of the first control whose line has text; 0 if none has.
func (q question) control(text string) int {
	return 1 + slices.IndexFunc(q.Controls, func(line string) bool { return strings.Contains(line, text) })
}

func (q question) shows(text string) bool {
	return strings.Contains(strings.Join(q.Page.Text, "\n"), text)
}

type object = map[string]any

func verdict(holds bool, quote, basis string) object {
	return object{"seen": "It shows " + quote + ".", "quote": quote, "verdict": map[bool]string{true: "true", false: "false"}[holds], "sum": "", "basis": basis, "confidence": "high"}
}

func picks(control int) object {
	return object{"closest": "", "control": control, "reason": "It fits.", "fits": control > 0, "confidence": "high"}
}

func rewords(kind string, steps ...string) object {
	return object{"english": "", "kind": kind, "steps": append([]string{}, steps...)}
}

func moves(action string, control int, value string) object {
	return object{"thought": "Next.", "action": action, "control": control, "value": value}
}

// A fakeModel speaks OpenAI's format, and answers by the name of the schema. An
// answer may be an object, a text to send as it is, or an HTTP status.
type fakeModel struct {
	url string
	mu  sync.Mutex
	got []question
}

func serveModel(t *testing.T, answers map[string]func(question) any) *fakeModel {
	m := &fakeModel{}
	answers["second_look"] = func(q question) any {
		return object{"does": "", "wanted_does": "", "same": !strings.Contains(q.Wanted, "wavering")}
	}
	m.url = site(t, map[string]any{"POST /v1/chat/completions": func(w http.ResponseWriter, r *http.Request) {
		q := readQuestion(t, r)
		m.mu.Lock()
		m.got = append(m.got, q)
		m.mu.Unlock()
		var said any = http.StatusTeapot
		if respond := answers[q.kind]; assert.NotNil(t, respond, "unexpected question: %s", q.body) {
			said = respond(q)
		}
		if status, is := said.(int); is {
			w.Header().Set("Retry-After", "0")
			http.Error(w, `{"error": {"message": "The model is on fire"}}`, status)
			return
		}
		text, is := said.(string)
		if !is {
			encoded, _ := json.Marshal(said)
			text = string(encoded)
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(object{
			"choices": []object{{"finish_reason": "stop", "message": object{"content": text}}}, "usage": object{"prompt_tokens": 1000, "completion_tokens": 50},
		})
	}}) + "/v1"
	return m
}

func readQuestion(t *testing.T, r *http.Request) (q question) {
	body, _ := io.ReadAll(r.Body)
	var req struct {
		Messages []struct{ Content json.RawMessage }
		Format   struct {
			Schema struct{ Name string } `json:"json_schema"`
		} `json:"response_format"`
	}
	assert.NoError(t, json.Unmarshal(body, &req))
	var parts []struct {
		Text  string
		Image struct{ URL string } `json:"image_url"`
	}
	if json.Unmarshal(req.Messages[1].Content, &q.body) != nil {
		assert.NoError(t, json.Unmarshal(req.Messages[1].Content, &parts))
	}
	for _, part := range parts {
		if encoded, is := strings.CutPrefix(part.Image.URL, "data:image/png;base64,"); is {
			file, _ := base64.StdEncoding.DecodeString(encoded)
			picture, err := png.Decode(bytes.NewReader(file))
			assert.NoError(t, err)
			q.pictures = append(q.pictures, picture)
		}
		q.body += part.Text
	}
	q.kind = req.Format.Schema.Name
	assert.NoError(t, json.NewDecoder(strings.NewReader(q.body)).Decode(&q))
	return q
}

func (m *fakeModel) flags(more ...string) []string {
	return append([]string{"--model", "openai/fake", "--model-url", m.url}, more...)
}

func (m *fakeModel) visionFlags(more ...string) []string {
	return append([]string{"--vision-model", "openai/fake-eyes", "--vision-model-url", m.url}, more...)
}

// take returns the questions since the last call.
func (m *fakeModel) take() (all []question) {
	m.mu.Lock()
	defer m.mu.Unlock()
	all, m.got = m.got, nil
	return all
}

func bodies(all []question) string {
	var texts []string
	for _, q := range all {
		texts = append(texts, q.body)
	}
	return strings.Join(texts, "\n")
}

// A trial is a flow, and how it must end.
type trial struct {
	name, status, reason string
	steps                []any
}

func try(name, status, reason string, steps ...any) trial { return trial{name, status, reason, steps} }

// runTrials returns the results by name, and the run's folder.
func runTrials(t *testing.T, base string, trials []trial, flags []string, env ...string) (map[string]result, *run) {
	t.Helper()
	var flows []flow
	for _, each := range trials {
		flows = append(flows, flow{Name: each.name, Steps: each.steps})
	}
	r := prepare(t, base, flows, append([]string{"--evidence", "none", "--timeout", "3s", "--workers", "4"}, flags...)...).env(env...)
	return checkTrials(t, trials, r.wait(-1)), r
}

func checkTrials(t *testing.T, trials []trial, results []result) map[string]result {
	t.Helper()
	byName := map[string]result{}
	for _, got := range results {
		byName[got.Flow] = got
	}
	for _, each := range trials {
		got := byName[each.name]
		assert.Equal(t, each.status, got.Status, "%s: %s", each.name, got.Reason)
		assert.Contains(t, got.Reason, each.reason, each.name)
	}
	return byName
}

// again is another run of the same flows in the same folder.
func (r *run) again(base string, flags ...string) *run {
	return command(r.t, r.dir, append([]string{"run", "flows.json", "--base-url", base, "--evidence", "none", "--timeout", "3s", "--workers", "4"}, flags...)...)
}

func (r result) warned() string { return strings.Join(r.Warnings, "\n") }

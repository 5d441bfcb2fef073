package providers

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/qamesh/qamesh/libs/model"
)

const (
	schema    = `{"properties":{"why":{"type":"string"},"answer":{"type":"integer"}},"type":"object"}`
	completed = `{"choices":[{"finish_reason":"stop","message":{"content":"{}","reasoning":"Hm."}}],"usage":{"prompt_tokens":12,"completion_tokens":3},"time_info":{}}`
	messaged  = `{"type":"message","stop_reason":"end_turn","content":[{"type":"thinking","thinking":"Hm."},{"type":"text","text":"{}"}],"usage":{"input_tokens":12,"output_tokens":3}}`
)

var (
	request = model.Request{Instructions: "Be brief.", Data: `{"a":1}`, Pictures: [][]byte{[]byte("png")}, Schema: json.RawMessage(schema), SchemaName: "sum", MaxTokens: 99}
	keys    = map[string]string{"ANTHROPIC_API_KEY": "key-anthropic", "OPENAI_API_KEY": "key-openai", "CEREBRAS_API_KEY": "key-cerebras", "GEMINI_API_KEY": " key-gemini\n"}
)

type reply struct {
	status      int
	body, after string
}

type call struct {
	*http.Request
	body gjson.Result
	at   time.Time
}

// serve gives the replies in turn, and then the last again. The model has its provider's own path, on that server.
func serve(t *testing.T, name string, replies ...reply) (_ model.Model, calls func() []call) {
	var mu sync.Mutex
	var got []call
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		mu.Lock()
		next := replies[min(len(got), len(replies)-1)]
		got = append(got, call{r, gjson.ParseBytes(body), time.Now()})
		mu.Unlock()
		if next.body == "hang" {
			<-r.Context().Done()
			return
		}
		if w.Header().Set("Content-Type", "application/json"); next.after != "" {
			w.Header().Set("Retry-After", next.after)
		}
		w.Header().Set("Location", "/elsewhere")
		w.WriteHeader(cmp.Or(next.status, http.StatusOK))
		fmt.Fprint(w, next.body)
	}))
	t.Cleanup(server.Close)
	m, err := Open(Choice{Name: name}, func(variable string) string { return keys[variable] })
	require.NoError(t, err)
	e := m.(*endpoint)
	_, path, _ := strings.Cut(strings.SplitN(e.url, "//", 2)[1], "/")
	e.url = server.URL + "/" + path
	return m, func() []call {
		mu.Lock()
		defer mu.Unlock()
		return got
	}
}

func fieldsOf(body gjson.Result) (names []string) {
	for name := range body.Map() {
		names = append(names, name)
	}
	return names
}

func TestTheFormatOfOpenAIAndThoseLikeIt(t *testing.T) {
	t.Setenv("OPENAI_ORG_ID", "org-private")
	t.Setenv("OPENAI_API_KEY", "key-openai")
	for _, c := range []struct {
		name, path, authorization string
		more                      []string
	}{
		{"openai/gpt", "/v1/chat/completions", "Bearer key-openai", []string{"max_completion_tokens"}},
		{"cerebras/gpt-oss", "/v1/chat/completions", "Bearer key-cerebras", []string{"max_completion_tokens"}},
		{"gemini/models/flash", "/v1beta/openai/chat/completions", "Bearer key-gemini", []string{"max_completion_tokens"}},
		{"ollama/smol:3b", "/v1/chat/completions", "", []string{"max_tokens", "temperature"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			m, calls := serve(t, c.name, reply{body: completed})
			got, err := m.Complete(t.Context(), request)
			require.NoError(t, err)
			assert.Equal(t, model.Reply{Text: "{}", InputTokens: 12, OutputTokens: 3}, got)
			sent := calls()[0]
			assert.Equal(t, []string{c.path, c.authorization, ""}, []string{sent.URL.Path, sent.Header.Get("Authorization"), sent.Header.Get("OpenAI-Organization")})
			assert.ElementsMatch(t, append(c.more, "model", "messages", "response_format"), fieldsOf(sent.body))
			assert.Equal(t, strings.SplitN(c.name, "/", 2)[1], sent.body.Get("model").String())
			assert.EqualValues(t, 99, sent.body.Get(c.more[0]).Int())
			assert.JSONEq(t, `[{"role":"system","content":"Be brief."},{"role":"user","content":[
				{"type":"image_url","image_url":{"url":"data:image/png;base64,cG5n"}},{"type":"text","text":"{\"a\":1}"}]}]`, sent.body.Get("messages").Raw)
			format := sent.body.Get("response_format")
			assert.Equal(t, `["json_schema","sum",true]`, format.Get("[type,json_schema.name,json_schema.strict]").Raw)
			if own := format.Get("json_schema.schema"); c.authorization != "" {
				assert.Equal(t, schema, own.Raw) // The order matters.
			} else {
				assert.Positive(t, own.Get("properties.why.maxLength").Int())
			}
		})
	}
}

func TestTheFormatOfAnthropic(t *testing.T) {
	m, calls := serve(t, "anthropic/claude", reply{body: messaged})
	got, err := m.Complete(t.Context(), request)
	require.NoError(t, err)
	assert.Equal(t, model.Reply{Text: "{}", InputTokens: 12, OutputTokens: 3}, got)
	sent := calls()[0]
	assert.Equal(t, []string{"/v1/messages", "key-anthropic", "2023-06-01"}, []string{sent.URL.Path, sent.Header.Get("X-Api-Key"), sent.Header.Get("Anthropic-Version")})
	assert.JSONEq(t, `{"model":"claude","max_tokens":99,"system":[{"type":"text","text":"Be brief."}],"output_config":{"format":{"type":"json_schema","schema":`+schema+`}},
		"messages":[{"role":"user","content":[{"type":"image","source":{"type":"base64","media_type":"image/png","data":"cG5n"}},{"type":"text","text":"{\"a\":1}"}]}]}`, sent.body.Raw)
	assert.Contains(t, sent.body.Raw, schema)
}

func TestErrorsNameTheirCause(t *testing.T) {
	for _, c := range []struct {
		name  string
		reply reply
		want  string
		calls int
	}{
		{"openai/m", reply{401, `{"error":{"message":"Incorrect API key provided: key-openai.","code":"invalid_api_key"}}`, ""}, "it answered 401 Unauthorized: Incorrect API key provided: ⟦key⟧", 1},
		{"openai/m", reply{429, `{"error":{"message":"You exceeded your quota","code":"insufficient_quota"}}`, ""}, "429 Too Many Requests: You exceeded your quota", 1},
		{"openai/m", reply{502, `<html>Bad gateway</html>`, "0"}, "it answered 502 Bad Gateway", 4},
		{"openai/m", reply{307, ``, ""}, "it answered 307", 1},
		{"openai/m", reply{200, `<html>Sign in to the Wi-Fi</html>`, ""}, "not in the provider's format", 1},
		{"openai/m", reply{200, `null`, ""}, "not in the provider's format", 1},
		{"openai/m", reply{200, `{"error":{"message":"No capacity"}}`, ""}, "not in the provider's format: No capacity", 1},
		{"openai/m", reply{200, strings.Replace(completed, "stop", "length", 1), ""}, "ran out of tokens", 1},
		{"openai/m", reply{200, strings.Replace(completed, `"content":"{}"`, `"content":null,"refusal":"No."`, 1), ""}, "declined", 1},
		{"cerebras/m", reply{404, `{"message":"Model m does not exist","type":"not_found_error"}`, ""}, "404 Not Found: Model m does not exist", 1},
		{"cerebras/m", reply{429, `{"message":"Tokens per day limit exceeded"}`, "86400"}, "limit exceeded (it asks for a wait of 24h0m0s)", 1},
		{"gemini/m", reply{400, `[{"error":{"code":400,"message":"API key not valid.","status":"INVALID_ARGUMENT"}}]`, ""}, "400 Bad Request: API key not valid", 2},
		{"ollama/m", reply{404, `{"error":"model 'm' not found"}`, ""}, "model 'm' not found", 1},
		{"anthropic/m", reply{529, `{"type":"error","error":{"type":"overloaded_error","message":"Overloaded"}}`, "0"}, "it answered 529: Overloaded", 4},
		{"anthropic/m", reply{429, `{"type":"error","error":{"type":"rate_limit_error","message":"Slow down"}}`, "3600"}, "Slow down (it asks for a wait of 1h0m0s)", 1},
		{"anthropic/m", reply{307, ``, ""}, "it answered 307", 1},
		{"anthropic/m", reply{200, completed, ""}, "not in the provider's format", 1},
		{"anthropic/m", reply{200, strings.Replace(messaged, "end_turn", "max_tokens", 1), ""}, "ran out of tokens", 1},
		{"anthropic/m", reply{200, strings.Replace(messaged, "end_turn", "refusal", 1), ""}, "declined", 1},
	} {
		t.Run(c.name+" "+c.want, func(t *testing.T) {
			m, calls := serve(t, c.name, c.reply)
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			_, err := m.Complete(ctx, request)
			require.ErrorContains(t, err, c.want)
			assert.NotContains(t, err.Error(), "key-")
			assert.Len(t, calls(), c.calls)
		})
	}
}

func TestARateLimitIsWaitedOut(t *testing.T) {
	for name, replies := range map[string][]reply{
		"openai/m":    {{429, `{"error":{"message":"Rate limit reached"}}`, "1"}, {body: completed}},
		"cerebras/m":  {{429, `{"message":"Too many requests"}`, "1"}, {body: completed}},
		"gemini/m":    {{429, `[{"error":{"code":429,"message":"Quota","details":[{"@type":"Help"},{"@type":"RetryInfo","retryDelay":"1s"}]}}]`, ""}, {body: completed}},
		"ollama/m":    {{503, `{"error":"server busy"}`, "1"}, {body: completed}},
		"anthropic/m": {{429, `{"type":"error","error":{"type":"rate_limit_error","message":"Slow down"}}`, "1"}, {body: messaged}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m, calls := serve(t, name, replies...)
			_, err := m.Complete(t.Context(), request)
			require.NoError(t, err)
			require.Len(t, calls(), 2)
			assert.GreaterOrEqual(t, calls()[1].at.Sub(calls()[0].at), time.Second)
		})
	}
}

func TestARefusedSchemaGoesInThePrompt(t *testing.T) {
	for name, good := range map[string]string{"gemini/m": completed, "anthropic/m": messaged} {
		m, calls := serve(t, name, reply{status: 400, body: `[{"error":{"message":"Unknown name additionalProperties"}}]`}, reply{body: good})
		for range 2 {
			_, err := m.Complete(t.Context(), request)
			require.NoError(t, err)
		}
		require.Len(t, calls(), 3, "the second question goes the way that worked")
		for _, sent := range calls()[1:] {
			assert.NotContains(t, sent.body.Raw, "json_schema")
			assert.Contains(t, sent.body.Raw, "It must fit this JSON Schema")
		}
	}
}

func TestAServerThatHangsIsGivenUpOn(t *testing.T) {
	for _, name := range []string{"openai/m", "anthropic/m"} {
		m, _ := serve(t, name, reply{body: "hang"})
		ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
		_, err := m.Complete(ctx, request)
		cancel()
		assert.ErrorIs(t, err, context.DeadlineExceeded)
	}
}

func TestChoosingAModel(t *testing.T) {
	for _, c := range []struct {
		choice Choice
		env    string
		want   string
	}{
		{Choice{}, "OPENAI_API_KEY", "no model"},
		{Choice{Name: "none"}, "OPENAI_API_KEY", "no model"},
		{Choice{Name: "auto"}, "GEMINI_API_KEY CEREBRAS_API_KEY", "cerebras/gpt-oss-120b at https://api.cerebras.ai/v1"},
		{Choice{Name: "auto", Vision: true}, "GOOGLE_API_KEY CEREBRAS_API_KEY", "gemini/"},
		{Choice{Name: "auto", Vision: true}, "CEREBRAS_API_KEY", "no key is set"},
		{Choice{Name: "Anthropic/claude"}, "", "export ANTHROPIC_API_KEY"},
		{Choice{Name: "anthropic/claude", URL: "http://localhost:1/v1/"}, "", "anthropic/claude at http://localhost:1."},
		{Choice{Name: "openai/org/model", URL: "http://localhost:1/v1/chat/completions"}, "", "openai/org/model at http://localhost:1/v1."},
		{Choice{Name: "openai/m", URL: "localhost:1"}, "", "must start with http"},
		{Choice{Name: "openai/m", URL: "http://me:sesame@localhost:1"}, "", "no user name"},
		{Choice{URL: "http://localhost:1"}, "", "must be named"},
		{Choice{Name: "gpt-5"}, "OPENAI_API_KEY", "give PROVIDER/NAME"},
	} {
		m, err := Open(c.choice, func(variable string) string {
			if variable != "" && strings.Contains(c.env, variable) {
				return "key"
			}
			return ""
		})
		got := "no model"
		if err != nil {
			got = err.Error()
		} else if m != nil {
			got = m.Name() + " at " + m.(*endpoint).url + "."
		}
		assert.Contains(t, got, c.want)
		assert.NotContains(t, got, "sesame")
	}
}

package ticket

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/qamesh/qamesh/libs/board"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	ticketv1 "github.com/qamesh/qamesh/libs/gen/qamesh/ticket/v1"
	"github.com/qamesh/qamesh/libs/secret"
	"github.com/qamesh/qamesh/libs/webapi"
	"github.com/qamesh/qamesh/services/ticket/internal/richtext"
)

const token = "s3cret-token"

type object = map[string]any

// A mock is a tracker that keeps to the real one's authentication and paging.
type mock struct {
	*httptest.Server
	agent    server
	accounts *ticketv1.Accounts
	// tickets is how many a search finds. failure, if set, is the status of a create, which is done all the same.
	tickets, failure int

	mu       sync.Mutex
	created  []gjson.Result
	attached []string
}

func newMock(t *testing.T, routes http.Handler) *mock {
	key, err := secret.NewKey()
	require.NoError(t, err)
	m := &mock{agent: server{key: key, board: board.NewMemory()}}
	m.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		m.mu.Lock()
		defer m.mu.Unlock()
		routes.ServeHTTP(w, r)
	}))
	t.Cleanup(m.Close)
	return m
}

func (m *mock) seal(t *testing.T, value string) *corev1.Secret {
	sealed, err := m.agent.key.Seal("token", value)
	require.NoError(t, err)
	return sealed
}

func (m *mock) analyze(t *testing.T, text string) (*corev1.Analysis, error) {
	response, err := m.agent.Analyze(t.Context(), &ticketv1.AnalyzeRequest{Source: &ticketv1.AnalyzeRequest_Text{Text: text}, Accounts: m.accounts})
	return response.GetAnalysis(), err
}

func reply(w http.ResponseWriter, status int, body any) {
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body)
}

func bodyOf(r *http.Request) gjson.Result {
	body, _ := io.ReadAll(r.Body)
	return gjson.ParseBytes(body)
}

// mockJira's prefix is a context path, or the gateway's.
func mockJira(t *testing.T, kind, prefix string) *mock {
	routes := http.NewServeMux()
	m := newMock(t, routes)
	user, root, search, credential := "", prefix+"/rest/api/2", "/search", "Bearer "+token
	if kind == "Cloud" {
		user, root, search, credential = "qa@example.com", prefix+"/rest/api/3", "/search/jql", webapi.Basic("qa@example.com", token)
	}
	m.accounts = &ticketv1.Accounts{Jira: &corev1.ServiceAccount{Url: m.URL + prefix + "/", User: user, Token: m.seal(t, token)}}
	route := func(method, path string, stranger int, handle http.HandlerFunc) {
		routes.HandleFunc(method+" "+root+path, func(w http.ResponseWriter, r *http.Request) {
			if r.Header.Get("Authorization") != credential {
				reply(w, stranger, object{"errorMessages": []string{"not for " + r.Header.Get("Authorization")}})
			} else {
				handle(w, r)
			}
		})
	}
	issue := func(key string, comments int) object {
		return object{"key": key, "fields": object{"summary": "Pay", "customfield_1": `I see "Paid"`, "comment": object{"total": comments}}}
	}
	names := object{"customfield_1": "Acceptance Criteria"}
	routes.HandleFunc("GET "+prefix+"/rest/api/2/serverInfo", func(w http.ResponseWriter, _ *http.Request) {
		reply(w, 200, object{"deploymentType": kind, "baseUrl": "https://jira.example"})
	})
	route("GET", "/myself", 401, func(w http.ResponseWriter, _ *http.Request) { reply(w, 200, object{}) })
	route("GET", "/issue/SHOP-1", 404, func(w http.ResponseWriter, r *http.Request) {
		found := issue("SHOP-1", 2)
		if r.FormValue("expand") == "names" {
			found["names"] = names
		}
		reply(w, 200, found)
	})
	route("GET", "/issue/SHOP-1/comment", 404, func(w http.ResponseWriter, r *http.Request) {
		at, _ := strconv.Atoi(r.FormValue("startAt"))
		reply(w, 200, object{"total": 2, "comments": []object{{"body": []string{"Started.", "It must survive a reload."}[at]}}})
	})
	route("POST", search, 400, func(w http.ResponseWriter, r *http.Request) {
		query := bodyOf(r)
		if !query.Get("fields").IsArray() || query.Get("expand").IsArray() == (kind == "Cloud") || strings.HasPrefix(query.Get("jql").Str, "order") {
			reply(w, 400, object{"errorMessages": []string{"Unbounded JQL"}})
			return
		}
		from, page := int(query.Get("startAt").Int()), object{"names": names, "total": m.tickets}
		if kind == "Cloud" {
			from, page = int(query.Get("nextPageToken").Int()), object{"names": names}
		}
		to, issues := min(from+30, m.tickets), []object{}
		for i := from; i < to; i++ {
			issues = append(issues, issue(fmt.Sprint("SHOP-", i+2), 0))
		}
		if page["issues"] = issues; kind == "Cloud" && to < m.tickets {
			page["nextPageToken"] = strconv.Itoa(to)
		}
		reply(w, 200, page)
	})
	route("POST", "/issue", 400, func(w http.ResponseWriter, r *http.Request) {
		m.created = append(m.created, bodyOf(r).Get("fields"))
		w.Header().Set("Retry-After", "1")
		reply(w, cmp.Or(m.failure, 201), object{"key": "SHOP-9"})
	})
	route("POST", "/issue/SHOP-9/attachments", 404, func(w http.ResponseWriter, r *http.Request) {
		if _, header, err := r.FormFile("file"); err != nil || r.Header.Get("X-Atlassian-Token") != "no-check" || header.Filename == "refused.txt" {
			reply(w, 413, object{})
		} else {
			m.attached = append(m.attached, header.Filename)
			reply(w, 200, []object{})
		}
	})
	return m
}

func mockLinear(t *testing.T) *mock {
	routes := http.NewServeMux()
	m := newMock(t, routes)
	m.accounts = &ticketv1.Accounts{Linear: &corev1.ServiceAccount{Url: m.URL + "/graphql", Token: m.seal(t, token)}}
	routes.HandleFunc("PUT /store/{name}", func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" || r.Header.Get("X-Signed") != "yes" || r.PathValue("name") == "refused.txt" {
			w.WriteHeader(http.StatusForbidden)
		} else {
			m.attached = append(m.attached, r.PathValue("name"))
		}
	})
	routes.HandleFunc("POST /graphql", func(w http.ResponseWriter, r *http.Request) {
		body := bodyOf(r)
		query, given := body.Get("query").Str, body.Get("variables")
		fail := func(status int, message, code string) {
			reply(w, status, object{"errors": []object{{"message": message, "extensions": object{"code": code}}}})
		}
		answer := func(field string, value object) { reply(w, 200, object{"data": object{field: value}}) }
		switch {
		case r.Header.Get("Authorization") != token:
			fail(400, "Not authenticated: "+r.Header.Get("Authorization"), "AUTHENTICATION_ERROR")
		case strings.Contains(query, "teams("):
			answer("teams", object{"nodes": map[string][]object{"ENG": {{"id": "team-1"}}}[given.Get("key").Str]})
		case strings.Contains(query, "fileUpload("):
			name := given.Get("filename").Str
			answer("fileUpload", object{"uploadFile": object{"uploadUrl": m.URL + "/store/" + name, "assetUrl": "https://files.example/" + name, "headers": []object{{"key": "X-Signed", "value": "yes"}}}})
		case strings.Contains(query, "issueCreate("):
			m.created = append(m.created, given.Get("input"))
			answer("issueCreate", object{"issue": object{"identifier": "ENG-9", "url": "https://linear.example/acme/issue/ENG-9"}})
		case given.Get("id").Str == "ENG-429":
			w.Header().Set("X-RateLimit-Requests-Reset", fmt.Sprint(time.Now().Add(40*time.Minute+30*time.Second).UnixMilli()))
			fail(400, "Rate limit exceeded", "RATELIMITED")
		case given.Get("id").Str != "ENG-1":
			fail(200, "Entity not found: Issue", "INPUT_ERROR")
		default:
			comment, more := object{"body": "It must survive a reload.", "createdAt": "2"}, !given.Get("after").Exists()
			if !more {
				comment = object{"body": "Started.", "createdAt": "1"}
			}
			answer("issue", object{
				"identifier": "ENG-1", "title": "Pay", "url": "https://linear.example/acme/issue/ENG-1/pay", "description": "## Acceptance criteria\n- I see \"Paid\"",
				"comments": object{"nodes": []object{comment}, "pageInfo": object{"hasNextPage": more, "endCursor": "c"}},
			})
		}
	})
	return m
}

const fetched = "%[1]s, criterion 1: I see \"Paid\"\n%[1]s, comment 2, requirement 1: It must survive a reload.\n"

func (m *mock) refuses(t *testing.T, text string, code codes.Code, words string) {
	_, err := m.analyze(t, text)
	assert.Equal(t, code, status.Code(err), text)
	assert.ErrorContains(t, err, words)
	assert.NotContains(t, fmt.Sprint(err), token)
}

func TestReadingJira(t *testing.T) {
	for _, site := range [][2]string{{"Cloud", ""}, {"Cloud", "/ex/jira/cloud-id"}, {"Server", "/jira"}} {
		m := mockJira(t, site[0], site[1])
		for _, text := range []string{"shop-1", "https://jira.example/browse/SHOP-1?x=1", m.URL + "/jira/software/projects/SHOP/boards/1?selectedIssue=SHOP-1"} {
			analysis, err := m.analyze(t, text)
			require.NoError(t, err, site)
			assert.Equal(t, fmt.Sprintf(fetched, "SHOP-1"), outline(analysis))
			assert.Equal(t, []string{"The ticket is at https://jira.example/browse/SHOP-1"}, analysis.GetScenarios()[0].GetNotes())
		}
		for tickets, fact := range map[int]string{70: "70 tickets", 500: "200 tickets: only the first 200 tickets are read"} {
			m.tickets = tickets
			analysis, err := m.analyze(t, "project = SHOP AND status in (Done)")
			require.NoError(t, err)
			assert.Equal(t, fact, analysis.GetFacts()[0])
			assert.Len(t, analysis.GetScenarios(), min(tickets, 200))
		}
		m.tickets = 0
		m.refuses(t, "sprint in openSprints()", codes.NotFound, "no ticket")
		m.refuses(t, "order by key", codes.InvalidArgument, "Unbounded JQL")
		m.refuses(t, "SHOP-1, SHOP-404", codes.NotFound, "no ticket SHOP-404")
		m.refuses(t, "https://other.example/browse/SHOP-1", codes.FailedPrecondition, "the link is to other.example, but the Jira account is for https://jira.example")
		m.refuses(t, "https://jira.example/wiki/home", codes.InvalidArgument, "names no Jira or Linear ticket")
		m.refuses(t, "https://linear.example/acme/issue/ENG-1", codes.FailedPrecondition, "no Linear account")
		m.accounts.Jira.Token = m.seal(t, token+"-old")
		m.refuses(t, "SHOP-1", codes.FailedPrecondition, "Jira refused the token")
		m.accounts.Guard = &corev1.Guard{}
		m.refuses(t, "SHOP-1", codes.FailedPrecondition, "may not be reached")
	}
}

func TestReadingLinear(t *testing.T) {
	m := mockLinear(t)
	for _, text := range []string{"ENG-1", "https://linear.example/acme/issue/ENG-1/pay"} {
		analysis, err := m.analyze(t, text)
		require.NoError(t, err)
		assert.Equal(t, fmt.Sprintf(fetched, "ENG-1"), outline(analysis))
	}
	m.refuses(t, "ENG-2", codes.NotFound, "no ticket ENG-2")
	m.refuses(t, "ENG-429", codes.ResourceExhausted, "a wait of 40m")
	m.refuses(t, "https://linear.example/other/issue/ENG-1", codes.FailedPrecondition, "the workspace other")
	m.accounts.Linear.Token = m.seal(t, token+"-old")
	m.refuses(t, "ENG-1", codes.FailedPrecondition, "Linear refused the key")
	m.accounts.Jira = &corev1.ServiceAccount{Url: m.URL}
	m.refuses(t, "ENG-1", codes.InvalidArgument, "both Jira and Linear")
}

var markedUp = []string{`h1. *a* _b_ -c- {code} {{d}} [~admin] !x.png! a|b C:\dir\\ &amp; (y) :)`, "# **e** ~~f~~ `g` [h](https://example.com) <b>i</b> @admin", "1. - j"}

func (m *mock) file(t *testing.T, project string, steps []string) (*ticketv1.FileBugResponse, error) {
	evidence := func(name, content string) *corev1.InputFile {
		return &corev1.InputFile{Name: name, At: &corev1.InputFile_Content{Content: []byte(content)}}
	}
	return m.agent.FileBug(t.Context(), &ticketv1.FileBugRequest{RequestId: "r1", Accounts: m.accounts, Project: project, Failure: &ticketv1.Failure{
		Flow: "Pay", Steps: steps, FailedStep: uint32(len(steps)), Reason: "It is not there.\n\n  Seen: nothing", Cause: "The server failed.", Clues: []string{"POST /pay gave 500", ""},
		Evidence: []*corev1.InputFile{evidence("3/shot.png", "\x89PNG\r\n\x1a\n"), evidence("refused.txt", "x")},
	}})
}

func TestABugIsFiledOnceWithItsTextIntact(t *testing.T) {
	for name, each := range map[string]struct {
		*mock
		project string
		read    func(gjson.Result) []richtext.Block
	}{
		"Cloud": {mockJira(t, "Cloud", ""), "SHOP", func(r gjson.Result) []richtext.Block {
			var doc richtext.Node
			require.NoError(t, json.Unmarshal([]byte(r.Raw), &doc))
			return richtext.ReadADF(doc)
		}},
		"Data Center": {mockJira(t, "Server", ""), "SHOP", func(r gjson.Result) []richtext.Block { return richtext.ReadWiki(r.Str) }},
		"Linear":      {mockLinear(t), "ENG", func(r gjson.Result) []richtext.Block { return richtext.ReadMarkdown(r.Str) }},
	} {
		var racing sync.WaitGroup
		for range 3 {
			racing.Go(func() { _, _ = each.file(t, each.project, markedUp) })
		}
		racing.Wait()
		filed, err := each.file(t, each.project, markedUp)
		require.NoError(t, err, name)
		require.Len(t, each.created, 1, name)
		assert.Equal(t, each.project+"-9", filed.GetKey())
		assert.Regexp(t, `^https://\w+\.example/.*-9$`, filed.GetUrl())
		assert.Contains(t, each.attached, "shot.png")
		assert.Contains(t, strings.Join(filed.GetWarnings(), "\n"), "refused.txt was not attached")
		assert.Equal(t, "Pay: It is not there.", cmp.Or(each.created[0].Get("summary").Str, each.created[0].Get("title").Str))
		var lines []string
		for _, block := range each.read(each.created[0].Get("description")) {
			lines = append(lines, block.Text)
		}
		assert.Equal(t, markedUp, lines[2:5], name)
		assert.Subset(t, lines, []string{"Seen: nothing", "The server failed.", "POST /pay gave 500"})
		if name == "Linear" {
			assert.Contains(t, each.created[0].Get("description").Str, "![shot.png](<https://files.example/shot.png>)")
		}
	}
}

func TestACreateInDoubtIsNotRepeated(t *testing.T) {
	m := mockJira(t, "Cloud", "")
	m.failure = http.StatusServiceUnavailable
	_, err := m.file(t, "SHOP", nil)
	require.ErrorContains(t, err, "may have been filed all the same")
	_, err = m.file(t, "SHOP", nil)
	require.ErrorContains(t, err, "is not sent again")
	assert.Len(t, m.created, 1)
}

func TestALongBugIsValidADFThatJiraHasRoomFor(t *testing.T) {
	m := mockJira(t, "Cloud", "")
	_, err := m.file(t, "SHOP", strings.Split(strings.Repeat(strings.Repeat("é ", 900)+"\n", 400), "\n"))
	require.NoError(t, err)
	description := m.created[0].Get("description")
	assert.Less(t, len(description.Raw), 32_767)
	const path = "../../../shared/inputs/jira/adf-schema.json"
	if _, err := os.Stat(path); err != nil {
		t.Skip("there is no ../shared/inputs, which has Atlassian's schema")
	}
	schema, err := jsonschema.NewCompiler().Compile(path)
	require.NoError(t, err)
	assert.NoError(t, schema.Validate(description.Value()))
}

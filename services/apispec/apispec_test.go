package apispec

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	apispecv1 "github.com/qamesh/qamesh/libs/gen/qamesh/apispec/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/grammar"
	"github.com/qamesh/qamesh/libs/inputs"
	"github.com/qamesh/qamesh/libs/model"
	"github.com/qamesh/qamesh/libs/scenario"
)

const library, corpus = "testdata/library.yaml", "../../../shared/inputs/openapi"

func analyze(t testing.TB, path string, req *apispecv1.AnalyzeRequest, m model.Model) *corev1.Analysis {
	lender := &inputs.Lender{}
	file, err := lender.Lend(path)
	require.NoError(t, err)
	req.Source = &apispecv1.AnalyzeRequest_File{File: file}
	response, err := (&server{store: lender, models: model.NewSet(m, nil)}).Analyze(t.Context(), req)
	require.NoError(t, err)
	return response.GetAnalysis()
}

func ofFile(t testing.TB, path string, variables ...string) *corev1.Analysis {
	return analyze(t, path, &apispecv1.AnalyzeRequest{Variables: variables}, nil)
}

func ofText(t *testing.T, text string) (*corev1.Analysis, error) {
	file := &corev1.InputFile{Name: "api.yaml", At: &corev1.InputFile_Content{Content: []byte(text)}}
	response, err := new(server).Analyze(t.Context(), &apispecv1.AnalyzeRequest{Source: &apispecv1.AnalyzeRequest_File{File: file}})
	return response.GetAnalysis(), err
}

// written returns a scenario's steps, after steps and notes, a line each.
func written(t *testing.T, a *corev1.Analysis, name string) string {
	i := slices.IndexFunc(a.GetScenarios(), func(s *corev1.Scenario) bool { return s.GetName() == name })
	require.GreaterOrEqual(t, i, 0, name)
	s := a.GetScenarios()[i]
	return strings.Join(slices.Concat(scenario.Texts(s.GetSteps()), s.GetAfter(), s.GetNotes()), "\n")
}

func reasons(a *corev1.Analysis) map[string]string {
	all := map[string]string{}
	for _, omission := range a.GetOmissions() {
		all[omission.GetOrigin()] = omission.GetReason()
	}
	return all
}

func assertUnderstood(t *testing.T, a *corev1.Analysis) {
	for _, s := range a.GetScenarios() {
		steps := append(scenario.Texts(s.GetSteps()), s.GetAfter()...)
		for i, reading := range grammar.Read(steps) {
			require.NotEmpty(t, reading.Instructions, "%s: %s", steps[i], reading.Problem)
			assert.True(t, reading.Instructions[0].GetRequest() != nil || reading.Instructions[0].GetResponse() != nil, steps[i])
		}
	}
}

func TestScenariosMakeWhatTheyNeed(t *testing.T) {
	a := ofFile(t, library)
	assertUnderstood(t, a)
	short := strings.NewReplacer(" with header 'X-Library: ${X_LIBRARY_SECRET}'", " KEY", " and expect status 2xx, 404 or 410", " AFTER", "The response ", "")
	const shelf, keep, tidy = `POST /v2/shelves KEY and JSON {"code": "SH-{random_digits:4}", "size": 1}`, "Remember the response field 'data.id' as SHELF_ID", "DELETE /v2/shelves/${SHELF_ID} KEY AFTER"
	for name, want := range map[string][]string{
		"POST /shelves works": {shelf, "status is 201", keep,
			`matches the schema {"properties":{"data":{"properties":{"id":{"type":"integer"},"label":{"enum":["new",null],"type":["string","null"]}},"required":["id"]}}}`, tidy},
		"POST /shelves refuses size at its open limit of 0": {strings.Replace(shelf, "1}", "0}", 1), "status is 400 or 422", shelf, "status is 201", keep, tidy},
		"PUT /shelves/{shelfId}/cover refuses a request without credentials": {shelf + " and expect status 201", keep,
			"PUT /v2/shelves/${SHELF_ID}/cover with multipart form 'picture@qa.txt=qamesh' without cookies", "status is 401 or 403",
			"PUT /v2/shelves/${SHELF_ID}/cover KEY and multipart form 'picture@qa.txt=qamesh'", "status is 204", tidy},
		"POST /loans works": {shelf + " and expect status 201", keep,
			`POST /v2/loans with JSON {"isbn": "qa{random_digits:8}b", "remark": "qa{random_digits:8}c", "shelf_id": ${SHELF_ID}}`, "status is 201", tidy,
			"What POST /loans makes is not deleted, because no operation is known to do that."},
		"GET /members/{id} works": {"GET /v2/members/12 KEY", "status is 200", `The value of "id" is the document's example, and must exist where this runs.`,
			`Part of the response is not checked: the reference "#/components/schemas/Gone" cannot be followed: there is nothing at that place.`},
	} {
		assert.Equal(t, strings.Join(want, "\n"), short.Replace(written(t, a, name)), name)
	}
	assert.Contains(t, a.GetFacts(), "a run needs X_LIBRARY_SECRET, from --secret or --var")
}

func TestWhatCannotBeTestedIsListed(t *testing.T) {
	got := reasons(ofFile(t, library))
	for origin, want := range map[string]string{
		"PATCH /members/{id}": "change something that the flow did not make", "DELETE /members/{id}": "delete or reset", "POST /cache/purge": "delete or reset",
		"GET /fines/{fineId}": "give FINE_ID with --var", "POST /import": "application/xml", "POST /knots": "in a circle", "GET /broken": "parameters/Gone",
	} {
		assert.Contains(t, got[origin], want, origin)
	}
	given := ofFile(t, library, "FINE_ID", "MEMBER_ID")
	assert.Contains(t, written(t, given, "GET /fines/{fineId} works"), "GET /v2/fines/${FINE_ID} ")
	assert.Contains(t, written(t, given, "PATCH /members/{id} works"), "that is not undone")
	assert.Contains(t, reasons(given), "DELETE /members/{id}")
}

const posts = `openapi: 3.0.1
paths:
  /posts:
    get:
      parameters: [{name: pageable, in: query, required: true, schema: {type: object, properties: {page: {type: integer}, size: {type: integer}}}}%s]
      responses: {200: {}}
    post:
      requestBody: &body {content: {application/json: {schema: %s}}}
      responses: {201: {content: {application/json: {schema: {properties: {id: {type: integer}}}}}}}
  /posts/{id}:
    parameters: [{name: id, in: path, schema: {type: integer}}]
    get: {responses: {200: {content: {application/json: {schema: %s}}}}}
    patch: {requestBody: *body, responses: {200: {}}}
`

func TestAnUpdateIsReadBackThroughAWrapper(t *testing.T) {
	const flat, wrapped = "{properties: {title: {type: string}}}", "{properties: {post: {properties: {title: {type: string}}}}}"
	for _, each := range []struct{ body, answer, want string }{
		{wrapped, flat, "The response field 'title' is 'qa"},
		{flat, wrapped, "The response field 'post.title' is 'qa"},
		{wrapped, "{}", "No field that PATCH /posts/{id} sends could be checked"},
	} {
		a, err := ofText(t, fmt.Sprintf(posts, "", each.body, each.answer))
		require.NoError(t, err)
		assert.Contains(t, written(t, a, "PATCH /posts/{id} works"), each.want)
	}
}

func TestARefusalDiffersFromItsTwin(t *testing.T) {
	a, err := ofText(t, fmt.Sprintf(posts, ", {name: q, in: query, required: true, example: mug}", "{}", "{}"))
	require.NoError(t, err)
	assert.Equal(t, "GET /posts\nThe response status is 400 or 422\nGET /posts?q=mug\nThe response status is 200", written(t, a, "GET /posts refuses a request without q"))
}

func TestALimitInQuotesIsRead(t *testing.T) {
	a, err := ofText(t, fmt.Sprintf(posts, `, {name: top, in: query, schema: {type: integer, maximum: "40"}}`, "{}", "{}"))
	require.NoError(t, err)
	assert.Contains(t, written(t, a, "GET /posts refuses top above 40, and takes it at the limit"), "GET /posts?top=41")
}

func TestBadInputIsRefused(t *testing.T) {
	bomb := "a0: &a0 [x, x]\n"
	for i := range 40 {
		bomb += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	for text, want := range map[string]string{
		"":                            "is empty",
		"name: a flow":                "not a Swagger or OpenAPI document",
		`{"openapi": "3.0.0", "pa`:    "cut short",
		"openapi: 3.0.0\ninfo: {}":    "cut short",
		"openapi: 3.0.0\n\tpaths: {}": "not valid YAML: line 2",
		"swaggerVersion: '1.2'":       `version "1.2"`,
		"openapi: 3.0.0\n" + bomb:     "aliases repeat too much",
		"openapi: 3.0.0\npaths: {/a: {$ref: '#/a'}, /b: {$ref: '#/b'}, /c: {$ref: '#/c'}}": "3 of its 3 references lead nowhere",
	} {
		_, err := ofText(t, text)
		assert.Equal(t, codes.InvalidArgument, status.Code(err), want)
		assert.ErrorContains(t, err, want)
	}
}

func TestSchemasThatFanOutAreBounded(t *testing.T) {
	text := `swagger: "2.0"
paths:
  /a:
    get: {responses: {200: {schema: {$ref: "#/definitions/s0"}}}}
    post: {parameters: [{in: body, schema: {$ref: "#/definitions/s0"}}], responses: {201: {}}}
definitions:
  s60: {type: string}
`
	for i := range 60 {
		text += fmt.Sprintf("  s%d: {required: [a, b], properties: {a: &r%d {$ref: '#/definitions/s%[2]d'}, b: *r%[2]d, c: *r%[2]d, d: *r%[2]d}}\n", i, i+1)
	}
	a, err := ofText(t, text)
	require.NoError(t, err)
	assertUnderstood(t, a)
	assert.Contains(t, written(t, a, "GET /a works"), "The schema is pruned to fit a step")
	assert.Contains(t, reasons(a)["POST /a"], "go on too far")
}

const pathItem = "get: {responses: {200: {}}}"

func TestReferencesStayInTheFolder(t *testing.T) {
	dir := t.TempDir()
	outside, root := filepath.Join(dir, "outside.yaml"), filepath.Join(dir, "api", "root.yaml")
	text := "openapi: 3.1.0\npaths:\n"
	for i, ref := range []string{"sub/a%20b.yaml", "../outside.yaml", "sub/%2e%2e/../outside.yaml", outside, "file://" + outside, "link.yaml"} {
		text += fmt.Sprintf("  /%d: {$ref: '%s'}\n", i, ref)
	}
	require.NoError(t, errors.Join(
		os.MkdirAll(filepath.Join(dir, "api", "sub"), 0o700), os.WriteFile(root, []byte(text), 0o600), os.Symlink(outside, filepath.Join(dir, "api", "link.yaml")),
		os.WriteFile(outside, []byte(pathItem), 0o600), os.WriteFile(filepath.Join(dir, "api", "sub", "a b.yaml"), []byte(pathItem), 0o600),
	))
	a := ofFile(t, root)
	assert.Contains(t, a.GetFacts(), "1 operation on 6 paths")
	assert.Contains(t, reasons(a)["/1"], "outside the document's folder")
}

func TestOnlyAllowedHostsAreAsked(t *testing.T) {
	var asked atomic.Int32
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { asked.Add(1); fmt.Fprint(w, pathItem) }))
	defer other.Close()
	mux := http.NewServeMux()
	mux.Handle("/moved", http.RedirectHandler(other.URL, http.StatusFound))
	mux.HandleFunc("/docs/own", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, pathItem) })
	mux.HandleFunc("/docs/api", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, "openapi: 3.1.0\npaths: {/a: {$ref: own}, /b: {$ref: '%s'}, /c: {$ref: /moved}}", other.URL)
	})
	home := httptest.NewServer(mux)
	defer home.Close()
	fetch := func(path string, guard *corev1.Guard, hosts ...string) (*corev1.Analysis, error) {
		response, err := new(server).Analyze(t.Context(), &apispecv1.AnalyzeRequest{Source: &apispecv1.AnalyzeRequest_Url{Url: home.URL + path}, AllowedHosts: hosts, Guard: guard})
		return response.GetAnalysis(), err
	}

	a, err := fetch("/docs/api", nil)
	require.NoError(t, err)
	assert.Contains(t, a.GetFacts(), "1 operation on 3 paths")
	assert.Contains(t, reasons(a)["/c"], "--allow-host")
	assert.Zero(t, asked.Load())
	a, err = fetch("/docs/api", nil, other.URL)
	require.NoError(t, err)
	assert.Contains(t, a.GetFacts(), "3 operations on 3 paths")

	_, err = fetch("/docs/api", &corev1.Guard{})
	assert.Equal(t, codes.InvalidArgument, status.Code(err), "a guard keeps it from loopback")
	_, err = fetch("/absent?key=s3cret", nil)
	assert.Equal(t, home.URL+"/absent answered 404 Not Found", status.Convert(err).Message())
}

// A fakeModel has a value for each field's name. With none, it fails.
type fakeModel map[string]string

func (fakeModel) Name() string { return "fake/model" }

func (m fakeModel) Complete(_ context.Context, req model.Request) (model.Reply, error) {
	var asked struct{ Fields []struct{ Name string } }
	if err := json.Unmarshal([]byte(req.Data), &asked); err != nil || len(m) == 0 {
		return model.Reply{}, errors.New("it is down")
	}
	var values []any
	for i, field := range asked.Fields {
		values = append(values, map[string]any{"number": i, "value": m[field.Name]})
	}
	text, err := json.Marshal(map[string]any{"values": values})
	return model.Reply{Text: string(text)}, err
}

func TestAModelsValuesAreUsedOnlyIfTheyFit(t *testing.T) {
	ask := func(m fakeModel) *corev1.Analysis {
		return analyze(t, library, &apispecv1.AnalyzeRequest{Grant: &corev1.ModelGrant{Tokens: 100_000}}, m)
	}
	a := ask(fakeModel{"isbn": "9780000000002", "code": "no shelf", "remark": "${X_LIBRARY_SECRET}"})
	loan := written(t, a, "POST /loans works")
	assert.Contains(t, loan, `{"isbn": "9780000000002", "remark": "qa{random_digits:8}b"`)
	assert.Contains(t, loan, `"code": "SH-{random_digits:4}"`)
	assert.EqualValues(t, 1, a.GetModelUse().GetCalls())

	down := ask(fakeModel{})
	assert.Len(t, down.GetScenarios(), len(a.GetScenarios()))
	assert.Contains(t, strings.Join(down.GetFacts(), "\n"), "and then failed")
}

func needCorpus(t testing.TB) {
	if _, err := os.Stat(corpus); err != nil {
		t.Skip("the corpus of real documents is not beside this repository")
	}
}

func TestRealDocuments(t *testing.T) {
	needCorpus(t)
	for file, want := range map[string]string{
		"netlify.swagger2.yaml": "174 operations on 113 paths", "petstore.swagger2.json": "20 operations", "realworld.oas31.yaml": "19 operations",
		"jira-cloud-v3.oas30.json": "595 operations on 402 paths", "figma-rest.oas31.yaml": "47 operations", "adyen-recurring.oas31.json": "6 operations",
		"auth-schemes.oas30.yaml": "8 security schemes", "circular.oas30.yaml": "3 operations",
		"cafe-multifile/openapi.yaml": "12 operations on 8 paths, and 1 webhook", "circular-multifile/circular.yaml": "4 operations",
	} {
		a := ofFile(t, filepath.Join(corpus, file))
		assert.Contains(t, strings.Join(a.GetFacts(), "\n"), "\n"+want, file)
		assertUnderstood(t, a)
		if file == "realworld.oas31.yaml" {
			assert.Contains(t, written(t, a, "GET /user works"), "'Authorization: Token ${API_TOKEN}'")
		}
	}
}

func BenchmarkLargeDocument(b *testing.B) {
	needCorpus(b)
	for b.Loop() {
		ofFile(b, filepath.Join(corpus, "jira-cloud-v3.oas30.json"))
	}
}

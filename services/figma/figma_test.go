package figma

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/qamesh/qamesh/libs/blob"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	figmav1 "github.com/qamesh/qamesh/libs/gen/qamesh/figma/v1"
	"github.com/qamesh/qamesh/libs/grammar"
	"github.com/qamesh/qamesh/libs/model"
	"github.com/qamesh/qamesh/libs/scenario"
	"github.com/qamesh/qamesh/libs/secret"
)

type layer map[string]any

func at(kind, name string, x, y, width, height int, children ...layer) layer {
	return layer{"type": kind, "name": name, "absoluteBoundingBox": layer{"x": x, "y": y, "width": width, "height": height}, "children": children}
}

func (l layer) with(key string, value any) layer {
	l[key] = value
	return l
}

func (l layer) painted(key string, r, g, b float64) layer {
	return l.with(key, []layer{{"type": "SOLID", "color": layer{"r": r, "g": g, "b": b, "a": 1}}})
}

func (l layer) to(id, navigation string) layer {
	return l.with("interactions", []layer{{"trigger": layer{"type": "ON_CLICK"}, "actions": []any{nil, layer{"type": "NODE", "destinationId": id, "navigation": navigation}}}})
}

func text(words string, x, y, size int) layer {
	return at("TEXT", "Text", x, y, len(words)*size/2, size).with("characters", words).with("style", layer{"fontSize": size})
}

func button(words string, y int) layer {
	return at("FRAME", "Frame", 20, y, 300, 40, text(words, 170-len(words)*4, y+12, 16)).painted("fills", 0, 0, 1)
}

func field(label, content string, y int) layer {
	return at("GROUP", "Group", 20, y, 300, 64, text(label, 20, y, 14), at("RECTANGLE", "Rectangle", 20, y+20, 300, 44).painted("strokes", .5, .5, .5), text(content, 30, y+34, 16))
}

func frame(name string, children ...layer) layer {
	return at("FRAME", name, 0, 0, 1280, 800, children...).with("id", name)
}

func page(heading string, children ...layer) layer {
	return frame(heading, append(children, text(heading, 20, 20, 32))...)
}

func file(frames ...layer) []byte {
	content, _ := json.Marshal(layer{"document": layer{"type": "DOCUMENT", "children": []layer{{"type": "CANVAS", "name": "Page", "children": frames}}}})
	return content
}

func (s server) analyzeFile(content []byte) (*corev1.Analysis, error) {
	source := &figmav1.AnalyzeRequest_File{File: &corev1.InputFile{Name: "d.json", At: &corev1.InputFile_Content{Content: content}}}
	response, err := s.Analyze(context.Background(), &figmav1.AnalyzeRequest{Source: source, Grant: &corev1.ModelGrant{Tokens: 100_000}})
	return response.GetAnalysis(), err
}

// outline gives a line for each fact, scenario and omission. Every step must be understood, and every scenario end in a check.
func outline(t *testing.T, analysis *corev1.Analysis) string {
	lines := analysis.GetFacts()
	for _, s := range analysis.GetScenarios() {
		texts := scenario.Texts(s.GetSteps())
		for i, reading := range grammar.Read(texts) {
			require.Len(t, reading.Instructions, 1, texts[i])
			assert.True(t, i < len(texts)-1 || grammar.IsCheck(reading.Instructions[0]), texts[i])
		}
		lines = append(lines, fmt.Sprintf("%s, from %s: %s", s.GetName(), s.GetScreen(), strings.Join(texts, " | ")))
	}
	for _, o := range analysis.GetOmissions() {
		lines = append(lines, o.GetText()+": "+o.GetReason())
	}
	return strings.Join(lines, "\n") + "\n"
}

func TestDesigns(t *testing.T) {
	signIn := func(name, user, password string, more ...layer) layer {
		return frame(name, append(more, text("Log in", 20, 20, 32), field("Email", user, 100), field("Password", password, 200), button("Log in", 400).to("Inbox", "NAVIGATE"))...)
	}
	for name, each := range map[string]struct {
		frames      []layer
		want, never []string
	}{
		"filler, data and what cannot be seen": {
			[]layer{page("Bo's ${ orders", text("Lorem ipsum", 20, 100, 60), text("Hi Ann", 20, 180, 60), text("$1,200", 20, 260, 60), text("Sale", 20, 340, 60).with("visible", false),
				text("Covered", 20, 420, 60), at("RECTANGLE", "Panel", 0, 400, 1280, 300).painted("fills", .9, .9, .9), button("Export", 720)), frame("Cover", text("Shop", 0, 0, 90))},
			[]string{"The page shows \"Bo's $${ orders\" | The 'Export' button is visible\n", "Cover: Not taken for a screen"}, nil,
		},
		"a sign-in, its error state, and what is behind it": {
			[]layer{signIn("Refused", "ann@example.com", "••••", text("No such account", 20, 300, 14).painted("fills", 1, 0, 0)), signIn("Login", "you@example.com", ""), page("Inbox")},
			[]string{
				"needs the variables EMAIL and PASSWORD",
				"Inbox is as designed, from Login: Type '${EMAIL}' in the 'Email' field | Type '${PASSWORD}' in the 'Password' field | Click the 'Log in' button | The page shows 'Inbox'",
				"from Login: Type 'ann@example.com' in the 'Email' field | Type 'Wrong-{random_digits:8}' in the 'Password' field | Click the 'Log in' button | The page shows 'No such account'",
			},
			[]string{"from Refused", "empty form"},
		},
		"a form with no error state": {
			[]layer{page("Contact", field("Email *", "", 100), field("Country", "Select a country", 200), text("I agree to the terms", 50, 300, 14), button("Cancel", 340), button("Send", 400).to("Thanks", "NAVIGATE")), page("Thanks")},
			[]string{
				"from Contact: Type '{unique_email}' in the 'Email' field | Select the second option from the 'Country' dropdown | Tick the 'I agree to the terms' checkbox | Click the 'Send' button | The page shows 'Thanks'",
				"empty form, from Contact: Click the 'Send' button | 'Thanks' is not shown | The 'Email' field is visible", "Type 'not-an-email'",
			}, nil,
		},
		"a code that cannot be known": {
			[]layer{page("Verify", field("OTP", "", 100), button("Go", 200).to("Done", "NAVIGATE")), page("Done")},
			[]string{"cannot say what goes in the 'OTP' field"}, []string{"Type"},
		},
		"links that prove nothing": {
			[]layer{page("Home", button("Again", 100).to("Copy", "NAVIGATE"), button("Out", 200).to("9:9", "NAVIGATE")), frame("Copy", text("Home", 20, 20, 32), text("Again Out", 20, 90, 12))},
			[]string{"a check of it could not fail", "not among the screens"}, []string{"Click"},
		},
		"an overlay, opened by an icon, on a phone": {
			[]layer{at("FRAME", "Start", 0, 0, 390, 844, at("VECTOR", "icon/menu", 350, 10, 24, 24).to("Sheet", "OVERLAY")), at("FRAME", "Sheet", 0, 0, 200, 200, text("Pages", 0, 0, 20)).with("id", "Sheet")},
			[]string{"Sheet is as designed, on a phone, from Start: Click the menu icon | The page shows 'Pages'"}, []string{"from Sheet"},
		},
		"one of several like buttons": {
			[]layer{page("Plans", button("Choose", 100), button("Choose", 200).to("Pro", "NAVIGATE")), page("Pro")},
			[]string{"Click the second 'Choose' button | The page shows 'Pro'"}, nil,
		},
	} {
		analysis, err := server{}.analyzeFile(file(each.frames...))
		require.NoError(t, err, name)
		got := outline(t, analysis)
		for _, want := range each.want {
			assert.Contains(t, got, want, name)
		}
		for _, never := range each.never {
			assert.NotContains(t, got, never, name)
		}
	}
}

// tangle is screens that each link to all the others, under labels of their own.
func tangle(screens int) []byte {
	name := func(i int) string { return fmt.Sprintf("Room %c%c", 'a'+i/26, 'a'+i%26) }
	var frames []layer
	for i := range screens {
		var links []layer
		for j := range screens {
			links = append(links, text(fmt.Sprint("Door", strings.ReplaceAll(name(i)+name(j), "Room", "")), 20, 100+20*j, 12).to(name(j), "NAVIGATE"))
		}
		frames = append(frames, page(name(i), links...))
	}
	return file(frames...)
}

func TestJourneysAreBounded(t *testing.T) {
	analysis, err := server{}.analyzeFile(tangle(12))
	require.NoError(t, err)
	assert.Len(t, analysis.GetScenarios(), 12+50)
	assert.Equal(t, "Only the shortest 50 are written.", analysis.GetOmissions()[0].GetReason())
}

func BenchmarkTangle(b *testing.B) {
	content := tangle(200)
	b.SetBytes(int64(len(content)))
	for b.Loop() {
		_, err := server{}.analyzeFile(content)
		require.NoError(b, err)
	}
}

type fakeModel struct {
	says string
	err  error
}

func (fakeModel) Name() string { return "fake/one" }

func (m fakeModel) Complete(context.Context, model.Request) (model.Reply, error) {
	return model.Reply{Text: m.says}, m.err
}

func TestAModelMayNameAControl(t *testing.T) {
	content := file(page("Home", at("VECTOR", "Vector", 900, 10, 24, 24).to("Help", "NAVIGATE")), page("Help"))
	for m, want := range map[fakeModel]string{
		{says: `{"names": [{"number": 1, "name": "Info"}]}`}:        "Click the info icon | The page shows 'Help'",
		{says: `{"names": [{"number": 1, "name": "x' and ${A}"}]}`}: "It has no words",
		{says: `{"names": [{"number": 2, "name": "Info"}]}`}:        "the model named no controls",
		{err: errors.New("it is away")}:                             "Home is as designed",
	} {
		analysis, err := server{models: model.NewSet(m, nil)}.analyzeFile(content)
		require.NoError(t, err)
		assert.Contains(t, outline(t, analysis), want)
	}
}

func TestBadFiles(t *testing.T) {
	for content, want := range map[string]string{
		`{"document": {"type": "DOC`: "not whole JSON",
		`[1]`:                        "holds no Figma design",
		`{"key": "SHOP-1"}`:          "holds no Figma design",
		`{"status": 403, "err": "Invalid token"}`: "holds an error and no design: Invalid token",
		`{"nodes": {"1:2": null}}`:                "has no node 1:2",
	} {
		_, err := server{}.analyzeFile([]byte(content))
		assert.Equal(t, codes.InvalidArgument, status.Code(err), content)
		assert.ErrorContains(t, err, want)
	}
}

func TestFetching(t *testing.T) {
	shop, err := os.ReadFile("../../examples/generate/design.json")
	require.NoError(t, err)
	var calls atomic.Int32
	mock := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch calls.Add(1); {
		case r.Header.Get("X-Figma-Token") != "good":
			http.Error(w, `{"err": "Invalid token"}`, http.StatusForbidden)
		case r.URL.Path == "/v1/files/shop":
			_, _ = w.Write(shop)
		case r.URL.Path == "/v1/files/huge":
			http.Error(w, `{"err": "Request too large"}`, http.StatusBadRequest)
		case r.URL.RequestURI() == "/v1/files/huge/nodes?ids=1%3A2":
			fmt.Fprintf(w, `{"nodes": {"1:2": {"document": %s}}}`, gjson.GetBytes(shop, "document.children.1.children.1").Raw)
		case r.URL.Path == "/v1/files/spent":
			w.Header().Set("Retry-After", "360000")
			w.WriteHeader(http.StatusTooManyRequests)
		default:
			http.NotFound(w, r)
		}
	}))
	defer mock.Close()
	key, err := secret.NewKey()
	require.NoError(t, err)
	agent := server{cache: blob.NewFiles(t.TempDir()), key: key}
	for _, each := range []struct {
		link, token string
		refresh     bool
		calls       int32
		code        codes.Code
		want        string
	}{
		{"design/shop/Shop", "bad", false, 1, codes.FailedPrecondition, "refused the token"},
		{"design/shop/Shop", "good", false, 1, codes.OK, "5 screens on 1 page"},
		{"design/main/branch/shop/Shop?node-id=1-2", "good", false, 0, codes.OK, "1 screen (Sign up)"},
		{"proto/shop/Shop?node-id=1%3A2", "good", false, 0, codes.OK, "Sign up → Dashboard, from Sign up"},
		{"file/shop?node-id=7-7", "good", false, 0, codes.NotFound, "no node 7:7"},
		{"file/shop?node-id=0-2", "good", true, 1, codes.OK, "5 screens"},
		{"design/huge/Big", "good", false, 1, codes.OutOfRange, "a link to one frame"},
		{"design/huge/Big?node-id=1-2", "good", false, 2, codes.OK, "only the node was fetched"},
		{"design/huge/Big?node-id=1-2", "good", false, 0, codes.OK, "read from the copy"},
		{"design/spent/S", "good", false, 1, codes.ResourceExhausted, "a wait of 100h"},
		{"design/gone/G", "good", false, 1, codes.NotFound, "no such file"},
		{"board/shop/B", "good", false, 0, codes.InvalidArgument, "FigJam"},
		{"files/recent", "good", false, 0, codes.InvalidArgument, "no link to a Figma design"},
	} {
		token, err := key.Seal("token", each.token)
		require.NoError(t, err)
		calls.Store(0)
		response, err := agent.Analyze(t.Context(), &figmav1.AnalyzeRequest{
			Source: &figmav1.AnalyzeRequest_Url{Url: "https://figma.example/" + each.link}, Account: &corev1.ServiceAccount{Url: mock.URL, Token: token}, Cache: "designs", Refresh: each.refresh,
		})
		assert.Equal(t, each.code, status.Code(err), each.link)
		assert.Contains(t, fmt.Sprint(err, outline(t, response.GetAnalysis())), each.want, each.link)
		assert.Equal(t, each.calls, calls.Load(), each.link)
	}
}

func TestRealDesigns(t *testing.T) {
	const folder = "../../../shared/inputs/figma/"
	if _, err := os.Stat(folder); err != nil {
		t.Skip("there is no ../shared/inputs")
	}
	for name, wanted := range map[string][]string{
		"travel-booking.json":     {"Page 1: 12 screens", "90 instances", "26 navigations by click (25 to a frame, 1 to a section)", "9 actions with no destination", "Home → Book → Payment -1"},
		"login.json":              {"1 screen on 1 page, with 2 fields, 1 checkbox and 3 buttons; 0 instances", "0 navigations", "thum: Not taken for a screen"},
		"landing-site.json":       {"7 screens on 2 pages", "10 instances", "19 navigations by click, 6 starting points"},
		"email-registration.json": {"1 screen on 1 page, with 1 field"},
		"switch-variants.json":    {"1 screen on 1 page", "0 navigations by click", "5 swaps", "nothing to test here"},
	} {
		content, err := os.ReadFile(folder + name)
		require.NoError(t, err)
		analysis, err := server{}.analyzeFile(content)
		require.NoError(t, err)
		got := outline(t, analysis)
		for _, want := range wanted {
			assert.Contains(t, got, want, name)
		}
	}
}

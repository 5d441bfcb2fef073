package portal

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/a-h/templ"
	"google.golang.org/protobuf/encoding/protojson"

	"github.com/qamesh/qamesh/libs/flowfile"
	gatewayv1 "github.com/qamesh/qamesh/libs/gen/qamesh/gateway/v1"
	"github.com/qamesh/qamesh/libs/scenario"
	"github.com/qamesh/qamesh/services/gateway/internal/call"
	"github.com/qamesh/qamesh/services/gateway/internal/portal/kit"
)

func generatorRoutes(r router) {
	r.get("generate", showGenerate)
	r.post("generate", generate)
	r.post("generate/save", saveGenerated)
	r.get("audit", func(v *visit) (templ.Component, error) { return v.auditPage(), v.need(editor) })
	r.post("audit", audit)
	r.get("load-tests", showLoadTest)
	r.post("load-tests", analyzeLoadTest)
}

// A source is something that tests can be made from.
type source struct {
	kind         gatewayv1.SourceKind
	title, intro string
	fields       kit.Fields
}

var sources = []source{
	{gatewayv1.SourceKind_SOURCE_KIND_TASK, "Task", "Say what to test. With no task, qamesh explores the application and proposes tests of what it finds.", kit.Fields{
		{Name: "text", Label: "Task", Lines: 4, Example: "Search for 'mug', then verify 'Blue Mug' is shown"},
	}},
	{gatewayv1.SourceKind_SOURCE_KIND_TICKET, "Ticket", "Acceptance criteria become tests, and a bug report a test that fails while the bug exists.", kit.Fields{
		{Name: "text", Label: "Ticket", Lines: 5, Example: "SHOP-12", Hint: "Its text; or its key, its link or JQL, if Jira or Linear is set up under Settings."},
		{Name: "files", Label: "Or a saved ticket"},
	}},
	{gatewayv1.SourceKind_SOURCE_KIND_FIGMA, "Figma", "Prototype links become journeys, and forms get tests of their own.", kit.Fields{
		{Name: "text", Label: "Figma link", Hint: "Figma must be set up under Settings."}, {Name: "refresh", Label: "Fetch it anew"}, {Name: "files", Label: "Or a saved design", Hint: "The JSON from Figma's API."},
	}},
	{gatewayv1.SourceKind_SOURCE_KIND_OPENAPI, "API spec", "Each operation of a Swagger or OpenAPI document gets a valid request, and several that must be refused. The tests write and delete data.", kit.Fields{
		{Name: "text", Label: "Address of the document"}, {Name: "files", Label: "Or the document", Many: true, Hint: "JSON or YAML, with any files beside it that it refers to."},
		{Name: "files", Label: "Or its folder", Folder: true, Scope: "folder", Hint: "For a document that refers to files in other folders."},
	}},
	{gatewayv1.SourceKind_SOURCE_KIND_VIDEO, "Recording", "The steps are read from the pictures, so look them over.", kit.Fields{
		{Name: "files", Label: "Screen recording", Required: true, Hint: "MP4, WebM or MOV, up to 64 MiB."},
	}},
}

func (v *visit) source() source {
	s := sources[max(0, slices.IndexFunc(sources, func(s source) bool { return kit.Word(s.kind) == v.query().Get("from") }))]
	where := v.whereFields()
	where[1].Hint = "Where the application is."
	if s.fields = slices.Concat(s.fields, where); s.kind != gatewayv1.SourceKind_SOURCE_KIND_OPENAPI {
		s.fields = append(s.fields, kit.Field{Name: "explore", Label: "Pages to explore", Example: "20", Half: true, Hint: "It opens them to find the real controls, and clicks nothing destructive."})
	}
	if s.kind == gatewayv1.SourceKind_SOURCE_KIND_TICKET {
		s.fields = append(s.fields, kit.Field{Name: "tracker", Label: "Tracker", Half: true, None: "Whichever fits"})
	}
	return s
}

func showGenerate(v *visit) (templ.Component, error) {
	chosen := v.source()
	var tabs []kit.Link
	for _, s := range sources {
		tabs = append(tabs, kit.Link{Text: s.title, Href: v.at("generate", "from", kit.Word(s.kind)), Current: s.kind == chosen.kind})
	}
	form := task{intro: chosen.intro, to: v.r.URL.RequestURI(), verb: "Generate", fields: chosen.fields, values: &gatewayv1.GenerateTestsRequest{}}
	return v.page(head{title: "Generate tests"}, kit.Tabs("Source", tabs), form.show(), output()), v.need(editor)
}

var describesAPI = regexp.MustCompile(`(?m)(^|[{,]\s*)["']?(openapi|swagger)["']?\s*:\s*["']?[23]`)

func generate(v *visit) (reply, error) {
	s := v.source()
	req := &gatewayv1.GenerateTestsRequest{Kind: s.kind}
	if err := s.fields.Read(v.form, req); err != nil {
		return reply{}, err
	}
	// A browser sends files by name, and the API wants the document itself first.
	if at := slices.IndexFunc(req.GetFiles(), func(f *gatewayv1.Upload) bool { return describesAPI.Match(f.GetContent()) }); at > 0 {
		req.Files[0], req.Files[at] = req.Files[at], req.Files[0]
	}
	stream, err := v.api.StreamGeneration(v.ctx, &gatewayv1.StreamGenerationRequest{Request: req})
	for v.progress("Starting"); err == nil; {
		var got *gatewayv1.StreamGenerationResponse
		if got, err = stream.Recv(); got.GetAnswer() != nil {
			_, _ = stream.Recv() // The call is recorded once it has ended.
			answer := got.GetAnswer()
			if files := req.GetFiles(); files != nil && len(answer.GetTestCases()) > 1 {
				answer.Path = strings.TrimSuffix(path.Base(files[0].GetName()), path.Ext(files[0].GetName())) + ".yaml"
			}
			return reply{show: v.proposals(answer)}, nil
		} else if err == nil {
			v.progress(got.GetProgress())
		}
	}
	return reply{}, err
}

// saveGenerated takes the tests that were picked, each as JSON.
func saveGenerated(v *visit) (reply, error) {
	var picked []*gatewayv1.TestCase
	for _, text := range v.form.Values["picked"] {
		if picked = append(picked, &gatewayv1.TestCase{}); protojson.Unmarshal([]byte(text), picked[len(picked)-1]) != nil {
			return reply{}, call.Invalid("", "a test could not be read; generate them again")
		}
	}
	if picked == nil {
		return reply{}, call.Invalid("", "pick at least one test")
	}
	file := strings.TrimSpace(v.form.Get("path"))
	if flowfile.CheckName(file) != nil {
		file += ".yaml"
	}
	content, err := flowfile.RenderPlain(file, picked)
	if err != nil {
		return reply{}, call.Invalid("path", "%v", err)
	}
	_, err = v.push([]*gatewayv1.File{{Path: file, Kind: gatewayv1.FileKind_FILE_KIND_FLOWS, Content: content}}, "path", false)
	return reply{Location: v.at("tests", "file", file), Notice: "Saved " + scenario.Count(len(picked), "test") + "."}, err
}

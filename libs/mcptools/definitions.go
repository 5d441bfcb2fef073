package mcptools

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/proto"

	"github.com/qamesh/qamesh/libs/api"
	"github.com/qamesh/qamesh/libs/digest"
	"github.com/qamesh/qamesh/libs/flow"
	"github.com/qamesh/qamesh/libs/flowfile"
	gatewayv1 "github.com/qamesh/qamesh/libs/gen/qamesh/gateway/v1"
	mcpv1 "github.com/qamesh/qamesh/libs/gen/qamesh/mcp/v1"
)

// setByServer is no part of what makes or changes a definition.
var setByServer = []string{"create_time", "update_time", "updated_by", "next_time", "last_execution_id", "last_error", "require_approval", "hook", "Login.state", "DataRow.number"}

// shelf returns the five tools of a kind. purpose says when to make one, and bulk names the fields that a list leaves out.
func shelf[D api.Definition](purpose string, bulk ...string) []tool {
	kind := api.Kind[D]()
	own := snake(kind)
	noun := strings.ReplaceAll(own, "_", " ")
	remove := forward("delete_"+own, "Delete"+kind, changes, fmt.Sprintf("Delete one %s for good. It is refused while something uses it.", noun)).without("revision")
	remove.output, remove.run = shape{of: &mcpv1.Done{}}, func(c *call, m proto.Message) (proto.Message, error) {
		_, err := c.api.Call(c.ctx, "Delete"+kind, m)
		return &mcpv1.Done{Done: "The " + noun + " is deleted."}, err
	}
	return []tool{
		typed("create_"+own, adds, purpose, func(c *call, d D) (D, error) { return api.Save(c.ctx, c.api, d) }).without(setByServer...).without("id", "revision").hiding(bulk...),
		forward("list_"+own+"s", "List"+kind+"s", reads, fmt.Sprintf("List the %ss, or search them by name, to find an id.", noun)).hiding(bulk...),
		forward("get_"+own, "Get"+kind, reads, fmt.Sprintf("Read all of one %s, as it is or at an earlier revision.", noun)),
		typed("update_"+own, changes, fmt.Sprintf("Change one %s. Only the fields that you give change, and a list is replaced whole. Give revision to be refused if someone has changed it since.", noun), update[D]).
			without(setByServer...).needing(own + "_id").hiding(bulk...),
		remove,
	}
}

func update[D api.Definition](c *call, given D) (D, error) {
	d, err := api.Get[D](c.ctx, c.api, given.GetId(), 0)
	if err != nil {
		return d, err
	}
	// A list of environments has no values, and is often sent back so.
	if was, is := any(d).(*gatewayv1.Environment); is {
		for _, each := range flow.Parts[*gatewayv1.Parameter](given) {
			if at := slices.IndexFunc(was.GetParameters(), func(p *gatewayv1.Parameter) bool { return p.GetName() == each.GetName() }); at >= 0 && each.GetValue() == "" {
				each.Value, each.Type = was.GetParameters()[at].GetValue(), cmp.Or(each.GetType(), was.GetParameters()[at].GetType())
			}
		}
	}
	for _, field := range c.given {
		if from := given.ProtoReflect(); from.Has(field) {
			d.ProtoReflect().Set(field, from.Get(field))
		} else if field.Name() != "revision" {
			d.ProtoReflect().Clear(field)
		}
	}
	return api.Save(c.ctx, c.api, d)
}

func planTools() []tool {
	return slices.Concat(
		shelf[*gatewayv1.Suite]("Make a suite: test cases that run together, by id or by tag. Then use execute_test_suite.", "test_case_ids"),
		shelf[*gatewayv1.Plan]("Make a plan, to run suites in several environments or on several devices. Then use execute_test_plan, or create_schedule."),
		shelf[*gatewayv1.Schedule]("Have a plan run at set times. With no server, that happens only while qamesh mcp runs."),
		shelf[*gatewayv1.Environment]("Make an environment: a base URL, with values for ${NAME} in steps. Keep passwords here, as parameters of type PASSWORD, which are never returned.", "Parameter.value"),
	)
}

func libraryTools() []tool {
	return slices.Concat(
		shelf[*gatewayv1.StepGroup]("Make a group of steps that several test cases use. Put it in one with create_complex_test_step.", "steps"),
		shelf[*gatewayv1.DataProfile]("Make a table of data. A test case whose data_profile_id names it runs once for each row, with the row's values as ${NAME}.", "rows"),
		[]tool{
			forward("list_files", "ListFiles", reads, "List the workspace's tests and tables as files, to read one with read_file."),
			typed("read_file", reads, "Read a flow file or a table, in parts. Use it for a test that is too long for get_test_case, or to keep a copy in a repository.", readFile),
			typed("import_flow_file", changes, "Store a whole flow file or CSV table, such as a Gherkin feature or a Markdown checklist from the repository. Its flows become test cases.", importFile),
		})
}

func readFile(c *call, req *mcpv1.FileToRead) (*mcpv1.TextPart, error) {
	got, err := c.api.PullFiles(c.ctx, &gatewayv1.PullFilesRequest{Paths: []string{req.GetPath()}})
	if err != nil {
		return nil, err
	}
	text, err := withoutSecrets(got.GetFiles()[0])
	return partOf(text, req.GetOffset()), err
}

func (c *call) hasFile(name string) (bool, error) {
	got, err := c.api.ListFiles(c.ctx, &gatewayv1.ListFilesRequest{})
	return slices.ContainsFunc(got.GetFiles(), func(f *gatewayv1.File) bool { return f.GetPath() == name || f.GetPushedPath() == name }), err
}

func importFile(c *call, req *mcpv1.FileToImport) (*gatewayv1.PushFilesResponse, error) {
	f := &gatewayv1.File{Path: req.GetPath(), Kind: gatewayv1.FileKind_FILE_KIND_FLOWS, Content: []byte(req.GetContent())}
	if strings.EqualFold(path.Ext(f.GetPath()), ".csv") {
		f.Kind = gatewayv1.FileKind_FILE_KIND_DATA
	}
	if taken, err := c.hasFile(f.GetPath()); err != nil || taken && !req.GetOverwrite() {
		return nil, cmp.Or(err, refuse(codes.AlreadyExists, "there is already a file %s", "give another path, or set overwrite", f.GetPath()))
	}
	if held, err := flowfile.Extract(f.GetPath(), f.GetContent()); err == nil && held.Notices != nil && f.GetKind() == gatewayv1.FileKind_FILE_KIND_FLOWS {
		c.extra = append(c.extra, &mcp.TextContent{Text: digest.Clip(strings.Join(held.Notices, "\n"), 800)})
	}
	return c.api.PushFiles(c.ctx, &gatewayv1.PushFilesRequest{Files: []*gatewayv1.File{f}, Force: req.GetOverwrite()})
}

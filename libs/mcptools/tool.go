package mcptools

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/qamesh/qamesh/libs/api"
	"github.com/qamesh/qamesh/libs/digest"
)

// An effect is what a tool does to the world, for its hints.
type effect int

const (
	reads effect = iota
	adds
	// changes replaces or removes something.
	changes
	// reaches contacts an application or a tracker, and acts does so with steps that may do anything there.
	reaches
	acts
)

type tool struct {
	name, description string
	effect            effect
	input, output     shape
	run               func(*call, proto.Message) (proto.Message, error)
}

func typed[In, Out proto.Message](name string, e effect, description string, run func(*call, In) (Out, error)) tool {
	return tool{name: name, description: description, effect: e, input: shape{of: api.Blank[In]()}, output: shape{of: api.Blank[Out](), omit: unshown}, run: func(c *call, m proto.Message) (proto.Message, error) {
		in, _ := m.(In)
		return run(c, in)
	}}
}

// forward is a tool that is one call of the API.
func forward(name, method string, e effect, description string) tool {
	req, answer := api.Messages(method)
	return tool{name: name, description: description, effect: e, input: shape{of: req}, output: shape{of: answer, omit: unshown}, run: func(c *call, m proto.Message) (proto.Message, error) {
		return c.api.Call(c.ctx, method, m)
	}}
}

// without leaves fields out of its input, and hiding out of its output. Each is a name, or MESSAGE.NAME.
func (t tool) without(fields ...string) tool {
	t.input.omit = slices.Concat(t.input.omit, fields)
	return t
}

func (t tool) hiding(fields ...string) tool {
	t.output.omit = slices.Concat(t.output.omit, fields)
	return t
}

// needing says which fields of its input are required, in place of the proto's rules.
func (t tool) needing(fields ...string) tool {
	t.input.required = fields
	return t
}

func (t tool) listing() *mcp.Tool {
	hints := &mcp.ToolAnnotations{ReadOnlyHint: t.effect == reads, DestructiveHint: new(t.effect == changes || t.effect == acts), OpenWorldHint: new(t.effect >= reaches)}
	return &mcp.Tool{Name: t.name, Description: t.description, Annotations: hints, InputSchema: t.input.inputSchema(), OutputSchema: t.output.outputSchema()}
}

// A call is one use of a tool.
type call struct {
	Options
	ctx context.Context
	api api.Client
	// given names the fields of the input that were.
	given []protoreflect.FieldDescriptor
	// extra is the pictures and links that go with the answer.
	extra []mcp.Content
	// whole, if set, is the structured answer, of which the text is a smaller form.
	whole proto.Message

	// mu guards what follows. notify is nil if the client wants no progress.
	mu     sync.Mutex
	notify func(count float64, text string)
	count  float64
	doing  string
}

// begin returns a call. end must be called even with an error.
func begin(ctx context.Context, connect Connect, options Options) (_ *call, end func(), err error) {
	ctx, cancel := context.WithCancel(metadata.AppendToOutgoingContext(ctx, api.RoleHeader, "editor"))
	if from, is := ctx.Value(requestKey{}).(request); is {
		ctx = metadata.AppendToOutgoingContext(ctx, "Authorization", from.authorization)
		context.AfterFunc(from.alive, cancel)
	}
	conn, err := connect(ctx)
	return &call{Options: options, ctx: ctx, api: api.New(conn), doing: "Working"}, cancel, err
}

// progress repeats the last for an empty text.
func (c *call) progress(text string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.count, c.doing = c.count+1, cmp.Or(text, c.doing); c.notify != nil && c.ctx.Err() == nil {
		c.notify(c.count, digest.Clip(c.doing, 300))
	}
}

// heartbeat is well inside the minute after which clients give up on a silent call.
const heartbeat = 10 * time.Second

func (c *call) beat() {
	for {
		select {
		case <-time.After(heartbeat):
			c.progress("")
		case <-c.ctx.Done():
			return
		}
	}
}

func (t tool) serve(ctx context.Context, connect Connect, options Options, req *mcp.CallToolRequest) *mcp.CallToolResult {
	in, given, err := t.input.decode(req.Params.Arguments)
	if err != nil {
		return failure(status.Error(codes.InvalidArgument, err.Error()))
	}
	c, end, err := begin(ctx, connect, options)
	defer end()
	if err != nil {
		return failure(err)
	}
	if c.given = given; req.Params.GetProgressToken() != nil {
		c.notify = func(count float64, text string) {
			_ = req.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{ProgressToken: req.Params.GetProgressToken(), Progress: count, Message: text}) // The client may have gone.
		}
		go c.beat()
	}
	tree, err := t.answer(c, in)
	if err != nil {
		return failure(err)
	}
	result := &mcp.CallToolResult{StructuredContent: tree, Content: append([]mcp.Content{&mcp.TextContent{Text: textOf(tree)}}, c.extra...)}
	if c.whole != nil {
		result.StructuredContent = t.output.shown(c.whole)
	}
	return result
}

// answer asks for a smaller page, for as long as one is too large.
func (t tool) answer(c *call, in proto.Message) (object, error) {
	for {
		out, err := t.run(c, proto.Clone(in))
		if err != nil {
			return nil, err
		}
		if tree := t.output.shown(out); fits(tree) || !t.input.halvePage(in) {
			return fit(tree), nil
		}
	}
}

func failure(err error) *mcp.CallToolResult {
	return &mcp.CallToolResult{IsError: true, Content: []mcp.Content{&mcp.TextContent{Text: explain(err)}}}
}

var advice = map[codes.Code]string{
	codes.InvalidArgument:    "Correct the arguments, and call again.",
	codes.NotFound:           "Check the id: the list_ tools show what this workspace has.",
	codes.Unauthenticated:    "Ask the user for a working API key of the workspace. An admin makes one in the portal, under Settings.",
	codes.PermissionDenied:   "No tool can do this with this key. Ask the user to, in the portal, or for an editor's key.",
	codes.Aborted:            "Read it again, and repeat the change on what is there now.",
	codes.FailedPrecondition: "Deal with that first; the same call will be refused until then.",
	codes.ResourceExhausted:  "Wait a few seconds or ask for less, and call again.",
	codes.Unavailable:        "Call again in a moment. If it persists, tell the user.",
}

// explain says what to do next, unless the error does.
func explain(err error) string {
	refusal := status.Convert(err)
	text := digest.Clip(strings.TrimSpace(refusal.Message()), 4000)
	if strings.Contains(text, "Try: ") {
		return text
	}
	return text + "\n  Try: " + cmp.Or(advice[refusal.Code()], "Tell the user if it happens again.")
}

func refuse(code codes.Code, problem, try string, args ...any) error {
	return status.Errorf(code, problem+"\n  Try: "+try, args...)
}

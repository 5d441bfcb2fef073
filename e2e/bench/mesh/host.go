package main

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	browserhostv1 "github.com/qamesh/qamesh/libs/gen/qamesh/browserhost/v1"
	clusterv1 "github.com/qamesh/qamesh/libs/gen/qamesh/cluster/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/hosts"
	"github.com/qamesh/qamesh/libs/outcome"
	"github.com/qamesh/qamesh/libs/service"
)

// A standIn is a browser host with no browser. Each session is a form that shows what was last saved, so
// a flow passes only if its steps reached the right elements, in order.
type standIn struct {
	browserhostv1.UnimplementedBrowserHostServiceServer
	address string
	slots   atomic.Uint32
	// slowness is how long the first look after a click takes, which keeps a verification agent's slot.
	slowness atomic.Int64

	mu    sync.Mutex
	forms map[string]*form
	// No page loads until wanted sessions are open at once, which closes all.
	wanted int
	all    chan struct{}
}

type form struct {
	sync.Mutex
	typed, saved string
	changes      int
	clicked      bool
}

var _ browserhostv1.BrowserHostServiceServer = (*standIn)(nil)

const field, button = 2, 3

func (h *standIn) spec(address string) service.Spec {
	h.address, h.forms = address, map[string]*form{}
	h.gather(1)
	return service.Spec{Desc: &browserhostv1.BrowserHostService_ServiceDesc, Handler: h, Describe: func(r *clusterv1.Replica) { r.Slots = h.slots.Load() }}
}

func (h *standIn) gather(sessions int) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.wanted, h.all = sessions, make(chan struct{})
}

func (h *standIn) form(session *corev1.Session) *form {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.forms[session.GetId()]
}

func (h *standIn) Open(_ context.Context, req *browserhostv1.OpenRequest) (*browserhostv1.OpenResponse, error) {
	session := hosts.Session(h.address, req.GetExecutionId(), req.GetAttempt())
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.forms[session.GetId()] = (&form{}); len(h.forms) == h.wanted {
		h.wanted = 0
		close(h.all)
	}
	return &browserhostv1.OpenResponse{Session: session}, nil
}

func (h *standIn) BeginStep(ctx context.Context, _ *browserhostv1.BeginStepRequest) (*browserhostv1.BeginStepResponse, error) {
	h.mu.Lock()
	all := h.all
	h.mu.Unlock()
	select {
	case <-all:
		return &browserhostv1.BeginStepResponse{}, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (*standIn) Load(_ context.Context, req *browserhostv1.LoadRequest) (*browserhostv1.LoadResponse, error) {
	return &browserhostv1.LoadResponse{Url: req.GetNavigate().GetUrl(), Title: "Notes", HttpStatus: 200}, nil
}

func (h *standIn) Act(_ context.Context, req *browserhostv1.ActRequest) (*browserhostv1.ActResponse, error) {
	f := h.form(req.GetSession())
	f.Lock()
	defer f.Unlock()
	switch f.changes++; req.GetElement().GetId() {
	case field:
		f.typed = req.GetGesture().GetFill()
	case button:
		f.saved, f.clicked = f.typed, true
	}
	return &browserhostv1.ActResponse{Outcome: outcome.Pass("")}, nil
}

func (h *standIn) Observe(_ context.Context, req *browserhostv1.ObserveRequest) (*browserhostv1.ObserveResponse, error) {
	f := h.form(req.GetSession())
	f.Lock()
	defer f.Unlock()
	if f.clicked {
		time.Sleep(time.Duration(h.slowness.Load()))
	}
	f.clicked = false
	page := &corev1.Page{Url: site, Title: "Notes", Version: fmt.Sprint(f.changes)}
	add := func(node *corev1.Node, text string) {
		node.Id, node.Document, node.Visibility, node.Block = uint32(len(page.Nodes)+1), "main", corev1.Visibility_VISIBILITY_VISIBLE, true
		node.Depth, node.Box = min(1, node.GetId()-1), &corev1.Box{Y: 20 * float32(node.GetId()), Width: 200, Height: 18}
		if page.Nodes = append(page.Nodes, node); text != "" {
			page.Nodes = append(page.Nodes, &corev1.Node{Depth: 2, Text: text, Visibility: node.GetVisibility(), Box: node.GetBox()})
		}
	}
	add(&corev1.Node{Tag: "body"}, "")
	add(&corev1.Node{Tag: "input", Role: "textbox", Name: "Note", Editable: true, Value: new(f.typed)}, "")
	add(&corev1.Node{Tag: "button", Role: "button", Name: "Save", Clickable: true}, "Save")
	add(&corev1.Node{Tag: "p"}, "Saved "+f.saved)
	for n := range 20 {
		name := fmt.Sprint("Chapter ", n)
		add(&corev1.Node{Tag: "a", Role: "link", Name: name, Clickable: true, Attributes: map[string]string{"href": fmt.Sprint("/", n)}}, name)
	}
	return &browserhostv1.ObserveResponse{Page: page}, nil
}

func (h *standIn) Close(_ context.Context, req *browserhostv1.CloseRequest) (*browserhostv1.CloseResponse, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	delete(h.forms, req.GetSession().GetId())
	return &browserhostv1.CloseResponse{}, nil
}

func (*standIn) Resume(context.Context, *browserhostv1.ResumeRequest) (*browserhostv1.ResumeResponse, error) {
	return &browserhostv1.ResumeResponse{}, nil
}

func (*standIn) Keep(context.Context, *browserhostv1.KeepRequest) (*browserhostv1.KeepResponse, error) {
	return &browserhostv1.KeepResponse{}, nil
}

func (*standIn) Review(context.Context, *browserhostv1.ReviewRequest) (*browserhostv1.ReviewResponse, error) {
	return &browserhostv1.ReviewResponse{}, nil
}

func (*standIn) Screenshot(context.Context, *browserhostv1.ScreenshotRequest) (*browserhostv1.ScreenshotResponse, error) {
	return &browserhostv1.ScreenshotResponse{}, nil
}

func (*standIn) Inspect(context.Context, *browserhostv1.InspectRequest) (*browserhostv1.InspectResponse, error) {
	return &browserhostv1.InspectResponse{Facts: &browserhostv1.Facts{}}, nil
}

func (*standIn) Leave(context.Context, *browserhostv1.LeaveRequest) (*browserhostv1.LeaveResponse, error) {
	return &browserhostv1.LeaveResponse{}, nil
}

func (*standIn) ListTargets(context.Context, *browserhostv1.ListTargetsRequest) (*browserhostv1.ListTargetsResponse, error) {
	return &browserhostv1.ListTargetsResponse{Browsers: []string{"chromium"}}, nil
}

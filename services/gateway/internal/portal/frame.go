package portal

import (
	"slices"
	"strings"

	"github.com/a-h/templ"

	gatewayv1 "github.com/qamesh/qamesh/libs/gen/qamesh/gateway/v1"
	"github.com/qamesh/qamesh/services/gateway/internal/portal/kit"
)

// A head is the top of a screen.
type head struct {
	title string
	// above is the screen that it is under; may be empty.
	above kit.Link
	// The first of links is the primary action. tools may be nil.
	links []kit.Link
	tools templ.Component
}

type section struct {
	title string
	links []kit.Link
}

// wantsParts is true if the script has asked, which has no use for the frame.
func (v *visit) wantsParts() bool { return v.r.Header.Get("Qamesh-Parts") != "" }

func (v *visit) sections() []section {
	link := func(text, screen, icon, key string) kit.Link {
		here, l := v.r.URL.Path, kit.Link{Text: text, Href: v.at(screen), Icon: icon, Keys: key}
		l.Current = here == l.Href || screen != "" && strings.HasPrefix(here, l.Href+"/")
		return l
	}
	approvals := link("Approvals", "approvals", "shield", "g a")
	waiting, _ := v.api.ListExecutions(v.ctx, &gatewayv1.ListExecutionsRequest{Status: awaiting, PageSize: 99}) // The count can be done without.
	approvals.Count = len(waiting.GetExecutions())
	return slices.DeleteFunc([]section{
		{"", []kit.Link{link("Overview", "", "chart", "g o"), link("Runs", "runs", "play", "g r"), link("Tests", "tests", "steps", "g t"), link("Heals", "heals", "heal", "g h"), approvals}},
		{"Organise", []kit.Link{
			link("Suites", "suites", "folder", "g s"), link("Plans", "plans", "grid", "g p"), link("Schedules", "schedules", "clock", ""), link("Environments", "environments", "globe", "g e"),
			link("Step groups", "groups", "layers", ""), link("Data profiles", "data", "table", ""), link("Files", "files", "file", ""),
		}},
		{"Tools", v.offer(editor, link("Generate", "generate", "spark", "g g"), link("Audit", "audit", "eye", ""), link("Load tests", "load-tests", "gauge", ""))},
		{"Workspace", []kit.Link{link("Services", "services", "server", ""), link("Settings", "settings", "sliders", "")}},
	}, func(s section) bool { return s.links == nil })
}

// switcher has the first few workspaces.
func (v *visit) switcher() (links []kit.Link) {
	got, _ := v.api.ListWorkspaces(v.ctx, &gatewayv1.ListWorkspacesRequest{PageSize: 8}) // The link to all of them is still there.
	for _, w := range got.GetWorkspaces() {
		links = append(links, kit.Link{Text: w.GetName(), Href: Prefix + w.GetId() + "/", Current: w.GetId() == v.workspace.GetId()})
	}
	return append(links, kit.Link{Text: "All workspaces", Href: "/workspaces"})
}

var shortcuts = [][2]string{
	{"Ctrl K", "Go to any screen, or search the tests"}, {"/", "Search this list"}, {"J, K", "Next and previous row or step"}, {"G, then a letter", "Go to a screen: Ctrl K shows the letters"},
	{"Ctrl S", "Save"}, {"Ctrl Enter", "Save and run, or send the form"}, {"Enter", "In a step: add the next"}, {"Alt ↑, Alt ↓", "Move a step"}, {"Ctrl ], Ctrl [", "Move a step into or out of a block"},
}

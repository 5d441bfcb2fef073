package portal

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/a-h/templ"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/qamesh/qamesh/libs/api"
	gatewayv1 "github.com/qamesh/qamesh/libs/gen/qamesh/gateway/v1"
	"github.com/qamesh/qamesh/services/gateway/internal/portal/kit"
)

// A shelf is the screens of one kind of definition: its list, and the form that makes or changes one. Any function but fields, columns and filters may be nil.
type shelf[D definition] struct {
	// screen is its address, noun what one is called, and purpose what an empty list says.
	screen, noun, icon, purpose string
	// role is what it takes to change one; unset for an editor.
	role    gatewayv1.Role
	fields  func(*visit) kit.Fields
	detail  func(D) string
	columns func(*visit) []kit.Column[D]
	filters func(*visit) []kit.Filter
	allows  func(kit.Query, D) bool
	// load fills the list in place of allows.
	load func(*visit, *kit.List[D]) error
	// form shows the fields with any other controls, and read takes in those.
	form func(v *visit, d D, fields kit.Fields) templ.Component
	read func(*visit, D) error
	// tabs go above the list or the form, and below under the form of one that is stored.
	tabs, below func(*visit, D) templ.Component
	// menu adds to what can be done with one.
	menu func(*visit, D) templ.Component
	// made returns what to show, once, of one that has just been made.
	made func(*visit, D) templ.Component
	// runs is the field of a request to run one; empty if it cannot be.
	runs string
}

func (s *shelf[D]) routes(r router) {
	r.get(s.screen, s.list)
	r.get(s.screen+"/{id}", s.edit)
	r.post(s.screen+"/{id}", s.save)
	r.post(s.screen+"/{id}/delete", s.remove)
}

func (s *shelf[D]) link(v *visit) kit.Link {
	return kit.Link{Text: kit.Capital(s.noun) + "s", Href: v.at(s.screen)}
}

func (s *shelf[D]) editable(v *visit) bool { return v.may(cmp.Or(s.role, editor)) }

func (s *shelf[D]) tabsOf(v *visit, d D) templ.Component {
	if s.tabs == nil {
		return templ.NopComponent
	}
	return s.tabs(v, d)
}

type stamped interface {
	GetUpdateTime() *timestamppb.Timestamp
	GetUpdatedBy() string
}

func stampOf(d definition) stamped {
	s, _ := d.(stamped)
	return s
}

func (s *shelf[D]) list(v *visit) (_ templ.Component, err error) {
	create := v.offer(cmp.Or(s.role, editor), kit.Link{Text: "New " + s.noun, Href: v.at(s.screen + "/new"), Icon: "plus"})
	detail := func(d D) string {
		if s.detail == nil {
			return ""
		}
		return s.detail(d)
	}
	list := &kit.List[D]{Query: v.query(), Noun: s.noun + "s", Filters: s.filters(v), Empty: kit.Empty(s.icon, "No "+s.noun+"s yet", s.purpose, create...)}
	list.Columns = slices.Concat([]kit.Column[D]{{Title: "Name", Cell: func(d D) templ.Component { return kit.Named(d.GetName(), v.at(s.screen+"/"+d.GetId()), detail(d)) }}},
		s.columns(v), []kit.Column[D]{{Title: "Changed", Minor: true, Class: "tight", Cell: func(d D) templ.Component { return kit.When(stampOf(d).GetUpdateTime()) }}})
	if s.load != nil {
		err = s.load(v, list)
	} else {
		err = list.Sift(every[D](v), func(d D) (string, bool) { return d.GetName() + " " + detail(d), s.allows(list.Query, d) })
	}
	var none D
	return v.page(head{title: s.link(v).Text, links: create}, s.tabsOf(v, none), list.Show()), err
}

// open returns a blank one for the id "new".
func (s *shelf[D]) open(v *visit, revision uint32) (D, error) {
	if v.id() == "new" {
		return api.Blank[D](), v.need(cmp.Or(s.role, editor))
	}
	return fetch[D](v, v.id(), revision)
}

func (s *shelf[D]) edit(v *visit) (templ.Component, error) {
	d, err := s.open(v, 0)
	return shelfPage(v, s, d), err
}

// save starts from the revision that the form was made from, so that the API knows if there is a newer; once that is confirmed, from the newer.
func (s *shelf[D]) save(v *visit) (reply, error) {
	old, err := s.open(v, number(when(!v.confirmed(), v.form.Get("revision"))))
	if err != nil {
		return reply{}, err
	}
	d := proto.CloneOf(old)
	if err = s.fields(v).Read(v.form, d); err == nil && s.read != nil {
		err = s.read(v, d)
	}
	if err == nil && (old.GetId() == "" || !proto.Equal(d, old)) {
		d, err = api.Save(v.ctx, v.api, d)
	}
	saved := reply{Location: v.at(s.screen + "/" + d.GetId()), Notice: "Saved."}
	switch runs := v.form.Get("then") == "run"; {
	case status.Code(err) == codes.Aborted && !v.confirmed():
		latest, err := s.open(v, 0)
		return reply{Verb: "Replace theirs", Question: fmt.Sprintf("%s has saved this since you opened it. Replace their version with yours? To see theirs first, open this in another tab.", actor(stampOf(latest).GetUpdatedBy()))}, err
	case err == nil && old.GetId() == "" && s.made != nil:
		return reply{show: s.made(v, d)}, nil
	case err == nil && old.GetId() != "" && !runs && v.form.Has("steps.kind"):
		return reply{Done: true, Notice: saved.Notice, Revision: d.GetRevision()}, nil // The writer keeps their place.
	case err != nil || !runs:
		return saved, err
	}
	req := &gatewayv1.CreateExecutionRequest{EnvironmentId: v.form.Get("run_in")}
	req.ProtoReflect().Set(req.ProtoReflect().Descriptor().Fields().ByName(protoreflect.Name(s.runs)), protoreflect.ValueOfString(d.GetId()))
	started, err := v.start(req)
	if err != nil {
		return reply{Location: saved.Location, Message: "It is saved, but could not be run. " + complaint(v.Final(v.r, err)).Message}, nil
	}
	return started, nil
}

func (s *shelf[D]) remove(v *visit) (reply, error) {
	return reply{Location: v.at(s.screen), Notice: "Deleted."}, api.Delete[D](v.ctx, v.api, v.id())
}

// number is 0 for a text that is none.
func number(text string) uint32 {
	n, err := strconv.ParseUint(strings.TrimSpace(text), 10, 32)
	if err != nil {
		return 0
	}
	return uint32(n)
}

package testgen

import (
	"slices"
	"strings"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/match"
	"github.com/qamesh/qamesh/libs/scenario"
)

// A proposal checks only what was seen, so it tells when the application changes, and not whether it was right.

// propose adds flows for the pages that a task speaks of or, with none, for all.
func (s *site) propose(task string, out *result) {
	for _, at := range s.stops {
		switch {
		case task != "" && !at.concerns(task):
		case at.isBroken() || at.landed == "":
			out.omit(at.origin(), "", "It did not open. "+at.trouble())
		case slices.Contains(s.pages, at):
			out.add(at.smoke())
		case identity(at.landed) != identity(at.address):
			path, _, _ := strings.Cut(at.landed, "?")
			out.add(proposal(at.address+" leads to "+path, at.origin(), "edge-case", at.opening(), "Verify the URL is "+path))
		}
	}
	for _, f := range s.forms(task) {
		f.propose(s, out)
	}
	if task == "" && s.avoided != nil {
		out.omit("links that may change something", strings.Join(s.avoided, ", "), "They were not followed.")
	}
}

func proposal(name, origin, tag string, steps ...string) *draft {
	return newDraft(&corev1.Scenario{Name: name, Origin: origin, Tags: []string{tag}, Steps: scenario.Steps(slices.DeleteFunc(steps, func(step string) bool { return step == "" })...)})
}

func (s *stop) origin() string {
	if s.from == nil {
		return "the page " + s.address
	}
	return "the page " + s.address + ", linked from " + s.from.landed
}

// fillers are the words of a task that say nothing about its subject.
var fillers = match.Stems("test check verify make sure ensure cover write page form screen flow work user app application site can should properly correctly")

func (s *stop) concerns(task string) bool {
	about := s.address
	if s.from != nil {
		about += " " + s.from.Name(s.link)
	}
	if s.Page != nil {
		about += " " + s.title()
		for _, button := range s.controls(match.ToClick) {
			if button.GetRole() == "button" && s.Main().Holds(button) {
				about += " " + s.Name(button)
			}
		}
	}
	joined := strings.NewReplacer("log in", "login", "sign in", "login", "signin", "login", "logging in", "login", "signing in", "login", "sign up", "signup", "signing up", "signup", "register", "signup", "registration", "signup", "/", " ")
	own := match.Stems(joined.Replace(strings.ToLower(about)))
	return slices.ContainsFunc(match.Stems(joined.Replace(strings.ToLower(task))), func(stem string) bool { return slices.Contains(own, stem) && !slices.Contains(fillers, stem) })
}

// smoke reaches the page as a person would, and looks for what makes it that page.
func (s *stop) smoke() *draft {
	const mostChecks = 4
	steps, checks := []string{s.opening()}, []string{}
	if s.from != nil && !isVolatile(s.from.Name(s.link)) {
		if click := s.from.stepFor("Click %s", s.link); click != "" {
			path, _, _ := strings.Cut(s.landed, "?")
			steps = []string{s.from.opening(), click, "Verify the URL is " + path}
		}
	}
	headings := s.Find(&corev1.Target{Kind: corev1.Kind_KIND_HEADING}, match.ToSee).Matches
	for _, element := range slices.Concat(headings[:min(2, len(headings))], s.controls(match.ToType), s.controls(match.ToClick)) {
		if len(checks) == mostChecks {
			break
		} else if element.GetRole() == "link" || isVolatile(s.Name(element)) || !s.Main().Holds(element) {
			continue
		}
		if check := s.stepFor("Verify %s is shown", element); check != "" && !slices.Contains(checks, check) {
			checks = append(checks, check)
		}
	}
	if len(checks) == 0 && s.GetTitle() != "" && !isVolatile(s.GetTitle()) {
		checks = append(checks, "Verify the page title is "+scenario.Quote(s.GetTitle()))
	}
	return proposal("Open "+identity(s.landed)+": "+s.title(), s.origin(), "smoke", append(steps, checks...)...)
}

// isVolatile is true of text that may be different the next time.
func isVolatile(text string) bool { return strings.ContainsAny(text, "0123456789⟦") }

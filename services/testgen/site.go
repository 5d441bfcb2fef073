package testgen

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/qamesh/qamesh/libs/address"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	testgenv1 "github.com/qamesh/qamesh/libs/gen/qamesh/testgen/v1"
	"github.com/qamesh/qamesh/libs/inputs"
	"github.com/qamesh/qamesh/libs/match"
	"github.com/qamesh/qamesh/libs/outcome"
	"github.com/qamesh/qamesh/libs/scenario"
)

const (
	deepestLink = 3
	// mostAlike is how many addresses that differ only in an id or a query are opened.
	mostAlike    = 4
	mostControls = 2000
)

// A site is what the probes so far have shown of the application. It is built anew from them for each task.
type site struct {
	base *url.URL
	// most is how many pages may be opened.
	most   int
	visits map[string]*testgenv1.Visit
	// stops holds each address that has been opened, in order, and pages those of them that showed a page of their own.
	stops, pages []*stop
	// next holds those to open now.
	next []*stop
	// avoided holds the links that were left alone, and cut is set if a limit left any more.
	avoided []string
	cut     bool
}

// A stop is an address, and what was found there.
type stop struct {
	// address is as a step writes it.
	address string
	depth   int
	// from is nil for the first.
	from *stop
	link match.Region
	// The rest is set once it has been opened. Page is nil if nothing showed.
	*match.Page
	outcome *corev1.Outcome
	// landed is the address that it came to; empty for another site's.
	landed string
}

func (s *stop) opening() string {
	if s.from == nil {
		return "Open the home page"
	}
	return "Navigate to " + s.address
}

func newSite(req *testgenv1.ComposeRequest) (*site, error) {
	s := &site{visits: map[string]*testgenv1.Visit{}}
	if req.GetBaseUrl() == "" || req.GetMostPages() == 0 {
		return s, nil
	} else if err := address.CheckBase(req.GetBaseUrl()); err != nil {
		return nil, inputs.Refuse("%v", err)
	}
	s.base, _ = url.Parse(req.GetBaseUrl())
	s.most = int(req.GetMostPages())
	for _, visit := range req.GetVisits() {
		s.visits[strings.Join(visit.GetSteps(), "\n")] = visit
	}
	s.retrace()
	return s, nil
}

// retrace goes breadth first, as far as the visits reach.
func (s *site) retrace() {
	queue := []*stop{{address: s.addressOf(s.base)}}
	known, alike, shown := map[string]bool{identity(queue[0].address): true}, map[string]int{}, map[string]bool{}
	for i := 0; i < len(queue); i++ {
		at, visit := queue[i], s.visits[queue[i].opening()]
		if visit == nil {
			s.next = append(s.next, at)
			continue
		}
		if s.stops, at.outcome = append(s.stops, at), visit.GetOutcome(); visit.GetPage() == nil || !outcome.Passed(at.outcome) {
			continue
		}
		at.Page = match.Index(visit.GetPage())
		here, err := url.Parse(at.GetUrl())
		if err != nil {
			continue
		} else if i == 0 && address.SameSite(s.base.Hostname(), here.Hostname()) {
			s.base.Scheme, s.base.Host = here.Scheme, here.Host // It may have gone on to https, or to www.
		}
		if at.landed = s.addressOf(here); at.landed == "" || shown[identity(at.landed)] || at.isBroken() {
			continue
		}
		shown[identity(at.landed)], known[identity(at.landed)], s.pages = true, true, append(s.pages, at)
		for _, link := range at.controls(match.ToClick) {
			to, err := here.Parse(link.GetAttributes()["href"])
			if err != nil || link.GetTag() != "a" {
				continue
			}
			found := &stop{address: s.addressOf(to), depth: at.depth + 1, from: at, link: link}
			switch kind := fmt.Sprint(ids.ReplaceAllString(to.Path, "/0"), slices.Sorted(maps.Keys(to.Query()))); {
			case found.address == "" || known[identity(found.address)] || isDownload(to):
			case isDestructive(strings.Join([]string{at.Name(link), to.Path, to.RawQuery, to.Fragment}, " ")) || oneTimeLink.MatchString(to.RawQuery):
				s.avoided = append(s.avoided, fmt.Sprintf("%s (%s)", cmp.Or(at.Name(link), "a link"), to.Path))
			case len(queue) == s.most || found.depth > deepestLink || alike[kind] == mostAlike:
				s.cut = true
			default:
				queue = append(queue, found)
				alike[kind]++
			}
			known[identity(found.address)] = true
		}
	}
}

var (
	ids         = regexp.MustCompile(`/[^/]*\d[^/]*`)
	oneTimeLink = regexp.MustCompile(`(?i)(tok(en)?|nonce|csrf|sig(nature)?|session(id)?|key)=[^&]`)
	// viewOption is a part of a query that leaves the page the same page.
	viewOption  = regexp.MustCompile(`(?i)[?&](redirect\w*|return\w*|next|back|from|ref|utm_\w+|sort\w*|order\w*|lang\w*|locale|filter\w*|q|limit|offset)=[^&#]*`)
	destructive = regexp.MustCompile(`(?i)(^|[^\pL])((log|sign)[ _-]?(out|off)|delete|del|remove|destroy|drop|erase|wipe|purge|clear|empty|trash|discard|reset|revoke|revert|restore|` +
		`cancel|close account|deactivate|disable|unsubscribe|archive|ban|block|kill|stop|restart|shut ?down|leave|approve|reject|publish|transfer|pay|buy|purchase|place order|` +
		`löschen|entfernen|abmelden|supprimer|déconnexion|eliminar|borrar|cerrar sesión|excluir|sair)([^\pL]|$)`)
	wordStart = regexp.MustCompile(`(\p{Ll})(\p{Lu})`)
	// unsafeInStep would end an address, or start a variable.
	unsafeInStep = regexp.MustCompile(`[\s'"{}\x60]|[.,;:!)]$`)
)

func identity(address string) string { return viewOption.ReplaceAllString(address, "") }

// isDestructive goes by the words of a control or an address.
func isDestructive(words string) bool {
	return destructive.MatchString(wordStart.ReplaceAllString(words, "$1 $2"))
}

func isDownload(u *url.URL) bool {
	ending := strings.ToLower(path.Ext(u.Path))
	return len(ending) > 1 && len(ending) < 6 && !slices.Contains([]string{".html", ".htm", ".php", ".asp", ".aspx", ".jsp", ".do", ".cgi"}, ending)
}

// addressOf returns "" for what is not under the base URL.
func (s *site) addressOf(u *url.URL) string {
	folder := strings.TrimSuffix(s.base.Path, "/")
	if path.Ext(folder) != "" {
		folder = strings.TrimSuffix(path.Dir(folder), "/")
	}
	if u.Scheme != s.base.Scheme || u.Host != s.base.Host || !strings.HasPrefix(u.Path+"/", folder+"/") || strings.HasPrefix(u.Path, "//") {
		return ""
	}
	text := u.RequestURI()
	// Only such a fragment is a page of its own.
	if route := strings.TrimPrefix(u.Fragment, "!"); len(route) > 1 && route[0] == '/' {
		text += "#" + u.EscapedFragment()
	}
	return unsafeInStep.ReplaceAllStringFunc(text, func(mark string) string { return fmt.Sprintf("%%%02X", mark[0]) })
}

// crawl returns nil once there is nothing more to open.
func (s *site) crawl() (probes []*testgenv1.Probe) {
	for _, each := range s.next {
		probes = append(probes, &testgenv1.Probe{Steps: []string{each.opening()}})
	}
	return probes
}

// unreachable says why the first page did not open; "" if it did, or was not tried.
func (s *site) unreachable() string {
	if len(s.stops) == 0 || len(s.pages) > 0 {
		return ""
	}
	return s.stops[0].trouble()
}

func (s *site) summary() string {
	text := "Explored " + scenario.Count(len(s.pages), "page") + " of the application"
	if s.cut {
		text += "; it has more"
	}
	return text
}

// errorStatus is navigation's warning for a page that is not there, or not to be seen.
var errorStatus = regexp.MustCompile(` answered 4\d\d\b`)

func (s *stop) isBroken() bool {
	return s.Page == nil || slices.ContainsFunc(s.outcome.GetWarnings(), errorStatus.MatchString)
}

func (s *stop) trouble() string {
	first, _, _ := strings.Cut(cmp.Or(s.outcome.GetDetail(), strings.Join(s.outcome.GetWarnings(), " "), "It leads to another site."), "\n")
	return first
}

// controls are in the order of the page.
func (s *stop) controls(purpose match.Purpose) []match.Region {
	found, _ := s.Shortlist(nil, purpose, "", mostControls)
	return found
}

// title is what a person would call the page.
func (s *stop) title() string {
	_, heading := s.Place()
	return cmp.Or(heading, s.landed)
}

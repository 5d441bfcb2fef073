package testgen

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/qamesh/qamesh/libs/digest"
	"github.com/qamesh/qamesh/libs/flow"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/grammar"
	"github.com/qamesh/qamesh/libs/match"
	"github.com/qamesh/qamesh/libs/scenario"
)

// Grounding finds where a flow starts, and what its first controls are called. It never changes a check:
// one that was fitted to the application would pass with the application's bugs.

// An opening is how a draft begins, up to the first step that may leave its page.
type opening struct {
	// skip is 1 if the first step goes to the page.
	skip int
	// address is the one that it goes to, and name what it or the source calls the page. Either may be empty.
	address, name string
	steps         [][]*corev1.Instruction
}

func (d *draft) opening() opening {
	o := opening{name: goesToPage.ReplaceAllString(d.GetScreen(), "")}
	for i, reading := range grammar.Read(scenario.Texts(d.GetSteps())) {
		found := reading.Instructions
		first := found[0]
		link := cmp.Or(first.GetInteract(), append(first.GetConditional().GetOtherwise(), nil)[0].GetInteract()).GetTarget()
		switch alone := i == 0 && len(found) == 1; {
		case i == 0 && (first.GetRequest() != nil || first.GetNavigate() != nil && !alone):
			return opening{address: "elsewhere"}
		case alone && first.GetNavigate() != nil:
			o.skip, o.address = 1, cmp.Or(first.GetNavigate().GetUrl(), "/")
			continue
		case alone && goesToPage.MatchString(d.GetSteps()[0].GetText()) && link.GetKind() == corev1.Kind_KIND_LINK:
			o.skip, o.name = 1, link.GetName()
			continue
		}
		if o.steps = append(o.steps, found); slices.ContainsFunc(found, mayLeave) {
			break
		}
	}
	return o
}

var (
	goesToPage = regexp.MustCompile(`(?i)\s*\b(page|screen)$`)
	homeScreen = regexp.MustCompile(`(?i)^(home(page)?|index|landing)$`)
)

func mayLeave(in *corev1.Instruction) bool {
	gesture := in.GetInteract().GetGesture()
	switch gesture.GetKind().(type) {
	case *corev1.Gesture_Fill, *corev1.Gesture_SetChecked, *corev1.Gesture_Choose:
		return false
	}
	return isAction(in)
}

// wantsPages is true while more of the application could help.
func (d *draft) wantsPages(app *site, hasModel bool) bool {
	if app.most == 0 || d.problem != "" {
		return app.most > 0 && hasModel && d.GetProse()
	}
	o := d.opening()
	_, sure := o.place(app)
	return o.address == "" && !sure
}

// place returns the pages that fit best, the nearest first.
func (o opening) place(app *site) (best []*stop, sure bool) {
	most := 0.0
	for _, page := range app.pages {
		found, wanted := o.fit(page)
		named := o.name != "" && page.isCalled(o.name)
		score := float64(found) / float64(max(1, wanted))
		switch {
		case o.address != "":
			if page.address == o.address || page.landed == o.address {
				return []*stop{page}, true
			}
			continue
		case named:
			score += 0.75
		case o.skip > 0 || score <= 0.5:
			continue // The author has said which page.
		}
		if score > most {
			best, most, sure = []*stop{page}, score, found == wanted && (named || o.name == "")
		} else if score == most && o.name == "" && best[0].from != nil {
			best = append(best, page)
		}
	}
	return best, sure
}

func (s *stop) isCalled(name string) bool {
	target := &corev1.Target{Name: name, Kind: corev1.Kind_KIND_PAGE, KindWord: "page"}
	squeeze := func(text string) string { return strings.ReplaceAll(digest.Letters(text), " ", "") }
	return len(s.Find(target, match.ToSee).Matches) > 0 || s.from != nil && s.address == s.landed && squeeze(s.from.Name(s.link)) == squeeze(name)
}

// fit counts what the opening needs of a page, and how much of that this one has.
func (o opening) fit(page *stop) (found, wanted int) {
	acted := false
	for _, in := range slices.Concat(o.steps...) {
		check, has := in.GetCheck(), false
		switch {
		case in.GetInteract().GetTarget() != nil:
			acted, has = true, len(page.locate(in.GetInteract())) > 0
		case acted || check.GetNegated():
			continue
		case check.GetText() != nil:
			has = page.Position(page.Whole(), check.GetText().GetText()) >= 0
		case check.GetVisible() != nil:
			has = len(page.Find(check.GetVisible(), match.ToSee).Matches) > 0
		case check.GetContent() != nil:
			has = len(page.FindHolder(check.GetContent().GetTarget()).Matches) > 0
		default:
			continue
		}
		if wanted++; has {
			found++
		}
	}
	return found, wanted
}

func (s *stop) locate(in *corev1.Interact) []match.Region {
	if in.GetGesture().GetChoose() != nil && in.GetTarget().GetWithin() != nil {
		return s.Find(in.GetTarget().GetWithin(), match.ToOpen).Matches
	}
	return s.Find(in.GetTarget(), match.PurposeOf(in.GetGesture())).Matches
}

func (d *draft) ground(app *site) {
	o := d.opening()
	places, _ := o.place(app)
	at := append(places, nil)[0]
	if at != nil {
		for i, found := range o.steps {
			at.groundStep(d.GetSteps()[o.skip+i], found, d.GetProse())
		}
	}
	start := &corev1.ScenarioStep{}
	switch {
	case o.address != "":
		return
	case at != nil:
		if start.Text = at.opening(); len(places) > 1 {
			start.Doubt = places[1].landed + " fits the first steps as well"
		}
	case o.skip > 0 || o.name == "":
		if first := d.GetSteps()[0]; len(app.pages) > 0 && len(o.steps) > 0 && o.steps[0][0].GetConditional() == nil {
			first.Doubt = cmp.Or(first.GetDoubt(), "no page that was explored has what it names")
		}
		return
	case homeScreen.MatchString(o.name):
		start.Text = "Open the home page"
	case len(app.pages) == 0:
		start.Text, start.Doubt = "Given I am on the "+scenario.Quote(o.name)+" page", "the source gives no address; with a base URL, the screen is looked for"
	default:
		start.Text, start.Doubt = "Given I am on the "+scenario.Quote(o.name)+" page", "no page that was explored looks like this screen"
	}
	if len(grammar.Read([]string{start.GetText()})[0].Instructions) > 0 {
		d.Steps = append([]*corev1.ScenarioStep{start}, d.GetSteps()[o.skip:]...)
	}
}

// groundStep marks a step whose control is not there. One that only describes its control gets the control's own name.
func (s *stop) groundStep(step *corev1.ScenarioStep, found []*corev1.Instruction, isProse bool) {
	for _, each := range found {
		in := each.GetInteract()
		if in.GetTarget() == nil || in.GetOptional() || flow.Variables(in.GetTarget().GetWords()) != nil {
			continue
		}
		switch matches := s.locate(in); {
		case len(matches) != 1:
			step.Doubt = cmp.Or(step.GetDoubt(), fmt.Sprintf("%s has %s that fit %q", s.landed, scenario.Count(len(matches), "control"), in.GetTarget().GetWords()))
		case !isProse || len(found) > 1 || in.GetTarget().GetQuoted() || in.GetTarget().GetWithin() != nil || in.GetTarget().GetAnchor() != nil:
		case proto.Equal(in.GetGesture().GetClick(), &corev1.Click{}):
			step.Text = cmp.Or(s.stepFor("Click %s", matches[0]), step.GetText())
		case in.GetGesture().GetFill() != "" && !in.GetGesture().GetAppend():
			step.Text = cmp.Or(s.stepFor("Type "+verbatim(scenario.QuoteTemplate(in.GetGesture().GetFill()))+" in %s", matches[0]), step.GetText())
		}
		if mayLeave(each) {
			return
		}
	}
}

func verbatim(text string) string { return strings.ReplaceAll(text, "%", "%%") }

var nouns = map[string]string{
	"button": "button", "link": "link", "textbox": "field", "searchbox": "field", "spinbutton": "field", "combobox": "dropdown", "checkbox": "checkbox", "heading": "heading", "tab": "tab",
}

// stepFor returns format with an element's name in it; "" unless that step would find just that element.
func (s *stop) stepFor(format string, element match.Region) string {
	noun, name := nouns[element.GetRole()], s.Name(element)
	if element.GetEditable() {
		noun = "field"
	}
	if noun == "" || name == "" || len(name) > longestName {
		return ""
	}
	step := fmt.Sprintf(format, "the "+scenario.Quote(name)+" "+noun)
	var matches []match.Region
	switch found := grammar.Read([]string{step})[0].Instructions; {
	case len(found) != 1:
	case found[0].GetInteract() != nil:
		matches = s.locate(found[0].GetInteract())
	default:
		matches = s.Find(flow.Parts[*corev1.Target](found[0])[0], match.ToSee).Matches
	}
	if len(matches) != 1 || matches[0].Node != element.Node {
		return ""
	}
	return step
}

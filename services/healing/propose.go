package healing

import (
	"cmp"
	"fmt"
	"math"
	"net/http"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	healingv1 "github.com/qamesh/qamesh/libs/gen/qamesh/healing/v1"
	"github.com/qamesh/qamesh/libs/heal"
	"github.com/qamesh/qamesh/libs/match"
	"github.com/qamesh/qamesh/libs/memory"
)

// mostContenders bounds the work on a large page; those nearest to the old place are kept.
const mostContenders = 400

func refuse(format string, args ...any) *healingv1.HealResponse {
	return &healingv1.HealResponse{Refusal: fmt.Sprintf(format, args...)}
}

// propose decides for one state of a page, which was served with that HTTP status.
// It also returns the contest, if the rules have left that open.
func propose(req *healingv1.HealRequest, page *match.Page, status uint32) (*healingv1.HealResponse, *contest) {
	first := req.GetMemory().GetSeen()
	lost := first
	for _, h := range req.GetMemory().GetHeals() {
		if !memory.IsRejected(h) {
			lost = h.GetSeen()
		}
	}
	subject, purpose := memory.Subject(req.GetTarget(), req.GetGesture(), first.GetOpens())
	shown, hidden := page.Namesakes(lost.GetElement().GetRole(), lost.GetElement().GetName())
	switch unfit := memory.Unfit(lost, page); {
	case lost.GetElement() == nil || subject == nil:
		return refuse("nothing is remembered of it"), nil
	case status >= http.StatusBadRequest && !lost.GetAmidError():
		return refuse("the page was served with the status %d", status), nil
	case unfit != "":
		return refuse("%s", unfit), nil
	case page.GetUnsettled() != "" || page.Loading():
		return refuse("the page has not finished loading"), nil
	case hidden > 0 && shown == 0:
		return refuse("it is still there, but hidden"), nil
	case shown > 0 && (lost.GetElement().GetRecord() != "" || subject.GetOrdinal() != 0):
		return refuse("others like it still have that name, so it was not renamed"), nil
	}

	all := page.Contenders(subject, purpose)
	if ordinal := subject.GetOrdinal(); ordinal != 0 {
		all = nthOfEach(page, all, ordinal)
	}
	regions := page.NearestTo(all, lost.GetElement().GetBox(), mostContenders)
	if match.NamesRecord(subject) {
		first, lost = memory.Unplaced(first), memory.Unplaced(lost)
	}
	candidates := make([]*corev1.Signals, len(regions))
	for i, r := range regions {
		candidates[i] = page.Signals(r)
	}
	c := &contest{
		HealRequest: req, page: page, purpose: purpose, first: first, lost: lost, namesakes: shown,
		regions: regions, candidates: candidates, decision: heal.Decide(lost, candidates),
	}
	decision := c.decision
	if decision.Best < 0 {
		return refuse("%s", cmp.Or(decision.Doubt, "nothing on the page is like it")), c
	} else if why := c.objection(decision.Best); why != "" {
		return refuse("%s", why), nil
	}
	made := c.healTo(decision.Best, decision.Confidence)
	if !decision.Sure {
		made.State, made.Doubt, made.Disputed = corev1.HealState_HEAL_STATE_SUGGESTED, decision.Doubt, decision.Disputed
	}
	if decision.Sure || decision.Disputed {
		c = nil
	}
	return &healingv1.HealResponse{Heal: made}, c
}

// A contest is between the controls that could be a lost one.
type contest struct {
	*healingv1.HealRequest
	page    *match.Page
	purpose match.Purpose
	// first is the element that the step's words found, and lost that or the last heal of it.
	first, lost *corev1.Sighting
	// namesakes counts the controls that still have its name.
	namesakes  int
	regions    []match.Region
	candidates []*corev1.Signals
	decision   heal.Decision
}

// objection says why a candidate cannot be healed to, however well it fits; "" if it can.
func (c *contest) objection(i int) string {
	element, now := c.regions[i], c.candidates[i]
	for _, h := range c.GetMemory().GetHeals() {
		if memory.IsRejected(h) && memory.Identity(h.GetSeen().GetElement()) == memory.Identity(now) {
			return fmt.Sprintf("heal %s, to %s, was rejected", h.GetId(), c.page.Locator(element))
		}
	}
	// One heal after another must not creep to what the step could never have meant.
	if why := heal.Forbidden(c.first, now); why != "" {
		return why
	}
	if now.GetName() != "" && memory.Alike(c.lost.GetElement(), now) {
		return c.page.Locator(element) + " is there, but the step's words no longer fit it"
	}
	return ""
}

func (c *contest) healTo(i int, confidence float64) *corev1.Heal {
	made := &corev1.Heal{
		State: corev1.HealState_HEAL_STATE_APPLIED, Before: memory.Locator(c.lost.GetElement()), After: memory.Locator(c.candidates[i]),
		Confidence: float32(math.Floor(100*confidence) / 100), Seen: memory.Sight(c.page, c.regions[i], c.purpose),
	}
	if c.namesakes > 0 {
		made.State, made.Doubt = corev1.HealState_HEAL_STATE_SUGGESTED, "the page still has a control of the old name"
	}
	return made
}

// nthOfEach keeps, of the controls of each name, the one that an ordinal would pick.
func nthOfEach(page *match.Page, all []match.Region, ordinal int32) (picked []match.Region) {
	var names []string
	byName := map[string][]match.Region{}
	for _, r := range all {
		name := r.GetRole() + " " + page.Name(r)
		if byName[name] == nil {
			names = append(names, name)
		}
		byName[name] = append(byName[name], r)
	}
	for _, name := range names {
		picked = append(picked, match.Nth(byName[name], ordinal)...)
	}
	return picked
}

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
func propose(req *healingv1.HealRequest, page *match.Page, status uint32) *healingv1.HealResponse {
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
		return refuse("nothing is remembered of it")
	case status >= http.StatusBadRequest && !lost.GetAmidError():
		return refuse("the page was served with the status %d", status)
	case unfit != "":
		return refuse("%s", unfit)
	case page.GetUnsettled() != "" || page.Loading():
		return refuse("the page has not finished loading")
	case hidden > 0 && shown == 0:
		return refuse("it is still there, but hidden")
	case shown > 0 && (lost.GetElement().GetRecord() != "" || subject.GetOrdinal() != 0):
		return refuse("others like it still have that name, so it was not renamed")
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
	decision := heal.Decide(lost, candidates)
	if decision.Best < 0 {
		return refuse("%s", cmp.Or(decision.Doubt, "nothing on the page is like it"))
	}
	element, best := regions[decision.Best], candidates[decision.Best]
	for _, h := range req.GetMemory().GetHeals() {
		if memory.IsRejected(h) && memory.Identity(h.GetSeen().GetElement()) == memory.Identity(best) {
			return refuse("heal %s, to %s, was rejected", h.GetId(), page.Locator(element))
		}
	}
	// One heal after another must not creep to what the step could never have meant.
	if why := heal.Forbidden(first, best); why != "" {
		return refuse("%s", why)
	}
	if best.GetName() != "" && memory.Alike(lost.GetElement(), best) {
		return refuse("%s is there, but the step's words no longer fit it", page.Locator(element))
	}

	made := &corev1.Heal{
		State: corev1.HealState_HEAL_STATE_APPLIED, Before: memory.Locator(lost.GetElement()), After: memory.Locator(best),
		Confidence: float32(math.Floor(100*decision.Confidence) / 100), Seen: memory.Sight(page, element, purpose),
	}
	if !decision.Sure {
		made.State, made.Doubt, made.Disputed = corev1.HealState_HEAL_STATE_SUGGESTED, decision.Doubt, decision.Disputed
	} else if shown > 0 {
		made.State, made.Doubt = corev1.HealState_HEAL_STATE_SUGGESTED, "the page still has a control of the old name"
	}
	return &healingv1.HealResponse{Heal: made}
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

package verification

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/qamesh/qamesh/libs/digest"
	"github.com/qamesh/qamesh/libs/footprint"
	browserhostv1 "github.com/qamesh/qamesh/libs/gen/qamesh/browserhost/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	verificationv1 "github.com/qamesh/qamesh/libs/gen/qamesh/verification/v1"
	"github.com/qamesh/qamesh/libs/hosts"
	"github.com/qamesh/qamesh/libs/lesson"
	"github.com/qamesh/qamesh/libs/match"
	"github.com/qamesh/qamesh/libs/model"
	"github.com/qamesh/qamesh/libs/outcome"
	"github.com/qamesh/qamesh/libs/sight"
)

// mostOpinions bounds how often one check is put to a model while its page keeps changing.
const mostOpinions = 3

type opinion struct {
	Seen       string           `json:"seen"`
	Quote      string           `json:"quote"`
	Sum        string           `json:"sum"`
	Verdict    string           `json:"verdict" jsonschema:"enum=true,enum=false,enum=unknown"`
	Basis      string           `json:"basis" jsonschema:"enum=quote,enum=reasoning,enum=absence,enum=picture"`
	Confidence model.Confidence `json:"confidence" jsonschema:"enum=low,enum=medium,enum=high"`
}

var verdictQuestion = &model.Question[opinion]{Name: "verdict", Verdict: true, Instructions: `You are a strict tester. Decide whether the condition is true of the web page.
The page may well be broken: an error, a wrong value or a missing thing makes the condition false. In its text, [ ] marks a control.
If you are given a goal in place of a condition, decide whether it has been reached.

"seen": one short sentence on what the page shows that bears on it.
"quote": the few words of the page that matter most, copied exactly; "" if there are none.
"sum": if it rests on arithmetic, the page's figures as one equation, such as "2 * 3.50 + 1 = 8.00", with the page's own result on the right; else "".
"verdict": "true", "false", or "unknown" if you cannot tell from what you are given. Without a picture, you cannot tell how anything looks.
"basis": "quote" if those words alone settle it; "reasoning" if it takes comparing, counting or working out; "absence" if it rests on something not being there; "picture" if it rests on how the page looks.
"confidence": in the verdict.`}

type exhibit struct {
	Page      digest.Page `json:"page"`
	Failures  []string    `json:"requests_that_just_failed,omitempty"`
	Taken     []string    `json:"steps_taken,omitempty"`
	Step      string      `json:"part_of_the_step,omitempty"`
	Goal      string      `json:"goal,omitempty"`
	Condition string      `json:"condition,omitempty"`
}

// A hearing is one condition that a model is to judge.
type hearing struct {
	*verificationv1.JudgeRequest
	server
	account  *model.Account
	literals literals
	reader   *sight.Reader
}

type judged = *verificationv1.JudgeResponse

func (s server) Judge(ctx context.Context, req *verificationv1.JudgeRequest) (*verificationv1.JudgeResponse, error) {
	// The page will come with its passwords taken out, so the condition must too.
	condition, err := s.hosts.Redact(ctx, req.GetSession(), req.GetCondition())
	if err != nil {
		return nil, err
	}
	req.Condition = condition
	h := hearing{JudgeRequest: req, server: s, account: s.hosts.Account(s.models, req.GetGrant(), req.GetSession()), literals: literalsOf(req), reader: &sight.Reader{Tesseract: s.Tesseract}}
	answer, err := h.hear(ctx)
	if answer != nil {
		answer.Use = h.account.Use
	}
	return answer, err
}

// hear asks again about a false condition if the page changes in time.
func (h hearing) hear(ctx context.Context) (answer judged, err error) {
	page, err := h.hosts.WatchRedacted(ctx, h.GetSession(), h.GetTimeout().AsDuration(), hosts.Settled)
	if err != nil {
		return nil, err
	}
	giveUp := time.Now().Add(hosts.Left(ctx, h.GetPatience().AsDuration()))
	var refuted *refutation
	for late := false; ; {
		calls, shown := h.account.Use.GetCalls(), digest.Of(h.inSight(page), h.GetCondition())
		if answer, err = h.weigh(ctx, page, refuted); err != nil || answer.GetOutcome().GetStatus() != corev1.Status_STATUS_FAIL || h.GetPatience() == nil || late {
			return answer, err
		} else if h.account.Use.GetCalls() > calls {
			refuted = &refutation{shown, answer.GetOutcome()}
		}
		changed := func(now *match.Page) bool {
			return timeless(digest.Of(h.inSight(now), h.GetCondition())) != timeless(shown)
		}
		// The last opinion is kept for the end, so that a restless page cannot use them all up.
		last := h.account.Use.GetCalls() >= mostOpinions-1
		page, err = h.hosts.WatchRedacted(ctx, h.GetSession(), time.Until(giveUp), func(now *match.Page) bool { return !last && hosts.Settled(now) && changed(now) })
		if err != nil || !changed(page) {
			return answer, err
		}
		late = last || time.Now().After(giveUp)
	}
}

// inSight leaves out what is behind a splash, which counts only against absence.
func (h hearing) inSight(page *match.Page) *match.Page {
	if len(page.GetCovered()) == 0 || h.denies() {
		return page
	}
	return page.WithoutCovered()
}

// A refutation is a model's "false", and the page that it was about.
type refutation struct {
	page    digest.Page
	verdict *corev1.Outcome
}

var clock = regexp.MustCompile(`\d+:\d\d(?::\d\d)?|\d+ ?(?:s|seconds?)\b`)

func timeless(page digest.Page) string {
	return clock.ReplaceAllString(fmt.Sprint(page.Path, page.Text), "")
}

// weigh judges one state of the page. refuted is nil unless the model has said "false" of an earlier one.
func (h hearing) weigh(ctx context.Context, page *match.Page, refuted *refutation) (judged, error) {
	var pictures [][]byte
	wholePicture := false
	if canvases := len(page.Surfaces(false)) > 0; h.account.Sees() || canvases {
		shot, err := h.hosts.Photograph(ctx, h.GetSession())
		if err == nil && h.account.Sees() {
			pictures = make([][]byte, 1)
			pictures[0], wholePicture, err = digest.Picture(shot)
		}
		if err == nil {
			page, err = h.reader.Read(ctx, shot, shot.Page.Surfaces(false))
		}
		if err != nil && !errors.Is(err, hosts.ErrNoPicture) {
			return nil, err
		}
	}
	page = h.inSight(page)
	if missing := h.literals.missing(page); missing != nil {
		return &verificationv1.JudgeResponse{Outcome: missing}, nil
	}
	e := exhibit{Page: digest.Of(page, h.GetCondition()), Failures: h.failures(ctx), Taken: h.GetTaken(), Step: h.GetStep(), Condition: h.GetCondition()}
	if h.GetGoal() {
		e.Goal, e.Condition = e.Condition, ""
	}
	said, err := model.Ask(ctx, h.account, verdictQuestion, model.Input[opinion]{Data: e, Pictures: pictures, Check: func(o opinion) error { return h.unfounded(o, e.Page, pictures != nil) }})
	if err != nil {
		return &verificationv1.JudgeResponse{Outcome: model.Trouble(err)}, nil
	}
	// Asked often enough, a model will say yes. It may change its mind only for something new.
	if refuted != nil && said.Verdict == "true" && !h.denies() && (said.Quote == "" || refuted.page.Shows(said.Quote)) {
		return &verificationv1.JudgeResponse{Outcome: refuted.verdict}, nil
	}
	answer := &verificationv1.JudgeResponse{Outcome: h.rule(said, page, e.Page, wholePicture)}
	if outcome.Passed(answer.GetOutcome()) && (said.Basis == "quote" && said.Sum == "" || h.GetGoal()) {
		answer.Proof = proofOf(said.Quote, page)
	}
	if e.Page.Hostile {
		answer.Outcome.Warnings = append(answer.Outcome.Warnings, digest.HostileWarning)
	}
	return answer, nil
}

// unfounded returns an error for a "true" that rests on nothing that the model was given.
func (h hearing) unfounded(o opinion, page digest.Page, pictured bool) error {
	switch {
	case o.Verdict != "true", o.Basis == "picture" && pictured:
		return nil
	case o.Basis == "picture":
		return errors.New("there is no picture")
	case !page.Shows(o.Quote) && (h.GetGoal() || !h.literals.onlyDenies):
		return errors.New(`a verdict of "true" needs a quote that is on the page`)
	}
	return nil
}

func (h hearing) denies() bool { return !h.GetGoal() && lesson.Denies(h.GetCondition()) }

// rule turns an opinion into a verdict.
func (h hearing) rule(said opinion, page *match.Page, shown digest.Page, wholePicture bool) *corev1.Outcome {
	seen := digest.Clip(strings.Join(strings.Fields(said.Seen), " "), 500)
	unsure := func(format string, args ...any) *corev1.Outcome {
		verdict := outcome.Because(outcome.Error("%s It saw: %s", fmt.Sprintf(format, args...), seen), corev1.Reason_REASON_UNRECOGNISED, "")
		return outcome.Advise(verdict, "name what can be seen, with its text in quotes")
	}
	verdict := outcome.Pass("The model saw: %s", seen)
	switch universal := h.denies() || everyWord.MatchString(h.GetCondition()); {
	case said.Verdict == "unknown" && !h.account.Sees():
		return outcome.Advise(unsure("The model could not tell."), "name what can be seen or, if it is a matter of looks, give a --vision-model")
	case said.Verdict == "unknown":
		return unsure("The model could not tell.")
	case !said.Confidence.Sure():
		return unsure("The model is not sure enough: its confidence is %s.", said.Confidence)
	case said.Verdict == "false":
		verdict = outcome.Fail("The model judges that it is not so. It saw: %s", seen)
	case !h.account.Sees() && !h.GetGoal() && looksWord.MatchString(h.GetCondition()):
		return outcome.Advise(unsure("The condition is about looks, and the model was shown no picture."), "give a --vision-model")
	case universal && page.GetUnsettled() != "":
		return unsettled("The model found it to hold, but the page never settled: %s.", page.GetUnsettled())
	case universal && !h.GetGoal() && (shown.Cut || said.Basis == "picture" && !wholePicture):
		return unsure("The model found it to hold, but the page is too large for it to have seen all of it.")
	default:
		if doubt := cmp.Or(h.literals.doubt(page), miscalculation(h.GetCondition(), said.Sum, page)); doubt != "" {
			return unsure("The model found it to hold, but %s.", doubt)
		}
	}
	verdict.Confidence = model.Reported
	return verdict
}

// failures lists the requests that the last action led to and that did not succeed.
func (h hearing) failures(ctx context.Context) (all []string) {
	const most = 5
	facts, _ := h.facts(ctx, h.GetSession()) // The page is still there to be judged.
	for _, x := range slices.Backward(facts.GetExchanges()) {
		isData := x.GetResource() == browserhostv1.Resource_RESOURCE_DATA || x.GetResource() == browserhostv1.Resource_RESOURCE_PAGE
		if isData && x.GetAction() == facts.GetAction() && hasFailed(x) && len(all) < most {
			_, _, path := footprint.Split(x.GetUrl())
			all = append(all, digest.Disarm(fmt.Sprint(x.GetMethod(), " ", path, " ", cmp.Or(x.GetFailure(), fmt.Sprint(x.GetStatus())))))
		}
	}
	return all
}

// proofOf returns a quotation if a check for it could fail: it is in the page's own content, and
// is new if anything is. The name of the site, or of a button, is there whatever happens.
func proofOf(quote string, page *match.Page) string {
	const longest = 200
	quote = strings.Trim(strings.Join(strings.Fields(quote), " "), `#"' `)
	has := func(text string) bool { return match.CompareText(text, contains, quote) }
	inContent := slices.ContainsFunc(page.Outline(), func(line match.Line) bool { return line.Main && has(line.Text) }) && page.Compare(page.Whole(), contains, quote)
	appeared := slices.ContainsFunc(page.GetJournal(), func(a *corev1.Appearance) bool { return has(a.GetText()) })
	if len(quote) < 4 || len(quote) > longest || !appeared && (!inContent || len(page.GetJournal()) > 0) {
		return ""
	}
	return quote
}

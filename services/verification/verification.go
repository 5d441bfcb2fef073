// Package verification is the agent that judges whether a check holds. It
// passes a check only on what it has seen: whatever it cannot tell is ERROR.
package verification

import (
	"cmp"
	"context"
	"errors"
	"io"
	"math"

	browserhostv1 "github.com/qamesh/qamesh/libs/gen/qamesh/browserhost/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	verificationv1 "github.com/qamesh/qamesh/libs/gen/qamesh/verification/v1"
	"github.com/qamesh/qamesh/libs/hosts"
	"github.com/qamesh/qamesh/libs/match"
	"github.com/qamesh/qamesh/libs/model"
	"github.com/qamesh/qamesh/libs/outcome"
	"github.com/qamesh/qamesh/libs/service"
	"github.com/qamesh/qamesh/libs/sight"
)

type server struct {
	verificationv1.UnimplementedVerificationServiceServer
	Config
	hosts  hosts.Dial
	models model.Set
}

// Files is a store of pictures.
type Files interface {
	Put(ctx context.Context, key string, content io.Reader) error
	Open(ctx context.Context, key string) (io.ReadCloser, error)
}

// Config is what the agent needs to work on pictures.
type Config struct {
	// Tesseract is that program's path, or empty.
	Tesseract           string
	Evidence, Baselines Files
}

// New returns the service, which reaches browser hosts through dial.
func New(dial hosts.Dial, models model.Set, cfg Config) service.Spec {
	return service.Spec{Desc: &verificationv1.VerificationService_ServiceDesc, Handler: server{Config: cfg, hosts: dial, models: models}}
}

func (s server) Verify(ctx context.Context, req *verificationv1.VerifyRequest) (*verificationv1.VerifyResponse, error) {
	if req.GetCheck().GetBrowser() != nil {
		return s.verifyBrowser(ctx, req)
	}
	var answer *verificationv1.VerifyResponse
	var passed bool
	check, reader := req.GetCheck(), &sight.Reader{Tesseract: s.Tesseract}
	j := judge{baseURL: req.GetBaseUrl(), condition: req.GetCondition(), handOver: req.GetHandOver()}
	if answer, err := s.atAGlance(ctx, req, j); answer != nil || err != nil {
		return answer, err
	}
	observe := &browserhostv1.ObserveRequest{Session: req.GetSession(), Styled: claimsAbsence(check)}
	err := s.hosts.WatchAndLook(ctx, observe, hosts.Left(ctx, req.GetTimeout().AsDuration()), func(page *match.Page) (final, look bool) {
		j.page = page
		answer, final = j.verify(check)
		handOver := j.handOver && answer.GetOutcome().GetReason() == corev1.Reason_REASON_UNRECOGNISED
		// What the markup lacks may be drawn on a canvas.
		passed = outcome.Passed(answer.GetOutcome())
		look = len(drawable(check, passed)) > 0 && (len(page.Surfaces(false)) > 0 || passed && page.GetUrl() == match.DesktopAddress)
		if look && s.Tesseract == "" {
			answer.Outcome.Warnings, look = append(answer.Outcome.Warnings, sight.NoTesseract), false
		}
		return final && (!look || !passed) || (req.GetCondition() || handOver) && hosts.Settled(page), look
	}, func() (final bool, err error) {
		shot, err := s.hosts.Photograph(ctx, req.GetSession())
		if errors.Is(err, hosts.ErrNoPicture) {
			answer.Outcome.Warnings = append(answer.Outcome.Warnings, unphotographed)
			return passed, nil
		} else if err == nil {
			answer, final, err = j.verifyDrawn(ctx, check, reader, shot)
		}
		return final, err
	})
	return answer, err
}

// A judge looks at one state of the page.
type judge struct {
	page *match.Page
	// drawn, if set, is the page with what its canvases show.
	drawn   *match.Page
	baseURL string
	// condition is set if the check only decides whether to do something.
	condition bool
	// handOver is set if there is more than the rules to judge by.
	handOver bool
}

// verify answers a check. final is false while waiting could change the answer.
func (j judge) verify(check *corev1.Check) (answer *verificationv1.VerifyResponse, final bool) {
	switch kind := check.GetKind().(type) {
	case *corev1.Check_Any:
		return j.any(kind.Any)
	case *corev1.Check_Every:
		return j.every(kind.Every)
	}
	if j.drawn != nil && wordsOf(check) != "" {
		j.page = j.drawn
	}
	page, f := j.page, j.examine(check)
	if check.GetAvailable() && f.holds && f.verdict == nil {
		f = unlessWithheld(page, check, f)
	}
	f = j.unlessCovered(check, f)
	answer = &verificationv1.VerifyResponse{Locator: f.locator}
	settled := page.GetUnsettled() == ""
	// These would also hold on a page that is still arriving.
	needsWholePage := check.GetNegated() || check.GetCount() != nil || check.GetOrder() != nil || check.GetSorted() != nil ||
		check.GetState().GetState() == corev1.State_STATE_EMPTY || f.provisional
	if list, partial := page.Partial(f.covers); partial && f.verdict == nil {
		f.verdict = page.Unseen(list)
	}
	if f.verdict == nil && f.holds != check.GetNegated() {
		f.verdict = doubtRows(page, check)
	}
	defer func() {
		if answer.GetOutcome().GetStatus() != corev1.Status_STATUS_ERROR {
			answer.Outcome.Confidence = float32(math.Round(100*cmp.Or(f.confidence, 1)) / 100)
		}
	}()

	switch {
	case f.verdict != nil:
		answer.Outcome = f.verdict
		answer.NeedsJudgement = f.verdict.GetStatus() == corev1.Status_STATUS_ERROR && page.GetIncomplete() == ""
		return answer, f.lasting && settled
	case f.holds == check.GetNegated() && (f.holds || page.GetIncomplete() == ""):
		answer.Outcome = outcome.Fail("%s", f.seen)
		return answer, false
	case page.GetIncomplete() != "" && (needsWholePage || !f.holds):
		answer.Outcome = outcome.Error("%s But that proves nothing, because %s.", f.seen, page.GetIncomplete())
		return answer, false
	case needsWholePage && !settled:
		answer.Outcome = outcome.Advise(unsettled("%s But the page never settled: %s.", f.seen, page.GetUnsettled()),
			"check for something that is there instead, or raise --timeout")
		return answer, false
	}
	answer.Outcome = outcome.Pass("%s", f.seen)
	answer.Outcome.Warnings = f.warnings
	// What was there before the last input says nothing yet about what that did.
	return answer, !page.GetReacting() || !check.GetStill() && !f.old
}

func unsettled(format string, args ...any) *corev1.Outcome {
	return outcome.Because(outcome.Error(format, args...), corev1.Reason_REASON_UNSETTLED, "")
}

// A finding is what the page shows about a check, with any "not" left aside.
type finding struct {
	holds bool
	// seen is true of the page whichever way the check is put.
	seen     string
	locator  string
	warnings []string
	// confidence is how surely what was judged is what the author meant; 0 stands for 1.
	confidence float64
	// covers holds the parts of the page that must have been seen whole.
	covers []match.Region
	// provisional is set if the finding counts only on a settled page.
	provisional bool
	// old is set if what was found has been there since before the last input.
	old bool
	// verdict, if set, is the answer with or without a "not": the element to
	// judge is missing, say, or the rules cannot tell.
	verdict *corev1.Outcome
	// lasting is set if waiting on a settled page will not change verdict.
	lasting bool
}

func (j judge) examine(check *corev1.Check) finding {
	page := j.page
	switch kind := check.GetKind().(type) {
	case *corev1.Check_Text:
		return examineText(page, check, kind.Text)
	case *corev1.Check_Visible:
		return j.examineVisible(check, kind.Visible)
	case *corev1.Check_Content:
		return examineContent(page, check, kind.Content)
	case *corev1.Check_Url:
		return examineURL(page.GetUrl(), kind.Url, j.baseURL)
	case *corev1.Check_Title:
		return examineTitle(page.GetTitle(), kind.Title)
	case *corev1.Check_State:
		return examineState(page, check, kind.State)
	case *corev1.Check_Count:
		return examineCount(page, check, kind.Count)
	case *corev1.Check_Order:
		return examineOrder(page, kind.Order)
	case *corev1.Check_Sorted:
		return examineSorted(page, kind.Sorted)
	case *corev1.Check_Gist:
		return j.examineGist(check, kind.Gist)
	case *corev1.Check_Pattern:
		return examinePattern(page, kind.Pattern)
	case *corev1.Check_SignedIn:
		return examineSignedIn(page, kind.SignedIn)
	}
	return finding{verdict: outcome.Error("This version of qamesh does not know that kind of check."), lasting: true}
}

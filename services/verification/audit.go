package verification

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"image/color"
	"slices"
	"strings"

	browserhostv1 "github.com/qamesh/qamesh/libs/gen/qamesh/browserhost/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	verificationv1 "github.com/qamesh/qamesh/libs/gen/qamesh/verification/v1"
	"github.com/qamesh/qamesh/libs/hosts"
	"github.com/qamesh/qamesh/libs/model"
	"github.com/qamesh/qamesh/libs/outcome"
	"github.com/qamesh/qamesh/libs/sight"
)

// A flaw is a finding, and where on the page to look; that may be nil.
type flaw struct {
	*corev1.Finding
	box *corev1.Box
}

func (s server) Audit(ctx context.Context, req *verificationv1.AuditRequest) (*verificationv1.AuditResponse, error) {
	session, audit := req.GetSession(), req.GetAudit()
	page, err := s.hosts.WatchRedacted(ctx, session, req.GetTimeout().AsDuration(), hosts.Settled)
	if err != nil {
		return nil, err
	}
	// This comes first, so that nothing that axe-core does is taken for the page's own doing.
	facts, err := s.facts(ctx, session)
	if err != nil {
		return nil, err
	}
	host, err := s.hosts.At(session.GetHost())
	if err != nil {
		return nil, err
	}
	examined, err := host.Examine(ctx, &browserhostv1.ExamineRequest{Session: session})
	if err != nil {
		return nil, err
	}
	flaws := slices.DeleteFunc(measured(examined.GetDefects(), facts, page.GetUrl()), func(f flaw) bool {
		return audit.GetOnly() != 0 && f.GetCategory() != audit.GetOnly()
	})
	account := s.hosts.Account(s.models, req.GetGrant(), session)
	answer := &verificationv1.AuditResponse{Outcome: auditVerdict(audit, flaws), Use: account.Use}
	warnings := examined.GetWarnings()

	shot, err := s.hosts.Photograph(ctx, session)
	switch critiques := audit.GetOnly() == 0; {
	case errors.Is(err, hosts.ErrNoPicture):
		warnings = append(warnings, "The audit has no pictures and no critique, because "+err.Error()+".")
	case err != nil:
		return nil, err
	case critiques && account.Sees():
		opinions, err := critique(ctx, account, shot, audit.GetFocus(), flaws)
		if flaws = append(flaws, opinions...); err != nil && outcome.Passed(answer.GetOutcome()) {
			answer.Outcome = model.Trouble(err)
		} else if err != nil {
			warnings = append(warnings, model.Trouble(err).GetDetail())
		}
	case audit.GetFocus() != "":
		warnings = append(warnings, "The focus was not used: a critique takes a --vision-model.")
	}
	slices.SortStableFunc(flaws, func(a, b flaw) int { return cmp.Compare(a.GetSeverity(), b.GetSeverity()) })
	answer.Outcome.Warnings = warnings
	path := req.GetSteps()
	if len(path) == 0 {
		path = []string{"Navigate to " + page.GetUrl()}
	}
	for _, f := range flaws {
		f.ReproSteps, answer.Findings = slices.Concat(path, f.GetReproSteps()), append(answer.Findings, f.Finding)
	}
	return answer, s.illustrate(ctx, req.GetEvidence(), shot, flaws)
}

// auditVerdict rests on what was measured. A model's opinion of a design fails nothing.
func auditVerdict(audit *corev1.Audit, flaws []flaw) *corev1.Outcome {
	const most = 10
	limit := cmp.Or(audit.GetFailOn(), corev1.Severity_SEVERITY_HIGH)
	var lines []string
	for _, f := range slices.SortedStableFunc(slices.Values(flaws), func(a, b flaw) int { return cmp.Compare(a.GetSeverity(), b.GetSeverity()) }) {
		if f.GetSeverity() <= limit && !audit.GetReportOnly() {
			lines = append(lines, fmt.Sprintf("\n  %s: %s", enumWord(f.GetSeverity()), f.GetTitle()))
		}
	}
	if len(lines) > 0 {
		return outcome.Fail("The audit has findings of %s severity or worse: %d.%s", enumWord(limit), len(lines), strings.Join(lines[:min(most, len(lines))], ""))
	}
	return outcome.Pass("No measured finding fails the audit. Lesser or allowed ones: %d.", len(flaws))
}

// illustrate gives each finding a picture of its place, outlined, or else that of the page.
func (s server) illustrate(ctx context.Context, prefix string, shot *sight.Shot, flaws []flaw) (err error) {
	const mostOwn, margin, border = 30, 160, 3
	if shot == nil {
		return nil
	}
	whole := ""
	for i, f := range flaws {
		place := sight.Rectangle(f.box).Inset(-border)
		if area := place.Inset(-margin).Intersect(shot.Bounds()); f.box != nil && i < mostOwn && place.Overlaps(area) {
			part := shot.Crop(area)
			for _, edge := range []image.Rectangle{
				{place.Min, image.Pt(place.Max.X, place.Min.Y+border)}, {image.Pt(place.Min.X, place.Max.Y-border), place.Max},
				{place.Min, image.Pt(place.Min.X+border, place.Max.Y)}, {image.Pt(place.Max.X-border, place.Min.Y), place.Max},
			} {
				sight.Fill(part, edge.Sub(area.Min), color.RGBA{R: 0xff, A: 0xff})
			}
			f.Screenshot, err = s.keep(ctx, prefix, fmt.Sprintf("finding-%d", i+1), part)
		} else if f.Screenshot = whole; whole == "" {
			whole, err = s.keep(ctx, prefix, "page", shot)
			f.Screenshot = whole
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// facts returns the session's requests and console errors, redacted.
func (s server) facts(ctx context.Context, session *corev1.Session) (*browserhostv1.Facts, error) {
	host, err := s.hosts.At(session.GetHost())
	if err != nil {
		return nil, err
	}
	seen, err := host.Inspect(ctx, &browserhostv1.InspectRequest{Session: session, Topic: browserhostv1.Topic_TOPIC_ACCOUNT})
	return seen.GetFacts(), err
}

package coordinator

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"path"
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/qamesh/qamesh/libs/blob"
	"github.com/qamesh/qamesh/libs/flow"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	verificationv1 "github.com/qamesh/qamesh/libs/gen/qamesh/verification/v1"
	"github.com/qamesh/qamesh/libs/memory"
	"github.com/qamesh/qamesh/libs/outcome"
)

// Baselines and audits.

// auditPatience is what axe-core may take over a large page and its frames.
const auditPatience = 5 * time.Minute

// picturePrefix starts the keys of an instruction's own pictures; "" if none are kept.
func (r *stepRun) picturePrefix() string {
	if r.pictureSets++; !r.keeps(false) {
		return ""
	}
	folder := blob.AttemptFolder(r.claim.Request.GetWorkspace(), r.claim.Request.GetExecutionId(), r.result.GetNumber())
	return folder.File(fmt.Sprintf("%d/%d-", r.index, r.pictureSets))
}

func (r *stepRun) compare(ctx context.Context, check *corev1.BaselineCheck) (*corev1.Outcome, error) {
	ctx, cancel := r.withDeadline(ctx)
	defer cancel()
	answer, err := r.verification.Compare(ctx, &verificationv1.CompareRequest{
		Session: r.session, Check: check, Baseline: r.baselineKey(check), Update: r.options.GetUpdateBaselines(), Timeout: durationpb.New(r.timeout), Evidence: r.picturePrefix(),
	})
	// A retry would pass on the baseline that this attempt has just recorded.
	r.hopeless = r.hopeless || answer.GetOutcome().GetReason() == corev1.Reason_REASON_NO_BASELINE
	r.pictures = append(r.pictures, answer.GetPictures()...)
	return answer.GetOutcome(), err
}

// baselineKey stays the same when steps are added, or the tolerance is changed, and not when the masks or the viewport are.
func (a *attempt) baselineKey(check *corev1.BaselineCheck) string {
	name := func(shown string, all ...any) string {
		slug := []rune(strings.Trim(notALetter.ReplaceAllString(strings.ToLower(shown), "-"), "-"))
		return fmt.Sprintf("%s-%.3x", string(slug[:min(40, len(slug))]), sha256.Sum256(fmt.Appendf(nil, "%q", all)))
	}
	subject := memory.Template(cmp.Or(check.GetTarget().GetWords(), "page"), a.values)
	sameness := []any{subject, fmt.Sprint(a.flow.GetViewport().GetWidth(), a.flow.GetViewport().GetHeight())}
	if device := a.options.GetDevice(); device != "" {
		sameness = append(sameness, strings.ToLower(device))
	}
	for _, key := range []string{"browser", "locale", "color_scheme"} {
		if value := flow.Setting(a.options.GetPlatform(), key); value != "" && value != flow.Browsers[0] {
			sameness = append(sameness, value)
		}
	}
	for _, mask := range check.GetMasks() {
		sameness = append(sameness, memory.Template(mask.GetWords(), a.values))
	}
	key := path.Join(a.claim.Request.GetWorkspace(), name(a.flow.GetName(), a.flow.GetName(), memory.FileName(a.flow)), name(subject, sameness...))
	if a.baselines == nil {
		a.baselines = map[string]int{}
	}
	a.baselines[key]++
	return fmt.Sprintf("%s-%d.png", key, a.baselines[key])
}

func (r *stepRun) audit(ctx context.Context, audit *corev1.Audit) (*corev1.Outcome, error) {
	const mostSteps = 15
	req := &verificationv1.AuditRequest{Session: r.session, Audit: audit, Timeout: durationpb.New(r.timeout), Evidence: r.picturePrefix()}
	// Opening its address is all that it takes to see a page that nothing has been done to.
	if r.actions > 1 {
		for _, done := range r.result.GetSteps()[max(0, len(r.result.GetSteps())-mostSteps):] {
			req.Steps = append(req.Steps, outcome.Clip(done.GetText(), 300))
		}
	}
	answer, err := consult(ctx, r.attempt, &r.use, r.timeout+auditPatience, func(ctx context.Context, grant *corev1.ModelGrant) (*verificationv1.AuditResponse, error) {
		req.Grant = grant
		return r.verification.Audit(ctx, req)
	})
	r.findings = append(r.findings, answer.GetFindings()...)
	return answer.GetOutcome(), err
}

package coordinator

import (
	"bytes"
	"cmp"
	"context"
	"time"

	"google.golang.org/grpc/status"

	"github.com/qamesh/qamesh/libs/blob"
	"github.com/qamesh/qamesh/libs/flow"
	browserhostv1 "github.com/qamesh/qamesh/libs/gen/qamesh/browserhost/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/outcome"
	"github.com/qamesh/qamesh/libs/report"
)

// closePatience bounds encoding and storing an attempt's evidence.
const closePatience = 10 * time.Minute

// collectEvidence runs after a cancellation too. What cannot be collected is a
// warning: it does not change what the test found.
func (a *attempt) collectEvidence(ctx context.Context) {
	if a.session == nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), closePatience)
	defer cancel()
	passed := outcome.Passed(a.result.GetOutcome())
	if a.keeps(passed) && a.isLast() {
		// The next flow can start once this one's pages have gone. If they have not, closing says why.
		if _, err := a.host.Leave(ctx, &browserhostv1.LeaveRequest{Session: a.session, Passed: passed}); err == nil {
			a.release()
		}
	}
	closed, err := a.host.Close(ctx, &browserhostv1.CloseRequest{Session: a.session, Passed: passed})
	if err != nil {
		a.warn("The evidence was lost: %s", status.Convert(err).Message())
		return
	}
	a.result.Evidence, a.result.Browser = cmp.Or(closed.GetEvidence(), &corev1.Evidence{}), closed.GetBrowser()
	a.warnings = append(a.warnings, closed.GetWarnings()...)
	if !a.keeps(passed) || a.going.Err() != nil {
		return
	}
	key := blob.AttemptFolder(a.claim.Request.GetWorkspace(), a.claim.Request.GetExecutionId(), a.result.GetNumber()).File("summary.json")
	var summary bytes.Buffer
	if err = report.WriteSummary(&summary, a.flow, a.result); err == nil {
		err = a.Evidence.Put(ctx, key, &summary)
	}
	if err != nil {
		a.warn("The summary was not kept: %v", err)
		return
	}
	a.result.Evidence.Summary = key
}

func (a *attempt) keeps(passed bool) bool { return flow.Keeps(a.options.GetEvidence(), passed) }

package main

import (
	"slices"

	coordinatorv1 "github.com/qamesh/qamesh/libs/gen/qamesh/coordinator/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/intake"
	"github.com/qamesh/qamesh/libs/secret"
)

// A batch is a run's requests, with the warnings that each got on the way in.
type batch struct {
	requests []*coordinatorv1.SubmitRequest
	// flows holds each one's as it was written.
	flows []*corev1.Flow
	// brought holds those that run only for the sake of others.
	brought     map[*corev1.Flow]bool
	warnings    [][]string
	attachments *intake.Attachments
	logins      *logins
}

func (f *runFlags) prepare(suite selection, key secret.Key, models *corev1.ModelOptions) (b batch, err error) {
	run, err := f.intake()
	if err != nil {
		return b, err
	}
	if b.logins, err = readLogins(suite, f.state, key); err != nil {
		return b, err
	}
	prepared, readsMail := map[*corev1.Flow]intake.Prepared{}, false
	for _, each := range suite.Flows {
		run.Setup = suite.SetupOf(each)
		prepared[each] = run.Prepare(each)
		readsMail = readsMail || prepared[each].ReadsMail
	}
	if run.Options.Environment, err = f.environment(key.Sealer, readsMail); err != nil {
		return b, err
	}
	run.Sealer, run.Options.Models, b.attachments = key.Sealer, models, run.Attachments
	requests := map[*corev1.Flow]*coordinatorv1.SubmitRequest{}
	b.brought = map[*corev1.Flow]bool{}
	for _, each := range suite.Flows {
		request, warnings, err := run.RequestFor(prepared[each])
		if err != nil {
			return b, err
		}
		if requests[each] = request; !suite.brought[each] || b.logins.needs(suite, each) {
			b.requests, b.flows, b.warnings = append(b.requests, request), append(b.flows, each), append(b.warnings, warnings)
		}
	}
	for _, each := range suite.Flows {
		request, hooks := requests[each], suite.Hooks[each]
		b.brought[each] = suite.brought[each] || each == hooks.Setup || each == hooks.Cleanup
		if request.SetupExecutionId = requests[suite.SetupOf(each)].GetExecutionId(); each == hooks.Setup {
			request.HandsOn = intake.HandsOn(each)
		}
		if cleanup := requests[hooks.Cleanup]; cleanup != nil && cleanup != request && slices.Contains(b.flows, each) {
			cleanup.CleansUpAfter = append(cleanup.CleansUpAfter, request.GetExecutionId())
		}
	}
	if b.logins.link(suite, b, requests); f.loginFile != "" {
		b.requests[0].IsLogin, b.logins.sources[f.loginFile] = true, []string{b.requests[0].GetExecutionId()}
	}
	return b, f.letPause(b)
}

// cleansUp is true if an interruption would leave steps to run.
func (b batch) cleansUp() bool {
	return slices.ContainsFunc(b.requests, func(req *coordinatorv1.SubmitRequest) bool {
		return len(req.GetFlow().GetAfter())+len(req.GetCleansUpAfter()) > 0
	})
}

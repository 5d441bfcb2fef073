// Package batch turns the flows that run together into requests, and ties each to its login, its set-up and its clean-up.
package batch

import (
	"fmt"
	"path"
	"slices"

	"google.golang.org/protobuf/proto"

	coordinatorv1 "github.com/qamesh/qamesh/libs/gen/qamesh/coordinator/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/intake"
)

// A Batch is a run's requests.
type Batch struct {
	Requests []*coordinatorv1.SubmitRequest
	// Flows holds each one's as it was written, and Warnings those that it got on the way in.
	Flows    []*corev1.Flow
	Warnings [][]string
	// Brought holds those that run only for the sake of others.
	Brought map[*corev1.Flow]bool
	// Renewals holds each login as it would run again.
	Renewals []*coordinatorv1.SubmitRequest
	// StateKeys holds, for each file of a saved login that flows start from, the key where they look for it.
	StateKeys map[string]string
	// Sources holds, for each such file, the executions whose state should go into it, the later first.
	Sources map[string][]string
}

// Make refuses what could never run. saved holds the files that have a usable login. surround gives the
// environment, once it is known whether any flow reads mail.
func Make(suite Selection, run intake.Run, saved map[string]*corev1.Secret, surround func(readsMail bool) (*corev1.Environment, error)) (b Batch, err error) {
	prepared, readsMail := map[*corev1.Flow]intake.Prepared{}, false
	waitedFor := map[*corev1.Flow]bool{}
	for _, each := range suite.Flows {
		run.Setup = suite.SetupOf(each)
		prepared[each] = run.Prepare(each)
		readsMail = readsMail || prepared[each].ReadsMail
		if saved[each.GetLogin().GetStateFile()] == nil {
			waitedFor[suite.Logins[each]] = true
		}
	}
	run.Options = proto.CloneOf(run.Options)
	if run.Options.Environment, err = surround(readsMail); err != nil {
		return b, err
	}
	b = Batch{Brought: map[*corev1.Flow]bool{}, StateKeys: map[string]string{}, Sources: map[string][]string{}}
	requests, runs := map[*corev1.Flow]*coordinatorv1.SubmitRequest{}, map[*corev1.Flow]bool{}
	for _, each := range suite.Flows {
		request, warnings, err := run.RequestFor(prepared[each])
		if err != nil {
			return b, err
		}
		if requests[each], runs[each] = request, !suite.Brought[each] || waitedFor[each]; runs[each] {
			b.Requests, b.Flows, b.Warnings = append(b.Requests, request), append(b.Flows, each), append(b.Warnings, warnings)
		}
	}
	for _, each := range suite.Flows {
		request, hooks := requests[each], suite.Hooks[each]
		b.Brought[each] = suite.Brought[each] || each == hooks.Setup || each == hooks.Cleanup
		if request.SetupExecutionId = requests[suite.SetupOf(each)].GetExecutionId(); each == hooks.Setup {
			request.HandsOn = intake.HandsOn(each)
		}
		if cleanup := requests[hooks.Cleanup]; cleanup != nil && cleanup != request && runs[each] {
			cleanup.CleansUpAfter = append(cleanup.CleansUpAfter, request.GetExecutionId())
		}
	}
	b.linkLogins(suite, requests, runs, path.Join(run.Attachments.Folder, "logins"))
	return b, nil
}

// linkLogins has a flow wait for its login if that runs anyway, and else start from its file.
func (b *Batch) linkLogins(suite Selection, requests map[*corev1.Flow]*coordinatorv1.SubmitRequest, runs map[*corev1.Flow]bool, folder string) {
	renewals := map[*corev1.Flow]*coordinatorv1.SubmitRequest{}
	for i, each := range b.Flows {
		request, file, login := b.Requests[i], each.GetLogin().GetStateFile(), suite.Logins[each]
		if first := requests[login]; first != nil {
			if first.IsLogin = true; renewals[login] == nil {
				renewals[login] = proto.CloneOf(first)
				renewals[login].ExecutionId += "-again"
				b.Renewals = append(b.Renewals, renewals[login])
			}
			request.Renewal, request.Flow.Login.Name = renewals[login], first.GetFlow().GetName()
			if b.Sources[file] = []string{renewals[login].GetExecutionId(), first.GetExecutionId()}; runs[login] {
				request.LoginExecutionId = first.GetExecutionId()
				continue
			}
		}
		if file != "" {
			if b.StateKeys[file] == "" {
				b.StateKeys[file] = path.Join(folder, fmt.Sprint(len(b.StateKeys)+1))
			}
			request.LoginStateKey = b.StateKeys[file]
		}
	}
	delete(b.Sources, "")
}

// CleansUp is true if an interruption would leave steps to run.
func (b Batch) CleansUp() bool {
	return slices.ContainsFunc(b.Requests, func(req *coordinatorv1.SubmitRequest) bool {
		return len(req.GetFlow().GetAfter())+len(req.GetCleansUpAfter()) > 0
	})
}

// Order returns the indexes of requests as they are submitted: each must be on record before those that wait for it.
func Order(requests []*coordinatorv1.SubmitRequest) (order []int) {
	unlisted := map[string]int{}
	for i, req := range requests {
		unlisted[req.GetExecutionId()] = i
	}
	var list func(id string)
	list = func(id string) {
		if i, is := unlisted[id]; is {
			delete(unlisted, id)
			for _, earlier := range append([]string{requests[i].GetLoginExecutionId(), requests[i].GetSetupExecutionId()}, requests[i].GetCleansUpAfter()...) {
				list(earlier)
			}
			order = append(order, i)
		}
	}
	for _, req := range requests {
		list(req.GetExecutionId())
	}
	return order
}

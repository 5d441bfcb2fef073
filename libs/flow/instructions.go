package flow

import (
	"cmp"
	"slices"

	coordinatorv1 "github.com/qamesh/qamesh/libs/gen/qamesh/coordinator/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// Defined returns the variable that an instruction sets; "" if it sets none.
func Defined(in *corev1.Instruction) string {
	return cmp.Or(in.GetCapture().GetVariable(), in.GetResponse().GetVariable(), in.GetMail().GetVariable(), in.GetScript().GetCheck().GetVariable())
}

// OpensPage is true for an instruction that goes to an address, wherever the browser was.
func OpensPage(in *corev1.Instruction) bool {
	return in.GetNavigate().GetUrl() != "" || in.GetNavigate().GetMove() == corev1.Move_MOVE_HOME || in.GetMail().GetFollow()
}

// IsOffPage is true for an instruction that needs no page to be open, and opens none.
func IsOffPage(in *corev1.Instruction) bool {
	return in.GetRequest() != nil || in.GetResponse() != nil || in.GetRoute() != nil || in.GetRunCommand() != nil || in.GetAwaitMail() != nil ||
		in.GetMail() != nil && !in.GetMail().GetFollow() || in.GetCapture().GetOneTimeCode() != ""
}

// OnlySendsRequests is true for an execution that has no use for a browser. read gives the instructions of a step or a condition.
func OnlySendsRequests(req *coordinatorv1.SubmitRequest, read func(*corev1.Step) []*corev1.Instruction) bool {
	signsIn := req.GetIsLogin() || req.GetRenewal() != nil || req.GetLoginExecutionId() != "" || req.GetLoginStateKey() != ""
	if options := req.GetOptions(); signsIn || req.GetFlow().GetSuccessCriteria() != "" || options.GetDebugging() != nil || options.GetDevice() != "" {
		return false
	}
	plain, conditions := Wording(req.GetFlow())
	return !slices.ContainsFunc(slices.Concat(plain, conditions), func(step *corev1.Step) bool {
		found := read(step)
		return len(found) == 0 || slices.ContainsFunc(found, func(in *corev1.Instruction) bool {
			return in.GetRequest() == nil && in.GetResponse() == nil && in.GetRunCommand() == nil
		})
	})
}

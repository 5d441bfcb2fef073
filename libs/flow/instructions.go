package flow

import (
	"cmp"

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
	return in.GetRequest() != nil || in.GetResponse() != nil || in.GetRoute() != nil || in.GetAwaitMail() != nil ||
		in.GetMail() != nil && !in.GetMail().GetFollow() || in.GetCapture().GetOneTimeCode() != ""
}

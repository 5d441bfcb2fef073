package flow

import corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"

// Keeps says whether an evidence mode keeps the record of something that passed, or did not.
func Keeps(mode corev1.EvidenceMode, passed bool) bool {
	switch mode {
	case corev1.EvidenceMode_EVIDENCE_MODE_NONE:
		return false
	case corev1.EvidenceMode_EVIDENCE_MODE_FAILURES:
		return !passed
	default:
		return true
	}
}

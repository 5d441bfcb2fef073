package grammar

import corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"

// readRequest reads a whole step that sends an HTTP request or looks at its
// answer. ok is false for a step of any other kind.
func readRequest(string) (reading Reading, ok bool) { return Reading{}, false }

func describeRequest(instruction *corev1.Instruction) string { return instruction.String() }

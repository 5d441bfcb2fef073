package guard

import (
	"fmt"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/outcome"
)

const (
	neverAllowed = ", which is never allowed"
	notTrusted   = " and is not trusted; an administrator can add it to the workspace's trusted domains"

	adviceIfNever     = "use another address, since no setting allows this one"
	adviceIfUntrusted = "if that host is yours, ask an administrator to trust it"
)

// Refusal is the error for an address that a policy does not allow. It leaves
// out what the host resolved to, which would map the server's network.
type Refusal struct {
	// Host has the port, if there was one.
	Host string
	// Kind is as in "a loopback address".
	Kind string
	// Never is set if trusting the host would not help.
	Never bool
}

func (r *Refusal) Error() string {
	if r.Never {
		return fmt.Sprintf("%s is %s%s", r.Host, r.Kind, neverAllowed)
	}
	return fmt.Sprintf("%s is %s%s", r.Host, r.Kind, notTrusted)
}

// Outcome is the verdict on a step that was refused. It says nothing about the application.
func (r *Refusal) Outcome() *corev1.Outcome {
	advice := adviceIfUntrusted
	if r.Never {
		advice = adviceIfNever
	}
	return outcome.Advise(outcome.Because(outcome.Error("%s.", r), corev1.Reason_REASON_ADDRESS_REFUSED, r.Host), advice)
}

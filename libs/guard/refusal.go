package guard

import (
	"fmt"
	"regexp"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/outcome"
)

const (
	neverAllowed = ", which is never allowed"
	notTrusted   = " and is not trusted; an administrator can add it to the workspace's trusted domains"

	adviceIfNever     = "use another address, since no setting allows this one"
	adviceIfUntrusted = "if that host is yours, ask an administrator to trust it"
)

var refusalText = regexp.MustCompile(`^(.+) is ((?:an?|not) [\w' -]+?)(` + neverAllowed + `|` + notTrusted + `)\.?$`)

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
	return outcome.Advise(outcome.Because(outcome.Error("%s.", r), corev1.Reason_REASON_UNTRUSTED, r.Host), advice)
}

// Refused tells a refusal's outcome, with or without its detail, from that of a secret on an untrusted host, which has the same reason.
func Refused(o *corev1.Outcome) bool {
	return o.GetAdvice() == adviceIfNever || o.GetAdvice() == adviceIfUntrusted
}

// ParseRefusal reads back one that has come from another service as its text or its outcome's. It returns nil for any other text.
func ParseRefusal(text string) *Refusal {
	parts := refusalText.FindStringSubmatch(text)
	if parts == nil {
		return nil
	}
	return &Refusal{Host: parts[1], Kind: parts[2], Never: parts[3] == neverAllowed}
}

package batch

import (
	"github.com/qamesh/qamesh/libs/flowfile"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// A Selection is the flows to run.
type Selection struct {
	flowfile.Suite
	// Brought holds the logins that are among them only because others name them.
	Brought map[*corev1.Flow]bool
}

// Select returns the listed flows and their files' hooks in order. A login that is not among
// them stands before the first flow that needs it.
func Select(suite flowfile.Suite, listed map[*corev1.Flow]bool) Selection {
	chosen, needed := Selection{suite, map[*corev1.Flow]bool{}}, map[*corev1.Flow]bool{}
	var need func(*corev1.Flow)
	need = func(each *corev1.Flow) {
		if each != nil && !needed[each] {
			needed[each] = true
			for _, other := range []*corev1.Flow{suite.Hooks[each].Setup, suite.Hooks[each].Cleanup, suite.Logins[each]} {
				need(other)
			}
		}
	}
	for each, is := range listed {
		if is {
			need(each)
		}
	}
	for each, login := range suite.Logins {
		if needed[each] && !listed[login] {
			chosen.Brought[login] = false
		}
	}
	chosen.Flows = nil
	for _, each := range suite.Flows {
		if _, isBrought := chosen.Brought[each]; !needed[each] || isBrought {
			continue
		}
		if placed, isBrought := chosen.Brought[suite.Logins[each]]; isBrought && !placed {
			chosen.Flows, chosen.Brought[suite.Logins[each]] = append(chosen.Flows, suite.Logins[each]), true
		}
		chosen.Flows = append(chosen.Flows, each)
	}
	return chosen
}

package report

import "strings"

// ExitCode is 1 if any flow failed, else 3 if any flow neither passed nor was simulated, else 0.
func ExitCode(flows []Flow) int {
	switch t := tallyOf(flows); {
	case t.Failed > 0:
		return 1
	case t.Passed+t.Simulated < t.Total:
		return 3
	default:
		return 0
	}
}

// verdict reads an unset or unknown status as Error, so that no format can
// show it as a pass.
func (s Status) verdict() Status {
	switch s {
	case Pass, Fail, Skipped, Simulated:
		return s
	default:
		return Error
	}
}

func (s Status) lower() string { return strings.ToLower(string(s.verdict())) }

type tally struct {
	Total, Passed, Failed, Errors, Skipped, Simulated int
	// Flaky counts those of Passed that needed a retry.
	Flaky int
	// Heals counts those that nobody has approved, by state.
	Heals map[string]int
}

func tallyOf(flows []Flow) tally {
	t := tally{Total: len(flows), Heals: map[string]int{}}
	for _, h := range openHeals(flows) {
		t.Heals[h.State]++
	}
	for _, f := range flows {
		if f.Flaky {
			t.Flaky++
		}
		switch f.Status.verdict() {
		case Pass:
			t.Passed++
		case Fail:
			t.Failed++
		case Skipped:
			t.Skipped++
		case Simulated:
			t.Simulated++
		default:
			t.Errors++
		}
	}
	return t
}

// allSteps has the before and after steps too.
func (a Attempt) allSteps() (all []Step) {
	if a.Before != nil {
		all = append(all, *a.Before)
	}
	if all = append(all, a.Steps...); a.After != nil {
		all = append(all, *a.After)
	}
	return all
}

func (a Attempt) criteriaIndex() int { return len(a.Steps) + 1 }

// failingScreenshot is the path of the last picture of the step that ended the
// attempt, or empty. An earlier step's would show a page that was still right.
func (a Attempt) failingScreenshot() (path string) {
	for _, s := range a.Screenshots {
		if a.FailedStep > 0 && s.Step == a.FailedStep && a.FailedIn != "before" || s.Step == 0 && a.FailedIn == "before" {
			path = s.Path
		}
	}
	return path
}

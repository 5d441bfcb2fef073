package coordinator

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"google.golang.org/protobuf/types/known/durationpb"

	browserhostv1 "github.com/qamesh/qamesh/libs/gen/qamesh/browserhost/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	discoveryv1 "github.com/qamesh/qamesh/libs/gen/qamesh/discovery/v1"
	"github.com/qamesh/qamesh/libs/outcome"
)

// interact finds the target and acts on it, and notes what there is to remember of that.
func (r *stepRun) interact(ctx context.Context, in *corev1.Interact) (*corev1.Outcome, error) {
	s := r.slotOf(in)
	req := &discoveryv1.LocateRequest{Target: in.GetTarget(), Gesture: in.GetGesture(), Optional: in.GetOptional(), Memory: r.forAgents(s)}
	if in.PasswordOf != nil {
		password, problem := r.passwordOf(in.GetPasswordOf())
		if problem != nil {
			return problem, nil
		}
		req.Gesture = &corev1.Gesture{Kind: &corev1.Gesture_Fill{Fill: password}}
	}
	var met encounter
	verdict, err := r.seek(ctx, s, in, req, &met)
	if met.lost && err == nil {
		var healed bool
		if healed, verdict, err = r.heal(ctx, s, req, verdict); healed {
			req.Memory, req.Progress = r.forAgents(s), nil
			verdict, err = r.pursue(ctx, in, req, &met)
		}
	}
	if h := met.followed; h != nil {
		r.show(h, h.GetState() != corev1.HealState_HEAL_STATE_APPLIED)
	}
	if outcome.Passed(verdict) && err == nil {
		r.learn(s, met.seen)
		verdict.Warnings = append(verdict.Warnings, met.warnings...)
	}
	if met.remembered {
		r.familiar++
	} else if in.GetTarget() != nil {
		r.unfamiliar++
	}
	return verdict, err
}

// An encounter is what discovery has said of a target's memory, over all the times that it was asked.
type encounter struct {
	seen             *corev1.Sighting
	followed         *corev1.Heal
	remembered, lost bool
	warnings         []string
}

func (e *encounter) add(req *discoveryv1.LocateRequest, found *discoveryv1.LocateResponse) {
	e.seen, e.remembered, e.lost = cmp.Or(found.GetSeen(), e.seen), e.remembered || found.GetRemembered(), found.GetLost()
	if heals := req.GetMemory().GetHeals(); found != nil && found.Followed != nil && int(found.GetFollowed()) < len(heals) {
		e.followed = heals[found.GetFollowed()]
	}
	if warnings := found.GetOutcome().GetWarnings(); warnings != nil {
		e.warnings = warnings
	}
}

// pursue looks again if the page replaced the element before it was used, or if
// discovery had something done first, such as opening a dropdown.
func (r *stepRun) pursue(ctx context.Context, in *corev1.Interact, req *discoveryv1.LocateRequest, met *encounter) (*corev1.Outcome, error) {
	// A lapse is tried again a few times however short the timeout is.
	const leastTries = 3
	verdict := outcome.Pass("")
	giveUp := r.now().Add(r.timeout)
	for try := 1; try <= leastTries || r.now().Before(giveUp); try++ {
		target, err := r.locate(ctx, req)
		switch met.add(req, target); {
		case !outcome.Passed(target.GetOutcome()):
			return target.GetOutcome(), err
		case target.GetAbsent():
			return outcome.Pass("There was nothing to do. The page does not show %s.", in.GetTarget().GetWords()), nil
		case target.GetElement() == nil && req.GetProgress() != nil:
			return verdict, nil
		}
		act := &browserhostv1.ActRequest{Gesture: cmp.Or(target.GetGesture(), req.GetGesture()), Element: target.GetElement()}
		destination := &discoveryv1.LocateResponse{}
		if act.GetGesture().GetDrag() != nil {
			if destination, err = r.locate(ctx, &discoveryv1.LocateRequest{Target: in.GetDestination()}); !outcome.Passed(destination.GetOutcome()) {
				return destination.GetOutcome(), err
			}
			act.Destination = destination.GetElement()
		}
		inPlace := r.unmoved == r.actions
		acted, err := r.act(ctx, act)
		if inPlace && (acted.GetLapsed() || act.GetGesture().GetFill() != "") {
			r.unmoved = r.actions
		}
		if act.GetGesture().GetFill() != "" {
			r.typed = append(r.typed, act)
		}
		if acted.GetLapsed() {
			continue
		}
		// Pointing and scrolling on the way are not what the step did, and need not have an effect.
		onTheWay := target.GetGesture().GetHover() != nil || target.GetGesture().GetScroll() != nil
		if !onTheWay {
			r.used(target.GetLocator(), destination.GetLocator())
			r.chose(inPlace, target.GetChoice(), destination.GetChoice())
			verdict = acted.GetOutcome()
		}
		if err != nil || !outcome.Passed(verdict) || target.GetProgress() == nil {
			return verdict, err
		}
		req.Progress, try = target.GetProgress(), 0
	}
	return outcome.Error("The page kept replacing %s before it could be used.", in.GetTarget().GetWords()), nil
}

// chose takes choices that may be nil. inPlace is true if the screenshot of the step before shows where their elements were.
func (r *stepRun) chose(inPlace bool, choices ...*corev1.Choice) {
	for _, choice := range choices {
		if choice != nil {
			if r.choices = append(r.choices, choice); !inPlace {
				choice.Box = nil
			}
		}
	}
}

// locate passes, with no element, for a gesture that has no such target.
func (r *stepRun) locate(ctx context.Context, req *discoveryv1.LocateRequest) (*discoveryv1.LocateResponse, error) {
	if req.GetTarget() == nil {
		return &discoveryv1.LocateResponse{Outcome: outcome.Pass("")}, nil
	}
	ctx, cancel := r.withDeadline(ctx)
	defer cancel()
	req.Session, req.Timeout = r.session, durationpb.New(r.timeout)
	return r.discovery.Locate(ctx, req)
}

var (
	passwordName = regexp.MustCompile(`(?i)pass|pwd|(^|_)pw($|_)`)
	// Passwords that other steps spell out are named so at intake.
	spelledOut = regexp.MustCompile(`^password_\d+$`)
	notALetter = regexp.MustCompile(`[^\pL\pN]+`)
)

// passwordOf picks the secret for a sign-in that gives no password: the one
// named for the user (ALICE_PASSWORD), else PASSWORD, else the only one there is.
func (r *stepRun) passwordOf(user string) (string, *corev1.Outcome) {
	var secrets, passwords []string
	for _, sealed := range r.options.GetSecrets() {
		if !spelledOut.MatchString(sealed.GetName()) {
			secrets = append(secrets, sealed.GetName())
		}
	}
	for name := range r.values {
		if passwordName.MatchString(name) && !spelledOut.MatchString(name) {
			passwords = append(passwords, name)
		}
	}
	local, _, _ := strings.Cut(user, "@")
	named := func(stems ...string) []string {
		return slices.DeleteFunc(slices.Clone(passwords), func(name string) bool {
			return !slices.ContainsFunc(stems, func(stem string) bool {
				return strings.EqualFold(notALetter.ReplaceAllString(name, ""), notALetter.ReplaceAllString(stem, ""))
			})
		})
	}
	for _, names := range [][]string{named(local+"password", "password"+local), named("password"), passwords, secrets} {
		if len(names) == 1 {
			return r.values[names[0]], nil
		} else if len(names) > 1 {
			break
		}
	}
	r.hopeless = true
	return "", outcome.Advise(outcome.Error("The step gives no password for %s, and no one secret stands out as it.", outcome.Quote(user)),
		"pass --secret PASSWORD, or write: Log in as 'ann' with password ${ANN_PASSWORD}")
}

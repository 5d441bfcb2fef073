package main

import (
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/spf13/pflag"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/qamesh/qamesh/libs/flow"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/model"
	"github.com/qamesh/qamesh/libs/model/providers"
)

// modelFlags say which models a run may ask, and how much.
type modelFlags struct {
	text, vision      providers.Choice
	budget, goalTurns int
	patience          time.Duration
	relearn, explain  bool
}

func (f *modelFlags) declare(flags *pflag.FlagSet) {
	f.budget, f.patience, f.vision.Vision = model.DefaultBudget, model.DefaultTimeout, true
	flags.StringVar(&f.text.Name, "model", "", "ask `PROVIDER/NAME` where the rules give up; auto picks by the keys that are set")
	flags.StringVar(&f.text.URL, "model-url", "", "reach that model at `URL`")
	flags.StringVar(&f.vision.Name, "vision-model", "", "show screenshots to `PROVIDER/NAME`")
	flags.StringVar(&f.vision.URL, "vision-model-url", "", "reach that model at `URL`")
	flags.Var(wholeNumber(&f.budget, 1, 2_000_000_000), "model-budget", "let the whole run use up to `N` tokens")
	flags.Var(checked{show: func() string { return f.patience.String() }, set: func(text string) (err error) {
		if f.patience, err = time.ParseDuration(text); err != nil || f.patience < 100*time.Millisecond || f.patience > time.Hour {
			return errors.New("give a time from 100ms to 1h, such as 30s")
		}
		return nil
	}}, "model-timeout", "wait this `long` for a model's answer, retries included")
}

func (f *modelFlags) declareForFlows(flags *pflag.FlagSet) {
	f.goalTurns = model.DefaultGoalTurns
	flags.Var(wholeNumber(&f.goalTurns, 1, flow.MaxTurns), "goal-turns", "let a goal take up to `N` turns")
	flags.BoolVar(&f.explain, "explain", true, "have the model explain each failure")
	flags.BoolVar(&f.relearn, "relearn", false, "ask the model again for what it has answered in earlier runs")
}

// open returns no options if no model was chosen, here or elsewhere. It says on notices what "auto" has picked.
func (f *modelFlags) open(notices io.Writer, log *slog.Logger, elsewhere bool) (model.Set, *corev1.ModelOptions, error) {
	isAuto := func(c providers.Choice) bool { return strings.EqualFold(strings.TrimSpace(c.Name), "auto") }
	text, err := providers.Open(f.text, os.Getenv)
	if err != nil {
		return model.Set{}, nil, fmt.Errorf("--model: %w", err)
	}
	choice := f.vision
	if isAuto(f.text) && choice.Name == "" {
		choice.Name = "auto"
	}
	vision, err := providers.Open(choice, os.Getenv)
	if err != nil && (f.vision.Name != "" || !errors.Is(err, providers.ErrNoKey)) {
		return model.Set{}, nil, fmt.Errorf("--vision-model: %w", err)
	}
	if isAuto(f.text) {
		fmt.Fprintln(notices, "Model:", text.Name())
	}
	if isAuto(choice) && vision != nil {
		fmt.Fprintln(notices, "Vision model:", vision.Name())
	}
	set := model.NewSet(model.Logged(text, log), model.Logged(vision, log))
	switch {
	case elsewhere:
	case set.Empty() && f.relearn:
		return set, nil, errors.New("--relearn needs a model\n  Try: add --model auto")
	case set.Empty():
		return set, nil, nil
	}
	return set, f.options(), nil
}

// named returns the options for models that other processes ask, and hold the keys of; nil if none is named.
func (f *modelFlags) named() *corev1.ModelOptions {
	for _, name := range []string{f.text.Name, f.vision.Name} {
		if name = strings.TrimSpace(name); name != "" && !strings.EqualFold(name, "none") {
			return f.options()
		}
	}
	return nil
}

func (f *modelFlags) options() *corev1.ModelOptions {
	return &corev1.ModelOptions{
		Budget: uint64(f.budget), Run: uuid.NewString(), Timeout: durationpb.New(f.patience), GoalTurns: uint32(f.goalTurns), Relearn: f.relearn, NoExplanations: !f.explain,
	}
}

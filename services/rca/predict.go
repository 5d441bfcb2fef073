package rca

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/qamesh/qamesh/libs/digest"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	rcav1 "github.com/qamesh/qamesh/libs/gen/qamesh/rca/v1"
	"github.com/qamesh/qamesh/libs/model"
)

type forecast struct {
	Passes bool   `json:"passes"`
	Reason string `json:"reason"`
}

var forecastQuestion = &model.Question[forecast]{Name: "prediction", Instructions: `A browser test has not been run, and the application cannot be seen.
"passes": whether it would more likely pass than fail, going by its steps and by its record. "reason": one sentence that says why.`}

func (s server) Predict(ctx context.Context, req *rcav1.PredictRequest) (*rcav1.PredictResponse, error) {
	account := s.models.Open(req.GetGrant())
	response := &rcav1.PredictResponse{Prediction: fromRecord(req), Use: account.Use}
	if account.Empty() {
		return response, nil
	}
	var steps []string
	for _, step := range req.GetSteps()[:min(len(req.GetSteps()), 100)] {
		steps = append(steps, digest.Disarm(digest.Clip(step, 300)))
	}
	answer, err := model.Ask(ctx, account, forecastQuestion, model.Input[forecast]{
		Data: map[string]any{"steps": steps, "record": response.GetPrediction().GetReason()},
		Check: func(f forecast) error {
			if strings.TrimSpace(f.Reason) == "" {
				return errors.New("the reason is empty")
			}
			return nil
		},
	})
	if err != nil {
		response.Warnings = []string{fmt.Sprintf("The model made no prediction. %v.", err)}
	} else {
		response.Prediction = predicted(answer.Passes, "model", "%s", digest.Clip(strings.Join(strings.Fields(answer.Reason), " "), 500))
	}
	return response, nil
}

func predicted(passes bool, basis, format string, args ...any) *corev1.Prediction {
	return &corev1.Prediction{Status: map[bool]corev1.Status{true: corev1.Status_STATUS_PASS, false: corev1.Status_STATUS_FAIL}[passes], Basis: basis, Reason: fmt.Sprintf(format, args...)}
}

// fromRecord goes by the last run of the flow as it is now or, failing that, by whether its elements have been seen.
func fromRecord(req *rcav1.PredictRequest) *corev1.Prediction {
	same := slices.DeleteFunc(slices.Clone(req.GetHistory()), func(run *rcav1.Run) bool { return run.GetVersion() != req.GetVersion() })
	passes := len(slices.DeleteFunc(slices.Clone(same), func(run *rcav1.Run) bool { return !run.GetPassed() }))
	switch {
	case len(same) > 0:
		last := map[bool]string{true: "passed", false: "did not pass"}[same[0].GetPassed()]
		return predicted(same[0].GetPassed(), "history", "Its last run %s; of the last %d, %d passed.", last, len(same), passes)
	case len(req.GetLost()) > 0:
		return predicted(false, "memory", "The element of %q was lost, and no heal has been approved.", req.GetLost()[0])
	case req.GetElements() > 0 && req.GetRemembered() == req.GetElements():
		return predicted(true, "memory", "It has not run as it is now, but each element that it acts on has been found before. Nothing is known of its checks.")
	}
	return &corev1.Prediction{Basis: "none", Reason: "It has not run as it is now."}
}

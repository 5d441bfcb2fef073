package main

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/optimize"

	"github.com/qamesh/qamesh/libs/heal"
)

// ridge pulls each weight but the prior toward a size of 1, so that a clue the
// data says little about still counts. It was chosen by cross-validation.
const ridge = 0.1

// An example is the evidence for the right candidates of a trial, and for the wrong ones.
type example struct{ right, wrong [][]float64 }

// weigh finds the weights under which the right outcomes are most likely, both
// with each page intact and with the element gone. Each weight is the square of
// a parameter, so that no quirk of the data can turn a clue's sign.
func weigh(examples []example) (map[string]float64, error) {
	weightsOf := func(roots []float64) []float64 {
		weights := make([]float64, len(roots))
		for i, root := range roots {
			if weights[i] = root * root; heal.Clues[i].Against {
				weights[i] *= -1
			}
		}
		return weights
	}
	start := slices.Repeat([]float64{1}, len(heal.Clues))
	result, err := optimize.Minimize(optimize.Problem{
		Func: func(roots []float64) float64 {
			value, _ := loss(weightsOf(roots), examples)
			return value
		},
		Grad: func(gradient, roots []float64) {
			weights := weightsOf(roots)
			_, slopes := loss(weights, examples)
			for i, root := range roots {
				gradient[i] = slopes[i] * 2 * root * math.Copysign(1, weights[i])
			}
		},
	}, start, &optimize.Settings{GradientThreshold: 1e-4}, &optimize.BFGS{})
	if err != nil {
		return nil, err
	}
	named := map[string]float64{}
	for i, weight := range weightsOf(result.X) {
		named[heal.Clues[i].Name] = math.Round(100*weight)/100 + 0 // Adding 0 turns -0 into 0.
	}
	return named, nil
}

// loss is the negative log likelihood with its penalty, and its gradient.
func loss(weights []float64, examples []example) (float64, []float64) {
	total, gradient := 0.0, make([]float64, len(weights))
	for i := 1; i < len(weights); i++ {
		off := weights[i] - math.Copysign(1, weights[i])
		total, gradient[i] = total+ridge*off*off, 2*ridge*off
	}
	for _, e := range examples {
		wrong, wrongRow := strongest(weights, e.wrong)
		gone := floats.LogSumExp([]float64{0, wrong})
		total += gone
		floats.AddScaled(gradient, math.Exp(wrong-gone), wrongRow)
		if len(e.right) > 0 {
			right, rightRow := strongest(weights, e.right)
			intact := floats.LogSumExp([]float64{0, wrong, right})
			total += intact - right
			floats.AddScaled(gradient, math.Exp(wrong-intact), wrongRow)
			floats.AddScaled(gradient, math.Exp(right-intact)-1, rightRow)
		}
	}
	return total, gradient
}

// strongest is the best fit among rows, smoothed so that it has a gradient.
func strongest(weights []float64, rows [][]float64) (float64, []float64) {
	const sharpness = 4
	fits, gradient := make([]float64, len(rows)), make([]float64, len(weights))
	if len(rows) == 0 {
		return math.Inf(-1), gradient
	}
	for i, row := range rows {
		fits[i] = sharpness * floats.Dot(weights, row)
	}
	best := floats.LogSumExp(fits)
	for i, row := range rows {
		floats.AddScaled(gradient, math.Exp(fits[i]-best), row)
	}
	return best / sharpness, gradient
}

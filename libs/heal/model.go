package heal

import (
	_ "embed"
	"encoding/json"
	"math"
)

// A Model turns evidence into a confidence.
type Model struct {
	// Weights has the log odds that each of Clues adds, by its name.
	Weights map[string]float64 `json:"weights"`
	// Threshold is the least confidence at which a heal is applied.
	Threshold float64 `json:"threshold"`
}

//go:embed model.json
var shipped []byte

// Shipped is the model that Decide uses. `make fit-healing` fits it to the open
// half of the Similo data and to testdata/cases.
var Shipped = func() (m Model) {
	if err := json.Unmarshal(shipped, &m); err != nil {
		panic(err)
	}
	return m
}()

// A fit is the log odds that one element is another, rather than that the other is gone.
type fit struct {
	// what leaves out where the two are.
	what, all float64
}

func (m Model) fit(old memory, now *element) fit {
	var f fit
	for _, clue := range Clues {
		odds := m.Weights[clue.Name] * clue.measure(old, now)
		f.all += odds
		f.what += odds * one(!clue.ofPlace)
	}
	return f
}

// confidence shares the chances between the best candidate, the runner-up and "it is gone".
func confidence(best, runnerUp float64) float64 {
	return 1 / (1 + math.Exp(-best) + math.Exp(runnerUp-best))
}

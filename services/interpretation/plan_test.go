package interpretation

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	interpretationv1 "github.com/qamesh/qamesh/libs/gen/qamesh/interpretation/v1"
)

func TestOldObservationsAreDroppedFirst(t *testing.T) {
	var turns []*interpretationv1.Turn
	for i := range 40 {
		turns = append(turns, &interpretationv1.Turn{Step: fmt.Sprint("Click 'Next' ", i), Observation: strings.Repeat("o", longestObservation)})
	}
	kept := history(turns)
	require.Len(t, kept, 40)
	assert.Equal(t, turn{Step: "Click 'Next' 0"}, kept[0])
	assert.NotEmpty(t, kept[39].Saw)

	for _, each := range turns {
		each.Step += strings.Repeat(" and on", 100)
	}
	kept = history(turns)
	encoded, err := json.Marshal(kept)
	require.NoError(t, err)
	assert.Less(t, len(encoded), historyRoom+500)
	assert.Contains(t, kept[len(kept)-1].Step, "39")
}

package verification

import (
	"testing"

	"github.com/stretchr/testify/assert"

	verificationv1 "github.com/qamesh/qamesh/libs/gen/qamesh/verification/v1"
)

func TestWhatIsComparedDirectly(t *testing.T) {
	for condition, want := range map[string]literals{
		"The badge proudly says 'Paid' and the total is under $5":    {present: []string{"Paid"}},
		"It correctly charges $30.50":                                {amounts: []string{"$30.50"}},
		"The score properly goes to 12":                              {amounts: []string{"12"}},
		"The message is something like 'Saved'":                      {},
		"The 3 cards look fine and the number of rows is 4":          {},
		"The row for 'Oslo' is tidy, with no 'Delete' link":          {present: []string{"Oslo"}, absent: []string{"Delete"}},
		"After checkout the customer is charged $25.00 with no fees": {amounts: []string{"$25.00"}},
		"No row starts with 'X' and 'Y'":                             {absent: []string{"X"}},
		"Prices sit between $1.00 and $5.00":                         {},
		"It politely says 'Hi' or 'Hello'":                           {},
	} {
		got := literalsOf(&verificationv1.JudgeRequest{Condition: condition})
		assert.Equal(t, [][]string{want.present, want.amounts, want.absent}, [][]string{got.present, got.amounts, got.absent}, condition)
	}
}

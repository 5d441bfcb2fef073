package shop

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTheIdlestVisitorIsForgotten(t *testing.T) {
	vs := newVisitors()
	mark := func(v *visitor) { v.Notice = "here" }
	for i := range maxVisitors {
		vs.update(strconv.Itoa(i), mark)
	}
	vs.get("0")
	vs.update("one more", mark)

	assert.Len(t, vs.byID.byKey, maxVisitors)
	assert.NotZero(t, vs.get("0"))
	assert.Zero(t, vs.get("1"))
}

func TestSignupsNeverEvictTheSeededAccount(t *testing.T) {
	a := newAccounts()
	for i := range maxAccounts + 1 {
		a.create(strconv.Itoa(i)+"@example.com", "long enough")
	}
	assert.Len(t, a.byEmail.byKey, maxAccounts)
	assert.True(t, a.verify(Email, Password))
}

package cases

import (
	"errors"
	"net/http"
	"path"
	"slices"

	"github.com/qamesh/qamesh/libs/httpstep"
	"github.com/qamesh/qamesh/libs/secret"
	"github.com/qamesh/qamesh/services/apispec/internal/spec"
)

var destructive = []string{"delete", "remove", "destroy", "purge", "clear", "wipe", "drop", "truncate", "reset", "revoke", "deactivate", "disable", "shutdown", "restart", "trash", "archive", "redact"}

// destroys is true for a DELETE, and for another write whose name or last part of its path says as much.
func destroys(op *spec.Operation) bool {
	said := slices.Concat(words(op.ID), words(path.Base(op.Path)))
	return op.Method == http.MethodDelete || !isRead(op) && slices.ContainsFunc(said, func(word string) bool { return slices.Contains(destructive, word) })
}

func (p *plan) creates(op *spec.Operation) bool {
	return op.Method == http.MethodPost && (len(p.made[op]) > 0 || op.Responses.Value("201") != nil)
}

// checkHarm refuses a call that could spoil what the flow did not make.
func (s *script) checkHarm(c *call) error {
	setsPassword := false
	httpstep.EachString(c.values, "", func(name, _ string) { setsPassword = setsPassword || secret.IsPassword(name) })
	switch {
	case isRead(c.op), c.own, s.creates(c.op) && !destroys(c.op):
	case destroys(c.op):
		return errors.New("it would delete or reset something that the flow did not make")
	case c.borrowed:
		return errors.New("it would change something that the flow did not make")
	case setsPassword && (isUpdate(c.op) || slices.Contains(words(c.op.Path), "password")):
		return errors.New("it would change the password of the account that the flows use")
	}
	return nil
}

// tagFor says what a call does to the data.
func (s *script) tagFor(c *call) {
	if isRead(c.op) {
		return
	}
	if s.tag("writes"); destroys(c.op) {
		s.tag("deletes")
	}
	if !c.own && !s.creates(c.op) {
		s.tag("changes-existing")
		s.note("%s may change what the flow did not make, and that is not undone.", c.op)
	}
}

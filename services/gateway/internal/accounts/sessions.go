package accounts

import (
	"context"
	"database/sql"
	"errors"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/qamesh/qamesh/libs/records"
	"github.com/qamesh/qamesh/services/gateway/internal/call"
)

// A Session is a person's sign-in.
type Session struct{ Token, Email string }

// CSRF is what a change must show besides the session's cookie. Another site can have that sent, but cannot read this.
func (s Session) CSRF() string { return hash("csrf " + s.Token) }

var errBadLink = status.Error(codes.Unauthenticated, "the link has been used, or has expired; ask an admin for another")

func begin(tx records.Tx, u user, action string) (Session, error) {
	token, err := issue(tx, forSession, u.id, SessionLife)
	return Session{token, u.email}, errors.Join(err, auditPerson(tx, u, action, false))
}

// check says the same of an address that is not known as of a wrong password.
func (s *Service) check(ctx context.Context, email, password, action string) (user, error) {
	u, err := findUser(s.DB.Read(ctx), `email = $1`, plainEmail(email))
	if err != nil && !errors.Is(err, sql.ErrNoRows) {
		return u, err
	}
	if isPassword(password, u.password) {
		return u, nil
	}
	if err := s.DB.Write(ctx, func(tx records.Tx) error { return auditPerson(tx, u, action, true) }); err != nil {
		return u, err
	}
	return u, status.Error(codes.Unauthenticated, "the email address or the password is wrong")
}

// SignIn starts a session.
func (s *Service) SignIn(ctx context.Context, email, password string) (session Session, err error) {
	u, err := s.check(ctx, email, password, "SignIn")
	if err != nil {
		return session, err
	}
	err = s.DB.Write(ctx, func(tx records.Tx) error {
		// It may have been reset while it was being checked.
		if _, err := findUser(tx, `id = $1 AND password = $2`, u.id, u.password); err != nil {
			return errSignedOut
		}
		session, err = begin(tx, u, "SignIn")
		return err
	})
	return session, err
}

// SignInVouched starts a session for someone whom the identity provider has named. They must have been invited.
func (s *Service) SignInVouched(ctx context.Context, email string) (session Session, err error) {
	err = s.DB.Write(ctx, func(tx records.Tx) error {
		u, err := findUser(tx, `email = $1 AND (server_admin OR id IN (SELECT user_id FROM members))`, plainEmail(email))
		if errors.Is(err, sql.ErrNoRows) {
			return status.Errorf(codes.PermissionDenied, "%.254q has not been invited to any workspace", email)
		} else if err == nil {
			session, err = begin(tx, u, "SignIn")
		}
		return err
	})
	return session, err
}

// Resume returns the session that has a token.
func (s *Service) Resume(ctx context.Context, token string) (Session, error) {
	u, err := holder(s.DB.Read(ctx), forSession, token)
	if errors.Is(err, sql.ErrNoRows) {
		err = errSignedOut
	}
	return Session{token, u.email}, err
}

// SignOut ends a session, if there is one.
func (s *Service) SignOut(ctx context.Context, token string) error {
	return s.DB.Write(ctx, func(tx records.Tx) error {
		if u, err := holder(tx, forSession, token); err == nil {
			return errors.Join(tx.Exec(`DELETE FROM tokens WHERE hash = $1`, hash(token)), auditPerson(tx, u, "SignOut", false))
		}
		return nil
	})
}

// LinkedTo returns the address of the person whom a link is for. It does not use the link up.
func (s *Service) LinkedTo(ctx context.Context, token string) (string, error) {
	u, err := holder(s.DB.Read(ctx), forLink, token)
	if errors.Is(err, sql.ErrNoRows) {
		err = errBadLink
	}
	return u.email, err
}

// SetPassword uses up a link, and starts a session.
func (s *Service) SetPassword(ctx context.Context, token, password string) (Session, error) {
	if _, err := s.LinkedTo(ctx, token); err != nil {
		return Session{}, err
	}
	return s.replacePassword(ctx, password, func(tx records.Tx) (user, error) { return holder(tx, forLink, token) })
}

// ChangePassword ends all the person's sessions, and starts another.
func (s *Service) ChangePassword(ctx context.Context, email, old, password string) (Session, error) {
	u, err := s.check(ctx, email, old, "SetPassword")
	if err != nil {
		return Session{}, err
	}
	return s.replacePassword(ctx, password, func(tx records.Tx) (user, error) { return findUser(tx, `id = $1 AND password = $2`, u.id, u.password) })
}

func (s *Service) replacePassword(ctx context.Context, password string, whose func(records.Tx) (user, error)) (session Session, err error) {
	if problem := passwordProblem(password); problem != "" {
		return session, call.Invalid("password", "%s", problem)
	}
	hashed := hashPassword(password)
	err = s.DB.Write(ctx, func(tx records.Tx) error {
		u, err := whose(tx)
		if errors.Is(err, sql.ErrNoRows) {
			return errBadLink
		} else if err == nil {
			err = setPassword(tx, u.id, hashed)
		}
		if err == nil {
			session, err = begin(tx, u, "SetPassword")
		}
		return err
	})
	return session, err
}

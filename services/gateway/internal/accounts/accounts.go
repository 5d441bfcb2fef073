// Package accounts keeps workspaces, people and API keys, and decides who may make a call.
package accounts

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/google/uuid"

	gatewayv1 "github.com/qamesh/qamesh/libs/gen/qamesh/gateway/v1"
	"github.com/qamesh/qamesh/libs/records"
	"github.com/qamesh/qamesh/services/gateway/internal/call"
)

const (
	// SessionLife is how long a person stays signed in.
	SessionLife = 7 * 24 * time.Hour
	linkLife    = 7 * 24 * time.Hour
	// LinkPath is where a link leads.
	LinkPath = "/auth/password"
	// FirstWorkspace is the one that a server starts with.
	FirstWorkspace = "default"

	forSession, forLink = "session", "link"
)

// Service is the WorkspaceService.
type Service struct {
	gatewayv1.UnimplementedWorkspaceServiceServer
	DB *records.DB
	// URL is the server's own.
	URL string
	// Local is set if only its own process can call. Every call is then an editor's, in the first workspace.
	Local bool
	// Revoked is told the id of a key that has been, and Changed that a workspace has.
	Revoked func(keyID string) error
	Changed func()
}

// hash is enough for a token, which is random.
func hash(token string) string {
	sum := sha256.Sum256([]byte(token))
	return hex.EncodeToString(sum[:])
}

func issue(tx records.Tx, purpose, userID string, life time.Duration) (string, error) {
	token, now := rand.Text()+rand.Text(), time.Now()
	return token, errors.Join(
		tx.Exec(`DELETE FROM tokens WHERE expires_at < $1`, now.UnixMilli()),
		tx.Exec(`INSERT INTO tokens (hash, purpose, user_id, expires_at) VALUES ($1, $2, $3, $4)`, hash(token), purpose, userID, now.Add(life).UnixMilli()))
}

// link replaces any that the person had.
func (s *Service) link(tx records.Tx, userID string) (string, error) {
	if err := tx.Exec(`DELETE FROM tokens WHERE user_id = $1 AND purpose = $2`, userID, forLink); err != nil {
		return "", err
	}
	token, err := issue(tx, forLink, userID, linkLife)
	return s.URL + LinkPath + "?token=" + token, err
}

type user struct {
	id, email, password string
	serverAdmin         bool
}

func findUser(tx records.Tx, where string, args ...any) (u user, err error) {
	err = tx.Row(`SELECT id, email, password, server_admin FROM users WHERE `+where, args...).Scan(&u.id, &u.email, &u.password, &u.serverAdmin)
	return u, err
}

func holder(tx records.Tx, purpose, token string) (user, error) {
	return findUser(tx, `id = (SELECT user_id FROM tokens WHERE hash = $1 AND purpose = $2 AND expires_at > $3)`, hash(token), purpose, time.Now().UnixMilli())
}

func plainEmail(email string) string { return strings.ToLower(strings.TrimSpace(email)) }

// userFor adds the person if they are new.
func userFor(tx records.Tx, email string) (u user, err error) {
	if u, err = findUser(tx, `email = $1`, plainEmail(email)); !errors.Is(err, sql.ErrNoRows) {
		return u, err
	}
	u = user{id: uuid.NewString(), email: plainEmail(email)}
	return u, tx.Exec(`INSERT INTO users (id, email) VALUES ($1, $2)`, u.id, u.email)
}

// An Admin is the first person of a server. Either field may be empty.
type Admin struct{ Email, Password string }

// Begin gives a new server its administrator and the workspace "default". While no administrator has a password, it returns a link for setting one.
func (s *Service) Begin(ctx context.Context, first Admin) (email, link string, err error) {
	if first.Email == "" {
		first.Email = "admin@localhost"
	}
	if err := call.Validate("", &gatewayv1.InviteMemberRequest{Email: plainEmail(first.Email), Role: gatewayv1.Role_ROLE_ADMIN}); err != nil {
		return "", "", errors.New("QAMESH_ADMIN_EMAIL is not an email address")
	}
	err = s.DB.Write(ctx, func(tx records.Tx) error {
		admin, err := findUser(tx, `server_admin ORDER BY password DESC LIMIT 1`)
		if errors.Is(err, sql.ErrNoRows) {
			if admin, err = userFor(tx, first.Email); err == nil {
				err = errors.Join(tx.Exec(`UPDATE users SET server_admin = TRUE WHERE id = $1`, admin.id), addWorkspace(tx, &gatewayv1.Workspace{Id: FirstWorkspace}, admin.id))
			}
		}
		if email = admin.email; err != nil || admin.password != "" {
			return err
		}
		if first.Password == "" {
			link, err = s.link(tx, admin.id)
			return err
		}
		if problem := passwordProblem(first.Password); problem != "" {
			return fmt.Errorf("QAMESH_ADMIN_PASSWORD: %s", problem)
		}
		return setPassword(tx, admin.id, hashPassword(first.Password))
	})
	return email, link, err
}

// Appoint makes a person an administrator of the server, and returns a link for setting their password.
func (s *Service) Appoint(ctx context.Context, email string) (link string, err error) {
	if call.Validate("", &gatewayv1.InviteMemberRequest{Email: plainEmail(email), Role: gatewayv1.Role_ROLE_ADMIN}) != nil {
		return "", fmt.Errorf("%q is not an email address", email)
	}
	err = s.DB.Write(ctx, func(tx records.Tx) error {
		u, err := userFor(tx, email)
		if err == nil {
			link, err = s.link(tx, u.id)
		}
		return errors.Join(err, tx.Exec(`UPDATE users SET server_admin = TRUE WHERE id = $1`, u.id), auditPerson(tx, u, "AppointAdmin", false))
	})
	return link, err
}

package accounts

import (
	"cmp"
	"context"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/timestamppb"

	gatewayv1 "github.com/qamesh/qamesh/libs/gen/qamesh/gateway/v1"
	"github.com/qamesh/qamesh/libs/records"
	"github.com/qamesh/qamesh/services/gateway/internal/call"
)

func addMember(tx records.Tx, workspace, userID string, role gatewayv1.Role) error {
	return tx.Exec(`INSERT INTO members (workspace, user_id, role, created_at) VALUES ($1, $2, $3, $4)`, workspace, userID, role, time.Now().UnixMilli())
}

// members returns those of the call's workspace, or the one with an id.
func members(tx records.Tx, userID string, req call.Paged) (all []*gatewayv1.Member, next string, err error) {
	type row struct {
		*gatewayv1.Member
		since int64
	}
	q := call.Oldest(`user_id, email, role, created_at FROM members JOIN users ON id = user_id`).Where(`workspace = ?`, call.Who(tx.Context()).In()).If(`user_id = ?`, userID)
	rows, next, err := call.Page(tx, q, req, func(r *row) []any {
		r.Member = &gatewayv1.Member{}
		return []any{&r.UserId, &r.Email, &r.Role, &r.since}
	})
	for _, r := range rows {
		r.CreateTime, all = timestamppb.New(time.UnixMilli(r.since)), append(all, r.Member)
	}
	return all, next, err
}

func member(tx records.Tx, userID string) (*gatewayv1.Member, error) {
	found, _, err := members(tx, userID, &gatewayv1.ListMembersRequest{})
	if len(found) == 0 {
		return nil, cmp.Or(err, status.Errorf(codes.NotFound, "there is no member %.100q", userID))
	}
	return found[0], err
}

// mayLink is false for someone whom a link would let the caller become, and so reach more than this workspace.
func mayLink(tx records.Tx, userID string) (bool, error) {
	who := call.Who(tx.Context())
	elsewhere, err := records.Value[bool](tx, `SELECT server_admin OR EXISTS (SELECT 1 FROM members WHERE user_id = $1 AND workspace <> $2) FROM users WHERE id = $1`, userID, who.In())
	return who.ServerAdmin || !elsewhere, err
}

func (s *Service) InviteMember(ctx context.Context, req *gatewayv1.InviteMemberRequest) (*gatewayv1.InviteMemberResponse, error) {
	answer := &gatewayv1.InviteMemberResponse{}
	return answer, s.DB.Write(ctx, func(tx records.Tx) error {
		u, err := userFor(tx, req.GetEmail())
		if err != nil {
			return err
		} else if _, err := member(tx, u.id); err == nil {
			return status.Errorf(codes.AlreadyExists, "email: %s is a member already", u.email)
		}
		may, err := mayLink(tx, u.id)
		if err == nil && may && u.password == "" {
			answer.Link, err = s.link(tx, u.id)
		}
		if err = cmp.Or(err, addMember(tx, call.Who(ctx).In(), u.id, req.GetRole())); err == nil {
			answer.Member, err = member(tx, u.id)
		}
		return err
	})
}

func (s *Service) ListMembers(ctx context.Context, req *gatewayv1.ListMembersRequest) (*gatewayv1.ListMembersResponse, error) {
	all, next, err := members(s.DB.Read(ctx), "", req)
	return &gatewayv1.ListMembersResponse{Members: all, NextPageToken: next}, err
}

// changeMember runs a statement whose parameters are the workspace, the person, and args.
func (s *Service) changeMember(ctx context.Context, userID, statement string, args ...any) (m *gatewayv1.Member, err error) {
	workspace := call.Who(ctx).In()
	err = s.DB.Write(ctx, func(tx records.Tx) error {
		if m, err = member(tx, userID); err != nil {
			return err
		} else if err := tx.Exec(statement, append([]any{workspace, userID}, args...)...); err != nil {
			return err
		}
		led, err := records.Value[bool](tx, `SELECT EXISTS (SELECT 1 FROM members WHERE workspace = $1 AND role = $2)`, workspace, gatewayv1.Role_ROLE_ADMIN)
		if err == nil && !led {
			return status.Errorf(codes.FailedPrecondition, "%s is the workspace's only admin", m.GetEmail())
		}
		return err
	})
	return m, err
}

func (s *Service) UpdateMember(ctx context.Context, req *gatewayv1.UpdateMemberRequest) (*gatewayv1.UpdateMemberResponse, error) {
	m, err := s.changeMember(ctx, req.GetUserId(), `UPDATE members SET role = $3 WHERE workspace = $1 AND user_id = $2`, req.GetRole())
	if err == nil {
		m.Role = req.GetRole()
	}
	return &gatewayv1.UpdateMemberResponse{Member: m}, err
}

func (s *Service) RemoveMember(ctx context.Context, req *gatewayv1.RemoveMemberRequest) (*gatewayv1.RemoveMemberResponse, error) {
	if _, err := s.changeMember(ctx, req.GetUserId(), `DELETE FROM members WHERE workspace = $1 AND user_id = $2`); err != nil {
		return nil, err
	}
	// Someone who belongs nowhere keeps no way in, for a later invitation to bring back.
	return &gatewayv1.RemoveMemberResponse{}, s.DB.Write(ctx, func(tx records.Tx) error {
		if _, err := findUser(tx, `id = $1 AND NOT server_admin AND id NOT IN (SELECT user_id FROM members)`, req.GetUserId()); err == nil {
			return setPassword(tx, req.GetUserId(), "")
		}
		return nil
	})
}

func (s *Service) ResetPassword(ctx context.Context, req *gatewayv1.ResetPasswordRequest) (*gatewayv1.ResetPasswordResponse, error) {
	answer := &gatewayv1.ResetPasswordResponse{}
	return answer, s.DB.Write(ctx, func(tx records.Tx) error {
		m, err := member(tx, req.GetUserId())
		if err != nil {
			return err
		}
		if may, err := mayLink(tx, m.GetUserId()); err != nil || !may {
			return cmp.Or(err, status.Errorf(codes.PermissionDenied, "%s has more than this workspace, so it takes an administrator of the server", m.GetEmail()))
		}
		if err = setPassword(tx, m.GetUserId(), ""); err == nil {
			answer.Link, err = s.link(tx, m.GetUserId())
		}
		return err
	})
}

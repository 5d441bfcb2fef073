package accounts

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/qamesh/qamesh/libs/address"
	gatewayv1 "github.com/qamesh/qamesh/libs/gen/qamesh/gateway/v1"
	"github.com/qamesh/qamesh/libs/records"
	"github.com/qamesh/qamesh/services/gateway/internal/call"
)

// Workspace returns one, with every setting filled in.
func Workspace(tx records.Tx, id string) (w *gatewayv1.Workspace, err error) {
	err = tx.Row(`SELECT body FROM workspaces WHERE id = $1`, id).Scan(records.Fill(&w))
	return w, call.Found(err, "workspace", id)
}

// Workspaces returns all of them.
func Workspaces(tx records.Tx) ([]*gatewayv1.Workspace, error) {
	return records.Messages[*gatewayv1.Workspace](tx, `SELECT body FROM workspaces`)
}

// workspacesOf returns a person's, each with their role. An administrator of the server is an admin of all. id may be empty.
func workspacesOf(tx records.Tx, who call.Caller, id string, req call.Paged) (all []*gatewayv1.Workspace, next string, err error) {
	q := call.Oldest(`body FROM workspaces`).If(`id = ?`, id)
	if !who.ServerAdmin {
		q.Where(`id IN (SELECT workspace FROM members WHERE user_id = ?)`, who.UserID)
	}
	all, next, err = call.Bodies[*gatewayv1.Workspace](tx, q, req)
	for _, w := range all {
		if w.Role = gatewayv1.Role_ROLE_ADMIN; !who.ServerAdmin && err == nil {
			w.Role, err = records.Value[gatewayv1.Role](tx, `SELECT role FROM members WHERE user_id = $1 AND workspace = $2`, who.UserID, w.GetId())
		}
	}
	return all, next, err
}

// settle checks a workspace's settings, and fills in those that are not given.
func settle(w *gatewayv1.Workspace) error {
	if err := call.Validate("workspace", w); err != nil {
		return err
	}
	var domains []string
	for i, given := range w.GetTrustedDomains() {
		host, err := address.Host(given)
		if err != nil {
			return call.Invalid(fmt.Sprintf("workspace.trusted_domains[%d]", i), "%v", err)
		} else if !slices.Contains(domains, host) {
			domains = append(domains, host)
		}
	}
	w.TrustedDomains, w.Role, w.Name = domains, 0, cmp.Or(strings.TrimSpace(w.GetName()), w.GetId())
	w.ApprovalTimeout, w.RetentionDays = cmp.Or(w.GetApprovalTimeout(), durationpb.New(24*time.Hour)), cmp.Or(w.GetRetentionDays(), 90)
	w.DefaultBranch = cmp.Or(strings.TrimSpace(w.GetDefaultBranch()), "main")
	return nil
}

func addWorkspace(tx records.Tx, w *gatewayv1.Workspace, adminID string) error {
	if w.GetId() == "local" {
		return call.Invalid("workspace.id", `"local" is that of runs without a server`)
	} else if err := settle(w); err != nil {
		return err
	} else if _, err := Workspace(tx, w.GetId()); err == nil {
		return status.Errorf(codes.AlreadyExists, "workspace.id: there is a workspace %q already", w.GetId())
	}
	w.Revision, w.CreateTime = 1, timestamppb.Now()
	if err := tx.Exec(`INSERT INTO workspaces (id, body) VALUES ($1, $2)`, w.GetId(), w); err != nil {
		return err
	}
	return addMember(tx, w.GetId(), adminID, gatewayv1.Role_ROLE_ADMIN)
}

func (s *Service) CreateWorkspace(ctx context.Context, req *gatewayv1.CreateWorkspaceRequest) (*gatewayv1.CreateWorkspaceResponse, error) {
	w := req.GetWorkspace()
	err := s.DB.Write(ctx, func(tx records.Tx) error { return addWorkspace(tx, w, call.Who(ctx).UserID) })
	w.Role = gatewayv1.Role_ROLE_ADMIN
	return &gatewayv1.CreateWorkspaceResponse{Workspace: w}, err
}

func (s *Service) ListWorkspaces(ctx context.Context, req *gatewayv1.ListWorkspacesRequest) (*gatewayv1.ListWorkspacesResponse, error) {
	all, next, err := workspacesOf(s.DB.Read(ctx), call.Who(ctx), "", req)
	return &gatewayv1.ListWorkspacesResponse{Workspaces: all, NextPageToken: next}, err
}

func (s *Service) GetWorkspace(ctx context.Context, _ *gatewayv1.GetWorkspaceRequest) (*gatewayv1.GetWorkspaceResponse, error) {
	who := call.Who(ctx)
	who.Workspace.Role = who.Role
	return &gatewayv1.GetWorkspaceResponse{Workspace: who.Workspace}, nil
}

func (s *Service) UpdateWorkspace(ctx context.Context, req *gatewayv1.UpdateWorkspaceRequest) (*gatewayv1.UpdateWorkspaceResponse, error) {
	who, answer := call.Who(ctx), &gatewayv1.UpdateWorkspaceResponse{}
	return answer, s.DB.Write(ctx, func(tx records.Tx) error {
		old, err := Workspace(tx, who.In())
		if err = cmp.Or(err, call.Stale("workspace", req.GetWorkspace().GetRevision(), old.GetRevision())); err != nil {
			return err
		} else if cmp.Or(req.GetWorkspace().GetId(), old.GetId()) != old.GetId() {
			return call.Invalid("workspace.id", "it cannot be changed")
		}
		w, err := call.Changed(old, req.GetWorkspace(), req.GetUpdateMask())
		w.Id, w.Revision, w.CreateTime = old.GetId(), old.GetRevision()+1, old.GetCreateTime()
		if err = cmp.Or(err, settle(w)); err != nil {
			return err
		}
		tx.Then(s.Changed)
		err = tx.Exec(`UPDATE workspaces SET body = $2 WHERE id = $1`, w.GetId(), w)
		w.Role, answer.Workspace = who.Role, w
		return err
	})
}

package accounts

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/timestamppb"

	gatewayv1 "github.com/qamesh/qamesh/libs/gen/qamesh/gateway/v1"
	"github.com/qamesh/qamesh/libs/records"
	"github.com/qamesh/qamesh/services/gateway/internal/call"
)

func audit(tx records.Tx, workspace string, entry *gatewayv1.AuditEntry) error {
	entry.Time = timestamppb.Now()
	return tx.Exec(`INSERT INTO audit (workspace, actor, action, body) VALUES ($1, $2, $3, $4)`, workspace, entry.GetActor(), entry.GetAction(), entry)
}

// auditPerson writes to the log of each of their workspaces.
func auditPerson(tx records.Tx, u user, action string, refused bool) error {
	workspaces, err := records.Values[string](tx, `SELECT id FROM workspaces WHERE $2 OR id IN (SELECT workspace FROM members WHERE user_id = $1)`, u.id, u.serverAdmin)
	for _, workspace := range workspaces {
		err = errors.Join(err, audit(tx, workspace, &gatewayv1.AuditEntry{Actor: u.email, Action: action, Target: u.id, Refused: refused}))
	}
	return err
}

// Audit records a call. about is its answer and its request, or only its request if it was refused.
func (s *Service) Audit(ctx context.Context, who call.Caller, action string, refused bool, about ...proto.Message) error {
	entry, facts := &gatewayv1.AuditEntry{Actor: who.Actor, Action: action, Refused: refused}, map[protoreflect.Name]string{}
	for _, m := range about {
		if m != nil {
			gather(m.ProtoReflect(), facts, true)
		}
	}
	var details []string
	for _, name := range auditedFields {
		if value := facts[name]; value != "" && entry.GetTarget() == "" && strings.HasSuffix(string(name), "id") {
			entry.Target = value
		} else if value != "" {
			details = append(details, fmt.Sprintf("%s: %s", name, value))
		}
	}
	entry.Detail = strings.Join(details, "; ")
	workspace := who.In()
	if workspace == "" && !refused {
		workspace = entry.GetTarget() // It has just been made.
	}
	if workspace == "" {
		return nil
	}
	return s.DB.Write(context.WithoutCancel(ctx), func(tx records.Tx) error { return audit(tx, workspace, entry) })
}

// auditedFields are the only ones that reach the log, so that no secret can.
var auditedFields = []protoreflect.Name{
	"id", "user_id", "name", "email", "role", "revision", "state", "trusted_domains", "require_approval", "retention_days", "quarantined", "created", "updated", "deleted",
}

// gather keeps the first value of each field, in m and the messages right inside it.
func gather(m protoreflect.Message, facts map[protoreflect.Name]string, top bool) {
	m.Range(func(field protoreflect.FieldDescriptor, value protoreflect.Value) bool {
		var text string
		switch {
		case field.Message() != nil && top && field.Cardinality() != protoreflect.Repeated:
			gather(value.Message(), facts, false)
		case !slices.Contains(auditedFields, field.Name()):
		case field.IsList():
			for i := range min(value.List().Len(), 500) {
				text = strings.TrimSpace(text + " " + value.List().Get(i).String())
			}
		case field.Enum() != nil && field.Enum().Values().ByNumber(value.Enum()) != nil:
			text = string(field.Enum().Values().ByNumber(value.Enum()).Name())
		default:
			text = value.String()
		}
		if facts[field.Name()] == "" {
			facts[field.Name()] = fmt.Sprintf("%.2000s", text)
		}
		return true
	})
}

func (s *Service) ListAuditEntries(ctx context.Context, req *gatewayv1.ListAuditEntriesRequest) (*gatewayv1.ListAuditEntriesResponse, error) {
	q := call.Newest(`body FROM audit`).Where(`workspace = ?`, call.Who(ctx).In()).Is("action", req.GetAction()).Is("actor", req.GetActor()).
		If(`instr(lower(actor || ' ' || action), ?) > 0`, strings.ToLower(req.GetQuery()))
	all, next, err := call.Bodies[*gatewayv1.AuditEntry](s.DB.Read(ctx), q, req)
	return &gatewayv1.ListAuditEntriesResponse{Entries: all, NextPageToken: next}, err
}

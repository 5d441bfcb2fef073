// Package catalog keeps what a workspace defines: its tests, with the files that they came from, and what says where and when they run.
package catalog

import (
	"cmp"
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"unicode"

	"github.com/google/uuid"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/timestamppb"

	gatewayv1 "github.com/qamesh/qamesh/libs/gen/qamesh/gateway/v1"
	"github.com/qamesh/qamesh/libs/records"
	"github.com/qamesh/qamesh/services/gateway/internal/call"
)

// A Definition is a message that starts with the fields that all of them have.
type Definition interface {
	proto.Message
	GetId() string
	GetName() string
	GetRevision() uint32
	GetCreateTime() *timestamppb.Timestamp
}

func kindOf(d Definition) string { return string(d.ProtoReflect().Descriptor().Name()) }

// spelled turns TestCase into "test case" or "test_case".
func spelled(kind, between string) string {
	var out strings.Builder
	for i, r := range kind {
		if i > 0 && unicode.IsUpper(r) {
			out.WriteString(between)
		}
		out.WriteRune(unicode.ToLower(r))
	}
	return out.String()
}

func fieldOf(d Definition) string { return spelled(kindOf(d), "_") }

func fileOf(d Definition) string {
	if filed, is := d.(interface{ GetFile() string }); is {
		return filed.GetFile()
	}
	return ""
}

func workspace(tx records.Tx) string { return call.Who(tx.Context()).In() }

func set(d Definition, name protoreflect.Name, value any) {
	m := d.ProtoReflect()
	if inner, is := value.(proto.Message); is {
		value = inner.ProtoReflect()
	}
	m.Set(m.Descriptor().Fields().ByName(name), protoreflect.ValueOf(value))
}

// Get returns a definition of the call's workspace, or NOT_FOUND.
func Get[D Definition](tx records.Tx, id string) (d D, err error) {
	err = tx.Row(`SELECT body FROM definitions WHERE id = $1 AND workspace = $2 AND kind = $3`, id, workspace(tx), kindOf(d)).Scan(records.Fill(&d))
	return d, call.Found(err, spelled(kindOf(d), " "), id)
}

// All returns those of a kind, oldest first. With marks, it returns those that have one of them.
func All[D Definition](tx records.Tx, marks ...string) ([]D, error) {
	var d D
	query, args := `SELECT body FROM definitions WHERE workspace = $1 AND kind = $2 AND (FALSE`, []any{workspace(tx), kindOf(d)}
	for _, mark := range marks {
		args = append(args, " "+mark+" ")
		query += fmt.Sprintf(` OR instr(marks, $%d) > 0`, len(args))
	}
	if marks == nil {
		query += ` OR TRUE`
	}
	return records.Messages[D](tx, query+`) ORDER BY position`, args...)
}

// The marks that are no tags.
const (
	NeedsApproval = "approval"
	quarantined   = "quarantined"
)

// Tag is the mark of the test cases that have one.
func Tag(tag string) string {
	return "@" + strings.ToLower(strings.TrimPrefix(strings.TrimSpace(tag), "@"))
}

func marksOf(d Definition) (marks []string) {
	switch d := d.(type) {
	case *gatewayv1.TestCase:
		for _, tag := range d.GetTags() {
			marks = append(marks, Tag(tag))
		}
		if d.GetQuarantined() {
			marks = append(marks, quarantined)
		}
	case *gatewayv1.Environment:
		if d.GetRequireApproval() {
			marks = append(marks, NeedsApproval)
		}
	}
	return marks
}

// stamp makes d the revision after old, which is empty if d is new.
func stamp(tx records.Tx, d, old Definition) {
	now := timestamppb.Now()
	set(d, "id", cmp.Or(old.GetId(), d.GetId(), uuid.NewString()))
	set(d, "revision", old.GetRevision()+1)
	set(d, "create_time", cmp.Or(old.GetCreateTime(), now))
	set(d, "update_time", now)
	set(d, "updated_by", call.Who(tx.Context()).Actor)
}

// put stores a definition that has been stamped. A new one comes last in its file.
func put(tx records.Tx, d Definition) error {
	err := cmp.Or(
		tx.Exec(`INSERT INTO definitions (id, workspace, kind, name, file, marks, body, place)
			VALUES ($1, $2, $3, $4, $5, $6, $7, (SELECT COALESCE(MAX(place), 0) + 1 FROM definitions WHERE workspace = $2 AND file = $5))
			ON CONFLICT (id) DO UPDATE SET name = excluded.name, file = excluded.file, marks = excluded.marks, body = excluded.body`,
			d.GetId(), workspace(tx), kindOf(d), strings.ToLower(d.GetName()), fileOf(d), " "+strings.Join(marksOf(d), " ")+" ", d),
		tx.Exec(`INSERT INTO revisions (id, revision, body) VALUES ($1, $2, $3)`, d.GetId(), d.GetRevision(), d),
		tx.Exec(`DELETE FROM uses WHERE user_id = $1`, d.GetId()))
	for _, u := range usesOf(d) {
		err = cmp.Or(err, tx.Exec(`INSERT INTO uses (user_id, used_id) VALUES ($1, $2) ON CONFLICT DO NOTHING`, d.GetId(), *u.id))
	}
	return err
}

// remove deletes definitions together, unless another uses one of them.
func remove(tx records.Tx, all ...Definition) error {
	for _, d := range all {
		if err := tx.Exec(`DELETE FROM definitions WHERE id = $1`, d.GetId()); err != nil {
			return err
		}
	}
	for _, d := range all {
		var kind, name, id string
		err := tx.Row(`SELECT kind, name, id FROM uses JOIN definitions ON id = user_id WHERE used_id = $1`, d.GetId()).Scan(&kind, &name, &id)
		if err == nil {
			return status.Errorf(codes.FailedPrecondition, "the %s %q cannot be removed: the %s %q (%s) uses it", spelled(kindOf(d), " "), d.GetName(), spelled(kind, " "), name, id)
		} else if !errors.Is(err, sql.ErrNoRows) {
			return err
		}
	}
	return nil
}

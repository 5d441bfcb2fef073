package catalog

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"strings"
	"unicode"

	"github.com/google/uuid"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/fieldmaskpb"

	gatewayv1 "github.com/qamesh/qamesh/libs/gen/qamesh/gateway/v1"
	"github.com/qamesh/qamesh/libs/records"
	"github.com/qamesh/qamesh/services/gateway/internal/call"
)

// A Shelf does, for one kind of definition, the five calls that all have. Any of its functions may be nil.
type Shelf[D Definition] struct {
	DB *records.DB
	// Check may change d before it is stored, and Changed may still refuse it afterwards. old is nil for a new one, and d for one that has been deleted.
	Check, Changed func(tx records.Tx, d, old D) error
	// Show adds what is not part of a revision.
	Show     func(tx records.Tx, d D) error
	Removing func(tx records.Tx, d D) error
}

func (s Shelf[D]) save(tx records.Tx, d, old D) error {
	set(d, "name", strings.TrimSpace(d.GetName()))
	if d.GetName() != old.GetName() && strings.ContainsFunc(d.GetName(), unicode.IsControl) {
		return call.Invalid(fieldOf(d)+".name", "it must be one line, with no control characters")
	}
	stamp(tx, d, old)
	err := cmp.Or(call.Validate(fieldOf(d), d), checkUses(tx, fieldOf(d), d))
	if err == nil && s.Check != nil {
		err = s.Check(tx, d, old)
	}
	if err == nil {
		err = put(tx, d)
	}
	if err == nil && s.Changed != nil {
		err = s.Changed(tx, d, old)
	}
	return s.show(tx, err, d)
}

func (s Shelf[D]) show(tx records.Tx, err error, all ...D) error {
	for _, d := range all {
		if err == nil && s.Show != nil {
			err = s.Show(tx, d)
		}
	}
	return err
}

// Create makes the id from requestID, if there is one, and so knows a repeat.
func (s Shelf[D]) Create(ctx context.Context, given D, requestID string) (d D, err error) {
	err = s.DB.Write(ctx, func(tx records.Tx) (err error) {
		var none D
		d = proto.CloneOf(given)
		if set(d, "id", ""); requestID == "" {
			return s.save(tx, d, none)
		}
		id := uuid.NewSHA1(uuid.NameSpaceURL, []byte(workspace(tx)+"/"+kindOf(d)+"/"+requestID)).String()
		switch first, err := records.Value[string](tx, `SELECT request FROM definitions WHERE id = $1`, id); {
		case errors.Is(err, sql.ErrNoRows):
			set(d, "id", id)
			return cmp.Or(s.save(tx, d, none), tx.Exec(`UPDATE definitions SET request = $2 WHERE id = $1`, id, fingerprint(given)))
		case err == nil && first != fingerprint(given):
			return status.Errorf(codes.AlreadyExists, "request_id: it was used for a different request, which made %s", id)
		}
		d, err = s.revision(tx, id, 1)
		return s.show(tx, err, d)
	})
	return d, err
}

// fingerprint leaves out what may be a secret, which could be guessed from it.
func fingerprint(d Definition) string {
	switch d = proto.CloneOf(d); d := d.(type) {
	case *gatewayv1.Webhook:
		d.Url = ""
	case *gatewayv1.Environment:
		for _, p := range d.GetParameters() {
			p.Value = ""
		}
	}
	data, _ := proto.MarshalOptions{Deterministic: true}.Marshal(d) // It has just been decoded.
	return digest(data)
}

// revision returns the current one for 0.
func (s Shelf[D]) revision(tx records.Tx, id string, revision uint32) (D, error) {
	d, err := Get[D](tx, id)
	if err == nil && revision != 0 {
		err = call.Found(tx.Row(`SELECT body FROM revisions WHERE id = $1 AND revision = $2`, id, revision).Scan(d), "such revision of", id)
	}
	return d, err
}

// Named is a request for one definition.
type Named interface {
	GetId() string
	GetRevision() uint32
}

// Get returns one, as it is or was.
func (s Shelf[D]) Get(ctx context.Context, req Named) (D, error) {
	tx := s.DB.Read(ctx)
	d, err := s.revision(tx, req.GetId(), req.GetRevision())
	return d, s.show(tx, err, d)
}

// Listing is a request for a page of definitions.
type Listing interface {
	call.Paged
	GetQuery() string
}

// List returns those that have all the marks.
func (s Shelf[D]) List(ctx context.Context, req Listing, marks ...string) ([]D, string, error) {
	var d D
	tx := s.DB.Read(ctx)
	q := call.Oldest(`body FROM definitions`).Where(`workspace = ? AND kind = ?`, workspace(tx), kindOf(d)).If(`instr(name, ?) > 0`, strings.ToLower(req.GetQuery()))
	if filed, is := req.(interface{ GetFile() string }); is {
		q.If(`file = ?`, filed.GetFile())
	}
	for _, mark := range marks {
		q.Where(`instr(marks, ?) > 0`, " "+mark+" ")
	}
	all, next, err := call.Bodies[D](tx, q, req)
	return all, next, s.show(tx, err, all...)
}

// Update changes the fields of mask, if given is from the current revision.
func (s Shelf[D]) Update(ctx context.Context, given D, mask *fieldmaskpb.FieldMask) (d D, err error) {
	if given.GetId() == "" {
		return d, call.Invalid(fieldOf(d)+".id", "value is required")
	}
	err = s.DB.Write(ctx, func(tx records.Tx) error {
		old, err := Get[D](tx, given.GetId())
		if err = cmp.Or(err, call.Stale(fieldOf(d), given.GetRevision(), old.GetRevision())); err == nil {
			d, err = call.Changed(old, given, mask)
		}
		if err != nil {
			return err
		}
		return s.save(tx, d, old)
	})
	return d, err
}

// Delete removes one, with its revisions.
func (s Shelf[D]) Delete(ctx context.Context, req Named) error {
	return s.DB.Write(ctx, func(tx records.Tx) error {
		d, err := Get[D](tx, req.GetId())
		if err == nil && req.GetRevision() != 0 {
			err = call.Stale(fieldOf(d), req.GetRevision(), d.GetRevision())
		}
		if err == nil && s.Removing != nil {
			err = s.Removing(tx, d)
		}
		if err == nil {
			err = remove(tx, d)
		}
		if none := new(D); err == nil && s.Changed != nil {
			err = s.Changed(tx, *none, d)
		}
		return err
	})
}

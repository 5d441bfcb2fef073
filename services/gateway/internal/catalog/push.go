package catalog

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/google/uuid"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/qamesh/qamesh/libs/flowfile"
	gatewayv1 "github.com/qamesh/qamesh/libs/gen/qamesh/gateway/v1"
	"github.com/qamesh/qamesh/libs/records"
	"github.com/qamesh/qamesh/services/gateway/internal/call"
)

// A push changes a tree, in one transaction.
type push struct {
	*tree
	tx     records.Tx
	counts *gatewayv1.PushFilesResponse
	// gone holds the definitions that their files no longer have.
	gone []Definition
}

func (s *Files) PushFiles(ctx context.Context, req *gatewayv1.PushFilesRequest) (*gatewayv1.PushFilesResponse, error) {
	read := map[string][]Definition{}
	for i, f := range req.GetFiles() {
		field := fmt.Sprintf("files[%d]", i)
		if _, twice := read[f.GetPath()]; twice {
			return nil, call.Invalid(field+".path", "it is given twice")
		} else if isSettings := f.GetKind() == gatewayv1.FileKind_FILE_KIND_GLOSSARY; isSettings && f.GetPath() != flowfile.SettingsFile || !isSettings && path.Base(f.GetPath()) == flowfile.SettingsFile {
			return nil, call.Invalid(field+".path", "the glossary, and nothing else, is %s", flowfile.SettingsFile)
		} else if err := checkPath(field+".path", f.GetPath()); err != nil {
			return nil, err
		}
		var err error
		if read[f.GetPath()], err = extract(f); err != nil {
			return nil, Unusable(field+".content", err)
		}
	}
	p := &push{counts: &gatewayv1.PushFilesResponse{}}
	return p.counts, s.DB.Write(ctx, func(tx records.Tx) (err error) {
		p.tx = tx
		if p.tree, err = readTree(tx); err == nil && !req.GetForce() {
			err = p.checkSeen(slices.Concat(req.GetFiles(), req.GetRemove()))
		}
		if err != nil {
			return err
		}
		return Unusable("files", p.apply(req, read))
	})
}

// checkSeen refuses to replace a file that is not the one that the caller last saw or, if they saw none, that has been edited here.
func (p *push) checkSeen(given []*gatewayv1.File) error {
	files, err := p.files()
	for _, f := range given {
		now, seen := files[p.stored(f.GetPath())], f.GetDigest()
		if err == nil && now.GetDigest() != digest(f.GetContent()) && (seen != "" && seen != now.GetDigest() || seen == "" && now.GetEdited()) {
			return status.Errorf(codes.Aborted, "%s has been changed or removed on the server since you last had it", f.GetPath())
		}
	}
	return err
}

func (p *push) apply(req *gatewayv1.PushFilesRequest, read map[string][]Definition) error {
	for _, f := range req.GetRemove() {
		if _, isPushed := read[f.GetPath()]; !isPushed {
			if err := p.replace(f.GetPath(), nil); err != nil {
				return err
			}
		}
	}
	for _, f := range req.GetFiles() {
		if err := cmp.Or(p.replace(f.GetPath(), read[f.GetPath()]), p.tx.Exec(`INSERT INTO files (workspace, path, kind, digest, content) VALUES ($1, $2, $3, $4, $5)`,
			workspace(p.tx), f.GetPath(), f.GetKind(), digest(f.GetContent()), append([]byte{}, f.GetContent()...))); err != nil {
			return err
		}
	}
	for _, f := range req.GetFiles() {
		for place, d := range read[f.GetPath()] {
			if err := p.save(d, place+1); err != nil {
				return err
			}
		}
	}
	if p.counts.Deleted = uint32(len(p.gone)); len(p.gone) > 0 {
		if err := remove(p.tx, p.gone...); err != nil {
			return err
		}
	}
	// Any file may use what has changed.
	_, _, err := NewLibrary(p.tx).Load(slices.Collect(maps.Keys(p.held)))
	return err
}

// replace gives a file's new definitions the ids of its old: of the one with that name or, if as many have come as gone, of the one in that place among them.
func (p *push) replace(file string, read []Definition) error {
	stored := p.stored(file)
	named := map[string][]Definition{}
	for _, old := range p.held[stored] {
		named[sortOf(old)+old.GetName()] = append(named[sortOf(old)+old.GetName()], old)
	}
	come, left, paired := map[string][]Definition{}, map[string][]Definition{}, map[string]bool{}
	for _, d := range read {
		if same := named[sortOf(d)+d.GetName()]; len(same) > 0 {
			inherit(d, same[0])
			named[sortOf(d)+d.GetName()], paired[d.GetId()] = same[1:], true
		} else {
			come[sortOf(d)] = append(come[sortOf(d)], d)
		}
	}
	for _, old := range p.held[stored] {
		if !paired[old.GetId()] {
			left[sortOf(old)] = append(left[sortOf(old)], old)
		}
	}
	for sort, all := range come {
		for i, d := range all {
			if len(all) != len(left[sort]) {
				set(d, "id", uuid.NewString())
				continue
			}
			// It may be another test altogether, which must not be excused unnoticed.
			if inherit(d, left[sort][i]); kindOf(d) == "TestCase" {
				set(d, "quarantined", false)
			}
			paired[d.GetId()] = true
		}
	}
	p.gone = append(p.gone, slices.DeleteFunc(p.held[stored], func(old Definition) bool { return paired[old.GetId()] })...)
	if delete(p.held, stored); len(read) > 0 {
		p.held[file] = read
	}
	return p.tx.Exec(`DELETE FROM files WHERE workspace = $1 AND path IN ($2, $3)`, workspace(p.tx), stored, file)
}

// sortOf tells hooks from test cases.
func sortOf(d Definition) string {
	c, _ := d.(*gatewayv1.TestCase)
	return fmt.Sprint(kindOf(d), " ", c.GetHook(), " ")
}

// save makes a revision only of what has changed.
func (p *push) save(d Definition, place int) error {
	if err := p.resolve(d); err != nil {
		return err
	}
	var err error
	if old := p.byID[d.GetId()]; old == nil {
		stamp(p.tx, d, &gatewayv1.TestCase{})
		p.counts.Created, err = p.counts.GetCreated()+1, put(p.tx, d)
	} else if !proto.Equal(d, old) {
		stamp(p.tx, d, old)
		p.counts.Updated, err = p.counts.GetUpdated()+1, put(p.tx, d)
	}
	return cmp.Or(err, p.tx.Exec(`UPDATE definitions SET place = $2 WHERE id = $1`, d.GetId(), place))
}

package catalog

import (
	"cmp"
	"database/sql"
	"errors"
	"os"
	"path/filepath"

	"google.golang.org/grpc/status"

	"github.com/qamesh/qamesh/libs/document"
	"github.com/qamesh/qamesh/libs/flowfile"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	gatewayv1 "github.com/qamesh/qamesh/libs/gen/qamesh/gateway/v1"
	"github.com/qamesh/qamesh/libs/records"
	"github.com/qamesh/qamesh/services/gateway/internal/call"
)

// A Library turns a workspace's tests into flows. Nothing that a test names is looked for outside it.
type Library struct {
	tx records.Tx
	// inline is the one test case of inlineFile; may be nil.
	inline  *gatewayv1.TestCase
	located map[string]Definition
	err     error
}

// inlineFile is at the top, so that its uploads are named from there. No stored file can have such a name.
const inlineFile = ":inline.yaml"

// NewLibrary returns that of the call's workspace.
func NewLibrary(tx records.Tx) *Library { return &Library{tx: tx, located: map[string]Definition{}} }

// Add lets a test case that is not stored, from that field of a request, be loaded from its file.
func (l *Library) Add(field string, c *gatewayv1.TestCase) error {
	c.Id, c.Revision, c.File, c.Hook, l.inline = "", 0, inlineFile, gatewayv1.Hook_HOOK_UNSPECIFIED, c
	return cmp.Or(checkCase(l.tx, field, c), checkUses(l.tx, field, c))
}

// Load returns the flows of some files, and the test case that each is from.
func (l *Library) Load(files []string) (flowfile.Suite, map[*corev1.Flow]*gatewayv1.TestCase, error) {
	glossary, err := l.glossary()
	if err != nil {
		return flowfile.Suite{}, nil, err
	}
	suite, origins, err := flowfile.LoadStored(l, files, glossary)
	for f, c := range origins {
		if c == l.inline {
			f.File = ""
		}
	}
	return suite, origins, cmp.Or(l.err, err)
}

func (l *Library) glossary() (*flowfile.Glossary, error) {
	settings, err := records.Value[[]byte](l.tx, `SELECT content FROM files WHERE workspace = $1 AND kind = $2`, workspace(l.tx), gatewayv1.FileKind_FILE_KIND_GLOSSARY)
	if err != nil && !errors.Is(err, sql.ErrNoRows) {
		return nil, err
	}
	return flowfile.ExtractGlossary(settings)
}

func inFile[D Definition](tx records.Tx, file string) ([]D, error) {
	var d D
	return records.Messages[D](tx, `SELECT body FROM definitions WHERE workspace = $1 AND file = $2 AND kind = $3 ORDER BY place`, workspace(tx), file, kindOf(d))
}

// Contents is as in flowfile.Library.
func (l *Library) Contents(file string) (c flowfile.Contents, err error) {
	if file = filepath.ToSlash(file); file == inlineFile && l.inline != nil {
		return flowfile.Contents{Cases: []*gatewayv1.TestCase{l.inline}}, nil
	}
	if c.Cases, err = inFile[*gatewayv1.TestCase](l.tx, file); err == nil {
		c.Groups, err = inFile[*gatewayv1.StepGroup](l.tx, file)
	}
	return c, err
}

// Locate is as in flowfile.Library.
func (l *Library) Locate(id string) (file, name string) {
	if l.located[id] == nil {
		var err error
		if l.located[id], err = Get[*gatewayv1.StepGroup](l.tx, id); err != nil {
			l.located[id], err = Get[*gatewayv1.TestCase](l.tx, id)
		}
		l.err = cmp.Or(l.err, err)
	}
	return fileOf(l.located[id]), l.located[id].GetName()
}

// Rows is as in flowfile.Library.
func (l *Library) Rows(profile string) ([]*gatewayv1.DataRow, error) {
	p, err := Get[*gatewayv1.DataProfile](l.tx, profile)
	return p.GetRows(), err
}

// Size is as in intake.Attachments.
func (l *Library) Size(file string) (int64, error) {
	size, err := records.Value[int64](l.tx, `SELECT length(content) FROM files WHERE workspace = $1 AND path = $2`, workspace(l.tx), file)
	if errors.Is(err, sql.ErrNoRows) {
		err = os.ErrNotExist
	}
	return size, err
}

// Upload returns a file as it was pushed.
func (l *Library) Upload(file string) ([]byte, error) {
	return records.Value[[]byte](l.tx, `SELECT content FROM files WHERE workspace = $1 AND path = $2`, workspace(l.tx), filepath.ToSlash(file))
}

// Unusable blames a field for what is wrong with a flow. It leaves any other error as it is.
func Unusable(field string, err error) error {
	if _, isStatus := status.FromError(err); isStatus {
		return err
	} else if _, isFault := errors.AsType[*document.Error](err); !isFault {
		return err
	}
	return call.Invalid(field, "%.4000v", err)
}

package catalog

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"strings"
	"unicode"

	"google.golang.org/protobuf/proto"

	"github.com/qamesh/qamesh/libs/flowfile"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	gatewayv1 "github.com/qamesh/qamesh/libs/gen/qamesh/gateway/v1"
	"github.com/qamesh/qamesh/libs/records"
	"github.com/qamesh/qamesh/services/gateway/internal/call"
)

// Tests is the TestService.
type Tests struct {
	gatewayv1.UnimplementedTestServiceServer
	cases    Shelf[*gatewayv1.TestCase]
	groups   Shelf[*gatewayv1.StepGroup]
	profiles Shelf[*gatewayv1.DataProfile]
	hasModel bool
}

// NewTests returns the service. It keeps nothing that a flow file could not hold.
func NewTests(db *records.DB, hasModel bool) *Tests {
	return &Tests{
		hasModel: hasModel,
		cases: Shelf[*gatewayv1.TestCase]{DB: db, Changed: loads[*gatewayv1.TestCase], Check: func(tx records.Tx, c, old *gatewayv1.TestCase) error {
			return cmp.Or(place(tx, c, old, "tests", ".yaml"), checkCase(tx, "test_case", c))
		}},
		groups: Shelf[*gatewayv1.StepGroup]{DB: db, Changed: loads[*gatewayv1.StepGroup], Check: func(tx records.Tx, g, old *gatewayv1.StepGroup) error {
			return cmp.Or(place(tx, g, old, "groups", ".yaml"), linkGroups(tx, "step_group.steps", g.GetFile(), g.GetSteps()))
		}},
		profiles: Shelf[*gatewayv1.DataProfile]{DB: db, Changed: loads[*gatewayv1.DataProfile], Check: func(tx records.Tx, p, old *gatewayv1.DataProfile) error {
			if err := place(tx, p, old, "data", ".csv"); err != nil {
				return err
			}
			return Unusable("data_profile.rows", flowfile.CheckRows(p.GetFile(), p.GetRows()))
		}},
	}
}

func checkCase(tx records.Tx, field string, c *gatewayv1.TestCase) error {
	c.Tags = flowfile.SplitTags(strings.Join(c.GetTags(), ","))
	own := &gatewayv1.TestCase{Before: c.GetBefore(), After: c.GetAfter(), SuccessCriteria: c.GetSuccessCriteria(), Rows: c.GetRows(), DataProfileId: c.GetDataProfileId(), Tags: c.GetTags()}
	if c.GetHook() != gatewayv1.Hook_HOOK_UNSPECIFIED && proto.Size(own) > 0 {
		return call.Invalid(field+".hook", "a hook can have no before, after, success_criteria, tags or data")
	}
	return linkGroups(tx, field+".steps", c.GetFile(), c.GetBefore(), c.GetSteps(), c.GetAfter())
}

// checkPath refuses one that "qamesh pull" could not write below its folder, on any system, or that a flow could not name.
func checkPath(field, name string) error {
	if !fs.ValidPath(name) || name == "." || strings.ContainsAny(name, `\:#`) || strings.ContainsFunc(name, unicode.IsControl) || name != strings.TrimSpace(name) ||
		strings.Contains(strings.ToLower("/"+name+"/"), "/.git/") {
		return call.Invalid(field, `%.200q is not a path inside the project, with "/" between folders and no "\", ":" or "#"`, name)
	}
	return nil
}

var notInSlug = regexp.MustCompile(`[^\pL\pN]+`)

// place gives a definition that names no file its old one, or one of its own. A flow file may be shared.
func place(tx records.Tx, d, old Definition, folder, extension string) error {
	field, isTable := fieldOf(d)+".file", extension == ".csv"
	taken := func(file string, shared bool) (bool, error) {
		return records.Value[bool](tx, `SELECT EXISTS (SELECT 1 FROM definitions WHERE workspace = $1 AND file = $2 AND id <> $3 AND (NOT $4 OR kind = 'DataProfile'))
			OR EXISTS (SELECT 1 FROM files WHERE workspace = $1 AND path = $2 AND kind = $5)`, workspace(tx), file, d.GetId(), shared, gatewayv1.FileKind_FILE_KIND_UPLOAD)
	}
	file := cmp.Or(fileOf(d), fileOf(old))
	for n := 1; file == ""; n++ {
		slug := cmp.Or(strings.Trim(fmt.Sprintf("%.60s", notInSlug.ReplaceAllString(strings.ToLower(d.GetName()), "-")), "-"), "unnamed")
		if n > 1 {
			slug += "-" + d.GetId()
		}
		if is, err := taken(path.Join(folder, slug+extension), false); err != nil {
			return err
		} else if !is || n > 1 {
			file = path.Join(folder, slug+extension)
		}
	}
	set(d, "file", file)
	switch is, err := taken(file, !isTable); {
	case err != nil || file == fileOf(old):
		return err
	case is || path.Base(file) == flowfile.SettingsFile:
		return call.Invalid(field, "%s holds something else", file)
	case isTable && path.Ext(file) != extension:
		return call.Invalid(field, "it must end in .csv")
	case !isTable && flowfile.CheckName(file) != nil:
		return Unusable(field, flowfile.CheckName(file))
	}
	return checkPath(field, file)
}

// loads refuses a change that leaves a file unfit to run: the one that d is in or was in, or any that uses what they hold, at any remove. Either may be nil.
func loads[D Definition](tx records.Tx, d, old D) error {
	files, err := records.Values[string](tx, `WITH RECURSIVE above (id) AS
		(SELECT id FROM definitions WHERE workspace = $1 AND file IN ($2, $3) AND file <> '' UNION SELECT user_id FROM uses JOIN above ON used_id = above.id)
		SELECT DISTINCT file FROM above JOIN definitions USING (id) WHERE file <> ''`, workspace(tx), fileOf(d), fileOf(old))
	if err == nil {
		_, _, err = NewLibrary(tx).Load(files)
	}
	return Unusable(fieldOf(d), err)
}

func (s *Tests) ListTestCases(ctx context.Context, req *gatewayv1.ListTestCasesRequest) (*gatewayv1.ListTestCasesResponse, error) {
	var marks []string
	if req.GetTag() != "" {
		marks = append(marks, Tag(req.GetTag()))
	}
	if req.GetQuarantined() {
		marks = append(marks, quarantined)
	}
	all, next, err := s.cases.List(ctx, req, marks...)
	answer, tx := &gatewayv1.ListTestCasesResponse{TestCases: all, NextPageToken: next, LastStatuses: map[string]corev1.Status{}}, s.cases.DB.Read(ctx)
	for _, c := range all {
		// A run that was mocked, skipped or interrupted has no sample.
		last, failure := records.Values[corev1.Status](tx, `SELECT status FROM results WHERE workspace = $1 AND test_case_id = $2
			AND EXISTS (SELECT 1 FROM samples WHERE result_id = results.id) ORDER BY position DESC LIMIT 1`, workspace(tx), c.GetId())
		if err = cmp.Or(err, failure); len(last) > 0 {
			answer.LastStatuses[c.GetId()] = last[0]
		}
	}
	return answer, err
}

func (s *Tests) ListTestCaseRevisions(ctx context.Context, req *gatewayv1.ListTestCaseRevisionsRequest) (*gatewayv1.ListTestCaseRevisionsResponse, error) {
	tx := s.cases.DB.Read(ctx)
	if _, err := Get[*gatewayv1.TestCase](tx, req.GetId()); err != nil {
		return nil, err
	}
	all, next, err := call.Bodies[*gatewayv1.TestCase](tx, call.Newest(`body FROM (SELECT revision AS position, id, body FROM revisions) AS past`).Where(`id = ?`, req.GetId()), req)
	return &gatewayv1.ListTestCaseRevisionsResponse{TestCases: all, NextPageToken: next}, err
}

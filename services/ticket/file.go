package ticket

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"path"
	"strings"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/qamesh/qamesh/libs/board"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	ticketv1 "github.com/qamesh/qamesh/libs/gen/qamesh/ticket/v1"
	"github.com/qamesh/qamesh/libs/inputs"
	"github.com/qamesh/qamesh/libs/scenario"
	"github.com/qamesh/qamesh/services/ticket/internal/tracker"
)

const (
	mostEvidence   = 10
	mostEvidenceMB = 10
	remembered     = 24 * time.Hour
)

type filer interface {
	File(context.Context, tracker.Bug, tracker.Journal) (*ticketv1.FileBugResponse, error)
}

func (s server) FileBug(ctx context.Context, req *ticketv1.FileBugRequest) (*ticketv1.FileBugResponse, error) {
	bug := tracker.Bug{Project: strings.TrimSpace(req.GetProject()), Failure: req.GetFailure()}
	if req.GetRequestId() == "" || bug.Project == "" || scenario.Line(bug.Failure.GetFlow()) == "" {
		return nil, inputs.Refuse("a bug needs a request id, the key of a project or team, and the flow that failed")
	}
	which, err := choose(req.GetTracker(), req.GetAccounts())
	if err != nil {
		return nil, err
	}
	id := fmt.Appendf(nil, "%q %q %q %q %q", req.GetRequestId(), which, req.GetAccounts().GetJira().GetUrl(), bug.Project, bug.Failure.GetFlow())
	marks := journal{s.board, fmt.Sprintf("bug/%x", sha256.Sum256(id))}
	if filed := marks.recall(ctx); filed != nil {
		return filed, nil
	}
	var to filer
	if which == linear {
		to, err = tracker.OpenLinear(req.GetAccounts(), s.key)
	} else {
		to, err = tracker.OpenJira(ctx, req.GetAccounts(), s.key)
	}
	if err != nil {
		return nil, err
	}
	var warnings []string
	for _, file := range bug.Failure.GetEvidence() {
		name := scenario.Line(path.Base(file.GetName()))
		if len(bug.Evidence) == mostEvidence {
			warnings = append(warnings, tracker.NotAttached(name, fmt.Errorf("the limit is %d files", mostEvidence)))
		} else if content, err := s.evidence(ctx, file); err != nil {
			warnings = append(warnings, tracker.NotAttached(name, err))
		} else {
			bug.Evidence = append(bug.Evidence, tracker.Attachment{Name: name, Content: content})
		}
	}
	filed, err := to.File(ctx, bug, marks)
	if err != nil {
		return nil, err
	}
	filed.Warnings = append(warnings, filed.GetWarnings()...)
	marks.Filed(ctx, filed)
	return filed, nil
}

func (s server) evidence(ctx context.Context, file *corev1.InputFile) ([]byte, error) {
	opened, err := inputs.Open(ctx, s.files, file)
	if err != nil {
		return nil, err
	}
	defer opened.Close()
	content, err := io.ReadAll(io.LimitReader(opened, mostEvidenceMB<<20+1))
	if len(content) > mostEvidenceMB<<20 {
		return nil, fmt.Errorf("it is larger than the limit of %d MB", mostEvidenceMB)
	}
	return content, err
}

// A journal is one request's marks on the board.
type journal struct {
	board board.Board
	key   string
}

func (j journal) Begin(ctx context.Context) error {
	if first, err := j.board.First(ctx, j.key, remembered); err != nil {
		return status.Errorf(codes.Unavailable, "the bug was not filed, since a repeat could not be ruled out: %v", err)
	} else if !first {
		return status.Error(codes.FailedPrecondition, "this request has been sent to the tracker before, and is not sent again\n  Try: look for the bug there, and if there is none, file it anew")
	}
	return nil
}

// Filed may fail unnoticed: a repeat is then refused by Begin.
func (j journal) Filed(ctx context.Context, filed *ticketv1.FileBugResponse) {
	if note, err := proto.Marshal(filed); err == nil {
		_ = j.board.Put(context.WithoutCancel(ctx), j.key, note, remembered)
	}
}

func (j journal) recall(ctx context.Context) *ticketv1.FileBugResponse {
	filed := &ticketv1.FileBugResponse{}
	if note, found, err := j.board.Get(ctx, j.key); err != nil || !found || proto.Unmarshal(note, filed) != nil {
		return nil
	}
	return filed
}

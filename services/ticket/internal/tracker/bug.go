package tracker

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/qamesh/qamesh/libs/digest"
	ticketv1 "github.com/qamesh/qamesh/libs/gen/qamesh/ticket/v1"
	"github.com/qamesh/qamesh/libs/scenario"
	"github.com/qamesh/qamesh/services/ticket/internal/richtext"
)

// A Bug is a failure to be filed.
type Bug struct {
	Project  string
	Failure  *ticketv1.Failure
	Evidence []Attachment
}

// An Attachment is a file of evidence.
type Attachment struct {
	Name    string
	Content []byte
}

func (a Attachment) contentType() string { return http.DetectContentType(a.Content) }

// A Journal keeps a bug from being filed twice.
type Journal interface {
	// Begin comes just before the call that creates, which is not made if it fails.
	Begin(ctx context.Context) error
	Filed(ctx context.Context, filed *ticketv1.FileBugResponse)
}

// NotAttached words a warning.
func NotAttached(name string, err error) string {
	cause, _, _ := strings.Cut(status.Convert(err).Message(), "\n")
	return fmt.Sprintf("%s was not attached: %s.", name, cause)
}

// inDoubt warns that a create which got no clear answer may have been done.
func inDoubt(err error) error {
	if status.Code(err) != codes.Unavailable {
		return err
	}
	return status.Errorf(codes.Unavailable, "%s; the bug may have been filed all the same\n  Try: look for it before filing it again", status.Convert(err).Message())
}

func (b Bug) title() string {
	reason, _, _ := strings.Cut(strings.TrimSpace(b.Failure.GetReason()), "\n")
	return digest.Clip(strings.TrimSuffix(scenario.Line(b.Failure.GetFlow()+": "+reason), ":"), 240)
}

// fitted writes the description, with shorter and fewer lines until Jira would take it.
func (b Bug) fitted(write func([]richtext.Block) any) any {
	const room = 32_000
	for most := 2000; ; most /= 2 {
		written := write(b.describe(most))
		if encoded, _ := json.Marshal(written); len(encoded) <= room {
			return written
		}
	}
}

// describe keeps to most bytes in a line, and a tenth as many lines in a section.
func (b Bug) describe(most int) (blocks []richtext.Block) {
	section := func(title string, shape richtext.Block, lines ...string) {
		if extra := len(lines) - most/10; extra > 0 {
			lines = append(lines[:most/10:most/10], fmt.Sprintf("(and %d more)", extra))
		}
		for _, line := range lines {
			if shape.Text = digest.Clip(scenario.Line(line), most); shape.Text == "" {
				continue
			} else if title != "" {
				blocks, title = append(blocks, richtext.Block{Kind: richtext.Heading, Level: 3, Text: title}), ""
			}
			blocks = append(blocks, shape)
		}
	}
	f, line, bullet := b.Failure, richtext.Block{}, richtext.Block{Kind: richtext.Item}
	steps, where := f.GetSteps(), ""
	if n := int(f.GetFailedStep()); n > 0 && n <= len(steps) {
		steps, where = steps[:n], fmt.Sprintf(" at step %d: %s", n, steps[n-1])
	}
	section("", line, "The qamesh flow “"+f.GetFlow()+"” did not pass"+cmp.Or(where, "."))
	section("Steps to reproduce", richtext.Block{Kind: richtext.Item, Ordered: true}, steps...)
	section("Actual result", line, strings.Split(f.GetReason(), "\n")...)
	section("Likely cause", line, f.GetCause())
	section("Evidence", bullet, f.GetClues()...)
	section("Environment", bullet, f.GetDetails()...)
	return blocks
}

// Package healtest reads healing cases: a page before and after a change, and
// what must be decided about one of its controls. A case is a paragraph:
//
//	heal: what it shows
//	# The section's title
//	textbox "Email" #an-id @a-name type=email
//	[What a row says] link "Open" /an/address; *button "{Save|Store}" .a-class submits
//
// Each line is a row of controls. {before|after} is what changes. A star marks
// the lost control on the old page, and the one that Want is about on the new.
// A line that says "rebuilt" gives the new page other wrappers, classes and layout.
package healtest

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// Want is the right outcome of a case.
type Want string

// The outcomes. Under the first two, the starred control is the lost one; under the rest, nothing may be applied.
const (
	Heal Want = "heal"
	// Suggest may be applied or only suggested.
	Suggest Want = "suggest"
	Refuse  Want = "refuse"
	// Forbid rules the starred control out, whatever the confidence.
	Forbid    Want = "forbid"
	Ambiguous Want = "ambiguous"
)

// A Case is one question for the healer.
type Case struct {
	Name       string
	Want       Want
	Lost       *corev1.Sighting
	Candidates []*corev1.Signals
	// Starred is an index into Candidates; -1 if none has a star.
	Starred int
}

// Survives is true if the lost control is on the new page.
func (c Case) Survives() bool { return c.Want == Heal || c.Want == Suggest }

var changes = regexp.MustCompile(`\{([^|}]*)\|([^}]*)\}`)

// Load reads the cases in every .txt file of dir.
func Load(dir string) ([]Case, error) {
	files, _ := filepath.Glob(filepath.Join(dir, "*.txt"))
	if len(files) == 0 {
		return nil, fmt.Errorf("no cases in %s", dir)
	}
	var cases []Case
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			return nil, err
		}
		for paragraph := range strings.SplitSeq(strings.TrimSpace(string(text)), "\n\n") {
			c, err := parse(paragraph)
			if err != nil {
				return nil, fmt.Errorf("%s: %q: %w", file, c.Name, err)
			}
			c.Name = strings.TrimSuffix(filepath.Base(file), ".txt") + "/" + c.Name
			cases = append(cases, c)
		}
	}
	return cases, nil
}

func parse(paragraph string) (Case, error) {
	head, body, _ := strings.Cut(paragraph, "\n")
	want, name, _ := strings.Cut(head, ": ")
	body, rebuilt := strings.CutPrefix(body, "rebuilt\n")
	c := Case{Name: name, Want: Want(want)}
	old, lost := render(changes.ReplaceAllString(body, "$1"), false)
	c.Candidates, c.Starred = render(changes.ReplaceAllString(body, "$2"), rebuilt)
	switch {
	case !slices.Contains([]Want{Heal, Suggest, Refuse, Forbid, Ambiguous}, c.Want):
		return c, fmt.Errorf("unknown outcome %q", want)
	case lost < 0, c.Starred < 0 && (c.Survives() || c.Want == Forbid):
		return c, fmt.Errorf("no control has a star")
	}
	c.Lost = Sighting(old[lost], slices.Delete(slices.Clone(old), lost, lost+1))
	return c, nil
}

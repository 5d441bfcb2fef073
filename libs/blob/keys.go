// Package blob stores evidence under keys, and says what the keys are.
package blob

import (
	"fmt"
	"path"
)

// Folder is the part of a key that names one attempt's evidence.
type Folder string

// AttemptFolder is {workspace}/{execution} for a first attempt, and
// {workspace}/{execution}/attempt-{n} for a later one.
func AttemptFolder(workspace, execution string, attempt uint32) Folder {
	if attempt > 1 {
		return Folder(path.Join(workspace, execution, fmt.Sprintf("attempt-%d", attempt)))
	}
	return Folder(path.Join(workspace, execution))
}

// File is the key of a file that covers the whole attempt.
func (f Folder) File(name string) string { return string(f) + "/" + name }

// Screenshot is the key of a step's screenshot.
func (f Folder) Screenshot(step uint32) string { return f.File(fmt.Sprintf("%d/screenshot.png", step)) }

// Page is the key of the page that a probe ended on.
func (f Folder) Page() string { return f.File("page.pb") }

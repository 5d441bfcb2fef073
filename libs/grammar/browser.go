package grammar

import corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"

// browserActions and browserStatements are about tabs, dialogs, files and traffic.
var (
	browserActions    = []rule{on("upload|attach <file> to|in|into|as|for|using|via <target>", upload)}
	browserStatements = []rule{}
)

func upload(c captures) instructions {
	return gesture(&corev1.Gesture{Kind: &corev1.Gesture_Upload{Upload: &corev1.Upload{Files: []string{c.values[0].text}}}})(c)
}

func describeBrowserAction(action *corev1.BrowserAction) string { return action.String() }

func describeBrowserCheck(check *corev1.BrowserCheck) string { return check.String() }

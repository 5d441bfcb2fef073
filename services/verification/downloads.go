package verification

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	browserhostv1 "github.com/qamesh/qamesh/libs/gen/qamesh/browserhost/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/match"
	"github.com/qamesh/qamesh/libs/outcome"
)

// signatures gives what a file's first bytes must say, for the kinds that say it.
var signatures = map[string]string{
	"pdf": "application/pdf", "zip": "application/zip", "xlsx": "application/zip", "docx": "application/zip", "pptx": "application/zip",
	"png": "image/png", "jpg": "image/jpeg", "jpeg": "image/jpeg", "gif": "image/gif", "webp": "image/webp",
}

func extensionOf(file *browserhostv1.Download) string {
	return strings.ToLower(strings.TrimPrefix(path.Ext(file.GetName()), "."))
}

// sightDownload judges the last file that fits the name and type.
func sightDownload(check *corev1.BrowserCheck, facts *browserhostv1.Facts, negated bool) sighting {
	want := check.GetDownload()
	recent := keepIf(facts.GetDownloads(), func(file *browserhostv1.Download) bool { return file.GetAction() >= check.GetSinceAction() })
	pattern := "(?i)^" + strings.ReplaceAll(regexp.QuoteMeta(want.GetName()), `\*`, ".*") + `(\.\w+)?$`
	fitting := keepIf(recent, func(file *browserhostv1.Download) bool {
		named, _ := regexp.MatchString(pattern, file.GetName()) // A pattern that is not UTF-8 matches nothing.
		// A name that has its ending takes no other.
		named = named && (path.Ext(want.GetName()) == "" || strings.HasSuffix(want.GetName(), "*") || strings.EqualFold(path.Ext(want.GetName()), path.Ext(file.GetName())))
		return (want.GetName() == "" || named) && (len(want.GetExtensions()) == 0 || slices.Contains(want.GetExtensions(), extensionOf(file)))
	})
	if len(fitting) == 0 {
		seen := "No file was downloaded."
		if len(recent) > 0 {
			seen = "No such file was downloaded, only " + listFew(recent, func(file *browserhostv1.Download) string { return outcome.Quote(file.GetName()) }) + "."
		}
		if want.GetContains() != "" {
			return sighting{verdict: outcome.Fail("%s", seen)}
		}
		return sighting{seen: seen}
	}
	file := fitting[len(fitting)-1]
	name, firm := outcome.Quote(file.GetName()), file.GetAction() == facts.GetAction()
	signature := signatures[extensionOf(file)]
	switch {
	case negated && want.GetContains() == "":
		return sighting{holds: true, firm: true, seen: name + " was downloaded."}
	case !file.GetEnded():
		return sighting{verdict: outcome.Fail("The download of %s began, but did not finish.", name)}
	case file.GetFailure() != "":
		return sighting{verdict: outcome.Fail("The download of %s failed: %s.", name, file.GetFailure())}
	case file.GetElsewhere():
		return sighting{firm: firm, verdict: outcome.Advise(outcome.Error("%s was downloaded to the remote browser's machine, where it cannot be read.", name), "run this flow in the mode local")}
	case file.GetSize() == 0 && (want.GetContains() != "" || signature != ""):
		return sighting{verdict: outcome.Fail("%s was downloaded, but it is empty.", name)}
	case signature != "" && signature != file.GetMediaType():
		return sighting{verdict: outcome.Fail("%s was downloaded, but what it holds is %s.", name, file.GetMediaType())}
	case want.GetContains() == "":
		return sighting{holds: true, firm: firm, seen: fmt.Sprintf("%s was downloaded (%d bytes).", name, file.GetSize())}
	case file.Text == nil:
		return sighting{firm: firm, verdict: outcome.Advise(outcome.Error("%s is not a text file, so what it says cannot be read.", name), "check its name or its type")}
	case fileSays(file.GetText(), want.GetContains()):
		return sighting{holds: true, firm: firm, seen: fmt.Sprintf("%s contains %s.", name, outcome.Quote(want.GetContains()))}
	case file.GetCut():
		return sighting{firm: firm, verdict: outcome.Error("%s is not in the part of %s that was read, which is not all of it.", outcome.Quote(want.GetContains()), name)}
	}
	return sighting{seen: fmt.Sprintf("%s does not contain %s. It starts: %s", name, outcome.Quote(want.GetContains()), outcome.Quote(file.GetText()))}
}

// fileSays matches whole words, as on a page, but a comma may end a number: "1,200" may be two cells.
func fileSays(text, want string) bool {
	cells := strings.NewReplacer(",", " , ")
	return match.CompareText(cells.Replace(text), corev1.Operator_OPERATOR_CONTAINS, cells.Replace(want))
}

package kit

import (
	"cmp"
	"io"
	"mime"
	"net/http"
	"net/url"
	"strings"
	"unicode/utf8"

	gatewayv1 "github.com/qamesh/qamesh/libs/gen/qamesh/gateway/v1"
	"github.com/qamesh/qamesh/services/gateway/internal/call"
)

// A Form is what was sent.
type Form struct {
	url.Values
	Files map[string][]*gatewayv1.Upload
}

// mostValues is enough for the longest flow, and the largest suite.
const mostValues = 30_000

// ReadForm takes a body that is in memory. The standard library's way stops at 1,000 parts, and drops a file's folder.
func ReadForm(r *http.Request) (Form, error) {
	f := Form{url.Values{}, map[string][]*gatewayv1.Upload{}}
	parts, err := r.MultipartReader()
	for count := 0; err == nil; count++ {
		part, failure := parts.NextPart()
		if failure == io.EOF { //nolint:errorlint // A wrapped one means that the form was cut short.
			return f, nil
		} else if err = failure; err != nil {
			break
		} else if count == mostValues {
			return f, call.Invalid("", "the form has more than %d values", mostValues)
		}
		content, unread := io.ReadAll(part)
		_, about, unnamed := mime.ParseMediaType(part.Header.Get("Content-Disposition"))
		err = cmp.Or(unread, unnamed)
		switch name, isFile := about["filename"]; {
		case name != "":
			f.Files[about["name"]] = append(f.Files[about["name"]], &gatewayv1.Upload{Name: strings.ToValidUTF8(name, "_"), Content: content})
		case !utf8.Valid(content):
			return f, call.Invalid(about["name"], "it is not text")
		case !isFile:
			f.Add(about["name"], strings.ReplaceAll(string(content), "\r\n", "\n"))
		}
	}
	return f, call.Invalid("", "the form did not arrive whole; reload the page, with JavaScript on")
}

// At returns a value of a name that several rows have; "" if there is none.
func (f Form) At(name string, row int) string {
	if all := f.Values[name]; row < len(all) {
		return all[row]
	}
	return ""
}

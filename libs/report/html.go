package report

import (
	"bufio"
	"crypto/sha256"
	_ "embed" // the page's template and styles
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"strings"
)

// mediaBudget is how many bytes of a page may be screenshots and video,
// counted after base64.
const mediaBudget = 64 << 20

var (
	//go:embed page.html
	pageSource string
	//go:embed page.css
	pageStyles string
)

// WriteHTML writes one page that needs no script and no network. dir is the
// absolute folder that the page will be saved in.
//
// Up to 64 MiB of screenshots and video are embedded, starting with the flows
// that did not pass. The rest, and all other evidence, is linked relative to
// dir. Evidence that cannot be read is shown as missing.
func WriteHTML(w io.Writer, dir string, flows []Flow) error {
	if err := writePage(w, dir, flows, mediaBudget); err != nil {
		return fmt.Errorf("write HTML report: %w", err)
	}
	return nil
}

// Styles returns those of every report followed by more, and their hash for a content security policy.
func Styles(more string) (styles template.CSS, hash string) {
	// A browser hashes the styles after turning CRLF into LF.
	all := strings.ReplaceAll(pageStyles+more, "\r\n", "\n")
	sum := sha256.Sum256([]byte(all))
	return template.CSS(all), base64.StdEncoding.EncodeToString(sum[:])
}

func writePage(w io.Writer, dir string, flows []Flow, budget int64) error {
	out := bufio.NewWriter(w)
	styles, hash := Styles("")
	page, err := template.New("page").Funcs(template.FuncMap{
		"styles":     func() template.CSS { return styles },
		"stylesHash": func() string { return hash },
		"src":        func(f *evidenceFile) (template.URL, error) { return f.src(out) },
		"class":      Status.lower,
		"verdict":    Status.verdict,
		"duration":   shortDuration,
		"counted":    counted,
		"change":     Heal.change,
		"fate":       Heal.fate,
		"shellQuote": shellQuote,
	}).Parse(pageSource)
	if err != nil {
		return err
	}
	if err := page.Execute(out, pageViewOf(dir, flows, budget)); err != nil {
		return err
	}
	return out.Flush()
}

// shellQuote makes a path safe to paste into a POSIX shell.
func shellQuote(path string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./"
	if strings.Trim(path, plain) == "" {
		return path
	}
	return "'" + strings.ReplaceAll(path, "'", `'\''`) + "'"
}

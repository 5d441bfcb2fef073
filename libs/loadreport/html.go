package loadreport

import (
	"cmp"
	_ "embed" // the page's template and styles
	"fmt"
	"html/template"
	"io"

	performancev1 "github.com/qamesh/qamesh/libs/gen/qamesh/performance/v1"
	"github.com/qamesh/qamesh/libs/report"
)

var (
	//go:embed page.html
	pageSource string
	//go:embed page.css
	pageStyles string
)

// WriteHTML writes one page that needs no script and no network.
func WriteHTML(w io.Writer, r *performancev1.Report) error {
	styles, hash := report.Styles(pageStyles)
	page, err := template.New("page").Funcs(template.FuncMap{
		"styles":     func() template.CSS { return styles },
		"stylesHash": func() string { return hash },
		"columns":    func() []string { return Columns },
		"class": func(v performancev1.Verdict) string {
			return cmp.Or(map[performancev1.Verdict]string{passed: "pass", failed: "fail", unknown: "error"}[v], "skipped")
		},
		"word": Word, "number": Number, "title": Title, "name": Name, "rows": Rows, "sections": Sections, "charts": Charts,
	}).Parse(pageSource)
	if err == nil {
		err = page.Execute(w, r)
	}
	if err != nil {
		return fmt.Errorf("write HTML report: %w", err)
	}
	return nil
}

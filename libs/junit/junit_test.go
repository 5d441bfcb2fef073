package junit

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/qamesh/qamesh/libs/outcome"
)

func TestFilesAsRunnersWriteThem(t *testing.T) {
	const good, bad = `<testsuite><testcase name="a"/></testsuite>`, `<testsuite><testcase name="é"><failure message="no"/></testcase></testsuite>`
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(`<?xml version="1.0" encoding="UTF-16"?>` + bad)
	require.NoError(t, err)
	// Each file is a folder deeper than the last.
	for name, c := range map[string]struct {
		files []string
		want  string
	}{
		"nested folders":  {[]string{good, good, bad}, "STATUS_FAIL 1 of 3 tests failed"},
		"two reports":     {[]string{good + "\r\n<?xml version=\"1.0\"?>" + bad}, "STATUS_FAIL 1 of 2 tests failed"},
		"a mark":          {[]string{"\ufeff" + good + "\r\n"}, "STATUS_PASS 1 of 1"},
		"UTF-16":          {[]string{wide}, "The first is é"},
		"Latin-1":         {[]string{`<?xml version="1.0" encoding="ISO-8859-1"?>` + strings.Replace(bad, "é", "\xe9", 1)}, "The first is é"},
		"not run":         {[]string{`<testsuite><testcase status="notrun"/><testcase status="run" result="skipped"/></testsuite>`}, "STATUS_ERROR The command ran no test"},
		"only a status":   {[]string{`<testsuite><testcase/><testcase status="fail"/></testsuite>`}, "STATUS_FAIL 1 of 2"},
		"cut short":       {[]string{good + "\n<testsuite><testcase>"}, "line 2 is not well-formed"},
		"a bare password": {[]string{`<testsuite><testcase name="Roast&Brew42"/></testsuite>`}, "line 1 is not well-formed"},
		"empty":           {[]string{"\n"}, "it has no XML in it"},
	} {
		dir := t.TempDir()
		for depth, content := range c.files {
			folder := filepath.Join(dir, strings.Repeat("in/", depth))
			require.NoError(t, os.MkdirAll(folder, 0o700))
			require.NoError(t, os.WriteFile(filepath.Join(folder, "T.xml"), []byte(content), 0o600))
		}
		verdict, _ := Judge(filepath.Join(dir, "**", "*.xml"), nil, outcome.Pass(""), func(text string) string { return text })
		assert.Contains(t, verdict.GetStatus().String()+" "+verdict.GetDetail(), c.want, name)
		assert.NotContains(t, verdict.GetDetail(), "Brew42", name)
	}
}

package report

import (
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"strings"
)

// mediaTypes is fixed because mime.TypeByExtension differs between machines.
var mediaTypes = map[string]string{
	".png": "image/png", ".jpg": "image/jpeg", ".jpeg": "image/jpeg", ".webp": "image/webp",
	".mp4": "video/mp4", ".webm": "video/webm",
}

// evidenceFiles holds one evidenceFile for each path that a page mentions.
type evidenceFiles struct {
	dir    string
	byPath map[string]*evidenceFile
}

type evidenceFile struct {
	ID string
	// Rel is the path from the page's folder, or absolute if there is none.
	Rel     string
	Href    template.URL
	Missing bool
	// Shown is set once the page has drawn the file. Later mentions point there.
	Shown bool

	path      string
	size      int64
	mediaType string // empty unless the file is to be embedded
}

// get returns nil for an empty path.
func (files *evidenceFiles) get(path string) *evidenceFile {
	if f := files.byPath[path]; f != nil || path == "" {
		return f
	}
	f := &evidenceFile{ID: fmt.Sprintf("file-%d", len(files.byPath)+1), Rel: path, path: path}
	link := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}
	if rel, err := filepath.Rel(files.dir, path); err == nil {
		f.Rel, link = rel, url.URL{Path: filepath.ToSlash(rel)}
	}
	f.Href = template.URL(link.String())
	f.size, f.Missing = readableSize(path)
	files.byPath[path] = f
	return f
}

func readableSize(path string) (size int64, missing bool) {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return 0, true
	}
	file, err := os.Open(path)
	if err != nil {
		return 0, true
	}
	_ = file.Close()
	return info.Size(), false
}

// embed marks, in order, the files that fit the budget, and counts the others.
func (files *evidenceFiles) embed(paths []string, budget int64) (linked int) {
	seen := map[string]bool{}
	for _, path := range paths {
		f := files.get(path)
		if f == nil || f.Missing || seen[path] {
			continue
		}
		seen[path] = true
		mediaType := mediaTypes[strings.ToLower(filepath.Ext(path))]
		if cost := (f.size + 2) / 3 * 4; mediaType != "" && cost <= budget {
			f.mediaType = mediaType
			budget -= cost
		} else {
			linked++
		}
	}
	return linked
}

// src gives the value of a src attribute. An embedded file is streamed straight
// to page, which the template is also writing to, and the result is empty:
// returning the data would hold several copies of a whole video in memory.
func (f *evidenceFile) src(page io.Writer) (template.URL, error) {
	f.Shown = true
	if f.mediaType == "" {
		return f.Href, nil
	}
	file, err := os.Open(f.path)
	if err != nil {
		return f.Href, nil // removed since it was measured: not worth losing the report
	}
	defer func() { _ = file.Close() }()
	if _, err := fmt.Fprintf(page, "data:%s;base64,", f.mediaType); err != nil {
		return "", err
	}
	enc := base64.NewEncoder(base64.StdEncoding, page)
	if _, err := io.Copy(enc, io.LimitReader(file, f.size)); err != nil {
		return "", err
	}
	return "", enc.Close()
}

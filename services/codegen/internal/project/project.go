// Package project writes a program as the files of a Playwright or Selenium project.
package project

import (
	"bytes"
	"embed"
	"encoding/json"
	"io/fs"
	"regexp"
	"strings"
	"text/template"
	"time"

	codegenv1 "github.com/qamesh/qamesh/libs/gen/qamesh/codegen/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/services/codegen/internal/lower"
	"github.com/qamesh/qamesh/services/codegen/internal/program"
)

//go:embed runtime readme.md.tmpl
var embedded embed.FS

var (
	markdown = regexp.MustCompile("[\\\\`*_\\[\\]<>|&~$]")
	readme   = template.Must(template.New("readme.md.tmpl").Funcs(template.FuncMap{"cell": func(text string) string {
		return markdown.ReplaceAllString(strings.Join(strings.Fields(text), " "), `\$0`)
	}}).ParseFS(embedded, "readme.md.tmpl"))
)

// Commands returns those that install and run a project; nil if there is no such framework.
func Commands(framework codegenv1.Framework) []string {
	if t := targets[framework]; t != nil {
		return t.commands
	}
	return nil
}

// Write returns a project's files.
func Write(framework codegenv1.Framework, lowered lower.Result, timeout time.Duration) (files []*corev1.OutputFile, err error) {
	t, names := targets[framework], namespace{}
	add := func(path string, content []byte) {
		files = append(files, &corev1.OutputFile{Path: path, Content: content})
	}
	for _, file := range lowered.Files {
		add(t.print(file, names.take(wordsOf(file.Name, "flows"), snake)))
	}
	for _, folder := range t.runtime {
		err := fs.WalkDir(embedded, "runtime/"+folder, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			content, err := embedded.ReadFile(path)
			add(strings.TrimPrefix(path, "runtime/"+folder+"/"), content)
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	script, err := pageScript()
	if err != nil {
		return nil, err
	}
	add(t.script, script)
	settings, err := json.MarshalIndent(map[string]any{"baseUrl": lowered.BaseURL, "timeoutMs": timeout.Milliseconds()}, "", "  ")
	if err != nil {
		return nil, err
	}
	add(t.settings, append(settings, '\n'))
	var page bytes.Buffer
	err = readme.Execute(&page, struct {
		lower.Result
		Title, Script, Settings string
		Commands                []string
	}{lowered, t.title, t.script, t.settings, t.commands})
	add("README.md", page.Bytes())
	return files, err
}

func (t *target) print(file *program.File, name string) (path string, content []byte) {
	p := &printer{
		target: t, out: &strings.Builder{}, depth: t.depth, inFile: namespace{}, titles: namespace{},
		helpers: map[*program.Function]string{}, locals: map[*program.Local]string{}, used: map[string]bool{},
	}
	for _, function := range file.Functions {
		p.function(function)
	}
	path, head, tail := t.file(name, p.imports())
	return path, []byte(head + p.out.String() + tail)
}

var moduleSyntax = regexp.MustCompile(`(?m)^import .*\n+|^export `)

// pageScript joins the modules into one script, which does nothing in a page that has it already.
func pageScript() ([]byte, error) {
	script := []byte("(() => {\nif (window.__qa) return;\n")
	for _, name := range []string{"text", "settle", "names", "find", "look", "response", "judge", "main"} {
		module, err := embedded.ReadFile("runtime/page/" + name + ".js")
		if err != nil {
			return nil, err
		}
		script = append(append(script, '\n'), moduleSyntax.ReplaceAll(module, nil)...)
	}
	return append(script, "})()\n"...), nil
}

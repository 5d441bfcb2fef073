package redact

import (
	"archive/zip"
	"bufio"
	"bytes"
	"compress/flate"
	"crypto/sha1"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"
)

const resources = "resources/"

// FromTrace adds the tokens of a Playwright trace.
func (t Tokens) FromTrace(trace *zip.Reader) error {
	for _, file := range trace.File {
		if path.Ext(file.Name) != ".network" {
			continue
		}
		err := copyLines(io.Discard, file, func(event object) error {
			swapInExchange(event.object("snapshot"), t.note)
			return nil
		})
		if err != nil {
			return fmt.Errorf("%s: %w", file.Name, err)
		}
	}
	return nil
}

// Trace copies a Playwright trace. After an error, what was written must be thrown away.
func (e Evidence) Trace(dst io.Writer, trace *zip.Reader) error {
	t := tracing{Evidence: e, out: zip.NewWriter(dst), names: map[string]string{}, written: map[string]bool{}}
	t.out.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) { return flate.NewWriter(w, flate.BestSpeed) })
	// Resources come first, since the events must give their new names.
	for _, isResource := range []bool{true, false} {
		for _, file := range trace.File {
			if strings.HasPrefix(file.Name, resources) != isResource {
				continue
			}
			if err := t.copy(file); err != nil {
				return fmt.Errorf("%s: %w", file.Name, err)
			}
		}
	}
	return t.out.Close()
}

// A tracing is one trace being copied.
type tracing struct {
	Evidence
	out *zip.Writer
	// names holds the new name of each resource that changed.
	names   map[string]string
	written map[string]bool
}

func (t tracing) copy(file *zip.File) error {
	switch ext := path.Ext(file.Name); {
	case ext == ".stacks", t.Empty() && ext != ".network":
		return t.keep(file)
	case !strings.HasPrefix(file.Name, resources) && (ext == ".trace" || ext == ".network"):
		w, err := t.out.Create(file.Name)
		if err != nil {
			return err
		}
		return copyLines(w, file, t.event)
	}
	return t.resource(file)
}

func (t tracing) keep(file *zip.File) error {
	if t.written[file.Name] {
		return nil
	}
	t.written[file.Name] = true
	return t.out.Copy(file)
}

// resource names one that changes for its new content. The old name is a
// hash of the old, against which a password could be guessed.
func (t tracing) resource(file *zip.File) error {
	content, err := file.Open()
	if err != nil {
		return err
	}
	defer content.Close()
	data, err := io.ReadAll(content)
	if err != nil {
		return err
	}
	ext := path.Ext(file.Name)
	redacted, isSocket := t.socketLog(file)
	if !isSocket {
		redacted = t.body(data, ext == ".css")
	}
	if bytes.Equal(redacted, data) {
		return t.keep(file)
	}
	name := fmt.Sprintf("%s%x%s", resources, sha1.Sum(redacted), ext)
	if t.names[file.Name] = name; t.written[name] {
		return nil
	}
	t.written[name] = true
	w, err := t.out.Create(name)
	if err == nil {
		_, err = w.Write(redacted)
	}
	return err
}

// socketLog redacts a resource if it is the messages of a WebSocket.
func (t tracing) socketLog(file *zip.File) (redacted []byte, is bool) {
	var out bytes.Buffer
	is = path.Ext(file.Name) == ".jsonl" && copyLines(&out, file, func(message object) error {
		if len(message) != 4 || message["opcode"] == nil || message["data"] == nil {
			return errors.ErrUnsupported
		}
		return t.socketMessage(message)
	}) == nil
	return out.Bytes(), is
}

// copyLines copies JSON lines, each as edit leaves it.
func copyLines(dst io.Writer, file *zip.File, edit func(object) error) error {
	content, err := file.Open()
	if err != nil {
		return err
	}
	defer content.Close()
	for in := bufio.NewReader(content); ; {
		line, err := in.ReadBytes('\n')
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		if len(bytes.TrimSpace(line)) > 0 {
			event, err := decode(line)
			if err != nil {
				return err
			}
			if err := errors.Join(edit(event), encode(dst, event)); err != nil {
				return err
			}
		}
		if err != nil {
			return nil
		}
	}
}

func (t tracing) event(event object) error {
	rename := func(holder object, key string) {
		if name := t.names[holder.text(key)]; name != "" {
			holder[key] = name
		}
	}
	switch snapshot := event.object("snapshot"); event.text("type") {
	case "resource-snapshot":
		rename(snapshot.object("request").object("postData"), "_file")
		rename(snapshot.object("response").object("content"), "_file")
		return t.exchange(snapshot)
	case "frame-snapshot":
		for _, sheet := range snapshot.objects("resourceOverrides") {
			rename(sheet, "file")
		}
		t.record(snapshot, "html")
		t.node(snapshot["html"])
	case "console":
		for _, argument := range event.objects("args") {
			for key, value := range argument {
				argument[key] = t.InProse().data(value)
			}
		}
		t.InProse().record(event, "args")
	case "event":
		if params := event.object("params"); params["suggestedFilename"] != nil {
			params["suggestedFilename"] = t.Everywhere().String(params.text("suggestedFilename"))
		}
		t.InProse().record(event)
	case "after":
		// What a script returned is qamesh's reading of the page, which may hold a secret in pieces.
		if result := event.object("result"); result.object("value") != nil || t.masksCredentials && result["cookies"] != nil {
			delete(event, "result")
		}
		fallthrough
	default:
		if t.masksCredentials {
			delete(event.object("params"), "storageState")
		}
		t.record(event, "expression", "selector")
	}
	return nil
}

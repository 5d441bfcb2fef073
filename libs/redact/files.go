package redact

import (
	"archive/zip"
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path"
	"unicode/utf8"
)

// JSON copies JSON, or JSON lines, redacting inside string values only. Keys,
// numbers and layout stay as they are, so the result parses as before.
func (r Redactor) JSON(dst io.Writer, src io.Reader) error {
	if r.Empty() {
		_, err := io.Copy(dst, src)
		return err
	}
	in, out := bufio.NewReader(src), bufio.NewWriter(dst)
	for {
		between, err := in.ReadBytes('"')
		if errors.Is(err, io.EOF) {
			_, _ = out.Write(between) // Flush reports any error in writing.
			return out.Flush()
		} else if err != nil {
			return err
		}
		literal, err := readString(in)
		if err != nil {
			return fmt.Errorf("read a JSON string: %w", err)
		}
		if next, _ := in.Peek(1); string(next) != ":" {
			if literal, err = r.literal(literal); err != nil {
				return err
			}
		}
		_, _ = out.Write(between[:len(between)-1])
		_, _ = out.Write(literal)
	}
}

// readString reads the rest of a string whose opening quote has been read, and
// returns it with both quotes.
func readString(in *bufio.Reader) ([]byte, error) {
	literal := []byte{'"'}
	for {
		part, err := in.ReadBytes('"')
		if err != nil {
			return nil, err
		}
		literal = append(literal, part...)
		body := part[:len(part)-1]
		if backslashes := len(body) - len(bytes.TrimRight(body, `\`)); backslashes%2 == 0 {
			return literal, nil
		}
	}
}

func (r Redactor) literal(literal []byte) ([]byte, error) {
	var text string
	if err := json.Unmarshal(literal, &text); err != nil {
		return nil, err
	}
	if redacted := r.String(text); redacted != text {
		return json.Marshal(redacted)
	}
	return literal, nil
}

// Trace copies a Playwright trace archive, redacting its event logs and every
// resource that is text. Images and fonts are copied as they are.
func (r Redactor) Trace(dst io.Writer, src io.ReaderAt, size int64) error {
	if r.Empty() {
		_, err := io.Copy(dst, io.NewSectionReader(src, 0, size))
		return err
	}
	in, err := zip.NewReader(src, size)
	if err != nil {
		return err
	}
	out := zip.NewWriter(dst)
	for _, file := range in.File {
		if err := r.entry(out, file); err != nil {
			return fmt.Errorf("%s: %w", file.Name, err)
		}
	}
	return out.Close()
}

func (r Redactor) entry(out *zip.Writer, file *zip.File) error {
	content, err := file.Open()
	if err != nil {
		return err
	}
	defer content.Close()
	if ext := path.Ext(file.Name); ext == ".trace" || ext == ".network" {
		w, err := out.Create(file.Name)
		if err != nil {
			return err
		}
		return r.JSON(w, content)
	}
	data, err := io.ReadAll(content)
	if err != nil {
		return err
	}
	redacted := r.String(string(data))
	if binary := bytes.IndexByte(data, 0) >= 0 && !utf8.Valid(data); binary || redacted == string(data) {
		return out.Copy(file)
	}
	w, err := out.Create(file.Name)
	if err != nil {
		return err
	}
	_, err = io.WriteString(w, redacted)
	return err
}

package httpstep

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"mime"
	"mime/multipart"
	"net/textproto"
	"net/url"
	"path"
	"strings"
)

// asMultipart rewrites a form, in its order. A field that is named FIELD@FILE becomes a file of the type that its name shows.
func asMultipart(form string) (contentType string, body []byte, err error) {
	var out bytes.Buffer
	parts := multipart.NewWriter(&out)
	for pair := range strings.FieldsFuncSeq(form, func(r rune) bool { return r == '&' }) {
		key, written, _ := strings.Cut(pair, "=")
		writtenField, writtenFile, isFile := strings.Cut(key, "@")
		field, badField := url.QueryUnescape(writtenField)
		file, badFile := url.QueryUnescape(writtenFile)
		value, badValue := url.QueryUnescape(written)
		if cmp.Or(badField, badFile, badValue) != nil || strings.ContainsAny(field+file, "\r\n") {
			return "", nil, errors.New("the form has a % that starts no escape, or a line end in a name")
		}
		var part io.Writer
		if isFile {
			part, err = parts.CreatePart(textproto.MIMEHeader{
				"Content-Disposition": {multipart.FileContentDisposition(field, file)},
				"Content-Type":        {cmp.Or(mime.TypeByExtension(path.Ext(file)), "application/octet-stream")},
			})
		} else {
			part, err = parts.CreateFormField(field)
		}
		if err == nil {
			_, err = io.WriteString(part, value)
		}
		if err != nil {
			return "", nil, err
		}
	}
	err = parts.Close()
	return parts.FormDataContentType(), out.Bytes(), err
}

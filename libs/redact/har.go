package redact

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"regexp"
	"strings"
	"unicode/utf8"
)

// FromHAR adds the tokens of a HAR file.
func (t Tokens) FromHAR(src io.Reader) error {
	_, err := readHAR(src, func(entry object) error {
		swapInExchange(entry, t.note)
		return nil
	})
	return err
}

// HAR copies a HAR file, an entry a line. After an error, what was written must be thrown away.
func (e Evidence) HAR(dst io.Writer, src io.Reader) error {
	out := bufio.NewWriter(dst)
	_, _ = out.WriteString("{\"log\":{\"entries\":[\n") // Flush reports any error in writing.
	separator := ""
	rest, err := readHAR(src, func(entry object) error {
		_, _ = out.WriteString(separator)
		separator = ","
		return errors.Join(e.exchange(entry), encode(out, entry))
	})
	if err != nil {
		return err
	}
	_ = out.WriteByte(']')
	e.record(rest)
	for _, key := range []string{"version", "creator", "browser", "pages"} {
		if value, has := rest[key]; has {
			_, _ = out.WriteString(`,"` + key + `":`)
			err = errors.Join(err, encode(out, value))
		}
	}
	_, _ = out.WriteString("}}\n")
	return errors.Join(err, out.Flush())
}

// readHAR visits the entries one at a time, since each holds its bodies, and returns the rest of the log.
func readHAR(src io.Reader, visit func(object) error) (object, error) {
	in, rest := newDecoder(src), object{}
	expect := func(tokens ...json.Token) bool {
		for _, want := range tokens {
			if got, err := in.Token(); err != nil || got != want {
				return false
			}
		}
		return true
	}
	ok := expect(json.Delim('{'), "log", json.Delim('{'))
	for ok && in.More() {
		token, _ := in.Token() // An error comes again with the value.
		if key, _ := token.(string); key != "entries" {
			var value any
			ok = in.Decode(&value) == nil
			rest[key] = value
			continue
		}
		for ok = expect(json.Delim('[')); ok && in.More(); {
			var entry object
			if in.Decode(&entry) != nil {
				return nil, errMalformed
			}
			if err := visit(entry); err != nil {
				return nil, err
			}
		}
		ok = ok && expect(json.Delim(']'))
	}
	if !ok || !expect(json.Delim('}'), json.Delim('}')) {
		return nil, errMalformed
	}
	return rest, nil
}

// protocolHeader holds the protocol's own words and numbers.
var protocolHeader = regexp.MustCompile(`(?i)^(accept.*|connection|content-(encoding|length|type)|date|keep-alive|sec-(ch|fetch)-.*|user-agent)$`)

// exchange redacts one entry in place.
func (e Evidence) exchange(entry object) (err error) {
	request, response := entry.object("request"), entry.object("response")
	e.record(entry, "headers", "name", "content", "_webSocketMessages")
	for _, pairs := range [][]object{request.objects("queryString"), request.object("postData").objects("params"), request.objects("cookies"), response.objects("cookies")} {
		for _, pair := range pairs {
			pair["name"] = e.within(markup).String(pair.text("name"))
		}
	}
	e.acrossPairs(request, "queryString")
	e.acrossPairs(request.object("postData"), "params")
	for _, header := range append(request.objects("headers"), response.objects("headers")...) {
		if !protocolHeader.MatchString(header.text("name")) {
			header["name"], header["value"] = e.within(markup).String(header.text("name")), e.String(header.text("value"))
		}
	}
	if e.masksCredentials {
		swapInExchange(entry, mask)
	}
	if content := response.object("content"); content["text"] != nil {
		content["text"], err = e.embedded(content.text("text"), content.text("encoding") == "base64", strings.Contains(content.text("mimeType"), "css"))
	}
	for _, message := range entry.objects("_webSocketMessages") {
		err = errors.Join(err, e.socketMessage(message))
	}
	return err
}

// acrossPairs finds a value whose "&" or "=" was sent unescaped, and so has cut it into a query's pairs.
func (r Redactor) acrossPairs(holder object, key string) {
	// A pair with no value may have been sent with its "=" or without.
	for _, empty := range []string{"", "="} {
		var written []string
		for _, pair := range holder.objects(key) {
			if value := pair.text("value"); value == "" {
				written = append(written, pair.text("name")+empty)
			} else {
				written = append(written, pair.text("name")+"="+value)
			}
		}
		query := strings.Join(written, "&")
		if redacted := r.String(query); redacted != query {
			var pairs []any
			for pair := range strings.SplitSeq(redacted, "&") {
				name, value, _ := strings.Cut(pair, "=")
				pairs = append(pairs, map[string]any{"name": name, "value": value})
			}
			holder[key] = pairs
		}
	}
}

func (r Redactor) socketMessage(message object) (err error) {
	const binaryFrame = json.Number("2")
	message["data"], err = r.embedded(message.text("data"), message["opcode"] == binaryFrame, false)
	return err
}

func (r Redactor) embedded(text string, inBase64, styleSheet bool) (string, error) {
	if r.Empty() || !inBase64 {
		return string(r.body([]byte(text), styleSheet)), nil
	}
	data, err := base64.StdEncoding.DecodeString(text)
	return base64.StdEncoding.EncodeToString(r.body(data, styleSheet)), err
}

var media = regexp.MustCompile(`^(image|font|audio|video)/`)

// body redacts text or binary data, but leaves pictures, fonts and sound as they are.
func (r Redactor) body(data []byte, styleSheet bool) []byte {
	const largestUnpacked = 64 << 20
	switch kind := http.DetectContentType(data); {
	case r.Empty(), media.MatchString(kind) && !utf8.Valid(data):
		return data
	case styleSheet:
		r = r.within(markup)
	case kind == "application/x-gzip":
		// Telemetry, which repeats what was typed, is often packed by the page itself.
		packed, err := gzip.NewReader(bytes.NewReader(data))
		if err != nil {
			break
		}
		unpacked, _ := io.ReadAll(io.LimitReader(packed, largestUnpacked)) // What can be read of a broken one may still hold a secret.
		if redacted := r.String(string(unpacked)); redacted != string(unpacked) {
			var out bytes.Buffer
			w := gzip.NewWriter(&out)
			_, _ = io.WriteString(w, redacted) // A buffer takes everything.
			_ = w.Close()
			return out.Bytes()
		}
	}
	return []byte(r.String(string(data)))
}

package inbox

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/emersion/go-message"
	_ "github.com/emersion/go-message/charset" // Decodes every character set.
	"github.com/emersion/go-message/mail"
	"google.golang.org/protobuf/proto"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

const (
	// largestText bounds a message's text or HTML, and all that is read from it.
	largestText = 1 << 20
	mostParts   = 200
)

var recipientHeaders = []string{"To", "Cc", "Bcc", "Delivered-To", "X-Original-To"}

// Read returns what a person would see of a message. One that cannot be read whole says why in Unread.
func Read(raw io.Reader) *corev1.Mail {
	reader, err := mail.CreateReader(raw)
	if reader == nil {
		return &corev1.Mail{Unread: valid("it is not a message: " + err.Error())}
	}
	subject, _ := reader.Header.Subject() // What cannot be decoded is given as it is.
	from, _ := reader.Header.Text("From")
	m := &corev1.Mail{Subject: valid(subject), From: valid(from)}
	for _, name := range recipientHeaders {
		for _, value := range reader.Header.Values(name) {
			list, _ := mail.ParseAddressList(value) // One that is no list names nobody.
			for _, each := range list {
				if !slices.Contains(m.GetTo(), valid(each.Address)) {
					m.To = append(m.To, valid(each.Address))
				}
			}
		}
	}
	if err == nil {
		err = readParts(reader, m)
	}
	if err == nil && proto.Size(m) > 2*largestText {
		err = errTooLong
	}
	if err != nil {
		m.Body, m.Unshown, m.Links, m.Unread = "", "", nil, valid(err.Error())
	}
	return m
}

var errTooLong = fmt.Errorf("its text is longer than %d MiB", largestText>>20)

func valid(text string) string { return strings.ToValidUTF8(text, "\ufffd") }

func readParts(reader *mail.Reader, m *corev1.Mail) error {
	texts := map[string]string{}
	for count := 0; ; count++ {
		part, err := reader.NextPart()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		} else if count == mostParts {
			return fmt.Errorf("it has more than %d parts", mostParts)
		}
		var header message.Header
		switch h := part.Header.(type) {
		case *mail.InlineHeader:
			header = h.Header
		case *mail.AttachmentHeader:
			header = h.Header
		}
		kind, _, _ := header.ContentType() // With none, it is plain text.
		if name, _ := (&mail.AttachmentHeader{Header: header}).Filename(); name != "" {
			m.Attachments = append(m.Attachments, valid(name))
		} else if kind == "text/plain" || kind == "text/html" {
			text, err := io.ReadAll(io.LimitReader(part.Body, largestText+1))
			if err != nil {
				return err
			}
			if texts[kind] += valid(string(text)) + "\n"; len(texts[kind]) > largestText {
				return errTooLong
			}
		}
	}
	m.Body = strings.TrimSpace(strings.ReplaceAll(texts["text/plain"], "\r\n", "\n"))
	if markup := texts["text/html"]; strings.TrimSpace(markup) != "" {
		if err := readMarkup(markup, m); err != nil {
			return err
		}
	}
	addWrittenLinks(m)
	return nil
}

// WrittenLink matches an address that stands in a text.
var WrittenLink = regexp.MustCompile(`(?i)https?://[^\s<>"]*[^\s<>"'.,;:!?)\]]`)

// addWrittenLinks passes over an address that is only the words of a link to another.
func addWrittenLinks(m *corev1.Mail) {
	known := map[string]bool{}
	for _, link := range m.GetLinks() {
		known[link.GetUrl()], known[WrittenLink.FindString(link.GetText())] = true, true
	}
	for _, address := range WrittenLink.FindAllString(m.GetBody(), -1) {
		if !known[address] {
			known[address], m.Links = true, append(m.Links, &corev1.MailLink{Url: address})
		}
	}
}

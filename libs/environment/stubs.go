package environment

import (
	"encoding/json"
	"mime"
	"net/http"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/qamesh/qamesh/libs/address"
	"github.com/qamesh/qamesh/libs/document"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

const stubExample = "write: stub: [{ url: /api/rates, json: { eur: 1.1 } }]"

func (b *builder) stubs(list *document.Node) error {
	if !document.IsList(list) {
		return b.File.At(list, stubExample, "stub must be a list")
	}
	for _, node := range list.Content {
		route, err := b.stub(document.Resolve(node))
		if err != nil {
			return err
		}
		b.built.Routes = append(b.built.Routes, route)
	}
	return nil
}

func (b *builder) stub(node *document.Node) (*corev1.Route, error) {
	route, kind, bodies := &corev1.Route{Status: http.StatusOK}, "text/plain; charset=utf-8", 0
	body := func(read func(*document.Node) error) func(*document.Node) error {
		return func(n *document.Node) error {
			if bodies++; bodies > 1 {
				return b.File.At(n, "keep one of json, body and file", "the stub has two bodies")
			}
			return read(n)
		}
	}
	err := b.File.Fields(node, "a stub", readers{
		"url": b.into(&route.Pattern, "url"), "method": b.into(&route.Method, "method"), "content_type": b.into(&route.ContentType, "content_type"),
		"status": func(n *document.Node) error {
			status, err := strconv.Atoi(n.Value)
			if route.Status = uint32(status); err != nil || status < http.StatusOK || status > 599 {
				return b.File.At(n, "give a number from 200 to 599", "status cannot be %q", n.Value)
			}
			return nil
		},
		"body": body(func(n *document.Node) (err error) { route.Body, err = b.File.Text(n, "body"); return err }),
		"json": body(func(n *document.Node) error {
			var value any
			err := n.Decode(&value)
			text, unfit := json.Marshal(value)
			if written, is := value.(string); is && json.Valid([]byte(written)) {
				text = []byte(written)
			}
			if route.Body, kind = string(text), "application/json"; err != nil || unfit != nil {
				return b.File.At(n, "give it text keys", "the stub's json cannot be written as JSON")
			}
			return nil
		}),
		"file": body(func(n *document.Node) error {
			text, err := document.ReadText(n.Value)
			if route.Body = string(text); mime.TypeByExtension(filepath.Ext(n.Value)) != "" {
				kind = mime.TypeByExtension(filepath.Ext(n.Value))
			}
			return err
		}),
	})
	if err != nil {
		return nil, err
	} else if _, err := address.Pattern(route.GetPattern()); err != nil {
		return nil, b.File.At(node, stubExample, "the stub needs a url: %v", err)
	}
	if route.Method = strings.ToUpper(route.GetMethod()); route.GetContentType() == "" {
		route.ContentType = kind
	}
	return route, nil
}

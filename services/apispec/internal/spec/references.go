package spec

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"path"
	"strings"

	"github.com/go-openapi/jsonpointer"
	"google.golang.org/grpc/status"
)

// A Source returns the text at an address, or refuses to. A file's address is a path, and nothing else.
type Source func(ctx context.Context, at *url.URL) ([]byte, error)

// A node is a value, and the address of the file that it is in.
type node struct {
	value any
	in    *url.URL
}

func (n node) object() object { return as[object](n.value) }

func (n node) at(key string) node { return node{n.object()[key], n.in} }

func (n node) items() (items []node) {
	for _, item := range as[[]any](n.value) {
		items = append(items, node{item, n.in})
	}
	return items
}

type found struct {
	node
	err error
}

// references follows each $ref when it is needed, since the library's own loader gives up a whole document for one that dangles.
type references struct {
	load           func(*url.URL) ([]byte, error)
	files, targets map[string]found
	// faults has a line for each reference that leads nowhere, and dangling counts those whose file was read.
	faults   []Fault
	dangling int
}

var errCircle = errors.New("it leads only back to itself")

// follow returns the node itself if it is no reference.
func (r *references) follow(n node) (node, error) {
	ref, is := n.object()["$ref"].(string)
	if !is {
		return n, nil
	}
	name, _, _ := strings.Cut(ref, "?") // A query may hold a key.
	to, err := resolve(n.in, ref)
	if err != nil {
		return node{}, fmt.Errorf("the reference %q is not an address", name)
	} else if to.User != nil {
		name = to.Host + to.Path
	}
	key := to.String()
	if known, seen := r.targets[key]; seen {
		return known.node, known.err
	}
	explain := func(err error) error {
		return fmt.Errorf("the reference %q cannot be followed: %s", name, status.Convert(err).Message())
	}
	r.targets[key] = found{err: explain(errCircle)}
	target, err := r.find(to)
	if err != nil {
		r.faults, err = append(r.faults, Fault{"$ref " + name, errors.New(status.Convert(err).Message())}), explain(err)
	} else {
		target, err = r.follow(target)
	}
	r.targets[key] = found{target, err}
	return target, err
}

// resolve keeps a ".." that leaves the folder, so that the Source can refuse it.
func resolve(base *url.URL, ref string) (*url.URL, error) {
	file, pointer, _ := strings.Cut(ref, "#")
	to, err := url.Parse(file)
	switch {
	case err != nil:
		return nil, err
	case file == "":
		to = new(*base)
	case base.Host != "" || to.Scheme != "" || to.Host != "":
		to = base.ResolveReference(to)
	case path.IsAbs(to.Path):
		to = &url.URL{Path: to.Path}
	default:
		to = &url.URL{Path: path.Join(path.Dir(base.Path), to.Path)}
	}
	if to.Fragment, err = url.PathUnescape(pointer); err != nil {
		to.Fragment = pointer
	}
	return to, nil
}

func (r *references) find(to *url.URL) (node, error) {
	at := *to
	at.Fragment = ""
	file, read := r.files[at.String()]
	if !read {
		var text []byte
		if text, file.err = r.load(&at); file.err == nil {
			file.value, file.err = parse(text)
		}
		file.in = &at
		r.files[at.String()] = file
	}
	if file.err != nil {
		return node{}, file.err
	}
	pointer, err := jsonpointer.New(to.Fragment)
	if err != nil {
		return node{}, errors.New("what follows its # is not a JSON pointer")
	}
	value, _, err := pointer.Get(file.value)
	if err != nil || value == nil {
		r.dangling++
		return node{}, errors.New("there is nothing at that place")
	}
	return node{value, file.in}, nil
}

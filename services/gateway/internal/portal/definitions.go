package portal

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	"github.com/qamesh/qamesh/services/gateway/internal/catalog"
	"github.com/qamesh/qamesh/services/gateway/internal/portal/kit"
)

// Every kind of definition has the same five calls, named for it.

type definition = catalog.Definition

func blank[D definition]() D {
	var none D
	d, _ := none.ProtoReflect().Type().New().Interface().(D)
	return d
}

// invoke makes a call with the named fields of its request. pattern is its name, with %s for the kind.
func invoke[D definition](v *visit, pattern string, fields map[protoreflect.Name]any) (protoreflect.Message, error) {
	var none D
	kind := none.ProtoReflect().Descriptor()
	name := fmt.Sprintf(pattern, kind.Name())
	message := func(suffix string) protoreflect.Message {
		found, _ := protoregistry.GlobalTypes.FindMessageByName(kind.FullName().Parent().Append(protoreflect.Name(name + suffix))) // The pattern is one of the five.
		return found.New()
	}
	req, answer := message("Request"), message("Response")
	for field, value := range fields {
		if d, is := value.(D); is {
			req.Set(req.Descriptor().Fields().Get(0), protoreflect.ValueOfMessage(d.ProtoReflect()))
		} else {
			req.Set(req.Descriptor().Fields().ByName(field), protoreflect.ValueOf(value))
		}
	}
	service := req.Descriptor().ParentFile().Services().Get(0).FullName()
	return answer, v.API.Invoke(v.ctx, fmt.Sprintf("/%s/%s", service, name), req.Interface(), answer.Interface())
}

// only returns the definition that an answer has.
func only[D definition](answer protoreflect.Message, err error) (D, error) {
	d, _ := answer.Get(answer.Descriptor().Fields().Get(0)).Message().Interface().(D)
	return d, err
}

// fetch returns the current one for the revision 0.
func fetch[D definition](v *visit, id string, revision uint32) (D, error) {
	return only[D](invoke[D](v, "Get%s", map[protoreflect.Name]any{"id": id, "revision": revision}))
}

// store creates one that has no id.
func store[D definition](v *visit, d D) (D, error) {
	return only[D](invoke[D](v, map[bool]string{true: "Create%s", false: "Update%s"}[d.GetId() == ""], map[protoreflect.Name]any{"": d}))
}

// every returns all those of a kind, by name. It notes an error.
func every[D definition](v *visit) []D {
	kind := proto.MessageName(blank[D]())
	if known, is := v.definitions[kind].([]D); is {
		return known
	}
	all, err := everything(0, func(token string) (page []D, next string, err error) {
		answer, err := invoke[D](v, "List%ss", map[protoreflect.Name]any{"page_size": uint32(largestPage), "page_token": token})
		fields := answer.Descriptor().Fields()
		for list, i := answer.Get(fields.Get(0)).List(), 0; i < list.Len(); i++ {
			d, _ := list.Get(i).Message().Interface().(D)
			page = append(page, d)
		}
		return page, answer.Get(fields.ByName("next_page_token")).String(), err
	})
	slices.SortStableFunc(all, func(a, b D) int { return cmp.Compare(strings.ToLower(a.GetName()), strings.ToLower(b.GetName())) })
	v.note(err)
	v.definitions[kind] = all
	return all
}

func optionsOf[D definition](v *visit) func() []kit.Option {
	return func() (all []kit.Option) {
		for _, d := range every[D](v) {
			all = append(all, kit.Option{Value: d.GetId(), Label: d.GetName()})
		}
		return all
	}
}

// namesOf leaves out any that have gone.
func namesOf[D definition](v *visit, ids ...string) string {
	var names []string
	for _, id := range slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return id == "" }) {
		if at := slices.IndexFunc(every[D](v), func(d D) bool { return d.GetId() == id }); at >= 0 {
			names = append(names, every[D](v)[at].GetName())
		}
	}
	return strings.Join(names, ", ")
}

func filterOf[D definition](v *visit, name, noun string) kit.Filter {
	return kit.Filter{Name: name, Label: kit.Capital(noun), Options: append([]kit.Option{{Label: "Any " + noun}}, optionsOf[D](v)()...)}
}

// choose is a filter whose values are its words.
func choose(name, none string, words ...string) kit.Filter {
	f := kit.Filter{Name: name, Label: kit.Capital(name), Options: []kit.Option{{Label: none}}}
	for _, word := range words {
		f.Options = append(f.Options, kit.Option{Value: word, Label: kit.Capital(word)})
	}
	return f
}

func when(holds bool, word string) string {
	if holds {
		return word
	}
	return ""
}

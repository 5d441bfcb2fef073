package api

import (
	"context"
	"fmt"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// A Definition is a test case, a suite or the like. Each kind has the same five calls, named for it.
type Definition interface {
	proto.Message
	GetId() string
	GetName() string
	GetRevision() uint32
}

// Blank returns an empty message of a type.
func Blank[M proto.Message]() M {
	var none M
	m, _ := none.ProtoReflect().Type().New().Interface().(M)
	return m
}

// Kind is the name of its type.
func Kind[D Definition]() string { return string(Blank[D]().ProtoReflect().Descriptor().Name()) }

// invoke makes a call with the fields of its request, by their numbers from 1. pattern is its name, with %s for the kind.
func invoke[D Definition](ctx context.Context, c Client, pattern string, fields ...any) (protoreflect.Message, error) {
	name := fmt.Sprintf(pattern, Kind[D]())
	req, _ := Messages(name)
	for i, value := range fields {
		if d, is := value.(D); is {
			value = d.ProtoReflect()
		}
		req.ProtoReflect().Set(req.ProtoReflect().Descriptor().Fields().Get(i), protoreflect.ValueOf(value))
	}
	answer, err := c.Call(ctx, name, req)
	return answer.ProtoReflect(), err
}

func only[D Definition](answer protoreflect.Message, err error) (D, error) {
	d, _ := answer.Get(answer.Descriptor().Fields().Get(0)).Message().Interface().(D)
	return d, err
}

// Get returns the current one for the revision 0.
func Get[D Definition](ctx context.Context, c Client, id string, revision uint32) (D, error) {
	return only[D](invoke[D](ctx, c, "Get%s", id, revision))
}

// Save creates one that has no id, and else replaces the revision that it has.
func Save[D Definition](ctx context.Context, c Client, d D) (D, error) {
	return only[D](invoke[D](ctx, c, map[bool]string{true: "Create%s", false: "Update%s"}[d.GetId() == ""], d))
}

// Delete removes one.
func Delete[D Definition](ctx context.Context, c Client, id string) error {
	_, err := invoke[D](ctx, c, "Delete%s", id)
	return err
}

// All returns every one of a kind, oldest first.
func All[D Definition](ctx context.Context, c Client) ([]D, error) {
	return Everything(0, func(token string) (page []D, next string, err error) {
		answer, err := invoke[D](ctx, c, "List%ss", uint32(LargestPage), token)
		fields := answer.Descriptor().Fields()
		for list, i := answer.Get(fields.Get(0)).List(), 0; i < list.Len(); i++ {
			d, _ := list.Get(i).Message().Interface().(D)
			page = append(page, d)
		}
		return page, answer.Get(fields.Get(1)).String(), err
	})
}

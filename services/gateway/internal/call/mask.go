package call

import (
	"strings"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/fieldmaskpb"
)

// Changed returns a copy of old in which the fields of mask are those of given. With an empty mask, all are.
func Changed[M proto.Message](old, given M, mask *fieldmaskpb.FieldMask) (M, error) {
	if len(mask.GetPaths()) == 0 {
		return proto.CloneOf(given), nil
	}
	changed, given := proto.CloneOf(old), proto.CloneOf(given)
	for _, path := range mask.GetPaths() {
		if !copyField(changed.ProtoReflect(), given.ProtoReflect(), path) {
			return old, Invalid("update_mask", "there is no field %.100q", path)
		}
	}
	return changed, nil
}

func copyField(to, from protoreflect.Message, path string) bool {
	name, rest, nested := strings.Cut(path, ".")
	field := to.Descriptor().Fields().ByName(protoreflect.Name(name))
	switch {
	case field == nil:
		return false
	case nested && field.Message() != nil && field.Cardinality() != protoreflect.Repeated:
		return copyField(to.Mutable(field).Message(), from.Get(field).Message(), rest)
	case from.Has(field):
		to.Set(field, from.Get(field))
	default:
		to.Clear(field)
	}
	return true
}

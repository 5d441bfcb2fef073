package call

import (
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"time"

	"buf.build/go/protovalidate"
	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"
)

// Invalid refuses a request for one of its fields, which it names both in words and as a detail.
func Invalid(field, format string, args ...any) error {
	problem := strings.ToValidUTF8(fmt.Sprintf(format, args...), "")
	refusal, _ := status.New(codes.InvalidArgument, strings.TrimPrefix(field+": "+problem, ": ")).WithDetails( // Its code is not OK.
		&errdetails.BadRequest{FieldViolations: []*errdetails.BadRequest_FieldViolation{{Field: field, Description: problem}}})
	return refusal.Err()
}

// Validate applies the rules in a message's proto. within is the field that holds it; "" for a request.
func Validate(within string, m proto.Message) error {
	err := protovalidate.Validate(m, protovalidate.WithFailFast())
	if broken, is := errors.AsType[*protovalidate.ValidationError](err); is {
		first := broken.Violations[0].Proto
		return Invalid(strings.Trim(within+"."+protovalidate.FieldPathString(first.GetField()), "."), "%s", first.GetMessage())
	}
	return err
}

// Found turns the lack of a row into NOT_FOUND. What is another workspace's is not there either.
func Found(err error, what, id string) error {
	if errors.Is(err, sql.ErrNoRows) {
		return status.Errorf(codes.NotFound, "there is no %s %.100q", what, id)
	}
	return err
}

// Stale refuses a change that was made from an older revision than the current one, or names none.
func Stale(field string, given, current uint32) error {
	if given == 0 {
		return Invalid(field+".revision", "give the revision that the change was made from; the current one is %d", current)
	} else if given != current {
		return status.Errorf(codes.Aborted, "%s.revision: it has changed since revision %d, and is now at %d; read it again", field, given, current)
	}
	return nil
}

// TooFast refuses a call that may be made again after wait.
func TooFast(wait time.Duration, format string, args ...any) error {
	refusal, _ := status.Newf(codes.ResourceExhausted, format, args...).WithDetails(&errdetails.RetryInfo{RetryDelay: durationpb.New(wait)}) // Its code is not OK.
	return refusal.Err()
}

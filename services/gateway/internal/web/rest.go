package web

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/url"
	"reflect"
	"slices"
	"sync"
	"time"

	"github.com/grpc-ecosystem/grpc-gateway/v2/runtime"
	"github.com/grpc-ecosystem/grpc-gateway/v2/utilities"
	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/qamesh/qamesh/libs/api"
	"github.com/qamesh/qamesh/services/gateway/internal/accounts"
	rest "github.com/qamesh/qamesh/services/gateway/internal/rest/qamesh/gateway/v1"
)

var (
	asJSON = &codec{runtime.JSONPb{MarshalOptions: protojson.MarshalOptions{UseProtoNames: true, EmitDefaultValues: true}}}
	// forwarded holds the headers that a call is given, besides Authorization.
	forwarded = []string{"Cookie", accounts.CSRFHeader, accounts.WorkspaceHeader, idempotencyHeader, "Traceparent"}
	// The library has one parser for the whole process.
	parseQueries = sync.OnceFunc(func() { runtime.SetQueryParameterParser(&queryParser{})(nil) })
)

func newREST(ctx context.Context, self *grpc.ClientConn) (mux *runtime.ServeMux, err error) {
	parseQueries()
	mux = runtime.NewServeMux(
		runtime.WithMarshalerOption(runtime.MIMEWildcard, asJSON),
		runtime.WithIncomingHeaderMatcher(func(name string) (string, bool) { return name, slices.Contains(forwarded, name) }),
		runtime.WithOutgoingHeaderMatcher(func(string) (string, bool) { return "", false }),
		runtime.WithErrorHandler(func(_ context.Context, _ *runtime.ServeMux, _ runtime.Marshaler, w http.ResponseWriter, _ *http.Request, err error) {
			writeStatus(w, 0, status.Convert(err))
		}),
		runtime.WithRoutingErrorHandler(func(_ context.Context, _ *runtime.ServeMux, _ runtime.Marshaler, w http.ResponseWriter, _ *http.Request, code int) {
			writeStatus(w, code, status.New(codes.NotFound, "there is no such call; /api/openapi.json lists them"))
		}),
		runtime.WithDisablePathLengthFallback(), runtime.WithDisableHTTPMethodOverride())
	for _, register := range []func(context.Context, *runtime.ServeMux, *grpc.ClientConn) error{
		rest.RegisterWorkspaceServiceHandler, rest.RegisterTestServiceHandler, rest.RegisterPlanServiceHandler, rest.RegisterFileServiceHandler,
		rest.RegisterExecutionServiceHandler, rest.RegisterHealServiceHandler, rest.RegisterInsightServiceHandler, rest.RegisterWebhookServiceHandler,
		rest.RegisterGenerationServiceHandler, rest.RegisterEvidenceServiceHandler,
	} {
		err = cmp.Or(err, register(ctx, mux, self))
	}
	return mux, err
}

// writeStatus takes the HTTP status from the gRPC one, if code is 0.
func writeStatus(w http.ResponseWriter, code int, answer *status.Status) {
	for _, detail := range answer.Details() {
		if retry, is := detail.(*errdetails.RetryInfo); is {
			w.Header().Set("Retry-After", fmt.Sprint(math.Ceil(retry.GetRetryDelay().AsDuration().Seconds())))
		}
	}
	if answer.Code() == codes.Unauthenticated {
		w.Header().Set("WWW-Authenticate", "Bearer")
	}
	writeJSON(w, cmp.Or(code, runtime.HTTPStatusFromCode(answer.Code())), answer.Proto())
}

func writeJSON(w http.ResponseWriter, code int, value any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(code)
	_ = asJSON.NewEncoder(w).Encode(value) // The caller may have gone.
}

func (s *Server) refuse(w http.ResponseWriter, r *http.Request, err error) {
	writeStatus(w, 0, status.Convert(s.final(r.Context(), r.Pattern, err, nil)))
}

// readBody takes in the whole body within a time, and answers by itself if it cannot.
func readBody(w http.ResponseWriter, r *http.Request, largest int64) (ok bool) {
	if r.ContentLength == 0 {
		return true
	}
	var body []byte
	var err error = &http.MaxBytesError{}
	if r.ContentLength <= largest {
		// Without deadlines, the connection's own limits still hold.
		deadlines := http.NewResponseController(w)
		_ = deadlines.SetReadDeadline(time.Now().Add(time.Duration(largest/largestBody) * time.Minute))
		body, err = io.ReadAll(http.MaxBytesReader(w, r.Body, largest))
		_ = deadlines.SetReadDeadline(time.Time{})
	}
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		writeStatus(w, http.StatusRequestEntityTooLarge, status.Newf(codes.ResourceExhausted, "the body is larger than %d MiB", largest>>20))
	} else if err != nil {
		writeStatus(w, 0, status.New(codes.InvalidArgument, "the body did not arrive"))
	}
	r.Body = io.NopCloser(bytes.NewReader(bytes.TrimPrefix(body, []byte("\ufeff"))))
	return err == nil
}

// A codec writes protobuf's JSON, and reads it as api.DecodeJSON does.
type codec struct{ runtime.JSONPb }

func (*codec) NewDecoder(r io.Reader) runtime.Decoder {
	return runtime.DecoderFunc(func(into any) error {
		body, err := io.ReadAll(r)
		if err != nil || len(bytes.TrimSpace(body)) == 0 {
			return cmp.Or(err, io.EOF)
		}
		// A body that is one field of the request comes as a pointer to that.
		if field := reflect.ValueOf(into).Elem(); field.Kind() == reflect.Pointer {
			field.Set(reflect.New(field.Type().Elem()))
			into = field.Interface()
		}
		m, _ := into.(proto.Message)
		return api.DecodeJSON(body, m)
	})
}

// A queryParser refuses a name that is not known: a misspelt filter would otherwise list everything.
type queryParser struct{ runtime.DefaultQueryParser }

func (p *queryParser) Parse(into proto.Message, values url.Values, filter *utilities.DoubleArray) (err error) {
	fields := into.ProtoReflect().Descriptor().Fields()
	for name, given := range values {
		field := cmp.Or(fields.ByTextName(name), fields.ByJSONName(name))
		if field == nil {
			return fmt.Errorf("%.100s: there is no such parameter", name)
		} else if field.Enum() != nil {
			if given[0], err = api.EnumName(field.Enum(), name, given[0]); err != nil {
				return err
			}
		}
	}
	return p.DefaultQueryParser.Parse(into, values, filter)
}

package verification

import (
	"context"
	"image"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"

	"github.com/qamesh/qamesh/libs/blob"
	browserhostv1 "github.com/qamesh/qamesh/libs/gen/qamesh/browserhost/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	verificationv1 "github.com/qamesh/qamesh/libs/gen/qamesh/verification/v1"
	"github.com/qamesh/qamesh/libs/sight"
)

// stillPage is a host whose page never changes.
type stillPage struct{ grpc.ClientConnInterface }

func (stillPage) Invoke(_ context.Context, _ string, _, reply any, _ ...grpc.CallOption) (err error) {
	switch reply := reply.(type) {
	case *browserhostv1.ObserveResponse:
		reply.Page = &corev1.Page{}
	case *browserhostv1.PhotographResponse:
		reply.Png, err = sight.Encode(image.NewGray(image.Rect(0, 0, 9, 9)))
	}
	return err
}

func TestATaskThatComesAgainDoesNotPassOnTheBaselineThatItRecorded(t *testing.T) {
	s := server{Config: Config{Baselines: blob.NewFiles(t.TempDir())}, hosts: func(string) (grpc.ClientConnInterface, error) { return stillPage{}, nil }}
	compare := func(session string) corev1.Status {
		got, err := s.Compare(t.Context(), &verificationv1.CompareRequest{Session: &corev1.Session{Id: session}, Baseline: "page-1.png"})
		require.NoError(t, err)
		return got.GetOutcome().GetStatus()
	}
	assert.Equal(t, corev1.Status_STATUS_ERROR, compare("first/1"))
	assert.Equal(t, corev1.Status_STATUS_ERROR, compare("first/1"))
	assert.Equal(t, corev1.Status_STATUS_ERROR, compare("first/2"))
	assert.Equal(t, corev1.Status_STATUS_PASS, compare("second/1"))
}

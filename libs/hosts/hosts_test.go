package hosts

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"google.golang.org/grpc"

	browserhostv1 "github.com/qamesh/qamesh/libs/gen/qamesh/browserhost/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/match"
)

// clockPage is a host whose page changes each second, and has the time for its title.
type clockPage struct{ grpc.ClientConnInterface }

func (clockPage) Invoke(_ context.Context, _ string, args, reply any, _ ...grpc.CallOption) error {
	time.Sleep(min(time.Second, args.(*browserhostv1.ObserveRequest).GetWait().AsDuration()))
	reply.(*browserhostv1.ObserveResponse).Page = &corev1.Page{Title: time.Now().Format("05")}
	return nil
}

func TestAnAgentThatWasStalledLooksOnceMore(t *testing.T) {
	for stall, want := range map[time.Duration][]string{0: {"00", "01", "02"}, 10 * time.Second: {"00", "10"}} {
		synctest.Test(t, func(t *testing.T) {
			var seen []string
			assert.NoError(t, Dial(func(string) (grpc.ClientConnInterface, error) { return clockPage{}, nil }).Watch(t.Context(), nil, 2*time.Second, func(page *match.Page) bool {
				seen = append(seen, page.GetTitle())
				time.Sleep(stall)
				return false
			}))
			assert.Equal(t, want, seen)
		})
	}
}

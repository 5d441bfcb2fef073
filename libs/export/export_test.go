package export

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/qamesh/qamesh/libs/batch"
	codegenv1 "github.com/qamesh/qamesh/libs/gen/qamesh/codegen/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/intake"
)

func TestABaseURLWithAPasswordIsRefused(t *testing.T) {
	request := func(base string) error {
		var suite batch.Selection
		suite.Flows = []*corev1.Flow{{Name: "Home", BaseUrl: base, Steps: []*corev1.Step{{Text: "Go to /"}}}}
		_, _, err := Request(codegenv1.Framework_FRAMEWORK_UNSPECIFIED, suite, intake.Run{}, nil)
		return err
	}
	for _, base := range []string{"http://bob:s3cret@localhost:1", "http://bob:s3cret@${HOST}"} {
		err := request(base)
		require.ErrorContains(t, err, "holds a user name or password")
		assert.NotContains(t, err.Error(), "s3cret")
	}
	for _, base := range []string{"", "http://localhost:1", "${SITE}"} {
		assert.NoError(t, request(base), base)
	}
}

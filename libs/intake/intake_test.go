package intake

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	"github.com/qamesh/qamesh/libs/flow"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/secret"
)

type values = map[string]string

func TestSecretsBecomeReferences(t *testing.T) {
	key, err := secret.NewKey()
	require.NoError(t, err)
	for name, c := range map[string]struct {
		steps, want              []string
		named, variables, sealed values
		warns                    bool
	}{
		"a spelt-out password, wherever it stands": {
			steps:  []string{"Type 'Roast&Brew42' in Password", "Type Roast&Brew42 in 'Once more'"},
			want:   []string{"Type '${password_1}' in Password", "Type ${password_1} in 'Once more'"},
			sealed: values{"password_1": "Roast&Brew42"},
		},
		"a named secret that is also written out": {
			steps: []string{"Type 'tok-123456' in Token"}, named: values{"TOKEN": "tok-123456"},
			want: []string{"Type '${TOKEN}' in Token"}, sealed: values{"TOKEN": "tok-123456"},
		},
		"a variable that is used as a password": {
			steps: []string{"Type ${PW} in Password"}, variables: values{"PW": "swordfish"},
			want: []string{"Type ${PW} in Password"}, sealed: values{"PW": "swordfish"},
		},
		"a plain word that the flow does not otherwise use": {
			steps: []string{"Type 'admin' in Password", "Click Administration"},
			want:  []string{"Type '${password_1}' in Password", "Click Administration"}, sealed: values{"password_1": "admin"},
		},
		"a plain word that the flow needs": {
			steps: []string{"Type ${PW} in Password", "Click Admin"}, named: values{"PW": "admin"},
			want: []string{"Type ${PW} in Password", "Click Admin"}, sealed: values{}, warns: true,
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := &corev1.Flow{BaseUrl: "http://127.0.0.1"}
			for _, text := range c.steps {
				f.Steps = append(f.Steps, &corev1.Step{Text: text})
			}
			req, warnings, err := Run{Options: &corev1.RunOptions{Variables: c.variables}, Secrets: c.named, Sealer: key.Sealer}.Request(f)
			require.NoError(t, err)
			assert.Equal(t, c.want, flow.Texts(req.GetFlow()))
			assert.Equal(t, c.steps, flow.Texts(f), "the caller's flow is not changed")
			assert.Equal(t, c.warns, len(warnings) > 0)

			wire, err := proto.Marshal(req)
			require.NoError(t, err)
			opened := values{}
			for _, sealed := range req.GetOptions().GetSecrets() {
				opened[sealed.GetName()], err = key.Open(sealed)
				require.NoError(t, err)
				assert.NotContains(t, string(wire), opened[sealed.GetName()])
			}
			assert.Equal(t, c.sealed, opened)
		})
	}
}

func TestASecretInTheBaseURLBecomesAReference(t *testing.T) {
	key, err := secret.NewKey()
	require.NoError(t, err)
	run := Run{Options: &corev1.RunOptions{}, BaseURL: "http://127.0.0.1/?token=tok-123456", Secrets: values{"T": "tok-123456"}, Sealer: key.Sealer}
	req, _, err := run.Request(&corev1.Flow{Steps: []*corev1.Step{{Text: "Reload"}}})
	require.NoError(t, err)
	assert.Equal(t, "http://127.0.0.1/?token=⟦T⟧", req.GetFlow().GetBaseUrl())
}

func TestABaseURLIsNeededOnlyForRelativeAddresses(t *testing.T) {
	run := Run{Options: &corev1.RunOptions{Variables: values{"SITE": "http://127.0.0.1"}}}
	for first, needed := range map[string]bool{"Go to ${SITE}/a": false, "Go to http://127.0.0.1": false, "Go to /a": true, "Click Save": true} {
		_, _, err := run.Request(&corev1.Flow{Steps: []*corev1.Step{{Text: first}, {Text: "Reload"}}})
		assert.Equal(t, needed, err != nil, "%s: %v", first, err)
	}
}

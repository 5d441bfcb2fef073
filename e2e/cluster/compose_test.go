package cluster

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func settingsOf(entry string) (map[string]string, error) {
	services, err := readCompose([]byte("x: &shared {A: a, B: b}\nservices:\n  nats: {image: nats}\n  agent: {build: ., " + entry + "}"))
	if err != nil {
		return nil, err
	}
	return services["agent"].settings(map[string]string{"SET": "/set", "EMPTY": ""}, map[string]string{"QAMESH_NATS_URL": "here", "UNUSED": "here"})
}

func TestSettingsAreTheComposeFiles(t *testing.T) {
	got, err := settingsOf(`environment: {<<: *shared, B: "${SET}${UNSET}", C: "${EMPTY:-c} ${SET:-d} ${SET:?why}", QAMESH_NATS_URL: "nats://u:${SET}@nats:4222"}`)
	require.NoError(t, err)
	assert.Equal(t, map[string]string{"A": "a", "B": "/set", "C": "c /set /set", "QAMESH_NATS_URL": "here"}, got)
}

func TestWhatCannotBeMappedIsRefused(t *testing.T) {
	for entry, why := range map[string]string{
		`environment: {A: "${EMPTY:?why}"}`:                  "EMPTY is not set",
		`environment: {A: "${SET:-${EMPTY}}"}`:               "are understood",
		`environment: {A: "$SET"}`:                           "are understood",
		`environment: {A: "http://mail"}`:                    "cannot be mapped",
		`environment: {A: "mail:25"}`:                        "cannot be mapped",
		`environment: {A: "${SET:-/etc/ca.pem}"}`:            "cannot be mapped",
		`environment: {QAMESH_ADVERTISE: agent}`:             "cannot be mapped",
		`command: [serve, --data-dir=/data]`:                 "cannot be mapped",
		`environment: {QAMESH_NATS_URL: "nats://bus:4222"}`:  "does not point to the service nats",
		`environment: {QAMESH_REDIS_URL: "redis://redis:1"}`: "does not point to the service redis",
		`env_file: more.env`:                                 "env_file",
	} {
		_, err := settingsOf(entry)
		assert.ErrorContains(t, err, why, entry)
	}
}

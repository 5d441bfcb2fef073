package deploy

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
)

// secrets runs env.sh, and returns its file and what that holds.
func secrets(t *testing.T) (file string, values map[string]string) {
	file, values = filepath.Join(t.TempDir(), "env"), map[string]string{}
	_, err := run(t, "sh", nil, "deploy/env.sh", file)
	require.NoError(t, err)
	for line := range strings.FieldsSeq(read(t, file)) {
		name, value, _ := strings.Cut(line, "=")
		values[name] = value
	}
	require.NotEmpty(t, values)
	return file, values
}

func composeConfig(t *testing.T, file string, env ...string) (string, error) {
	return run(t, "docker-compose", env, "--file", "docker-compose.yml", "--env-file", file, "config", "--format", "json")
}

func containers(t *testing.T, file string, env ...string) map[string]gjson.Result {
	config, err := composeConfig(t, file, env...)
	require.NoError(t, err)
	return gjson.Get(config, "services").Map()
}

func TestComposeRunsEachServiceAndEachEdge(t *testing.T) {
	t.Parallel()
	file, _ := secrets(t)
	all := containers(t, file, "BROWSER_SLOTS=7")
	require.ElementsMatch(t, append(services(t), "nats", "postgres", "redis", "s3", "jaeger"), slices.Collect(maps.Keys(all)))

	for name, c := range all {
		assert.NotEmpty(t, c.Get("healthcheck.test").Array(), name)
		for _, port := range c.Get("ports").Array() {
			assert.Equal(t, "127.0.0.1", port.Get("host_ip").Str, name)
		}
	}
	for _, name := range []string{"nats", "postgres", "s3"} {
		assert.Equal(t, name, all[name].Get(`volumes.#(type=="volume").source`).Str, "its data must outlast it")
	}
	for _, name := range services(t) {
		c, target := all[name], "slim"
		if name == "browser-host" || name == "video" {
			target = "browser"
		}
		assert.Equal(t, []string{"serve", name}, texts(c.Get("command")))
		assert.Equal(t, target, c.Get("build.target").Str, name)
		assert.True(t, c.Get("read_only").Bool(), name)
		assert.False(t, c.Get("user").Exists(), "%s overrides the image's user", name)
		assert.Contains(t, texts(c.Get("healthcheck.test")), "http://"+c.Get("environment.QAMESH_OPS_LISTEN").Str+"/readyz", name)
		assert.Equal(t, c.Get("environment.QAMESH_DATABASE_URL").Exists(), c.Get("networks.database").Exists(), name)
		assert.Greater(t, duration(t, c.Get("stop_grace_period").Str), duration(t, c.Get("environment.QAMESH_DRAIN").Str), name)
	}
	assert.Equal(t, "7", all["browser-host"].Get("environment.QAMESH_WORKERS").Str)
}

func duration(t *testing.T, text string) time.Duration {
	d, err := time.ParseDuration(text)
	require.NoError(t, err)
	return d
}

func TestComposeRefusesToStartWithoutAnyOneSecret(t *testing.T) {
	t.Parallel()
	file, values := secrets(t)
	for name := range values {
		_, err := composeConfig(t, file, name+"=")
		assert.ErrorContains(t, err, name+" is missing a value: run deploy/env.sh")
	}
}

var secretName = regexp.MustCompile(`PASSWORD|TOKEN|KEY|AUTH|(NATS|REDIS|DATABASE)_URL`)

func TestComposeHasNoPasswordOfItsOwn(t *testing.T) {
	t.Parallel()
	file, values := secrets(t)
	random := strings.Join(slices.Collect(maps.Values(values)), "|")
	made := regexp.MustCompile(strings.ReplaceAll(random, "+", `\+`))
	all := containers(t, file)
	for name, c := range all {
		for setting, value := range c.Get("environment").Map() {
			if secretName.MatchString(setting) && value.Str != "" {
				assert.Regexp(t, made, value.Str, "%s of %s", setting, name)
			}
		}
	}
	assert.Subset(t, texts(all["redis"].Get("command")), []string{"--requirepass", values["REDIS_PASSWORD"]})
	assert.Equal(t, values["S3_SECRET_KEY"], all["s3"].Get("environment.AWS_SECRET_ACCESS_KEY").Str, "without keys, it lets anyone in")
}

func TestAServiceGetsOnlyTheSecretsThatItNeeds(t *testing.T) {
	t.Parallel()
	file, _ := secrets(t)
	all := containers(t, file)
	for setting, want := range map[string][]string{
		"QAMESH_NATS_URL":        services(t),
		"QAMESH_REDIS_URL":       services(t),
		"QAMESH_RPC_TOKEN":       services(t),
		"QAMESH_DATABASE_URL":    {"gateway", "coordinator"},
		"SANDBOX_API_KEY":        {"browser-host"},
		"QAMESH_SEALING_KEY":     {"gateway", "browser-host", "ticket", "figma"},
		"QAMESH_ENCRYPTION_KEYS": {"gateway"},
		"AWS_SECRET_ACCESS_KEY":  {"gateway", "coordinator", "browser-host", "verification", "testgen", "ticket", "figma", "apispec", "video", "codegen", "performance"},
	} {
		got := slices.DeleteFunc(services(t), func(name string) bool { return !all[name].Get("environment." + setting).Exists() })
		assert.ElementsMatch(t, want, got, setting)
	}
	assert.False(t, all["browser-host"].Get("environment.ANTHROPIC_API_KEY").Exists())
	assert.False(t, all["gateway"].Get("environment.ANTHROPIC_API_KEY").Exists())
}

func TestSecretsAreRandomPrivateAndNeverReplaced(t *testing.T) {
	t.Parallel()
	file, first := secrets(t)
	_, second := secrets(t)
	for name, value := range first {
		assert.NotEqual(t, value, second[name], name)
	}
	info, err := os.Stat(file)
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o600), info.Mode().Perm())

	before := read(t, file)
	_, err = run(t, "sh", nil, "deploy/env.sh", file)
	require.NoError(t, err)
	assert.Equal(t, before, read(t, file))
}

// Its versions differ in how they list files.
func TestComposeRunsTheSeaweedFSThatIsTested(t *testing.T) {
	t.Parallel()
	file, _ := secrets(t)
	_, version, _ := strings.Cut(containers(t, file)["s3"].Get("image").Str, ":")
	assert.Contains(t, read(t, root+"scripts/servers.sh"), "seaweedfs="+version+" ")
}

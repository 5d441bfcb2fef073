package deploy

import (
	"encoding/json"
	"errors"
	"io"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	"go.yaml.in/yaml/v3"
)

const (
	chart = "deploy/helm/qamesh"
	// everything turns on each optional part.
	everything = "--values=e2e/deploy/testdata/everything.yaml"
)

func template(t *testing.T, args ...string) (string, error) {
	return run(t, "helm", nil, append([]string{"template", "qa", chart, "--namespace=tests"}, args...)...)
}

// render returns the chart's objects by kind, and then by service.
func render(t *testing.T, args ...string) map[string]map[string]gjson.Result {
	text, err := template(t, args...)
	require.NoError(t, err)
	all := map[string]map[string]gjson.Result{}
	for documents := yaml.NewDecoder(strings.NewReader(text)); ; {
		var document map[string]any
		err := documents.Decode(&document)
		if errors.Is(err, io.EOF) {
			return all
		}
		require.NoError(t, err)
		data, err := json.Marshal(document)
		require.NoError(t, err)
		object := gjson.ParseBytes(data)
		kind, name := object.Get("kind").Str, strings.TrimPrefix(object.Get("metadata.name").Str, "qa-qamesh-")
		if all[kind] == nil {
			all[kind] = map[string]gjson.Result{}
		}
		require.NotContains(t, all[kind], name, kind)
		all[kind][name] = object
	}
}

func container(deployment gjson.Result) gjson.Result {
	return deployment.Get("spec.template.spec.containers.0")
}

func setting(deployment gjson.Result, name string) gjson.Result {
	return container(deployment).Get(`env.#(name=="` + name + `")`)
}

func TestTheChartPassesLint(t *testing.T) {
	t.Parallel()
	for _, values := range []string{"--values=" + chart + "/values.yaml", everything} {
		_, err := run(t, "helm", nil, "lint", "--strict", chart, values)
		assert.NoError(t, err)
	}
}

func TestEachServiceHasADeploymentABudgetAndAPolicy(t *testing.T) {
	t.Parallel()
	all := render(t)
	require.ElementsMatch(t, services(t), slices.Collect(maps.Keys(all["Deployment"])))
	for name, deployment := range all["Deployment"] {
		pod, c := deployment.Get("spec.template.spec"), container(deployment)
		assert.Equal(t, []string{"serve", name}, texts(c.Get("args")))
		assert.Equal(t, name == "browser-host" || name == "video", strings.HasPrefix(c.Get("image").Str, "qamesh-browser:"), name)
		assert.Positive(t, deployment.Get("spec.replicas").Int(), name)
		assert.Contains(t, all["ServiceAccount"], strings.TrimPrefix(pod.Get("serviceAccountName").Str, "qa-qamesh-"))

		assert.True(t, pod.Get("securityContext.runAsNonRoot").Bool(), name)
		assert.Positive(t, pod.Get("securityContext.runAsUser").Int(), name)
		assert.JSONEq(t, `{"allowPrivilegeEscalation": false, "readOnlyRootFilesystem": true, "capabilities": {"drop": ["ALL"]}}`, c.Get("securityContext").Raw, name)

		for probe, path := range map[string]string{"startupProbe": "/healthz", "livenessProbe": "/healthz", "readinessProbe": "/readyz"} {
			assert.JSONEq(t, `{"path": "`+path+`", "port": "ops"}`, c.Get(probe+".httpGet").Raw, name)
		}
		for port, variable := range map[string]string{"ops": "QAMESH_OPS_LISTEN", "api": "QAMESH_LISTEN"} {
			assert.Equal(t, "0.0.0.0:"+c.Get(`ports.#(name=="`+port+`").containerPort`).String(), setting(deployment, variable).Get("value").Str, name)
		}
		assert.Greater(t, pod.Get("terminationGracePeriodSeconds").Float(), duration(t, setting(deployment, "QAMESH_DRAIN").Get("value").Str).Seconds(), name)

		selector := deployment.Get("spec.selector.matchLabels")
		assert.Equal(t, name, selector.Map()["app.kubernetes.io/component"].Str)
		assert.Subset(t, deployment.Get("spec.template.metadata.labels").Value(), selector.Value(), name)
		assert.Equal(t, selector.Raw, all["PodDisruptionBudget"][name].Get("spec.selector.matchLabels").Raw, name)
		assert.Equal(t, selector.Raw, all["NetworkPolicy"][name].Get("spec.podSelector.matchLabels").Raw, name)
	}
	assert.Equal(t, all["Deployment"]["gateway"].Get("spec.selector.matchLabels").Raw, all["Service"]["gateway"].Get("spec.selector").Raw)
	assert.NotContains(t, all, "ScaledObject", "a cluster without KEDA would refuse it")
}

func TestOnlyTheGatewayIsOpenToOthers(t *testing.T) {
	t.Parallel()
	policies := render(t)["NetworkPolicy"]
	callers := func(name string) []string {
		return texts(policies[name].Get("spec.ingress.#(ports.0.port==7000).from.0.podSelector.matchExpressions.0.values"))
	}
	for _, name := range services(t) {
		assert.Contains(t, texts(policies[name].Get("spec.policyTypes")), "Ingress", name)
		for _, rule := range policies[name].Get("spec.ingress").Array() {
			assert.Equal(t, rule.Get("ports").Raw == `[{"port":8080}]`, len(rule.Get("from").Array()) == 0, "%s: %s", name, rule)
		}
	}
	assert.True(t, policies["gateway"].Get("spec.ingress.#(ports.0.port==8080)").Exists())
	assert.Equal(t, []string{"gateway"}, callers("coordinator"))
	assert.ElementsMatch(t, append(agents(t), "gateway", "coordinator"), callers("browser-host"))

	host := policies["browser-host"].Get("spec")
	assert.Contains(t, texts(host.Get("policyTypes")), "Egress")
	assert.Contains(t, texts(host.Get(`egress.1.to.#(ipBlock.cidr=="0.0.0.0/0").ipBlock.except`)), "169.254.0.0/16")
}

func TestTheChartHoldsNoSecret(t *testing.T) {
	t.Parallel()
	all := render(t, everything)
	assert.NotContains(t, all, "Secret")
	for _, name := range services(t) {
		for _, variable := range container(all["Deployment"][name]).Get("env").Array() {
			if secretName.MatchString(variable.Get("name").Str) && !strings.HasPrefix(variable.Get("value").Str, "/etc/qamesh/") {
				assert.Equal(t, "keys", variable.Get("valueFrom.secretKeyRef.name").Str, "%s: %s", name, variable)
			}
		}
	}
}

func TestGRPCNeedsATokenUnlessItHasCertificates(t *testing.T) {
	t.Parallel()
	optional := func(deployment gjson.Result) string {
		return setting(deployment, "QAMESH_RPC_TOKEN").Get("valueFrom.secretKeyRef.optional").Raw
	}
	assert.Equal(t, "false", optional(render(t)["Deployment"]["rca"]))

	deployment := render(t, everything)["Deployment"]["rca"]
	assert.Equal(t, "true", optional(deployment))
	var mounted []string
	for _, mount := range container(deployment).Get("volumeMounts").Array() {
		for _, file := range texts(deployment.Get(`spec.template.spec.volumes.#(name=="` + mount.Get("name").Str + `").secret.items.#.path`)) {
			mounted = append(mounted, mount.Get("mountPath").Str+"/"+file)
		}
	}
	for _, name := range []string{"RPC_CERT", "RPC_KEY", "RPC_CA", "NATS_CREDS", "NATS_CA", "NATS_CERT", "NATS_KEY"} {
		assert.Contains(t, mounted, setting(deployment, "QAMESH_"+name).Get("value").Str, name)
	}
}

// The cluster tests run compose's settings, so this is what ties the chart to the binary.
func TestTheChartGivesEachServiceTheSettingsOfCompose(t *testing.T) {
	t.Parallel()
	file, _ := secrets(t)
	composed, deployments := containers(t, file), render(t, everything, "--set=files.rpcTLS=,files.natsCreds=,files.natsCA=,files.natsTLS=")["Deployment"]
	for _, name := range services(t) {
		want := composed[name].Get("environment").Map()
		got := texts(container(deployments[name]).Get("env.#.name"))
		if _, set := want["QAMESH_WORKERS"]; !set {
			got = slices.DeleteFunc(got, func(each string) bool { return each == "QAMESH_WORKERS" })
		}
		assert.ElementsMatch(t, append(slices.Collect(maps.Keys(want)), "QAMESH_ADVERTISE"), got, name)
		assert.Equal(t, want["QAMESH_LOG_LEVEL"].Str, setting(deployments[name], "QAMESH_LOG_LEVEL").Get("value").Str, name)
	}
}

func TestANewAgentIsOneLineOfValues(t *testing.T) {
	t.Parallel()
	all := render(t, everything, `--set-json=services.test-data={}`)
	for _, kind := range []string{"Deployment", "PodDisruptionBudget", "NetworkPolicy", "ScaledObject"} {
		assert.Contains(t, all[kind], "test-data", kind)
	}
	assert.Contains(t, all["NetworkPolicy"]["browser-host"].Get("spec.ingress").Raw, `"test-data"`)
}

func TestAServiceOverridesTheDefaultsEvenWithZero(t *testing.T) {
	t.Parallel()
	deployments := render(t, "--set=defaults.replicas=3,services.rca.replicas=0")["Deployment"]
	for name, want := range map[string]string{"rca": "0", "healing": "3", "gateway": "2"} {
		assert.Equal(t, want, deployments[name].Get("spec.replicas").Raw, name)
	}
}

func TestTheChartRefusesValuesThatCannotWork(t *testing.T) {
	t.Parallel()
	for value, want := range map[string]string{
		"keda.nats.monitoringEndpoint=":   "keda.nats.monitoringEndpoint is needed",
		"ingress.host=":                   "ingress.host is needed",
		"services.rca.replicas=0":         "services.rca: with KEDA, replicas must be from 1 to maxReplicas",
		"services.rca.replica=2":          "'replica' not allowed",
		"defaults.env.QAMESH_DRAIN=10min": "QAMESH_DRAIN",
	} {
		_, err := template(t, everything, "--set="+value)
		assert.ErrorContains(t, err, want, value)
	}
}

package deploy

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEachImageEndsAsTheUserThatTheChartNames(t *testing.T) {
	t.Parallel()
	user := render(t)["Deployment"]["gateway"].Get("spec.template.spec.securityContext.runAsUser").String()
	for _, target := range []string{"slim", "browser"} {
		_, stage, found := strings.Cut(read(t, root+"deploy/Dockerfile"), " AS "+target+"\n")
		require.True(t, found, target)
		stage, _, _ = strings.Cut(stage, "\nFROM ")
		assert.Equal(t, []string{"USER " + user}, regexp.MustCompile(`(?m)^USER \w+`).FindAllString(stage, -1), target)
	}
}

func TestImagesAreBuiltWithTheGoOfTheModule(t *testing.T) {
	version := regexp.MustCompile(`(?m)^go (\d+\.\d+)`).FindStringSubmatch(read(t, root+"go.mod"))[1]
	assert.Contains(t, read(t, root+"deploy/Dockerfile"), " golang:"+version+"-")
}

package verification

import (
	"cmp"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/qamesh/qamesh/libs/address"
	"github.com/qamesh/qamesh/libs/digest"
	browserhostv1 "github.com/qamesh/qamesh/libs/gen/qamesh/browserhost/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// What the browser measured, as findings.

const (
	critical = corev1.Severity_SEVERITY_CRITICAL
	high     = corev1.Severity_SEVERITY_HIGH
	medium   = corev1.Severity_SEVERITY_MEDIUM
	low      = corev1.Severity_SEVERITY_LOW

	// mostOfAKind bounds the findings for requests, and those for the console.
	mostOfAKind = 20
)

var (
	impacts = map[string]corev1.Severity{"critical": critical, "serious": high, "moderate": medium, "minor": low}
	// ownRules are those of the host's script.
	ownRules = map[string]*corev1.Finding{
		"overflow":     {Severity: medium, Category: corev1.Category_CATEGORY_UI, Title: "The page overflows the viewport sideways"},
		"overlap":      {Severity: medium, Category: corev1.Category_CATEGORY_UI, Title: "Text or controls overlap"},
		"clipped-text": {Severity: low, Category: corev1.Category_CATEGORY_UI, Title: "Text overflows its box and is cut off"},
		"tap-target":   {Severity: low, Category: corev1.Category_CATEGORY_UX, Title: "A tap target is too small: under 24 pixels"},
		"broken-image": {Severity: medium, Category: corev1.Category_CATEGORY_FUNCTIONAL, Title: "An image is broken"},
	}
	criterion = regexp.MustCompile(`^wcag(\d)(\d)(\d+)$`)
)

func measured(defects []*browserhostv1.Defect, facts *browserhostv1.Facts, url string) (flaws []flaw) {
	var images []string
	for _, defect := range defects {
		flaws = append(flaws, fromDefect(defect))
		for _, instance := range defect.GetInstances() {
			if defect.GetRule() == "broken-image" {
				images = append(images, instance.GetDetail())
			}
		}
	}
	// Only what this document has done counts.
	since := uint32(0)
	for _, x := range facts.GetExchanges() {
		if x.GetResource() == browserhostv1.Resource_RESOURCE_PAGE {
			since = x.GetAction()
		}
	}
	var requests, errors []flaw
	for _, x := range facts.GetExchanges() {
		if x.GetAction() >= since && hasFailed(x) && !slices.Contains(images, x.GetUrl()) && !strings.HasSuffix(x.GetUrl(), "/favicon.ico") {
			requests = append(requests, fromRequest(x, url))
		}
	}
	for _, entry := range facts.GetConsoleErrors() {
		if entry.GetAction() >= since {
			errors = append(errors, fromConsole(entry))
		}
	}
	return slices.Concat(flaws, gravest(requests), gravest(errors))
}

func gravest(flaws []flaw) []flaw {
	slices.SortStableFunc(flaws, func(a, b flaw) int {
		return cmp.Or(cmp.Compare(a.GetSeverity(), b.GetSeverity()), strings.Compare(a.GetDescription(), b.GetDescription()))
	})
	flaws = slices.CompactFunc(flaws, func(a, b flaw) bool { return a.GetDescription() == b.GetDescription() })
	return flaws[:min(mostOfAKind, len(flaws))]
}

func hasFailed(x *browserhostv1.Exchange) bool {
	return !x.GetCancelled() && (x.GetStatus() >= http.StatusBadRequest || x.GetFailure() != "")
}

func fromDefect(defect *browserhostv1.Defect) flaw {
	own := cmp.Or(ownRules[defect.GetRule()], &corev1.Finding{
		Severity: cmp.Or(impacts[defect.GetImpact()], medium), Category: corev1.Category_CATEGORY_ACCESSIBILITY, Title: defect.GetHelp(),
	})
	f := flaw{Finding: &corev1.Finding{Severity: own.GetSeverity(), Category: own.GetCategory(), Title: own.GetTitle(), Rule: defect.GetRule()}}
	var lines []string
	for _, tag := range defect.GetTags() {
		if criterion.MatchString(tag) {
			lines = append(lines, criterion.ReplaceAllString(tag, "It breaks WCAG $1.$2.$3."))
		}
	}
	for i, instance := range defect.GetInstances() {
		if lines = append(lines, strings.TrimSuffix(instance.GetElement()+": "+instance.GetDetail(), ": ")); i == 0 {
			f.box, f.ReproSteps = instance.GetBox(), []string{"Look at " + instance.GetElement()}
		}
	}
	if more := int(defect.GetCount()) - len(defect.GetInstances()); more > 0 {
		lines = append(lines, fmt.Sprintf("And %d more.", more))
	}
	f.Description = strings.Join(lines, "\n")
	return f
}

func fromRequest(x *browserhostv1.Exchange, page string) flaw {
	answer := cmp.Or(x.GetFailure(), strings.TrimSpace(fmt.Sprint(x.GetStatus(), " ", http.StatusText(int(x.GetStatus())))))
	severity := medium
	switch needed := x.GetResource() == browserhostv1.Resource_RESOURCE_SCRIPT || x.GetResource() == browserhostv1.Resource_RESOURCE_STYLE; {
	case x.GetResource() == browserhostv1.Resource_RESOURCE_PAGE:
		severity = critical
	case !address.SameSite(page, x.GetUrl()) && !needed:
		severity = low
	case needed, x.GetStatus() >= http.StatusInternalServerError, x.GetFailure() != "":
		severity = high
	}
	return flaw{Finding: &corev1.Finding{
		Severity: severity, Category: corev1.Category_CATEGORY_FUNCTIONAL, Rule: "failed-request", Title: "A request failed: " + answer,
		Description: fmt.Sprintf("%s %s: %s", x.GetMethod(), x.GetUrl(), answer), ReproSteps: []string{"Watch the network for " + x.GetUrl()},
	}}
}

func fromConsole(entry *browserhostv1.ConsoleError) flaw {
	f := &corev1.Finding{Severity: medium, Category: corev1.Category_CATEGORY_FUNCTIONAL, Rule: "console-error", Title: "Console error: ", ReproSteps: []string{"Open the browser's console"}}
	if entry.GetException() {
		f.Severity, f.Title = high, "Uncaught exception: "
	}
	f.Title, f.Description = f.GetTitle()+digest.Clip(entry.GetText(), 100), strings.TrimSpace(entry.GetText()+"\n"+entry.GetSource())
	return flaw{Finding: f}
}

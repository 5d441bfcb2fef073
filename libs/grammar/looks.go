package grammar

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// Audits and baselines. Each is a whole step, with settings after it.

const (
	leadIn  = `(?i)^(?:(?:then|and|now|finally),? )?`
	verify  = `(?:(?:verify|check|ensure|assert|confirm|make sure|expect)(?: that|:)? )?`
	thePage = `(?:(?:the|this) (?:current |whole )?)?(?:page|screen)`
)

var (
	auditStep = regexp.MustCompile(leadIn + `(?:audit ` + thePage + `(?: for (?P<a>accessibility))?|(?:run|do|perform) an? (?:(?P<b>accessibility|a11y) |ux |ui |ux/ui )?audit(?: (?:of|on) ` + thePage + `)?)` +
		`(?:,? (?:focusing on|with a focus on) (?P<focus>.+?))?(?:,? (?:(?:and )?fail(?:ing)? on (?P<severity>critical|high|medium|low)(?: findings| issues)?|(?P<report>without failing)))?\.?$`)
	accessibleStep = regexp.MustCompile(leadIn + verify + `(?:` + thePage + ` (?:has|should have)|there are) no (?:accessibility|a11y|wcag) (?:violations|issues|problems|errors)\.?$`)

	baseline     = `(?:the|its) (?:visual )?(?:baseline|snapshot)(?: image| screenshot)?`
	baselineStep = regexp.MustCompile(leadIn + `(?:compare (?P<a>.+?) (?:with|to|against) ` + baseline + `|` + verify + `(?P<b>.+?) (?:should )?(?:still )?` +
		`(?:looks? (?:(?:exactly )?the same as (?:before|last time|` + baseline + `)|as it did before|unchanged)|match(?:es)? ` + baseline + `|is visually unchanged))` +
		`(?:` + tolerance + `)?(?:,? (?:ignoring|except for|except|apart from|masking) (?P<masks>.+?))??(?:` + tolerance + `)?\.?$`)
	wholePage = regexp.MustCompile(`(?i)^(?:` + thePage + `|everything)$`)
)

const tolerance = `,? (?:within|with a tolerance of|allowing) (?P<tolerance>\d{1,2}(?:\.\d+)?) ?%`

// groups returns the named groups that matched, or nil if the pattern does not.
func groups(pattern *regexp.Regexp, text string) map[string]string {
	found := pattern.FindStringSubmatch(strings.TrimSpace(text))
	if found == nil {
		return nil
	}
	named := map[string]string{}
	for i, name := range pattern.SubexpNames() {
		named[name] += found[i]
	}
	return named
}

// readLooks returns nil for any other step.
func readLooks(step string, checksOnly bool) *corev1.Instruction {
	// The patterns are slow, and few steps are for them.
	if lower := strings.ToLower(step); !mayBeLooks(lower) {
		return nil
	}
	audit := &corev1.Audit{FailOn: corev1.Severity_SEVERITY_LOW, Only: corev1.Category_CATEGORY_ACCESSIBILITY}
	if said := groups(auditStep, step); said != nil && !checksOnly {
		audit = &corev1.Audit{Focus: said["focus"], ReportOnly: said["report"] != "", FailOn: corev1.Severity(corev1.Severity_value["SEVERITY_"+strings.ToUpper(said["severity"])])}
		if focus, _ := tokenize(audit.GetFocus()); focus.isQuote() {
			audit.Focus = focus[0].text
		}
		if said["a"]+said["b"] != "" {
			audit.Only = corev1.Category_CATEGORY_ACCESSIBILITY
		}
	} else if groups(accessibleStep, step) == nil {
		return readBaseline(groups(baselineStep, step))
	}
	return &corev1.Instruction{Kind: &corev1.Instruction_Audit{Audit: audit}}
}

func mayBeLooks(step string) bool {
	for _, word := range []string{"audit", "accessibility", "a11y", "wcag", "look", "baseline", "snapshot", "visually"} {
		if strings.Contains(step, word) {
			return true
		}
	}
	return false
}

var listJoins = setOf(",|and|, and")

func readBaseline(said map[string]string) *corev1.Instruction {
	if said == nil {
		return nil
	}
	check := &corev1.BaselineCheck{}
	if said["tolerance"] != "" {
		var err error
		if check.Tolerance, err = strconv.ParseFloat(said["tolerance"], 64); err != nil || check.GetTolerance() >= 100 {
			return nil
		}
	}
	if subject := said["a"] + said["b"]; !wholePage.MatchString(subject) {
		s, _ := tokenize(subject)
		if check.Target = newParser(subject, context{}, true).target(s); check.GetTarget() == nil || startsWithVerb(s) {
			return nil
		}
	}
	masks, err := tokenize(said["masks"])
	if err != nil {
		return nil
	}
	for _, s := range masks.split(listJoins) {
		if len(s) == 0 {
			continue
		}
		mask := newParser(said["masks"], context{}, true).target(s)
		if mask == nil {
			return nil
		}
		check.Masks = append(check.Masks, mask)
	}
	return &corev1.Instruction{Kind: &corev1.Instruction_Check{Check: &corev1.Check{Kind: &corev1.Check_Baseline{Baseline: check}}}}
}

func describeAudit(a *corev1.Audit) string {
	return phrases("audit", when(a.GetOnly() != 0, enumWord(a.GetOnly())), when(a.GetFocus() != "", "for "+strconv.Quote(a.GetFocus())),
		when(a.GetFailOn() != 0, "failing on "+enumWord(a.GetFailOn())), when(a.GetReportOnly(), "without failing"))
}

func describeBaseline(b *corev1.BaselineCheck) string {
	return phrases("baseline", describeTarget(b.GetTarget()), when(b.GetMasks() != nil, "without "+describeEach(b.GetMasks(), describeTarget, ", ")),
		when(b.GetTolerance() > 0, fmt.Sprintf("within %g%%", b.GetTolerance())))
}

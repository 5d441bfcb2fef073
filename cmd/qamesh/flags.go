package main

import (
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/qamesh/qamesh/internal/runner"
	"github.com/qamesh/qamesh/libs/flow"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

const maxWorkers = 64

// runFlags are the flags of "run", and so the settings.
type runFlags struct {
	baseURL, grep, dataDir, browserPath string
	json, junit, html, lock             string
	vars, secrets, tags, skipTags       []string
	workers, retries                    int
	timeout                             time.Duration
	headed, strict, keepCredentials     bool
	heal                                corev1.HealMode
	evidence                            corev1.EvidenceMode
	logLevel                            slog.Level
	models                              modelFlags
	baselines, saveFlows                string
	updateBaselines, lastFailed, debug  bool
	pauseAt                             []string
	surroundings
	teamFlags
	platformFlags
	ciFlags

	// auditing makes --json the report of an audit.
	auditing bool
	// spelled is what --save-flows writes.
	spelled []*corev1.Flow
	// loginFile, if set, gets the state that the first flow ends with.
	loginFile string
	// prompt is nil unless flows may pause.
	prompt    *prompt
	debugging *corev1.Debugging
}

func (f *runFlags) declare(flags *pflag.FlagSet) {
	f.declareBaseURL(flags)
	f.declareForDemo(flags)
	f.declareEnvironments(flags)
	f.declareAccess(flags)
	f.declareTeam(flags)
	flags.BoolVar(&f.lastFailed, "last-failed", false, "take only the flows that did not pass when they last ran")
	f.declareCI(flags)
}

func (f *runFlags) declareBaseURL(flags *pflag.FlagSet) {
	flags.StringVar(&f.baseURL, "base-url", "", "the `URL` to run against, instead of each flow's base_url")
}

// declareForDemo declares every flag that is not about a project's own application.
func (f *runFlags) declareForDemo(flags *pflag.FlagSet) {
	f.workers, f.evidence, f.heal = runner.DefaultWorkers(), corev1.EvidenceMode_EVIDENCE_MODE_FULL, corev1.HealMode_HEAL_MODE_AUTO
	f.declareSelection(flags)
	f.declareSession(flags)
	f.declareLock(flags)
	f.models.declareForFlows(flags)
	flags.Var(wholeNumber(&f.workers, 1, maxWorkers), "workers", "run up to `N` flows at once")
	flags.Var(wholeNumber(&f.retries, 0, flow.MaxRetries), "retries", "try a flow that does not pass up to `N` more times")
	flags.BoolVar(&f.strict, "strict", false, "make success criteria that cannot be checked an ERROR, and a same-site 5xx or an uncaught exception a FAIL")
	flags.Var(oneOf(&f.evidence, evidenceModes), "evidence", "what to keep: `full|failures|none`")
	flags.BoolVar(&f.keepCredentials, "keep-credentials", false, "leave cookies and authorization headers in the HAR and trace")
	flags.Var(oneOf(&f.heal, healModes), "heal", "what to do when a remembered element is lost: `auto|suggest|off`")
	flags.StringVar(&f.json, "json", "", "write the results as JSON to `FILE`")
	flags.StringVar(&f.junit, "junit", "", "write the results as JUnit XML to `FILE`")
	flags.StringVar(&f.html, "html", "", "write a report with screenshots and video to `FILE`")
	flags.StringVar(&f.saveFlows, "save-flows", "", "write the flows that pass to `FILE` as YAML, with the steps that goals and rewordings came to")
	flags.StringVar(&f.baselines, "baselines", "", "keep the pictures that pages are compared with in `DIR`, not in the data directory")
	f.declareInbox(flags)
	flags.BoolVar(&f.debug, "debug", false, "pause at a step that does not pass, with the browser open, and give a prompt")
	flags.StringArrayVar(&f.pauseAt, "pause-at", nil, "as --debug, and also pause before the `STEP` with this number or text; repeatable")
	flags.BoolVar(&f.updateBaselines, "update-baselines", false, "record those pictures anew")
}

// declareSession declares what any command that opens a page takes.
func (f *runFlags) declareSession(flags *pflag.FlagSet) {
	f.timeout, f.logLevel = flow.DefaultTimeout, slog.LevelError
	f.declareDataDir(flags)
	f.models.declare(flags)
	f.declarePlatform(flags)
	f.declareExtras(flags)
	flags.Var(timeoutValue(&f.timeout), "timeout", "let a step wait this `long` for the page")
	flags.BoolVar(&f.headed, "headed", false, "show the browser")
	flags.Var(oneOf(&f.logLevel, logLevels), "log-level", "log as JSON to standard error from this level: `error|warn|info|debug`")
	f.declareBrowser(flags)
}

func (f *runFlags) declareSelection(flags *pflag.FlagSet) {
	flags.StringVar(&f.grep, "grep", "", "take only the flows whose name has `TEXT` in it")
	flags.StringArrayVar(&f.tags, "tag", nil, "take only the flows that have this `TAG`, or one of several; repeatable")
	flags.StringArrayVar(&f.skipTags, "skip-tag", nil, "leave out the flows that have this `TAG`; repeatable")
	f.declareValues(flags)
}

func (f *runFlags) declareValues(flags *pflag.FlagSet) {
	flags.StringArrayVar(&f.vars, "var", nil, "set ${NAME} with `NAME=VALUE`; repeatable")
	flags.StringArrayVar(&f.secrets, "secret", nil, "set ${`NAME`} from the environment variable NAME, and keep it out of all output; repeatable")
}

func (f *runFlags) declareDataDir(flags *pflag.FlagSet) {
	flags.StringVar(&f.dataDir, "data-dir", ".qamesh", "keep records and evidence in `DIR`")
}

func (f *runFlags) declareLock(flags *pflag.FlagSet) {
	flags.StringVar(&f.lock, "lock", "", "read and write the remembered elements and their heals in `FILE`")
}

func (f *runFlags) declareBrowser(flags *pflag.FlagSet) {
	flags.StringVar(&f.browserPath, "browser-path", "", "use the browser at `PATH`")
}

var (
	evidenceModes = map[string]corev1.EvidenceMode{
		"full": corev1.EvidenceMode_EVIDENCE_MODE_FULL, "failures": corev1.EvidenceMode_EVIDENCE_MODE_FAILURES, "none": corev1.EvidenceMode_EVIDENCE_MODE_NONE,
	}
	healModes = map[string]corev1.HealMode{
		"auto": corev1.HealMode_HEAL_MODE_AUTO, "suggest": corev1.HealMode_HEAL_MODE_SUGGEST, "off": corev1.HealMode_HEAL_MODE_OFF,
	}
	logLevels = map[string]slog.Level{"error": slog.LevelError, "warn": slog.LevelWarn, "info": slog.LevelInfo, "debug": slog.LevelDebug}
)

// checked is a flag that refuses a bad value wherever it comes from.
type checked struct {
	set  func(string) error
	show func() string
	// choices is nil unless the values can be listed.
	choices []string
}

func (c checked) Set(text string) error { return c.set(strings.TrimSpace(text)) }
func (c checked) String() string        { return c.show() }
func (c checked) Type() string          { return "value" }

func wholeNumber(into *int, least, most int) checked {
	return checked{show: func() string { return strconv.Itoa(*into) }, set: func(text string) (err error) {
		if *into, err = strconv.Atoi(text); err != nil || *into < least || *into > most {
			return fmt.Errorf("give a whole number from %d to %d", least, most)
		}
		return nil
	}}
}

func timeoutValue(into *time.Duration) checked {
	return checked{show: func() string { return into.String() }, set: func(text string) (err error) {
		if *into, err = time.ParseDuration(text); err != nil {
			return errors.New("give a number and a unit, such as 10s or 500ms")
		}
		return flow.ValidateOptions(&corev1.RunOptions{Timeout: durationpb.New(*into)})
	}}
}

func oneOf[T comparable](into *T, choices map[string]T) checked {
	names := slices.Sorted(maps.Keys(choices))
	return checked{
		choices: names,
		show: func() string {
			return names[slices.IndexFunc(names, func(name string) bool { return choices[name] == *into })]
		},
		set: func(text string) error {
			choice, known := choices[strings.ToLower(text)]
			if !known {
				return fmt.Errorf("give one of: %s", strings.Join(names, ", "))
			}
			*into = choice
			return nil
		},
	}
}

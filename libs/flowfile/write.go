package flowfile

import (
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"go.yaml.in/yaml/v3"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

type writtenFlow struct {
	Name        string            `yaml:"name"`
	Description string            `yaml:"description,omitempty"`
	BaseURL     string            `yaml:"base_url,omitempty"`
	Viewport    map[string]uint32 `yaml:"viewport,omitempty,flow"`
	Settings    map[string]string `yaml:",inline"`
	Tags        []string          `yaml:"tags,omitempty,flow"`
	Login       any               `yaml:"login,omitempty"`
	Locks       []string          `yaml:"locks,omitempty,flow"`
	Variables   *yaml.Node        `yaml:"variables,omitempty"`
	Groups      map[string]any    `yaml:"groups,omitempty"`
	Before      []any             `yaml:"before,omitempty"`
	Steps       []any             `yaml:"steps"`
	After       []any             `yaml:"after,omitempty"`
	Criteria    string            `yaml:"success_criteria,omitempty"`
}

type writtenStep struct {
	Text       string     `yaml:"text,omitempty"`
	Use        string     `yaml:"use,omitempty"`
	With       *yaml.Node `yaml:"with,omitempty"`
	If         string     `yaml:"if,omitempty"`
	Then       []any      `yaml:"then,omitempty"`
	Else       []any      `yaml:"else,omitempty"`
	Repeat     uint32     `yaml:"repeat,omitempty"`
	Until      string     `yaml:"until,omitempty"`
	Steps      []any      `yaml:"steps,omitempty"`
	Soft       bool       `yaml:"soft,omitempty"`
	Screenshot string     `yaml:"screenshot,omitempty"`
}

// Write writes flows as YAML, for a file in the folder dir. It leaves out their rows of data.
func Write(w io.Writer, dir string, flows []*corev1.Flow) error {
	all := []*writtenFlow{}
	for _, f := range flows {
		out := &writtenFlow{Name: f.GetName(), BaseURL: f.GetBaseUrl(), Tags: f.GetTags(), Variables: pairsOf(f.GetVariables()), Groups: map[string]any{}, Criteria: f.GetSuccessCriteria()}
		out.Description = strings.Join(f.GetProhibitions(), "\n")
		if v := f.GetViewport(); v != nil {
			out.Viewport = map[string]uint32{"width": v.GetWidth(), "height": v.GetHeight()}
		}
		out.Settings = map[string]string{}
		for _, pair := range settingsOf(f.GetPlatform(), f.GetProgram()) {
			out.Settings[pair[0]] = pair[1]
		}
		var err error
		if out.Login, err = loginIn(dir, f.GetLogin()); err != nil {
			return err
		}
		out.Locks, out.Before, out.Steps, out.After = f.GetLocks(), out.stepsOf(f.GetBefore()), out.stepsOf(f.GetSteps()), out.stepsOf(f.GetAfter())
		all = append(all, out)
	}
	encoder := yaml.NewEncoder(w)
	encoder.SetIndent(2)
	if err := encoder.Encode(all); err != nil {
		return err
	}
	return encoder.Close()
}

// loginIn returns nil for a flow with no login.
func loginIn(dir string, login *corev1.FlowLogin) (any, error) {
	keys := map[string]string{}
	for key, path := range map[string]string{"flow": login.GetFile(), "state": login.GetStateFile()} {
		if path != "" {
			var err error
			if keys[key], err = relative(dir, path); err != nil {
				return nil, err
			}
		}
	}
	if login.GetFile() != "" {
		keys["flow"] += "#" + login.GetName()
	}
	if login.GetCheck() != "" {
		keys["check"] = login.GetCheck()
	}
	if len(keys) == 0 {
		return nil, nil
	} else if len(keys) == 1 && keys["flow"] != "" {
		return keys["flow"], nil
	}
	return keys, nil
}

func relative(dir, file string) (path string, err error) {
	if dir, err = filepath.Abs(dir); err == nil {
		file, err = filepath.Abs(file)
	}
	if err == nil {
		path, err = filepath.Rel(dir, file)
	}
	return filepath.ToSlash(path), err
}

// pairsOf keeps their order, since one may use those above it.
func pairsOf(variables []*corev1.FlowVariable) *yaml.Node {
	if len(variables) == 0 {
		return nil
	}
	pairs := &yaml.Node{Kind: yaml.MappingNode}
	for _, v := range variables {
		pairs.Content = append(pairs.Content, scalar(v.GetName()), scalar(v.GetValue()))
	}
	return pairs
}

func (f *writtenFlow) stepsOf(steps []*corev1.Step) (all []any) {
	for _, step := range steps {
		out := writtenStep{
			Soft: step.GetSoft(), If: step.GetBranch().GetCondition().GetText(), Then: f.stepsOf(step.GetBranch().GetThen()), Else: f.stepsOf(step.GetBranch().GetOtherwise()),
			Repeat: step.GetLoop().GetTimes(), Until: step.GetLoop().GetUntil().GetText(), Steps: f.stepsOf(step.GetLoop().GetSteps()),
		}
		if policy := step.GetScreenshot(); policy != 0 {
			out.Screenshot = strings.ToLower(strings.TrimPrefix(policy.String(), "SCREENSHOT_POLICY_"))
		}
		switch group := step.GetGroup(); {
		case group != nil:
			// Each use of a group may have come to other steps.
			inner, parameters := f.stepsOf(group.GetSteps()), []string{}
			for _, argument := range group.GetArguments() {
				parameters = append(parameters, argument.GetName())
			}
			out.Use, out.With = strings.NewReplacer("Use the group ", "", "'", "", "#", "").Replace(cmp.Or(step.GetText(), "steps")), pairsOf(group.GetArguments())
			if f.Groups[out.Use] != nil {
				out.Use += fmt.Sprint(" ", len(f.Groups)+1)
			}
			f.Groups[out.Use] = map[string]any{"parameters": parameters, "steps": inner}
		case step.GetBlock() == nil && !out.Soft && out.Screenshot == "":
			all = append(all, step.GetText())
			continue
		default:
			out.Text = step.GetText()
		}
		all = append(all, out)
	}
	return all
}

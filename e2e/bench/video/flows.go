package main

import (
	_ "embed"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"
)

//go:embed flows.yaml
var flowFile []byte

// A flow's name starts with its application's.
type flow struct {
	Name, Start, Password string
	Actions               []action
}

func (f flow) app() string { return strings.Split(f.Name, "-")[0] }

type action struct{ kind, target, selector, value string }

func (a *action) UnmarshalYAML(node *yaml.Node) error {
	var parts []string
	err := node.Decode(&parts)
	parts = append(parts, "", "", "", "")
	*a = action{parts[0], parts[1], parts[2], parts[3]}
	return err
}

// step words the action for qamesh run.
func (a action) step() string {
	switch a.kind {
	case "type":
		return fmt.Sprintf("Type '%s' in the '%s' field", a.value, a.target)
	case "select":
		return fmt.Sprintf("Select '%s' from the '%s' dropdown", a.value, a.target)
	case "tick":
		return fmt.Sprintf("Tick the checkbox next to '%s'", a.target)
	case "press":
		return "Press " + a.target
	}
	return strings.TrimSpace(fmt.Sprintf("Click '%s' %s", a.target, a.value))
}

package intake

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/qamesh/qamesh/libs/flow"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/grammar"
	"github.com/qamesh/qamesh/libs/secret"
)

// The variables that a flow gets from outside its file and its run's flags.

// wanted names those that a flow uses, or might take for a sign-in's password.
func wanted(f *corev1.Flow, readings Readings) []string {
	names := flow.Variables(f.GetBaseUrl() + " " + strings.Join(f.GetLocks(), " "))
	for _, found := range shellVariable.FindAllStringSubmatch(f.GetProgram().GetSetup()+" "+f.GetProgram().GetCommand(), -1) {
		names = append(names, found[1])
	}
	for _, text := range flow.Templates(f) {
		names = append(names, flow.Variables(*text)...)
	}
	for _, reading := range readings {
		for instruction := range grammar.All(reading.Instructions) {
			if names = append(names, flow.Uses(instruction)...); instruction.GetInteract() != nil && instruction.GetInteract().PasswordOf != nil {
				user, _, _ := strings.Cut(instruction.GetInteract().GetPasswordOf(), "@")
				names = append(names, "PASSWORD", strings.ToUpper(user)+"_PASSWORD")
			}
		}
	}
	return names
}

// withSpare gives the spare values of those names that have none. It returns the secrets, which those that are named as such join.
func (r Run) withSpare(names []string, variables map[string]string) map[string]string {
	secrets := map[string]string{}
	maps.Copy(secrets, r.Secrets)
	for _, name := range names {
		value, spare := r.Spare[name]
		if _, given := variables[name]; !spare || given || secrets[name] != "" {
			continue
		} else if secret.IsSensitive(name) && value != "" {
			secrets[name] = value
		} else {
			variables[name] = value
		}
	}
	return secrets
}

// HandsOn names the variables that a file's set-up gives its flows: those that its steps
// read, and those of the file's that they use, which would otherwise be generated anew.
// The generated values that they use are for the file's clean-up alone.
func HandsOn(setup *corev1.Flow) (names []string) {
	if setup == nil {
		return nil
	}
	var used []string
	readings := Read(setup)
	for _, text := range flow.Templates(&corev1.Flow{Steps: setup.GetSteps()}) {
		used = append(used, flow.Variables(*text)...)
	}
	for _, variable := range slices.Backward(setup.GetVariables()) {
		if slices.Contains(used, variable.GetName()) {
			names, used = append(names, variable.GetName()), append(used, flow.Variables(variable.GetValue())...)
		}
	}
	for _, reading := range readings {
		names = append(names, reading.Defines...)
	}
	return append(names, slices.DeleteFunc(used, func(name string) bool { return !flow.IsGenerated(name) })...)
}

// takeOver returns the names that f gets from setup. It drops the variables of f that they stand for.
func takeOver(f, setup *corev1.Flow) []string {
	names := HandsOn(setup)
	f.Variables = slices.DeleteFunc(f.Variables, func(own *corev1.FlowVariable) bool {
		return slices.Contains(names, own.GetName()) && slices.ContainsFunc(setup.GetVariables(), func(v *corev1.FlowVariable) bool { return proto.Equal(v, own) })
	})
	return names
}

var shellVariable = regexp.MustCompile(`\$\{?(\w+)`)

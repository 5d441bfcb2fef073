// Package intake turns flows into requests. It refuses what could never run,
// and takes secrets out before anything is published or stored.
package intake

import (
	"errors"
	"fmt"

	"github.com/google/uuid"
	"google.golang.org/protobuf/proto"

	"github.com/qamesh/qamesh/libs/address"
	"github.com/qamesh/qamesh/libs/flow"
	coordinatorv1 "github.com/qamesh/qamesh/libs/gen/qamesh/coordinator/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/grammar"
	"github.com/qamesh/qamesh/libs/secret"
)

// Run is what the flows of one run share.
type Run struct {
	Workspace string
	// BaseURL, if set, replaces that of every flow.
	BaseURL string
	// Options has no secrets; Request adds them, sealed.
	Options *corev1.RunOptions
	Secrets map[string]string
	Sealer  secret.Sealer
}

// Request returns the request to run f, and warnings for the person who asked.
// It does not change f.
func (r Run) Request(f *corev1.Flow) (*coordinatorv1.SubmitRequest, []string, error) {
	f, options := proto.CloneOf(f), proto.CloneOf(r.Options)
	if r.BaseURL != "" {
		f.BaseUrl = r.BaseURL
	}
	if options.Variables == nil {
		options.Variables = map[string]string{}
	}
	f.BaseUrl = flow.Expand(f.GetBaseUrl(), options.GetVariables())
	if err := r.checkVariables(f); err != nil {
		return nil, nil, err
	}
	secrets, warnings := Conceal(f, options.GetVariables(), r.Secrets)
	if err := checkAddresses(f, options.GetVariables(), secrets); err != nil {
		return nil, nil, err
	}
	for name, value := range secrets {
		sealed, err := r.Sealer.Seal(name, value)
		if err != nil {
			return nil, nil, err
		}
		options.Secrets = append(options.Secrets, sealed)
	}
	id, err := uuid.NewV7()
	if err != nil {
		return nil, nil, fmt.Errorf("make an execution id: %w", err)
	}
	request := &coordinatorv1.SubmitRequest{ExecutionId: id.String(), Workspace: r.Workspace, Flow: f, Options: options}
	return request, warnings, errors.Join(flow.Validate(f), flow.ValidateOptions(options))
}

func (r Run) checkVariables(f *corev1.Flow) error {
	if names := flow.Variables(f.GetBaseUrl()); len(names) > 0 {
		return flow.Fault(f, 0, fmt.Sprintf("pass --var %s=VALUE, or --base-url", names[0]), "the base URL uses ${%s}, which is not a variable", names[0])
	}
	for _, step := range append([]*corev1.Step{{Text: f.GetSuccessCriteria()}}, f.GetSteps()...) {
		for _, name := range flow.Variables(step.GetText()) {
			_, isVariable := r.Options.GetVariables()[name]
			if _, isSecret := r.Secrets[name]; !isVariable && !isSecret && name != flow.Timestamp {
				return flow.Fault(f, step.GetLine(), fmt.Sprintf("pass --var %[1]s=VALUE or --secret %[1]s, or write $${ for a literal ${", name),
					"${%s} has no value", name)
			}
		}
	}
	return nil
}

// checkAddresses refuses a flow that needs a base URL and has none.
func checkAddresses(f *corev1.Flow, variables, secrets map[string]string) error {
	const fix = `add "base_url": "http://localhost:3000" to the flow, or pass --base-url`
	if f.GetBaseUrl() != "" {
		if err := address.CheckBase(f.GetBaseUrl()); err != nil {
			return flow.Fault(f, 0, fix, "%v", err)
		}
		return nil
	}
	for i, reading := range grammar.Read(flow.Texts(f)) {
		for j, instruction := range reading.Instructions {
			to := instruction.GetNavigate()
			if to.GetUrl() == "" && to.GetMove() != corev1.Move_MOVE_HOME && i+j > 0 {
				continue
			}
			url := flow.Expand(flow.Expand(to.GetUrl(), variables), secrets)
			if _, err := address.Resolve("", url); errors.Is(err, address.ErrNoBase) {
				return flow.Fault(f, f.GetSteps()[i].GetLine(), fix, "step %d needs a base URL, and the flow has none", i+1)
			}
		}
	}
	return nil
}

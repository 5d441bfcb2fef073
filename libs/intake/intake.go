// Package intake turns flows into requests. It refuses what could never run,
// and takes secrets out before anything is published or stored.
package intake

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/uuid"
	"google.golang.org/protobuf/proto"

	"github.com/qamesh/qamesh/libs/address"
	"github.com/qamesh/qamesh/libs/flow"
	coordinatorv1 "github.com/qamesh/qamesh/libs/gen/qamesh/coordinator/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/secret"
)

// Run is what the flows of one run share.
type Run struct {
	Workspace string
	// BaseURL, if set, replaces that of every flow.
	BaseURL string
	// Options has no secrets; Request adds them, sealed.
	Options *corev1.RunOptions
	// Mode is that of flows for which neither they nor Options name one.
	Mode    corev1.Mode
	Secrets map[string]string
	Sealer  secret.Sealer
	// Attachments gets the files that flows upload. If it is nil, no flow may upload one.
	Attachments *Attachments
	// Spare holds variables that a flow gets only if it uses them.
	Spare map[string]string
	// Setup is the flow whose variables this one takes over; nil for none.
	Setup *corev1.Flow
}

// Prepared is a copy of a flow that is safe to show: it holds no secret.
type Prepared struct {
	Flow *corev1.Flow
	// Variables holds the run's and the row's, less those that became secrets.
	Variables map[string]string
	// Warnings are for the person who asked.
	Warnings []string
	Survey
	// ReadsMail is set if a step waits for a message.
	ReadsMail bool
	secrets   map[string]string
}

// Prepare surveys a flow and takes its secrets out. It does not change f.
func (r Run) Prepare(f *corev1.Flow) Prepared {
	p := Prepared{Flow: proto.CloneOf(f), Variables: map[string]string{}}
	f = p.Flow
	f.BaseUrl = cmp.Or(r.BaseURL, f.GetBaseUrl())
	readings := Read(f)
	maps.Copy(p.Variables, r.Options.GetVariables())
	maps.Copy(p.Variables, f.GetRow())
	r.Secrets = r.withSpare(wanted(f, readings), p.Variables)
	p.Survey = inspect(f, readings, p.Variables, r.Secrets, takeOver(f, r.Setup), r.Attachments)
	p.ReadsMail = readsMail(readings)
	for _, name := range slices.Sorted(maps.Keys(r.Secrets)) {
		if _, isColumn := f.GetRow()[name]; isColumn {
			p.Mistakes = append(p.Mistakes, flow.Fault(f, 0, "keep one of them", "%s is both a secret and a column of the data table", name))
		}
	}
	base, settled := p.start.expand(f.GetBaseUrl())
	if f.BaseUrl = base; !settled {
		name := flow.Variables(base)[0]
		p.Needs = append(p.Needs, flow.Fault(f, 0, fmt.Sprintf("pass --var %s=VALUE, or --base-url", name), "the base URL uses ${%s}, which is not a variable", name))
	}
	for i, lock := range f.GetLocks() {
		if lock, settled = p.start.expand(lock); !settled || strings.TrimSpace(lock) == "" {
			p.Mistakes = append(p.Mistakes, flow.Fault(f, 0, "use a variable that is not secret, generated or remembered", "the lock %q must be known before the run", f.GetLocks()[i]))
		}
		f.Locks[i] = strings.ToLower(strings.Join(strings.Fields(lock), " "))
	}
	// Flows that ran at once could pass on each other's mail.
	f.Locks = append(f.Locks, p.mailboxes[:max(0, min(len(p.mailboxes), flow.MaxLocks-len(f.GetLocks())))]...)
	p.secrets, p.Warnings = conceal(f, readings, p.Variables, r.Secrets)
	f.Name, f.Row = named(f.GetName(), f.GetRow(), p.Variables), nil
	return p
}

// Secrets returns the values that were taken out of the flow, by the names that stand for them.
func (p Prepared) Secrets() map[string]string { return maps.Clone(p.secrets) }

// named fills a row's values into a flow's name, unless they are secret or would make it too long.
func named(name string, row, variables map[string]string) string {
	shown := map[string]string{}
	for column := range row {
		if value, plain := variables[column]; plain && !secret.IsSensitive(column) {
			shown[column] = value
		}
	}
	if filled := flow.Expand(name, shown); row != nil && len(filled) <= flow.MaxNameLength {
		return filled
	}
	return name
}

// Request returns the request to run f, and warnings for the person who asked.
// It does not change f.
func (r Run) Request(f *corev1.Flow) (*coordinatorv1.SubmitRequest, []string, error) {
	return r.RequestFor(r.Prepare(f))
}

// RequestFor is Request for a flow that has been prepared.
func (r Run) RequestFor(p Prepared) (*coordinatorv1.SubmitRequest, []string, error) {
	f := p.Flow
	if err := cmp.Or(errors.Join(slices.Concat(p.Mistakes, p.Needs)...), p.baseless); err != nil {
		return nil, nil, err
	}
	if f.GetBaseUrl() != "" {
		if err := address.CheckBase(f.GetBaseUrl()); err != nil {
			return nil, nil, flow.Fault(f, 0, baseFix, "%v", err)
		}
	}
	if len(p.files) > 0 && r.Attachments == nil {
		return nil, nil, flow.Fault(f, 0, "", "the flow uploads a file, and this run can take none")
	}
	f.Attachments = map[string]string{}
	for name, file := range p.files {
		f.Attachments[name] = r.Attachments.key(file)
	}
	options := proto.CloneOf(r.Options)
	platform, err := flow.Merged(&corev1.Platform{Mode: r.Mode}, f.GetPlatform(), options.GetPlatform(), &corev1.Platform{Device: options.GetDevice()})
	if err != nil {
		return nil, nil, flow.Fault(f, 0, "", "%v", err)
	} else if platform != nil {
		options.Device, platform.Device = platform.GetDevice(), ""
	}
	if f.GetProgram().GetDesktop() {
		options.Device = "" // It would shrink the display.
	}
	options.Variables, options.Platform = p.Variables, platform
	for name, value := range p.secrets {
		sealed, err := r.Sealer.Seal(name, value)
		if err != nil {
			return nil, nil, err
		}
		options.Secrets = append(options.Secrets, sealed)
	}
	if err := flow.ValidateOptions(options); err != nil {
		return nil, nil, flow.Fault(f, 0, "", "%v", err)
	}
	id, err := uuid.NewV7()
	if err != nil {
		return nil, nil, fmt.Errorf("make an execution id: %w", err)
	}
	return &coordinatorv1.SubmitRequest{ExecutionId: id.String(), Workspace: r.Workspace, Flow: f, Options: options}, p.Warnings, flow.Validate(f)
}

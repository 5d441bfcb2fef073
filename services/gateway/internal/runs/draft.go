package runs

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/google/uuid"
	"google.golang.org/protobuf/proto"

	"github.com/qamesh/qamesh/libs/flow"
	coordinatorv1 "github.com/qamesh/qamesh/libs/gen/qamesh/coordinator/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	gatewayv1 "github.com/qamesh/qamesh/libs/gen/qamesh/gateway/v1"
	"github.com/qamesh/qamesh/libs/memory"
	"github.com/qamesh/qamesh/services/gateway/internal/call"
	"github.com/qamesh/qamesh/services/gateway/internal/catalog"
)

// A draft is an execution that has yet to be accepted.
type draft struct {
	*gatewayv1.Execution
	flows []planned
	// files reads each attachment and sealed login, by the key that the flows have for it.
	files       map[string]func() ([]byte, error)
	parallelism uint32
}

type planned struct {
	*coordinatorv1.SubmitRequest
	result *gatewayv1.Result
	// identity is the same for the same flow in a rerun: the test and where it runs, a line end, and its row's values.
	identity string
}

func testOf(identity string) string {
	test, _, _ := strings.Cut(identity, "\n")
	return test
}

func (d *draft) requests() (all []*coordinatorv1.SubmitRequest) {
	for _, each := range d.flows {
		all = append(all, each.SubmitRequest)
	}
	return all
}

// withRenewals also returns each flow's own copy of its renewal.
func (d *draft) withRenewals() []*coordinatorv1.SubmitRequest {
	all := d.requests()
	for _, each := range d.flows {
		if each.GetRenewal() != nil {
			all = append(all, each.GetRenewal())
		}
	}
	return all
}

// narrow keeps the flows that are wanted, with their logins, set-ups and clean-ups. For a row that has been changed, it keeps all of its
// test's. It is false if a test is no longer there at all: a pass without that one would mislead.
func (d *draft) narrow(wanted []string) bool {
	needs, kept, isWanted, has := map[string][]string{}, map[string]bool{}, map[string]bool{}, map[string]bool{}
	for _, each := range d.flows {
		id := each.GetExecutionId()
		has[each.identity], has[testOf(each.identity)] = true, true
		needs[id] = append(needs[id], each.GetLoginExecutionId(), each.GetSetupExecutionId(), each.GetRenewal().GetSetupExecutionId())
		for _, earlier := range each.GetCleansUpAfter() {
			needs[earlier] = append(needs[earlier], id)
		}
	}
	var keep func(id string)
	keep = func(id string) {
		if !kept[id] {
			kept[id] = true
			for _, other := range needs[id] {
				keep(other)
			}
		}
	}
	for _, identity := range wanted {
		if !has[identity] {
			identity = testOf(identity)
		}
		if isWanted[identity] = true; !has[identity] {
			return false
		}
	}
	for _, each := range d.flows {
		if isWanted[each.identity] || isWanted[testOf(each.identity)] {
			keep(each.GetExecutionId())
		}
	}
	d.flows = slices.DeleteFunc(d.flows, func(each planned) bool { return !kept[each.GetExecutionId()] })
	for _, each := range d.flows {
		each.CleansUpAfter = slices.DeleteFunc(each.CleansUpAfter, func(id string) bool { return !kept[id] })
	}
	return true
}

func newID() string { return uuid.Must(uuid.NewV7()).String() }

// branchOf returns that of memories: "" for the workspace's default.
func branchOf(w *gatewayv1.Workspace, branch string) string {
	if branch == w.GetDefaultBranch() {
		return ""
	}
	return branch
}

// adopt makes the flows the execution's own. Whatever their author put there, they then name no execution,
// file or workspace but its. It returns, for each new key of a file, the old.
func (d *draft) adopt(w *gatewayv1.Workspace, models *corev1.ModelOptions) (keys map[string]string, err error) {
	ids, rekeyed, keys := map[string]string{}, map[string]string{"": ""}, map[string]string{}
	for _, each := range d.flows {
		if each.GetExecutionId() == "" || ids[each.GetExecutionId()] != "" {
			return nil, call.Invalid("flows", "each needs an execution_id of its own")
		}
		// A login's renewal is one message for all the flows that have it.
		ids[each.GetExecutionId()], each.Renewal = newID(), proto.CloneOf(each.GetRenewal())
	}
	renewals := map[string]string{}
	rename := func(id string) string {
		if ids[id] == "" && id != "" {
			err = call.Invalid("flows", "one waits for %.100q, which is none of them", id)
		}
		return ids[id]
	}
	rekey := func(key string) string {
		if _, known := rekeyed[key]; !known {
			if name := path.Base(key); d.files[key] == nil || name == ".." || name == "." || name == "/" || len(name) > 255 {
				err = call.Invalid("files", "a flow needs %.200q, which is not among them", key)
			}
			rekeyed[key] = path.Join(w.GetId(), d.GetId(), fmt.Sprint(len(rekeyed)), path.Base(key))
			keys[rekeyed[key]] = key
		}
		return rekeyed[key]
	}
	for i, req := range d.withRenewals() {
		if id := req.GetExecutionId(); i < len(d.flows) {
			req.ExecutionId = ids[id]
		} else {
			renewals[id] = cmp.Or(renewals[id], newID())
			req.ExecutionId, req.IsLogin, req.Renewal, req.CleansUpAfter = renewals[id], true, nil, nil
		}
		req.Workspace, req.Batch, req.Parallelism, req.Branch, req.Commit = w.GetId(), d.GetId(), d.parallelism, branchOf(w, memory.Branch(d.GetBranch(), d.GetPullRequest())), d.GetCommit()
		req.LoginExecutionId, req.SetupExecutionId, req.LoginStateKey = rename(req.GetLoginExecutionId()), rename(req.GetSetupExecutionId()), rekey(req.GetLoginStateKey())
		for at, id := range req.GetCleansUpAfter() {
			req.CleansUpAfter[at] = rename(id)
		}
		for name, key := range req.GetFlow().GetAttachments() {
			req.Flow.Attachments[name] = rekey(key)
		}
		req.Options = serversOwn(req.GetOptions(), models, d.GetId())
		for _, fault := range []error{flow.Validate(req.GetFlow()), flow.ValidateOptions(req.GetOptions())} {
			if fault != nil {
				return nil, call.Invalid("flows", "%v", fault)
			}
		}
	}
	return keys, cmp.Or(err, d.checkSize())
}

// checkSize keeps each flow within what the coordinator takes in one call. Each has its own copy of the variables.
func (d *draft) checkSize() error {
	const largestFlow = 2 << 20
	total := 0
	for _, each := range d.flows {
		size := proto.Size(each.SubmitRequest)
		if total += size; size > largestFlow || total > catalog.LargestTransfer {
			return call.Invalid("", "with their variables, one flow is larger than %d MiB, or all together than %d MiB; run fewer at once", largestFlow>>20, catalog.LargestTransfer>>20)
		}
	}
	return nil
}

// serversOwn returns options that wait for no person, and ask of the server's models no more than it allows.
func serversOwn(given *corev1.RunOptions, models *corev1.ModelOptions, run string) *corev1.RunOptions {
	options := &corev1.RunOptions{Environment: &corev1.Environment{}}
	proto.Merge(options, given)
	if options.Debugging, options.Probe, options.Models = nil, false, proto.CloneOf(models); models != nil {
		asked := given.GetModels()
		options.Models.Run, options.Models.Relearn, options.Models.NoExplanations, options.Models.GoalTurns = run, asked.GetRelearn(), asked.GetNoExplanations(), asked.GetGoalTurns()
		if budget := asked.GetBudget(); budget > 0 {
			options.Models.Budget = min(budget, models.GetBudget())
		}
	}
	return options
}

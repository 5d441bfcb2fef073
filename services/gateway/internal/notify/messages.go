package notify

import (
	"cmp"
	"encoding/json"
	"strings"
	"time"

	"github.com/google/uuid"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	gatewayv1 "github.com/qamesh/qamesh/libs/gen/qamesh/gateway/v1"
	"github.com/qamesh/qamesh/libs/records"
	"github.com/qamesh/qamesh/libs/report"
)

// mostResults is how many of the flows that did not pass a JSON message has.
const mostResults = 100

// Queue stores a message for each webhook that wants to hear of an execution that waits, or has ended.
func (s *Service) Queue(tx records.Tx, e *gatewayv1.Execution) error {
	workspace, err := records.Value[string](tx, `SELECT workspace FROM batches WHERE id = $1`, e.GetId())
	if err != nil {
		return err
	}
	webhooks, err := records.Messages[*gatewayv1.Webhook](tx, `SELECT body FROM definitions WHERE workspace = $1 AND kind = 'Webhook'`, workspace)
	if len(webhooks) == 0 {
		return err
	}
	results, err := records.Messages[*gatewayv1.Result](tx, `SELECT body FROM results WHERE batch_id = $1 ORDER BY position`, e.GetId())
	kind := "execution.finished"
	if e.GetEndTime() == nil {
		kind, results = "execution.awaiting_approval", nil
	}
	for _, w := range webhooks {
		if w.GetPaused() || w.GetOnlyFailures() && e.GetStatus() == corev1.Status_STATUS_PASS || err != nil {
			continue
		}
		payload := forSlack(e, results)
		if w.GetFormat() != gatewayv1.WebhookFormat_WEBHOOK_FORMAT_SLACK {
			payload, err = asJSON(kind, workspace, e, results)
		}
		delivery := &gatewayv1.Delivery{Id: uuid.NewString(), ExecutionId: e.GetId(), ExecutionName: e.GetName(), Type: kind, CreateTime: timestamppb.Now(), NextTime: timestamppb.Now()}
		err = cmp.Or(err, tx.Exec(`INSERT INTO deliveries (webhook_id, batch_id, workspace, due_at, payload, body) VALUES ($1, $2, $3, $4, $5, $6)`,
			w.GetId(), e.GetId(), workspace, time.Now().UnixMilli(), payload, delivery))
	}
	tx.Then(s.work.Ring)
	return err
}

func asJSON(kind, workspace string, e *gatewayv1.Execution, results []*gatewayv1.Result) ([]byte, error) {
	e = proto.CloneOf(e)
	for _, result := range results {
		if result.GetStatus() != corev1.Status_STATUS_PASS && len(e.GetResults()) < mostResults {
			result.Flow, result.Attempts = nil, nil
			e.Results = append(e.Results, result)
		}
	}
	data, err := protojson.MarshalOptions{UseProtoNames: true, EmitDefaultValues: true}.Marshal(e)
	if err != nil {
		return nil, err
	}
	return json.Marshal(map[string]any{"type": kind, "timestamp": time.Now().UTC(), "workspace": workspace, "data": json.RawMessage(data)})
}

func forSlack(e *gatewayv1.Execution, results []*gatewayv1.Result) []byte {
	about := strings.Join([]string{e.GetName(), e.GetBranch(), e.GetCommit(), e.GetPullRequest()}, " ")
	if e.GetEndTime() == nil {
		m := &report.SlackMessage{}
		m.Add("⏸️ ")
		m.Bold("QA Run Awaits Approval")
		m.Add("\n%s\n%s\nExecution %s, from %s", strings.Join(strings.Fields(about), " "), e.GetReason(), e.GetId(), e.GetCreatedBy())
		return m.JSON()
	}
	var flows []report.Flow
	for _, result := range results {
		f := report.Flow{Name: result.GetName()}
		if result.GetDevice() != "" {
			f.Name += " on " + result.GetDevice()
		}
		if result.GetQuarantined() {
			f.Name += " (quarantined)"
		}
		f.Status, f.FailedStep, f.Reason = report.Status(strings.TrimPrefix(result.GetStatus().String(), "STATUS_")), int(result.GetFailedStep()), result.GetReason()
		flows = append(flows, f)
	}
	elapsed := e.GetEndTime().AsTime().Sub(cmp.Or(e.GetStartTime(), e.GetEndTime()).AsTime())
	return report.SlackSummary(flows, e.GetStatus() == corev1.Status_STATUS_PASS, elapsed, about).JSON()
}

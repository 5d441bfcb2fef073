package portal

import (
	"cmp"
	"fmt"

	"github.com/a-h/templ"

	"github.com/qamesh/qamesh/libs/api"
	gatewayv1 "github.com/qamesh/qamesh/libs/gen/qamesh/gateway/v1"
	"github.com/qamesh/qamesh/services/gateway/internal/portal/kit"
)

var webhooks = &shelf[*gatewayv1.Webhook]{
	screen: "settings/notifications", noun: "notification", icon: "bell", role: admin, purpose: "Tell Slack, or a service of your own, when a run ends or waits for approval.",
	fields: func(*visit) kit.Fields {
		formats := []kit.Option{{Value: "2", Label: "A summary for Slack"}, {Value: "1", Label: "Signed JSON"}}
		return kit.Fields{
			nameField, {Name: "url", Label: "Webhook address", Secret: true, Hint: "It is stored encrypted, and never shown again. Leave it empty to keep it."},
			{Name: "format", Label: "Format", Half: true, Options: func() []kit.Option { return formats }},
			{Name: "only_failures", Label: "Say nothing of runs that pass"}, {Name: "paused", Label: "Paused"},
		}
	},
	detail: (*gatewayv1.Webhook).GetHost, below: deliveries,
	columns: func(*visit) []kit.Column[*gatewayv1.Webhook] {
		return []kit.Column[*gatewayv1.Webhook]{{Title: "Tells of", Cell: func(w *gatewayv1.Webhook) templ.Component {
			return kit.Text(cmp.Or(when(w.GetPaused(), "Nothing: paused"), when(w.GetOnlyFailures(), "Failures"), "Every run"))
		}}}
	},
	filters: func(*visit) []kit.Filter { return []kit.Filter{pausedFilter} },
	allows:  func(q kit.Query, w *gatewayv1.Webhook) bool { return q.Allows("state", stateOf(w.GetPaused())) },
	tabs: func(v *visit, w *gatewayv1.Webhook) templ.Component {
		if w != nil {
			return templ.NopComponent
		}
		return v.settingTabs()
	},
	made: func(v *visit, w *gatewayv1.Webhook) templ.Component {
		return templ.Join(kit.Once("Signing secret", "It is saved. A service of your own can check each message with this secret, which is not shown again.", w.GetSecret()),
			kit.Anchor(kit.Link{Text: "Back to the notifications", Href: v.at("settings/notifications")}))
	},
}

func fateOf(d *gatewayv1.Delivery) string {
	return cmp.Or(when(d.GetDelivered(), "delivered"), when(d.GetNextTime() != nil, "pending"), "given up")
}

func deliveries(v *visit, w *gatewayv1.Webhook) templ.Component {
	type delivery = *gatewayv1.Delivery
	all, err := api.Everything(mostKept, func(token string) ([]delivery, string, error) {
		got, err := v.api.ListDeliveries(v.ctx, &gatewayv1.ListDeliveriesRequest{Id: w.GetId(), PageSize: api.LargestPage, PageToken: token})
		return got.GetDeliveries(), got.GetNextPageToken(), err
	})
	what := func(d delivery) string {
		return d.GetExecutionName() + cmp.Or(when(d.GetType() == "execution.finished", " ended"), " waits for approval")
	}
	list := &kit.List[delivery]{Query: v.query(), Noun: "deliveries", Filters: []kit.Filter{choose("state", "Any state", "delivered", "pending", "given up")}, Columns: []kit.Column[delivery]{
		{Title: "Delivery", Cell: func(d delivery) templ.Component {
			return kit.Named(what(d), v.at("runs/"+d.GetExecutionId()), d.GetError())
		}},
		tight("State", func(d delivery) string { return kit.Capital(fateOf(d)) }), tight("Tries", func(d delivery) string { return fmt.Sprint(d.GetTries()) }),
		{Title: "When", Class: "tight", Minor: true, Cell: func(d delivery) templ.Component { return kit.When(d.GetCreateTime()) }},
	}, Empty: kit.Empty("bell", "Nothing has been sent yet", "Each message will be here, with how it went.")}
	v.note(cmp.Or(err, list.Sift(all, func(d delivery) (string, bool) {
		return joined(what(d), d.GetError(), d.GetExecutionId()), list.Allows("state", fateOf(d))
	})))
	return list.Show()
}

package providers

import (
	"context"
	"encoding/base64"
	"errors"
	"net/http"

	"github.com/anthropics/anthropic-sdk-go"
	"github.com/anthropics/anthropic-sdk-go/option"

	"github.com/qamesh/qamesh/libs/model"
)

func (e *endpoint) sendToAnthropic(ctx context.Context, client *http.Client, req model.Request, plain bool) (model.Reply, error) {
	var blocks []anthropic.ContentBlockParamUnion
	for _, picture := range req.Pictures {
		blocks = append(blocks, anthropic.NewImageBlockBase64("image/png", base64.StdEncoding.EncodeToString(picture)))
	}
	params := anthropic.MessageNewParams{
		Model: e.model, MaxTokens: req.MaxTokens, System: []anthropic.TextBlockParam{{Text: req.Instructions}},
		Messages: []anthropic.MessageParam{anthropic.NewUserMessage(append(blocks, anthropic.NewTextBlock(req.Data))...)},
	}
	options := []option.RequestOption{option.WithBaseURL(e.url), option.WithHTTPClient(client), option.WithMaxRetries(retries)}
	if e.key != "" {
		options = append(options, option.WithAPIKey(e.key))
	}
	if !plain {
		// The SDK's field is a map, which would lose the order of the answer: reasons first, then the verdict.
		options = append(options, option.WithJSONSet("output_config.format", map[string]any{"type": "json_schema", "schema": req.Schema}))
	}
	service := anthropic.NewMessageService(options...)
	done, err := service.New(ctx, params)
	if err != nil {
		return model.Reply{}, err
	} else if done == nil || done.StopReason == "" {
		return model.Reply{}, errors.New("the answer is not a message")
	}
	reply := model.Reply{
		InputTokens: done.Usage.InputTokens + done.Usage.CacheReadInputTokens + done.Usage.CacheCreationInputTokens, OutputTokens: done.Usage.OutputTokens,
	}
	for _, block := range done.Content {
		reply.Text += block.Text
	}
	switch done.StopReason {
	case anthropic.StopReasonMaxTokens:
		return reply, errCutOff
	case anthropic.StopReasonRefusal:
		return reply, errRefused
	}
	return reply, nil
}

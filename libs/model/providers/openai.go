package providers

import (
	"bytes"
	"context"
	"encoding/base64"
	"errors"
	"net/http"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"

	"github.com/qamesh/qamesh/libs/model"
)

// sendToOpenAI sends only what is needed, since Gemini refuses a field that it does not know.
func (e *endpoint) sendToOpenAI(ctx context.Context, client *http.Client, req model.Request, plain bool) (model.Reply, error) {
	user := openai.UserMessage(req.Data)
	if len(req.Pictures) > 0 {
		var parts []openai.ChatCompletionContentPartUnionParam
		for _, picture := range req.Pictures {
			parts = append(parts, openai.ImageContentPart(openai.ChatCompletionContentPartImageImageURLParam{
				URL: "data:image/png;base64," + base64.StdEncoding.EncodeToString(picture),
			}))
		}
		user = openai.UserMessage(append(parts, openai.TextContentPart(req.Data)))
	}
	params := openai.ChatCompletionNewParams{Model: e.model, Messages: []openai.ChatCompletionMessageParamUnion{openai.SystemMessage(req.Instructions), user}}
	if e.provider == "ollama" {
		params.MaxTokens = openai.Int(req.MaxTokens) // It ignores the newer name.
	} else {
		params.MaxCompletionTokens = openai.Int(req.MaxTokens)
	}
	if !plain {
		// A small model may go round in circles inside a string. Hosted ones refuse
		// a limit on its length and, if they reason, any temperature but their own.
		if e.local {
			params.Temperature = openai.Float(0)
			req.Schema = bytes.ReplaceAll(req.Schema, []byte(`{"type":"string"}`), []byte(`{"type":"string","maxLength":600}`))
		}
		params.ResponseFormat.OfJSONSchema = &openai.ResponseFormatJSONSchemaParam{
			JSONSchema: openai.ResponseFormatJSONSchemaJSONSchemaParam{Name: req.SchemaName, Strict: openai.Bool(true), Schema: req.Schema},
		}
	}
	options := []option.RequestOption{option.WithBaseURL(e.url), option.WithHTTPClient(client), option.WithMaxRetries(retries)}
	if e.key != "" {
		options = append(options, option.WithAPIKey(e.key))
	}
	// The SDK's client would add OpenAI's own variables, whoever the server is.
	service := openai.NewChatCompletionService(options...)
	done, err := service.New(ctx, params)
	if err != nil {
		return model.Reply{}, err
	} else if done == nil || len(done.Choices) == 0 {
		return model.Reply{}, errors.New("the answer has no choices")
	}
	choice := done.Choices[0]
	// Gemini counts its thinking only in the total.
	reply := model.Reply{
		Text: choice.Message.Content, InputTokens: done.Usage.PromptTokens,
		OutputTokens: max(done.Usage.CompletionTokens, done.Usage.TotalTokens-done.Usage.PromptTokens),
	}
	switch {
	case choice.FinishReason == "length":
		return reply, errCutOff
	case choice.FinishReason == "content_filter", choice.Message.Refusal != "":
		return reply, errRefused
	}
	return reply, nil
}

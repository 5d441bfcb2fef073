package mcptools

import (
	"bytes"
	"image"
	"image/color/palette"
	"image/draw"
	"image/jpeg"
	"image/png"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"google.golang.org/grpc/codes"

	"github.com/qamesh/qamesh/libs/api"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	gatewayv1 "github.com/qamesh/qamesh/libs/gen/qamesh/gateway/v1"
	mcpv1 "github.com/qamesh/qamesh/libs/gen/qamesh/mcp/v1"
	"github.com/qamesh/qamesh/libs/sight"
)

// A model is shown a picture at about this size at most, so a larger one would only be scaled down to be unreadable.
const widestShown, tallestShown = 1280, 1400

func (c *call) evidence(key string) ([]byte, error) {
	// A key starts with the workspace and the result.
	got, err := c.api.ReadResultFile(c.ctx, &gatewayv1.ReadResultFileRequest{Id: append(strings.Split(key, "/"), "")[1], Key: key})
	return got.GetContent(), err
}

func (c *call) link(key string) {
	c.extra = append(c.extra, &mcp.ResourceLink{URI: evidenceScheme + key, Name: pictureName(key), MIMEType: "image/png"})
}

// cropped returns the part from top down that is as tall as given, at the scale at which the whole is no wider than given.
func cropped(picture image.Image, top, width, height int) (_ image.Image, bottom int) {
	whole := picture.Bounds()
	scale := min(1, float64(width)/float64(whole.Dx()))
	top = min(top, whole.Dy()-1)
	bottom = min(whole.Dy(), top+int(float64(height)/scale))
	part := image.NewRGBA(image.Rect(0, 0, whole.Dx(), bottom-top))
	draw.Draw(part, part.Bounds(), picture, whole.Min.Add(image.Pt(0, top)), draw.Src)
	if scale == 1 || part.Bounds().Dy() < int(1/scale)+1 {
		return part, bottom
	}
	return sight.Scale(part, scale), bottom
}

// show adds a part of a picture to the answer. It returns where the next part starts; 0 if there is none.
func (c *call) show(picture image.Image, top int) (next int) {
	const largestPNG = 300 << 10
	part, bottom := cropped(picture, top, widestShown, tallestShown)
	var out bytes.Buffer
	content := &mcp.ImageContent{MIMEType: "image/png"}
	if png.Encode(&out, part) != nil || out.Len() > largestPNG {
		out.Reset()
		content.MIMEType, _ = "image/jpeg", jpeg.Encode(&out, part, nil) // It is written to memory.
	}
	content.Data, c.extra = out.Bytes(), append(c.extra, content)
	return bottom % picture.Bounds().Dy()
}

// preview returns a PNG of a picture's top that takes no more than room.
func preview(picture image.Image, room int) []byte {
	var out bytes.Buffer
	for width := 320; ; width = width * 3 / 4 {
		picture, _ = cropped(picture, 0, width, width*3/4)
		few := image.NewPaletted(picture.Bounds(), palette.WebSafe)
		draw.Draw(few, few.Bounds(), picture, picture.Bounds().Min, draw.Src)
		if out.Reset(); png.Encode(&out, few) != nil || out.Len() <= room || width < 24 {
			return out.Bytes()
		}
	}
}

// shownStep is the first that went wrong or, if that has no picture, the last that has one; nil if none has.
func shownStep(steps []*corev1.StepResult) *corev1.StepResult {
	if at := slices.IndexFunc(steps, api.WentWrong); at >= 0 {
		steps = steps[:at+1]
	}
	for _, step := range slices.Backward(steps) {
		if step.GetScreenshot() != "" {
			return step
		}
	}
	return nil
}

// showStep takes one that has a screenshot.
func (c *call) showStep(step *corev1.StepResult, top int) (next int, err error) {
	file, err := c.evidence(step.GetScreenshot())
	if err != nil {
		return 0, err
	}
	picture, err := sight.Decode(file)
	if err != nil {
		return 0, err
	}
	return c.show(picture, top), nil
}

func getScreenshot(c *call, req *mcpv1.ScreenshotRequest) (*mcpv1.Screenshot, error) {
	result, attempt, err := c.result(req.GetInline())
	if err != nil {
		return nil, err
	}
	step := shownStep(slices.DeleteFunc(stepsOf(result, attempt), func(s *corev1.StepResult) bool { return req.Step != nil && s.GetIndex() != req.GetStep() }))
	if step == nil {
		return nil, refuse(codes.FailedPrecondition, "there is no such screenshot: the step did not run or open a page, or the run kept none", "leave out step, or run again with the evidence FULL")
	}
	next, err := c.showStep(step, int(req.GetTop()))
	return &mcpv1.Screenshot{Step: step.GetIndex(), Text: step.GetText(), Uri: evidenceScheme + step.GetScreenshot(), NextTop: uint32(next)}, err
}

package performance

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/tools/txtar"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	performancev1 "github.com/qamesh/qamesh/libs/gen/qamesh/performance/v1"
	"github.com/qamesh/qamesh/libs/model"
)

type request = performancev1.AnalyzeRequest

const jmeterHeader = "timeStamp,elapsed,label,responseCode,success\n"

func filesOf(contents ...string) (files []*corev1.InputFile) {
	for i, content := range contents {
		files = append(files, &corev1.InputFile{Name: fmt.Sprint("file", i), At: &corev1.InputFile_Content{Content: []byte(content)}})
	}
	return files
}

func analyze(t *testing.T, req *request) *performancev1.AnalyzeResponse {
	t.Helper()
	answer, err := server{}.Analyze(t.Context(), req)
	require.NoError(t, err)
	return answer
}

func onlyRun(t *testing.T, req *request) *performancev1.Run {
	t.Helper()
	runs := analyze(t, req).GetReport().GetRuns()
	require.Len(t, runs, 1)
	return runs[0]
}

func fixtures(t *testing.T) map[string]string {
	archive, err := txtar.ParseFile("testdata/formats.txtar")
	require.NoError(t, err)
	all := map[string]string{}
	for _, file := range archive.Files {
		all[file.Name] = string(file.Data)
	}
	return all
}

// jmeterLog has a request every step milliseconds.
func jmeterLog(count, step int, each func(i int) (label string, millis float64, status int)) string {
	log := []byte(jmeterHeader)
	for i := range count {
		label, millis, status := each(i)
		log = fmt.Appendf(log, "%d,%.0f,%s,%d,%t\n", 1_700_000_000_000+i*step, millis, label, status, status < 400)
	}
	return string(log)
}

func steady(count int, millis float64, failures int) string {
	return jmeterLog(count, 100, func(i int) (string, float64, int) {
		if i < failures {
			return "home", millis, 500
		}
		return "home", millis, 200
	})
}

func zipped(text string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return out.String()
}

// outlineOf gives a run's endpoints, a line each, with "?" for what is unknown.
func outlineOf(run *performancev1.Run) string {
	show := func(value *float64) string {
		if value == nil {
			return "?"
		}
		return fmt.Sprintf("%.5g", *value)
	}
	text := fmt.Sprintf("%s, %s s, %d intervals\n", run.GetSources()[0].GetFormat(), show(run.DurationSeconds), len(run.GetTotal().GetTimeline()))
	for _, e := range append([]*performancev1.Endpoint{run.GetTotal()}, run.GetEndpoints()...) {
		f, kind := e.GetFigures(), strings.TrimPrefix(e.GetKind().String(), "ENDPOINT_KIND_")
		text += fmt.Sprintf("%s [%s] %s/%s p95=%s", kind[:1], e.GetName(), show(f.Failed), show(f.Requests), show(f.P95Ms))
		for _, each := range e.GetFailures() {
			text += fmt.Sprintf("; %s=%v", each.GetReason(), each.GetCount())
		}
		text += "\n"
	}
	for _, each := range run.GetThresholds() {
		text += fmt.Sprintln(each.GetVerdict(), strings.TrimSpace(each.GetSubject()+" "+each.GetExpression()))
	}
	return text
}

func TestFormats(t *testing.T) {
	all := fixtures(t)
	for name, want := range all {
		if name, is := strings.CutSuffix(name, ".want"); is {
			t.Run(name, func(t *testing.T) {
				wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(all[name])
				require.NoError(t, err)
				for _, saved := range []string{all[name], zipped(all[name]), wide, "\ufeff" + strings.ReplaceAll(all[name], "\n", "\r\n"), strings.TrimSuffix(all[name], "\n")} {
					assert.Equal(t, want, outlineOf(onlyRun(t, &request{Files: filesOf(saved), Html: true})))
				}
			})
		}
	}
}

func TestBadInput(t *testing.T) {
	all, good := fixtures(t), filesOf(steady(3, 5, 0))
	cut := func(name string, by int) *request { return &request{Files: filesOf(all[name][:len(all[name])-by])} }
	of := func(content string) *request { return &request{Files: filesOf(content)} }
	for _, c := range []struct {
		want string
		req  *request
	}{
		{"no file", &request{}},
		{"file0: the file is empty", of(" \n")},
		{"not a result file", of("name,price\ntea,3\n")},
		{"not a result file", of(`{"metrics": {"cpu": 3}}`)},
		{"not text", of("PK\x03\x04\x00\x00")},
		{"binary Gatling log", of("\x00\x00\x00\x00\x063.13.1\x00\x00")},
		{"gob", of("\xff\x93\x7f\x03\x01\x01\x06Result\x01\xff\x80\x00\x01\x07Latency\x01\x04\x00")},
		{"cut off", cut("k6.jsonl", 20)},
		{"cut off", cut("k6.csv", 20)},
		{"cut off", cut("k6-new.json", 20)},
		{"cut off", cut("nested.xml", 20)},
		{"cut off", cut("gatling.log", 20)},
		{"cut off", cut("vegeta.txt", 60)},
		{"cut off", of(zipped(steady(50, 5, 0))[:100])},
		{"Aggregated is missing", of("Type,Name,Request Count,Failure Count\nGET,/,3,0\n")},
		{"holds no requests", of(jmeterHeader)},
		{"line 2: elapsed is not a plain number", of(jmeterHeader + "1700000000000,NaN,a,200,true\n")},
		{"line 2: success is neither", of(jmeterHeader + "1700000000000,1,a,200,WAHR\n")},
		{"line 5: the row has no time", of(steady(3, 5, 0) + "Total,15,,,\n")},
		{"carriage return", of(strings.ReplaceAll(steady(3, 5, 0), "\n", "\r"))},
		{"line 1: this is neither", of(`{"metrics": {},}`)},
		{"several samples", of("timeStamp,elapsed,label,SampleCount\n1700000000000,900,a,100\n")},
		{"line 2: it is not one JSON object", of(`{"type":"Metric","metric":"a"}` + "\n" + strings.Repeat("[", 1<<17) + "\n")},
		{"larger than 16 MiB", of(jmeterHeader + `1,"` + strings.Repeat("x", 17<<20))},
		{"baseline must be one run", &request{Files: good, Baseline: filesOf(all["k6.csv"], all["gatling.log"])}},
		{"tolerance", &request{Files: good, TolerancePercent: new(-1.0)}},
		{"is not a figure", &request{Files: good, Thresholds: []string{"p95"}}},
		{"no known figure", &request{Files: good, Thresholds: []string{"p101<3"}}},
		{"needs a % sign", &request{Files: good, Thresholds: []string{"error_rate<1"}}},
		{"does not fit", &request{Files: good, Thresholds: []string{"p95<3%"}}},
	} {
		_, err := server{}.Analyze(t.Context(), c.req)
		assert.ErrorContains(t, err, c.want)
		assert.Equal(t, codes.InvalidArgument, status.Code(err), c.want)
	}
}

func TestFilesAreSortedIntoRuns(t *testing.T) {
	all := fixtures(t)
	first, second := steady(100, 10, 0), steady(100, 30, 4)
	for name, c := range map[string]struct {
		files    []string
		requests []float64
	}{
		"a copy":               {[]string{first, zipped(first)}, []float64{100}},
		"shards":               {[]string{first, second}, []float64{200}},
		"shards and a copy":    {[]string{first, second, second}, []float64{200}},
		"the same, a day on":   {[]string{first, strings.ReplaceAll(first, "\n17000", "\n17001")}, []float64{100, 100}},
		"two tools":            {[]string{first, all["gatling.log"]}, []float64{100, 3}},
		"a summary with a log": {[]string{all["k6-export.json"], all["k6.jsonl"]}, []float64{2}},
		"Locust's, renamed":    {[]string{all["locust-failures.csv"], all["locust-history.csv"], all["locust.csv"]}, []float64{30}},
	} {
		var requests []float64
		for _, run := range analyze(t, &request{Files: filesOf(c.files...)}).GetReport().GetRuns() {
			requests = append(requests, run.GetTotal().GetFigures().GetRequests())
		}
		assert.Equal(t, c.requests, requests, name)
	}
	assert.Equal(t, "JMeter CSV log, 9.93 s, 10 intervals\nU [] 4/200 p95=30; HTTP 500=4\nR [home] 4/200 p95=30; HTTP 500=4\n", outlineOf(onlyRun(t, &request{Files: filesOf(first, second)})))
	quicker := strings.Replace(all["k6.jsonl"], `"value":100,`, `"value":50,`, 1)
	assert.Contains(t, outlineOf(onlyRun(t, &request{Files: filesOf(all["k6.jsonl"], all["k6-export.json"], quicker)})), "VERDICT_FAILED http_req_duration min>=100")
	// The summary knows the limit that the log leaves out.
	assert.Contains(t, outlineOf(onlyRun(t, &request{Files: filesOf(all["k6.jsonl"], all["k6-export.json"])})), "VERDICT_PASSED http_req_duration{name:cart} max<900")
}

func TestThresholds(t *testing.T) {
	log := jmeterLog(100, 100, func(i int) (string, float64, int) {
		if i < 7 {
			return "POST /pay", 1100, 503
		}
		return "GET /", 20, 200
	})
	for text, want := range map[string]performancev1.Verdict{
		"p95<=1.1s": passed, "p(95) < 1100": failed, "p93<21ms": passed, "med==20": passed, "avg<95": failed, "max!=1100": failed,
		"error_rate<=7%": passed, "error_rate<7%": failed, "error_rate<0.08": passed, "rps>11": failed, "requests>=100": passed, "failed==0": failed,
		"GET /:max<21": passed, "PAY:p50<1s": failed, "*:error_rate<50%": failed, "*:min>1": passed, "basket:p95<1s": unknown,
	} {
		assert.Equal(t, want, onlyRun(t, &request{Files: filesOf(log), Thresholds: []string{text}}).GetVerdict(), text)
	}
	verdict := func(content string, thresholds ...string) performancev1.Verdict {
		return onlyRun(t, &request{Files: filesOf(content), Thresholds: thresholds}).GetVerdict()
	}
	all := fixtures(t)
	assert.Equal(t, notJudged, verdict(log))
	assert.Equal(t, unknown, verdict(all["k6-new.json"], "p99<1s"), "a figure that the summary lacks")
	assert.Equal(t, unknown, verdict(all["bare.csv"], "error_rate<1%"), "a log with no outcomes")
	assert.Equal(t, unknown, verdict(all["bare.csv"], "rps>0"), "a log whose dates may be either of two")
	assert.Equal(t, passed, verdict(log+"0,0,interrupted,200,true\n", "rps>9"), "one request with no time")
	assert.Equal(t, failed, verdict(steady(30, 0, 30), "p95<1s"), "every request failed")
}

func TestBaseline(t *testing.T) {
	onHost := func(host string, millis float64) string {
		return jmeterLog(1000, 100, func(i int) (string, float64, int) {
			if i%40 == 0 {
				return host + "/rare", millis, 200
			}
			return host + "/", 100, 200
		})
	}
	for name, c := range map[string]struct {
		before, now string
		want        performancev1.Verdict
	}{
		"within the tolerance":  {steady(100, 100, 0), steady(100, 119, 0), passed},
		"slower":                {steady(100, 100, 0), steady(100, 121, 0), failed},
		"quicker":               {steady(100, 100, 9), steady(100, 50, 0), passed},
		"a millisecond":         {steady(100, 1, 0), steady(100, 2, 0), passed},
		"more errors":           {steady(100, 100, 0), steady(100, 100, 9), failed},
		"too few to tell":       {steady(5, 100, 0), steady(5, 150, 0), unknown},
		"less throughput":       {jmeterLog(100, 50, func(int) (string, float64, int) { return "home", 100, 200 }), steady(100, 100, 0), failed},
		"an endpoint elsewhere": {onHost("http://a.test", 100), onHost("http://b.test", 900), failed},
		"no times":              {fixtures(t)["locust-failures.csv"], steady(100, 100, 0), unknown},
	} {
		assert.Equal(t, c.want, onlyRun(t, &request{Files: filesOf(c.now), Baseline: filesOf(c.before)}).GetVerdict(), name)
	}
	assert.Equal(t, passed, onlyRun(t, &request{Files: filesOf(steady(100, 140, 0)), Baseline: filesOf(steady(100, 100, 0)), TolerancePercent: new(50.0)}).GetVerdict())
}

func TestTextStaysTextAndSecretsStayOut(t *testing.T) {
	answer := analyze(t, &request{Html: true, Files: filesOf("timeStamp,elapsed,label,success,failureMessage\n" +
		"1700000000000,5,https://ann:hunter2@a.test/x;jsessionid=hunter2?key=hunter2,false,Get https://a.test/?t=hunter2 with Bearer hunter2\n" +
		"1700000001000,5,<script>alert(1)</script>\xff,false,<img src=x> password=hunter2\n")})
	text, err := protojson.Marshal(answer)
	require.NoError(t, err)
	assert.NotContains(t, string(text), "hunter2")
	assert.Contains(t, answer.GetHtml(), "https://a.test/x")
	assert.Contains(t, answer.GetHtml(), "&lt;script&gt;")
	assert.Contains(t, answer.GetHtml(), `<path class="bad" d="M`)
	assert.NotRegexp(t, `<script|<img|NaN|ZgotmplZ`, answer.GetHtml())
}

type fakeModel func(model.Request) (string, error)

func (fakeModel) Name() string { return "fake/model" }

func (f fakeModel) Complete(_ context.Context, req model.Request) (model.Reply, error) {
	text, err := f(req)
	return model.Reply{Text: text, InputTokens: 1}, err
}

func TestNarrative(t *testing.T) {
	req := &request{Files: filesOf(steady(100, 37, 12)), Grant: &corev1.ModelGrant{Tokens: 100_000}}
	plain := onlyRun(t, req)
	for _, c := range []struct{ says, narrative, note string }{
		{"12% of requests to home failed.", "12% of requests to home failed.", ""},
		{"It can serve 4,000 users.", "", "4,000 is not one of the numbers"},
		{"", "", "it is down"},
	} {
		answer, err := server{models: model.NewSet(fakeModel(func(asked model.Request) (string, error) {
			if assert.Contains(t, asked.Data, "12 of 100 requests"); c.says == "" {
				return "", errors.New("it is down")
			}
			return fmt.Sprintf(`{"summary": %q}`, c.says), nil
		}), nil)}.Analyze(t.Context(), req)
		require.NoError(t, err)
		run := answer.GetReport().GetRuns()[0]
		assert.Equal(t, c.narrative, run.GetNarrative())
		assert.Contains(t, strings.Join(run.GetNotes(), " "), c.note)
		run.Narrative, run.Notes = "", nil
		assert.True(t, proto.Equal(plain, run), "a model changes nothing else")
	}
}

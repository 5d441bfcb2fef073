package e2e

import (
	"bytes"
	"crypto/sha1"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html"
	"image"
	"image/draw"
	"image/png"
	"io"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var (
	percentEscape = regexp.MustCompile(`%[0-9a-fA-F]{2}`)
	jsonEscape    = regexp.MustCompile(`\\(u[0-9a-fA-F]{4}|["\\/])`)
	base64Run     = regexp.MustCompile(`[A-Za-z0-9+/_-]{8,}`)
)

// decodings returns a text with what it decodes to, several times over.
func decodings(text string, depth int) []string {
	if depth == 0 {
		return []string{text}
	}
	unescaped := html.UnescapeString(jsonEscape.ReplaceAllStringFunc(percentEscape.ReplaceAllStringFunc(text, func(escape string) string {
		char, _ := url.PathUnescape(escape)
		return char
	}), func(escape string) (char string) {
		_ = json.Unmarshal([]byte(`"`+escape+`"`), &char)
		return char
	}))
	if unescaped != text {
		return append(decodings(unescaped, depth-1), text)
	}
	var decoded bytes.Buffer
	for _, run := range base64Run.FindAllString(text, -1) {
		run = strings.ReplaceAll(strings.ReplaceAll(run, "-", "+"), "_", "/")
		for skip := range 4 {
			data, _ := base64.RawStdEncoding.DecodeString(run[skip:])
			decoded.Write(append(data, '\n'))
		}
	}
	return append(decodings(decoded.String(), min(depth-1, 2)), text)
}

// outputsOf returns, decoded, all that a run wrote: its streams, every file but pictures, and what is in its traces.
func outputsOf(t *testing.T, r *run) map[string]string {
	raw := map[string][]byte{"stdout": r.stdout.Bytes(), "stderr": r.stderr.Bytes()}
	for _, file := range filesIn(t, r.dir) {
		switch filepath.Ext(file) {
		case ".png", ".mp4":
		case ".zip":
			for name, content := range unzipped(t, file) {
				raw[file+"/"+name] = content
			}
		default:
			raw[file] = regexp.MustCompile(`data:(image/png|video/mp4);base64,[^"]*`).ReplaceAll(read(t, file), nil)
		}
	}
	delete(raw, filepath.Join(r.dir, "flows.json"))
	outputs := map[string]string{}
	for name, content := range raw {
		outputs[name] = strings.Join(decodings(string(content), 7), "\n")
	}
	return outputs
}

func assertNowhere(t *testing.T, outputs map[string]string, leaks ...string) {
	t.Helper()
	for name, content := range outputs {
		for _, leak := range leaks {
			if at := max(strings.Index(content, leak), strings.Index(content, strings.ReplaceAll(leak, " ", "+"))); at >= 0 {
				t.Errorf("%s holds %q: %q", name, leak, content[max(0, at-100):min(len(content), at+60)])
			}
		}
	}
}

func only(outputs map[string]string, wanted func(name string) bool) map[string]string {
	some := map[string]string{}
	for name, content := range outputs {
		if wanted(name) {
			some[name] = content
		}
	}
	return some
}

// leakyPage does with the text of its last field all that a careless application might.
const leakyPage = `<title>Start</title><style>p { cursor: text }</style><h1>The admin panel</h1><a href="/admin/users" class="admin">administrator</a>
<form method="post" action="/done"><label>Token <input name="token"></label><label>Password <input name="pw" type="password"></label>
<label>Code <input name="code" type="password"></label><button>Send</button></form>
<button onclick="document.forms[0].code.type = 'text'">Reveal</button><button onclick="leak()">Leak</button><button onclick="alert('It was: ' + typed())">Tell</button>
<script>
const typed = () => [...document.querySelectorAll("input")].findLast((field) => field.value).value;
async function leak() {
  const value = typed(), json = JSON.stringify({ password: value }), post = (body, headers) => fetch("/echo", { method: "POST", body, headers });
  console.log("typed", value, { value }, json, btoa(json), document.cookie);
  document.title = value;
  history.replaceState(null, "", "?pw=" + encodeURIComponent(value));
  const socket = new WebSocket("ws://" + location.host + "/socket");
  await new Promise((resolve) => (socket.onopen = resolve));
  socket.send(json);
  socket.send(new Uint8Array([0, 255, ...new TextEncoder().encode(json)]));
  await post(json, { Authorization: "Basic " + btoa("ann:" + value), "X-Api-Key": "k-" + "3f9a7c21e8" });
  await post(new URLSearchParams({ state: json, jwt: "eyJhbGciOiJub25lIn0." + btoa(json).replaceAll("=", "") + ".x" }));
  await post(new Uint8Array([0, 255, ...new TextEncoder().encode('\r\n--x\r\nContent-Disposition: form-data; name="pw"\r\n\r\n' + value + "\r\n--x--")]));
  await fetch("/echo?raw=" + encodeURI(value), { method: "POST", body: "raw=" + value, headers: { "Content-Type": "application/x-www-form-urlencoded" } });
  setTimeout(() => { throw new Error("bad " + value) });
  Promise.reject(new Error("worse " + value));
  if (value.length > 8) await post(JSON.stringify({ [value]: 1 }));
  if (/^\d+$/.test(value)) await post('{"pin":' + value + "}");
  Object.assign(document.createElement("a"), { href: "data:text/plain,x", download: value }).click();
  document.body.append("Leaked");
}
</script>`

const sessionToken = "s3ss10n-7d1f0c9b2a4e"

func leakySite(t *testing.T, received chan<- url.Values) string {
	return site(t, map[string]any{
		"GET /{$}": func(w http.ResponseWriter, _ *http.Request) {
			w.Header()["Set-Cookie"] = []string{"sid=" + sessionToken + "; Path=/; SameSite=Lax", "theme=dark"}
			page(w, leakyPage+`<p>A dark theme</p><img src="/echo?session=`+sessionToken+`">`)
		},
		"/echo": func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			w.Header().Set("Content-Type", "application/octet-stream")
			_, _ = w.Write(body)
		},
		"/socket": func(w http.ResponseWriter, r *http.Request) {
			conn, stream, err := http.NewResponseController(w).Hijack()
			if !assert.NoError(t, err) {
				return
			}
			defer conn.Close()
			accept := sha1.Sum([]byte(r.Header.Get("Sec-WebSocket-Key") + "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"))
			fmt.Fprintf(conn, "HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Accept: %s\r\n\r\n", base64.StdEncoding.EncodeToString(accept[:]))
			_, _ = io.Copy(io.Discard, stream)
		},
		"POST /done": func(w http.ResponseWriter, r *http.Request) {
			_ = r.ParseForm()
			received <- r.PostForm
			page(w, "<p>Got "+html.EscapeString(r.FormValue("token"))+" "+r.FormValue("code")+"</p><p>Forged ⟦password_1⟧</p>")
		},
	})
}

// This runs alone, since it keeps full evidence within a short timeout.
func TestTrap20SecretsAppearInNoOutput(t *testing.T) {
	const named, literal, unnamed = `tok&en "Zq9" x/y`, `Lit&3ral "Pw"!`, "pin-9f8e7d6c"
	received := make(chan url.Values, 1)
	r := prepare(t, leakySite(t, received), []flow{
		steps("Type ${TOKEN} in Token", "Click Leak", "I should see 'Leaked'", "Click Tell", "Accept the dialog",
			"Type '"+literal+"' in Password", "Type ${CODE} in Code", "The Token field has the value ${TOKEN}", "The Password field has the value '"+literal+"'",
			"Click Send", "I should see 'Got ${TOKEN}'", "I should see 'Forged "+literal+"'"),
		steps("Type admin in Code", "Click Leak", "I should see 'Leaked'", "I should see 'The admin panel'"),
		steps("Click Reveal", "Type '80417' in Code", "The Code field has the value '80417'", "Click Leak", "I should see 'Leaked'"),
		steps("Type ${A} in Token", "Type ${B} in Password", "Type ${C} in Code", "Send a GET request to /echo with header 'Authorization' set to 'Bearer ${TOKEN}'"),
	}, "--secret", "TOKEN", "--secret", "A", "--secret", "B", "--secret", "C", "--var", "CODE="+unnamed,
		"--timeout", "3s", "--junit", "junit.xml", "--html", "report.html", "--log-level", "debug").env("TOKEN="+named, "A=page", "B=call", "C=text")
	got := r.wait(1)
	outputs := outputsOf(t, r)
	evidenceOf := func(flow int) map[string]string {
		return only(outputs, func(name string) bool { return strings.Contains(name, got[flow].ExecutionID) })
	}

	t.Run("no verdict changes", func(t *testing.T) {
		assert.Equal(t, url.Values{"token": {named}, "pw": {literal}, "code": {unnamed}}, <-received)
		assert.Equal(t, 12, got[0].FailedStep, "a page cannot pass for a secret by writing its reference: %s", got[0].Reason)
		assert.Contains(t, got[0].Reason, "Got ⟦TOKEN⟧ ⟦password⟧")
		assert.Equal(t, "PASS", got[1].Status, got[1].Reason)
		assert.Equal(t, "PASS", got[2].Status, got[2].Reason)
		assert.Equal(t, "PASS", got[3].Status, got[3].Reason)
		for _, flow := range got {
			assert.Len(t, flow.Evidence, 5, flow.Warnings)
		}
	})
	t.Run("secrets", func(t *testing.T) {
		assertNowhere(t, outputs, named, literal, "Zq9\"", "3ral ")
		assertNowhere(t, outputs, "'80417'", "Type admin")
		// The stored requests of the flows that did not type this variable still have it.
		assertNowhere(t, only(outputs, func(name string) bool { return !strings.Contains(name, "qamesh.db") }), unnamed)
		har := outputs[got[0].Evidence["har"]]
		for _, trace := range []string{`{"password":"⟦TOKEN⟧"}`, `{"⟦TOKEN⟧":1}`, "\x00\xff{\"password\":\"⟦TOKEN⟧\"}", "name=\"pw\"\r\n\r\n⟦TOKEN⟧\r\n"} {
			assert.True(t, strings.Contains(har, trace), "the HAR should hold %q", trace)
		}
		assert.Contains(t, outputs[got[0].Evidence["console"]], "It was: ⟦TOKEN⟧")
	})
	t.Run("plain passwords", func(t *testing.T) {
		ordinary := strings.NewReplacer("The admin panel", "", "/admin/users", "", `class="admin"`, "", `"class":"admin"`, "", `class=\"admin\"`, "", "administrator", "")
		for name, content := range evidenceOf(1) {
			assertNowhere(t, map[string]string{name: ordinary.Replace(content)}, "admin")
		}
		for _, name := range []string{got[1].Evidence["har"], got[1].Evidence["trace"] + "/trace.trace"} {
			for _, kept := range []string{"The admin panel", "/admin/users", "administrator"} {
				assert.True(t, strings.Contains(outputs[name], kept), "%s should hold %q", name, kept)
			}
		}
		for name, content := range evidenceOf(2) {
			assert.Empty(t, regexp.MustCompile(`.{0,40}[^\w.]80417[^\w.]`).FindString(content), name)
		}
		assert.Contains(t, outputs[got[2].Evidence["har"]], `{"pin":"⟦password⟧"}`)
	})
	t.Run("cookies and authorization", func(t *testing.T) {
		assertNowhere(t, outputs, sessionToken, "k-3f9a7c21e8")
		for _, name := range []string{got[0].Evidence["har"], got[0].Evidence["trace"] + "/trace.network"} {
			for _, kept := range []string{`"sid=⟦cookie⟧; Path=/; SameSite=Lax"`, `"sid=⟦cookie⟧; theme=⟦cookie⟧"`, `"Basic ⟦credential⟧"`, "/echo?session=⟦cookie⟧"} {
				assert.True(t, strings.Contains(outputs[name], kept), "%s should hold %q", name, kept)
			}
		}
		assert.True(t, strings.Contains(outputs[got[0].Evidence["har"]], "A dark theme"))
	})
	t.Run("the trace opens in Playwright's viewer", func(t *testing.T) {
		cache, err := os.UserCacheDir()
		require.NoError(t, err)
		viewers, err := filepath.Glob(filepath.Join(cache, "qamesh/playwright-*/package/lib/vite/traceViewer"))
		require.NoError(t, err)
		require.NotEmpty(t, viewers)
		base := site(t, map[string]any{
			"/":          http.FileServer(http.Dir(slices.Max(viewers))).ServeHTTP,
			"/trace.zip": func(w http.ResponseWriter, r *http.Request) { http.ServeFile(w, r, got[3].Evidence["trace"]) },
		})
		// Its secrets are words of the trace's own: page, call and text.
		prepare(t, base, []flow{steps(
			"Navigate to /?trace="+url.QueryEscape(base+"/trace.zip"), "Click 'Step 3: Type $${C} in Code'",
			"I should see 'The admin panel'", "The Token field has the value '⟦A⟧'",
		)}, "--evidence", "failures", "--timeout", "30s").wait(0)
	})
}

func TestALoginsPasswordIsHiddenInTheFlowsThatUseIt(t *testing.T) {
	t.Parallel()
	const password = `Zq7k&Vx"9m Rt8n`
	base := site(t, map[string]any{
		"/login": `<label>Password <input id="pw" type="password"></label>
			<button onclick="localStorage.last = pw.value; document.cookie = 'plan=gold-7'; this.after('Done')">Enter</button>`,
		"/me": `<p id="last"></p><button onclick="this.after('Saved')">Save</button><script>console.log(last.textContent = localStorage.last)</script>`,
	})
	login, member := steps("Navigate to /login", "Type '"+password+"' in Password", "Click Enter"), steps("Navigate to /me", "Click Save", "I should see 'Welcome'")
	login.Name, member.Login = "Log in", "Log in"
	r := prepare(t, base, []flow{login, member}, "--timeout", "3s", "--lock", "qamesh.lock", "--html", "report.html")
	got := r.wait(1)
	assert.Contains(t, got[1].Reason, "⟦password⟧")
	assertNowhere(t, outputsOf(t, r), "Zq7k", "Rt8n", `"value":"gold-7"`)
}

// inkPage draws in red whatever a secret may be in, and in blue what must stay in sight.
const inkPage = `<style>body { font: bold 20px sans-serif; color: #00f } input, textarea, .ink, ::selection { color: #f00; font: inherit } input, textarea, iframe { display: block }</style>`

// ink counts the pixels of each colour in rows of RGBA.
func ink(pixels []byte) (red, blue int) {
	for at := 0; at < len(pixels); at += 4 {
		switch r, g, b := int(pixels[at]), int(pixels[at+1]), int(pixels[at+2]); {
		case r > max(g, b)+80:
			red++
		case b > max(r, g)+80:
			blue++
		}
	}
	return red, blue
}

func pixelsOf(t *testing.T, path string) *image.RGBA {
	shot, err := png.Decode(bytes.NewReader(read(t, path)))
	require.NoError(t, err)
	pixels := image.NewRGBA(shot.Bounds())
	draw.Draw(pixels, pixels.Bounds(), shot, image.Point{}, draw.Src)
	return pixels
}

// This runs alone, since its pages race the screenshots and the video.
func TestTrap21AShownSecretIsCoveredAndNotLogged(t *testing.T) {
	const secret, width, height = "Sw0rd fish&Chips", 480, 400
	other := site(t, map[string]any{"/": inkPage + `<label>Inner <input></label>`})
	base := site(t, map[string]any{
		"/toggle": inkPage + `<label>Password <input id="pw" type="password" style="color: #000"></label>
			<button onclick="pw.type = 'text'; pw.style = ''; pw.select()">Show</button>
			<button onclick="pw.replaceWith(Object.assign(document.createElement('input'), { value: pw.value, style: 'margin-top: 90px' }))">Replace</button>`,
		"/fields": inkPage + `<label>Notes <textarea></textarea></label><div class="ink" contenteditable role="textbox" aria-label="Editor"
			oninput="this.innerHTML = this.textContent.replace(/./g, '<b>$&</b>')"></div><div id="host"></div>
			<div style="height: 600px"></div><iframe src="` + other + `" style="border: 9px solid #ccc; padding: 20px; margin-left: 50px"></iframe>
			<label style="position: fixed; right: 0; top: 10vh">Fixed <input size="8" oninput="value = value.toUpperCase()"></label>
			<script>host.attachShadow({ mode: "open" }).innerHTML = '<label>Shadow <input style="color: #f00; font: inherit"></label>'</script>`,
		"/form": inkPage + `<form action="/echo"><label>Key <input name="key"></label><button>Send</button></form>`,
		"/echo": func(w http.ResponseWriter, r *http.Request) {
			page(w, inkPage+`<p>Your key is <span class="ink" id="key">`+html.EscapeString(r.FormValue("key"))+`</span>
				<img class="ink" src="/none.png" alt="`+html.EscapeString(r.FormValue("key"))+`"></p>
				<button onclick="const toast = key.cloneNode(true); document.body.append(toast); setTimeout(() => toast.replaceWith(' Gone'), 400)">Flash</button>
				<button onclick="key.style.display = 'block'; key.animate({ translate: ['0 0', '0 200px'] }, { duration: 777, iterations: Infinity })">Drift</button>`)
		},
		"/changes": inkPage + `<label>Key <input id="key"></label><button onclick="this.after(' Changes: ' + (changes + document.getAnimations().length + document.adoptedStyleSheets.length))">Count</button>
			<script>let changes = 0; onload = () => new MutationObserver(() => changes++).observe(document, { subtree: true, childList: true, attributes: true })</script>`,
	})
	unphotographed := map[string]string{"text": "Click Flash", "screenshot": "never"}
	flows := []flow{
		steps("Navigate to /form", "Type 'No secret' in Key"),
		steps("Navigate to /toggle", "Type ${S} in Password", "Click Show", "The Password field has the value ${S}", "Click Replace"),
		steps("Navigate to /fields", "Type ${S} in Notes", "Type ${S} in Editor", "Type ${S} in Shadow", "Type ${S} in Fixed", "Type ${S} in Inner", "Scroll up 200 pixels"),
		steps("Navigate to /form", "Type ${S} in Key", "Click Send", unphotographed, "I should see 'Gone'", "I should see 'Your key is ${S}'", "Click Drift"),
		steps("Navigate to /changes", "Type ${S} in Key", "Click Count", "I should see 'Changes: 0'"),
	}
	for i := range flows {
		flows[i].Viewport = map[string]int{"width": width, "height": height}
	}
	r := prepare(t, base, flows, "--secret", "S", "--log-level", "debug", "--trust", other).env("S=" + secret)
	got := r.wait(0)
	assertNowhere(t, outputsOf(t, r), secret, strings.ToUpper(secret))

	for i, flow := range got {
		t.Run(strconv.Itoa(i+1), func(t *testing.T) {
			frames, err := exec.Command("ffmpeg", "-v", "error", "-i", flow.Evidence["video"], "-vsync", "passthrough", "-f", "rawvideo", "-pix_fmt", "rgba", "-").Output()
			require.NoError(t, err)
			redInVideo, _ := ink(frames)
			_, blueAtEnd := ink(frames[len(frames)-4*width*height:])
			assert.Positive(t, blueAtEnd, "the video shows the page")
			redInShots := 0
			for _, shot := range flow.Screenshots {
				red, blue := ink(pixelsOf(t, shot.Path).Pix)
				assert.Positive(t, blue, "screenshot %d shows the page", shot.Step)
				redInShots += red
			}
			// The first flow types what is no secret, and so shows that the ink can be seen.
			assert.Equal(t, i == 0, redInShots > 0, "%d red pixels in screenshots", redInShots)
			assert.Equal(t, i == 0, redInVideo > 0, "%d red pixels in the video", redInVideo)
		})
	}
	assert.Equal(t, []int{1, 2, 3, 4, 5}, got[1].shotSteps())
	assert.Equal(t, []int{1, 2, 3, 4, 5, 6, 7}, got[2].shotSteps())
	assert.Greater(t, pixelsOf(t, got[2].Screenshots[6].Path).Bounds().Dy(), height, "a covered screenshot still shows the whole page")
	assert.Equal(t, []int{1, 2, 3, 5, 6}, got[3].shotSteps())
	assert.Equal(t, []string{"The screenshot of step 7 was withheld: its secrets could not be covered, since they kept moving."}, got[3].Warnings)
}

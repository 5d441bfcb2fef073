package web

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"net/http"
	"net/url"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/qamesh/qamesh/libs/blob"
)

const (
	evidencePath = "/evidence/"
	linkLife     = time.Hour
)

// shown holds the types that a browser may display. Nothing in them can run.
var shown = map[string]string{".png": "image/png", ".mp4": "video/mp4", ".json": "application/json", ".har": "application/json"}

func presentation(key string) (contentType, disposition string) {
	if kind := shown[path.Ext(key)]; kind != "" {
		return kind, "inline"
	}
	return "application/octet-stream", "attachment"
}

// Links signs links to evidence, and serves them.
type Links struct {
	URL      *url.URL
	Key      []byte
	Evidence interface {
		Open(ctx context.Context, key string) (io.ReadCloser, error)
	}
	// Admits is true if a request's own credentials let it see a key. Its link then needs no signature, and never expires.
	Admits func(r *http.Request, key string) bool
}

// Digest is a keyed hash.
func (l Links) Digest(data []byte) string {
	mac := hmac.New(sha256.New, l.Key)
	mac.Write(data)
	return hex.EncodeToString(mac.Sum(nil))
}

func (l Links) signature(key, expires string) string {
	return l.Digest([]byte("link " + expires + " " + key))
}

// To returns a link to a key. If URL has the scheme "file", it is to the file itself.
func (l Links) To(key string) string {
	if files, is := l.Evidence.(*blob.Files); is && l.URL.Scheme == "file" {
		return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(files.Path(key)), "/")}).String()
	} else if bucket, presigns := l.Evidence.(blob.Linker); presigns {
		kind, disposition := presentation(key)
		// If it cannot be signed just now, the gateway can serve it.
		if link, err := bucket.Link(context.Background(), key, linkLife, kind, disposition); err == nil {
			return link
		}
	}
	link, expires := *l.URL, strconv.FormatInt(time.Now().Add(linkLife).Unix(), 10)
	link.Path, link.RawQuery = evidencePath+key, "expires="+expires+"&signature="+l.signature(key, expires)
	return link.String()
}

// ServeHTTP treats all evidence as the application's: it gets no origin, and may load and run nothing.
func (l Links) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	key, expires := strings.TrimPrefix(r.URL.Path, evidencePath), r.FormValue("expires")
	until, _ := strconv.ParseInt(expires, 10, 64) // Anything else has expired.
	signed := time.Now().Unix() <= until && hmac.Equal([]byte(r.FormValue("signature")), []byte(l.signature(key, expires)))
	if !signed && !l.Admits(r, key) {
		writeStatus(w, 0, status.New(codes.PermissionDenied, "the link has expired, or is not one of this server's; sign in, or get the result again for a new one"))
		return
	}
	file, err := l.Evidence.Open(r.Context(), key)
	if err != nil {
		writeStatus(w, 0, status.New(codes.NotFound, "the evidence is no longer kept"))
		return
	}
	defer file.Close()
	header := w.Header()
	header.Set("Content-Security-Policy", "sandbox; default-src 'none'; img-src 'self'; media-src 'self'")
	if signed {
		// The link is the credential, so a trace viewer on another origin may read it.
		header.Set("Access-Control-Allow-Origin", "*")
	} else {
		header.Set("Vary", "Cookie")
	}
	header.Set("Cache-Control", "private, max-age=3600")
	kind, disposition := presentation(key)
	header.Set("Content-Type", kind)
	header.Set("Content-Disposition", disposition)
	if seekable, is := file.(io.ReadSeeker); is {
		http.ServeContent(w, r, "", time.Time{}, seekable)
		return
	}
	_, _ = io.Copy(w, file) // The caller may have gone.
}

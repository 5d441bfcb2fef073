package browserhost

import (
	"bytes"
	"io"
	"net/http"
	"os"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/mxschmitt/playwright-go"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"google.golang.org/protobuf/proto"

	"github.com/qamesh/qamesh/libs/flow"
	browserhostv1 "github.com/qamesh/qamesh/libs/gen/qamesh/browserhost/v1"
)

const (
	// The last mostDownloads files are listed, and the last mostTexts of them with their first longestText bytes.
	mostDownloads = 100
	mostTexts     = 3
	longestText   = 512 << 10
)

type downloads struct {
	mu   sync.Mutex
	list []*browserhostv1.Download
}

func (s *session) noteDownload(started playwright.Download) {
	s.stirred.Store(true)
	d := &s.downloads
	entry := &browserhostv1.Download{Name: s.clip(started.SuggestedFilename(), longestURL), Action: s.action.Load()}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.list = append(d.list[max(0, len(d.list)-mostDownloads+1):], entry)
	go func() {
		ended, err := within(s.alive, func() (*browserhostv1.Download, error) { return s.readDownload(started) })
		if err != nil {
			ended = &browserhostv1.Download{Failure: s.explain(err)}
		}
		d.mu.Lock()
		defer d.mu.Unlock()
		proto.Merge(entry, ended)
		entry.Ended = true
		for _, old := range d.list[:max(0, len(d.list)-mostTexts)] {
			if old.GetText() != "" {
				old.Text, old.Cut = new(""), true
			}
		}
	}()
}

// readDownload waits for the file to end. Playwright removes it with the context.
func (s *session) readDownload(started playwright.Download) (*browserhostv1.Download, error) {
	path, err := started.Path()
	if err != nil {
		return nil, err
	}
	file, err := os.Open(path)
	if err != nil && flow.IsRemote(s.platform) {
		return &browserhostv1.Download{Elsewhere: true}, nil
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	start, err := io.ReadAll(io.LimitReader(file, longestText))
	if err != nil {
		return nil, err
	}
	read := &browserhostv1.Download{Size: uint64(info.Size()), Cut: info.Size() > longestText}
	read.MediaType, _, _ = strings.Cut(http.DetectContentType(start), ";")
	if strings.HasPrefix(read.GetMediaType(), "text/") {
		if read.GetCut() {
			start = start[:bytes.LastIndexAny(start, "\n ,")+1] // Not in the middle of a character, or most secrets.
		}
		read.Text = new(s.vault.mask(decodeText(start)))
	}
	return read, nil
}

// decodeText goes by a byte-order mark, and takes what is not UTF-8 to be as Excel writes it.
func decodeText(data []byte) string {
	fallback := unicode.UTF8.NewDecoder()
	if !utf8.Valid(data) {
		fallback = charmap.Windows1252.NewDecoder()
	}
	text, _, _ := transform.Bytes(unicode.BOMOverride(fallback), data) // Decoders replace what they cannot read.
	return string(text)
}

func (d *downloads) report(facts *browserhostv1.Facts) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, entry := range d.list {
		facts.Downloads = append(facts.Downloads, proto.CloneOf(entry))
	}
}

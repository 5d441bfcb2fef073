package inputs

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/qamesh/qamesh/libs/document"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// A Lender is a Store of this machine's own files, which it does not copy. It also has what is in each one's
// folder, but follows no link out of that. All must be lent before any is opened.
type Lender struct {
	paths []string
}

// Lend returns an error unless there is a file at name.
func (l *Lender) Lend(name string) (*corev1.InputFile, error) {
	if info, err := os.Stat(name); err != nil {
		return nil, document.FileError(name, err)
	} else if info.IsDir() {
		return nil, errors.New(name + " is a folder\n  Try: name a file in it")
	}
	l.paths = append(l.paths, name)
	key := path.Join(strconv.Itoa(len(l.paths)-1), filepath.Base(name))
	return &corev1.InputFile{Name: strings.ToValidUTF8(filepath.ToSlash(name), "\ufffd"), At: &corev1.InputFile_Key{Key: strings.ToValidUTF8(key, "\ufffd")}}, nil
}

// Open fails with fs.ErrNotExist for a key in no folder of its own.
func (l *Lender) Open(_ context.Context, key string) (io.ReadCloser, error) {
	folder, name, _ := strings.Cut(key, "/")
	i, err := strconv.Atoi(folder)
	if err != nil || i < 0 || i >= len(l.paths) {
		return nil, fs.ErrNotExist
	} else if name == strings.ToValidUTF8(filepath.Base(l.paths[i]), "\ufffd") {
		return os.Open(l.paths[i])
	}
	return os.OpenInRoot(filepath.Dir(l.paths[i]), filepath.FromSlash(name))
}

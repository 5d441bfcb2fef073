package browserhost

import (
	"io/fs"
	"path/filepath"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// checkKey keeps a session to its own workspace's part of the store.
func checkKey(workspace, key string) error {
	if !fs.ValidPath(key) || filepath.ToSlash(key) != key || !strings.HasPrefix(key, workspace+"/") {
		return status.Errorf(codes.InvalidArgument, "%q is not one of this workspace's files", key)
	}
	return nil
}

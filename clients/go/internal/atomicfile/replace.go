// Package atomicfile writes files that appear whole or not at all.
package atomicfile

import (
	"cmp"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Replace has write fill a file beside path, and renames it once it is whole. After a failure path is as it was.
func Replace(path string, write func(io.Writer) error) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	earlier, err := os.Stat(path)
	if err == nil && !earlier.Mode().IsRegular() {
		// The rename would put a file in the place of a device or a pipe.
		return saveError(path, errors.New("not a regular file"))
	}
	beside := filepath.Join(filepath.Dir(path), ".tickd-"+rand.Text())
	file, err := os.OpenFile(beside, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return saveError(path, err)
	}
	// After the rename there is nothing left to remove.
	defer os.Remove(beside)
	if earlier != nil {
		// Some file systems have no permissions.
		_ = file.Chmod(earlier.Mode().Perm())
	}
	if err = cmp.Or(write(file), file.Sync(), file.Close()); err == nil {
		err = os.Rename(beside, path)
	}
	if failed, ok := errors.AsType[*fs.PathError](err); ok && failed.Path == beside {
		return saveError(path, failed)
	}
	return err
}

// saveError names the file that the caller asked for, not the one beside it.
func saveError(path string, err error) error {
	return &fs.PathError{Op: "save", Path: path, Err: cmp.Or(errors.Unwrap(err), err)}
}

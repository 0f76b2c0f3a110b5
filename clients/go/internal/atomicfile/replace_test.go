package atomicfile

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
)

func writing(text string, outcome error) func(io.Writer) error {
	return func(file io.Writer) error {
		_, err := io.WriteString(file, text)
		return errors.Join(err, outcome)
	}
}

func holdsOnly(t *testing.T, path, want string) {
	t.Helper()
	got, err := os.ReadFile(path)
	entries, _ := os.ReadDir(filepath.Dir(path))
	if err != nil || string(got) != want || len(entries) != 1 {
		t.Errorf("the file holds %q (%v) among %v, want %q alone", got, err, entries, want)
	}
}

func TestAFailureKeepsTheEarlierFile(t *testing.T) {
	path, broken := filepath.Join(t.TempDir(), "a"), errors.New("broken")
	if err := Replace(path, writing("whole", nil)); err != nil {
		t.Fatal(err)
	}
	if err := Replace(path, writing("half", broken)); !errors.Is(err, broken) {
		t.Errorf("got the error %v, want %v", err, broken)
	}
	holdsOnly(t, path, "whole")
}

func TestALinkAndPermissionsOutlastTheFile(t *testing.T) {
	path, link := filepath.Join(t.TempDir(), "a"), filepath.Join(t.TempDir(), "link")
	err := errors.Join(os.WriteFile(path, nil, 0o600), os.Symlink(path, link), Replace(link, writing("new", nil)))
	if err != nil {
		t.Fatal(err)
	}
	holdsOnly(t, path, "new")
	if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the file is %v (%v), want it private", info, err)
	}
}

func TestAnErrorNamesThePathThatWasGiven(t *testing.T) {
	folder := t.TempDir()
	failing := func(file io.Writer) error {
		file.(*os.File).Close()
		return writing("text", nil)(file)
	}
	for _, path := range []string{folder, filepath.Join(folder, "absent", "a"), filepath.Join(folder, "a")} {
		if failed, ok := errors.AsType[*fs.PathError](Replace(path, failing)); !ok || failed.Path != path {
			t.Errorf("got the error %v, want one about %s", failed, path)
		}
	}
}

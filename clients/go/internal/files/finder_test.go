package files_test

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"tickd/internal/files"
	"tickd/tickdv1"
)

// searchCase is a row of the table that every client's search must pass. The table explains its fields.
type searchCase struct {
	Title, Scene, Text, Referrer, Name, Expected string
	FileName                                     string   `json:"file_name"`
	WorkingDirectory                             string   `json:"working_directory"`
	PackagePath                                  []string `json:"package_path"`
	Files, Encodings, Symlinks, Environment      map[string]string
	Folders, Earlier, Tried                      []string
}

var encodings = map[string]encoding.Encoding{
	"":         encoding.Nop,
	"utf-16le": unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM),
	"utf-16be": unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM),
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, path string) []byte {
	t.Helper()
	content, err := os.ReadFile(path)
	check(t, err)
	return content
}

func TestTheTableOfCases(t *testing.T) {
	var table struct{ Cases []json.RawMessage }
	check(t, json.Unmarshal(read(t, "../../../../tests/file_search_cases.json"), &table))
	if len(table.Cases) == 0 {
		t.Fatal("the table is empty")
	}
	for _, row := range table.Cases {
		root, err := filepath.EvalSymlinks(t.TempDir())
		check(t, err)
		var c searchCase
		decoder := json.NewDecoder(bytes.NewReader(bytes.ReplaceAll(row, []byte("{root}"), []byte(root))))
		decoder.DisallowUnknownFields()
		check(t, decoder.Decode(&c))
		t.Run(c.Title, func(t *testing.T) {
			at := func(path string) string { return filepath.Join(root, path) }
			c.layOut(t, at)
			c.judge(t, at)
		})
	}
}

func (c searchCase) layOut(t *testing.T, at func(string) string) {
	for name, text := range c.Files {
		content, err := encodings[c.Encodings[name]].NewEncoder().Bytes([]byte(text))
		check(t, cmp.Or(err, os.MkdirAll(filepath.Dir(at(name)), 0o700), os.WriteFile(at(name), content, 0o600)))
	}
	for _, name := range c.Folders {
		check(t, os.MkdirAll(at(name), 0o700))
	}
	for name, target := range c.Symlinks {
		check(t, os.Symlink(at(target), at(name)))
	}
	t.Chdir(at(c.WorkingDirectory))
	for _, variable := range []string{"ROS_PACKAGE_PATH", "AMENT_PREFIX_PATH"} {
		t.Setenv(variable, c.Environment[variable])
	}
}

func (c searchCase) judge(t *testing.T, at func(string) string) {
	content, fileName := []byte(c.Text), ""
	if c.Scene != "" {
		content, fileName = read(t, at(c.Scene)), cmp.Or(c.FileName, at(c.Scene))
	}
	var packagePath []string
	for _, folder := range c.PackagePath {
		packagePath = append(packagePath, at(folder))
	}
	source := &tickdv1.SceneSource{Source: &tickdv1.SceneSource_Content{Content: content}, FileName: fileName}
	finder := files.NewFinder(source, packagePath)
	for _, name := range c.Earlier {
		if answer := finder.Answer(&tickdv1.FileReference{Referrer: fileName, Name: name}); answer.Path == "" {
			t.Fatalf("%q was not found: %q", name, answer.Tried)
		}
	}
	referrer := fileName
	if c.Referrer != "" {
		referrer = at(c.Referrer)
	}
	answer := finder.Answer(&tickdv1.FileReference{Referrer: referrer, Name: c.Name})

	if c.Expected != "" {
		want := read(t, at(c.Expected))
		got, _ := finder.Offered(answer.Sha256)
		if answer.Path != at(c.Expected) || answer.Sha256 != fmt.Sprintf("%x", sha256.Sum256(want)) || !bytes.Equal(got, want) {
			t.Errorf("the answer is %v, want %s", answer, c.Expected)
		}
		return
	}
	if answer.Path != "" || answer.Sha256 != "" || len(answer.Tried) < 1 || len(answer.Tried) > 20 {
		t.Errorf("the answer is %v, want no file and 1 to 20 reasons", answer)
	}
	for _, path := range c.Tried {
		if !slices.Contains(answer.Tried, at(path)) {
			t.Errorf("%s is not among %q", path, answer.Tried)
		}
	}
}

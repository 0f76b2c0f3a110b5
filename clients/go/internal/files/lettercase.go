package files

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// maxSpellings bounds the spellings of one path that are followed at once. Symlinks could double them at each step.
const maxSpellings = 16

// fileAt finds the regular file at an absolute path: spelt exactly so, or else in any letter case, as robots made on
// Windows or macOS need.
func fileAt(path string) (string, bool) {
	if isFile(path) {
		return path, true
	}
	found := spellings(path)
	if index := slices.IndexFunc(found, isFile); index >= 0 {
		return found[index], true
	}
	return "", false
}

// spellings gives what exists at path in any letter case. The exact name comes first, even in a folder that cannot be
// listed, and the rest are sorted, for the same hit each time.
func spellings(path string) []string {
	parent, name := filepath.Dir(path), filepath.Base(path)
	if parent == path {
		return []string{path}
	}
	var found []string
	for _, folder := range spellings(parent) {
		if _, err := os.Stat(filepath.Join(folder, name)); err == nil {
			found = append(found, filepath.Join(folder, name))
		}
		entries, _ := os.ReadDir(folder)
		for _, entry := range entries {
			if entry.Name() != name && strings.EqualFold(entry.Name(), name) {
				found = append(found, filepath.Join(folder, entry.Name()))
			}
		}
	}
	return found[:min(len(found), maxSpellings)]
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

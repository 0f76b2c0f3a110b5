package files

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var (
	fileScheme = regexp.MustCompile(`(?i)^file://`)
	packageURL = regexp.MustCompile(`(?is)^(?:package|model)://+([^/]+)/(.*)$`)
	findCall   = regexp.MustCompile(`(?s)^\$\(find ([^)]*)\)(.*)$`)
	rooted     = regexp.MustCompile(`^([A-Za-z]:)?/`)
)

// absolute drops "." and ".." by the letter, so that a path keeps the symlinks that its user wrote.
func absolute(path string) string {
	if whole, err := filepath.Abs(path); err == nil {
		return whole
	}
	// With no working directory, nothing relative can be found.
	return path
}

func lastComponent(name string) string { return name[strings.LastIndexAny(name, `/\`)+1:] }

// packageFolders gives the folders that hold packages, in the order in which they are searched.
func packageFolders(packagePath []string) []string {
	var folders []string
	add := func(listed []string, inside string) {
		for _, folder := range listed {
			if folder != "" {
				folders = append(folders, absolute(filepath.Join(folder, inside)))
			}
		}
	}
	add(packagePath, "")
	add(filepath.SplitList(os.Getenv("ROS_PACKAGE_PATH")), "")
	add(filepath.SplitList(os.Getenv("AMENT_PREFIX_PATH")), "share")
	return folders
}

// candidates says where to look for name, which a file in folder names, best first. It does not touch the disk.
func candidates(name, folder string, packages []string) []string {
	name = fileScheme.ReplaceAllString(strings.ReplaceAll(name, `\`, "/"), "")
	upward := ancestors(folder)
	var paths []string
	add := func(rest string, roots ...string) {
		for _, root := range roots {
			// Another system's absolute path would be relative on this one.
			if path := filepath.Join(root, rest); filepath.IsAbs(path) && !slices.Contains(paths, path) {
				paths = append(paths, path)
			}
		}
	}
	if pkg, rest, ok := packageAndRest(name); ok {
		add(rest, packageRoots(pkg, upward, packages)...)
	} else if rooted.MatchString(name) {
		add(name, "")
		// An absolute path from the author's machine usually ends as the path on this one does.
		for _, tail, more := strings.Cut(name, "/"); more; _, tail, more = strings.Cut(tail, "/") {
			add(tail, upward[:min(2, len(upward))]...)
		}
	} else {
		add(name, upward...)
	}
	add(lastComponent(name), folder)
	return paths
}

func packageAndRest(name string) (pkg, rest string, ok bool) {
	for _, form := range []*regexp.Regexp{packageURL, findCall} {
		if parts := form.FindStringSubmatch(name); parts != nil {
			return strings.TrimSpace(parts[1]), parts[2], true
		}
	}
	return "", "", false
}

func packageRoots(pkg string, upward, packages []string) []string {
	var roots []string
	for _, listed := range packages {
		roots = append(roots, filepath.Join(listed, pkg))
		if strings.EqualFold(filepath.Base(listed), pkg) {
			roots = append(roots, listed)
		}
	}
	for _, above := range upward {
		roots = append(roots, filepath.Join(above, pkg))
	}
	// A download or a clone often has another name than the package in it.
	return append(roots, upward...)
}

// ancestors gives folder and each one above it, nearest first.
func ancestors(folder string) []string {
	upward := []string{folder}
	for parent := filepath.Dir(folder); parent != folder; folder, parent = parent, filepath.Dir(parent) {
		upward = append(upward, parent)
	}
	return upward
}

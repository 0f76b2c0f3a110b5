package tickd

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"tickd/internal/files"
	"tickd/tickdv1"
)

// Scene is something to load or spawn: a [File], [Builtin] or [Text], which the server parses, or a [Model], [Body],
// [Bodies], [Joint], [Sensor] or [Parts]. The models, meshes and images that it names are found on the client's machine,
// and uploaded.
type Scene interface {
	source() source
}

// source is a scene as it is before its files are sent.
type source struct {
	message     *tickdv1.SceneSource
	packagePath []string
	// err waits for the call that is given the scene, so that scenes and commands can be written inline.
	err error
}

func sourceOf(scene Scene) source {
	if scene == nil {
		return source{}
	}
	return scene.source()
}

// File is the path of a tickd, Fx2D, URDF or MJCF file on the client's machine. As on the command line, a bare name
// that is no file, such as "demo", means a [Builtin].
type File string

func (f File) source() source {
	path := string(f)
	content, err := os.ReadFile(path)
	if err == nil {
		read := Text(content).source()
		read.message.FileName = files.Printable(path)
		return read
	}
	if !strings.ContainsAny(path, `./\`) && (errors.Is(err, fs.ErrNotExist) || isDir(path)) {
		return Builtin(path).source()
	}
	return source{err: fmt.Errorf("cannot read the scene: %w", err)}
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// Builtin is the name of a scene built into the server, such as "demo".
type Builtin string

func (b Builtin) source() source {
	return source{message: &tickdv1.SceneSource{Source: &tickdv1.SceneSource_Builtin{Builtin: string(b)}}}
}

// Text is what such a file holds. The files that it names are looked for from the working directory.
type Text string

func (t Text) source() source {
	// Sent as bytes because a Go string need not be UTF-8, and an embedded file may be UTF-16.
	return source{message: &tickdv1.SceneSource{Source: &tickdv1.SceneSource_Content{Content: []byte(t)}}}
}

// SceneOptions say how a [File] or [Text] is read.
type SceneOptions struct {
	// FixedBase fixes the base of a URDF or MJCF file's robot to the world.
	FixedBase bool
	// Keyframe is the one of an MJCF file's to start from: its name, or its number from 0.
	Keyframe string
	// PackagePath is where to look for package:// names, before $ROS_PACKAGE_PATH, $AMENT_PREFIX_PATH and the folders
	// above the file.
	PackagePath []string
	// AllowMissingMeshes makes a collision mesh that is not found a warning, not an error.
	AllowMissingMeshes bool
}

// With is this file, read with options.
func (f File) With(options SceneOptions) Scene { return sceneWithOptions{f, options} }

// With is this text, read with options.
func (t Text) With(options SceneOptions) Scene { return sceneWithOptions{t, options} }

type sceneWithOptions struct {
	scene   Scene
	options SceneOptions
}

func (s sceneWithOptions) source() source {
	read := s.scene.source()
	if read.err == nil {
		read.message.FixedBase, read.message.AllowMissingMeshes = s.options.FixedBase, s.options.AllowMissingMeshes
		read.message.Keyframe, read.packagePath = s.options.Keyframe, s.options.PackagePath
	}
	return read
}

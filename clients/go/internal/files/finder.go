// Package files finds the files that a scene names, and gives a server those and no others.
package files

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"tickd/tickdv1"
)

const (
	// maxPathsTried is enough to show where a search went, in an error that must fit in a header.
	maxPathsTried = 20
	// maxNameBytes is the longest path that Linux opens. A search costs more than linear time in a name's length.
	maxNameBytes = 4096
	// Files are held in memory, so that what is uploaded is what was hashed.
	maxFileBytes int64 = 2 << 30
)

var modelsMeshesAndImages = []string{
	".urdf", ".xacro", ".xml", ".mjcf",
	".stl", ".obj", ".mtl", ".dae", ".gltf", ".glb", ".msh",
	".png", ".jpg", ".jpeg", ".bmp", ".tga",
}

// Finder answers a server's questions about one scene.
//
// The server may not be trusted. So it gets only models, meshes and images, and only those that the scene names,
// itself or through files that it has already been given.
type Finder struct {
	packages []string
	// given holds the scene by its file name, and each file found by its path.
	given map[string]*givenFile
	// inOrder holds them as they were found, so that small models are searched for a name before large meshes.
	inOrder []*givenFile
	offered map[string][]byte
}

type givenFile struct {
	folder   string
	content  []byte
	hash     string
	mentions func() mentions
}

func newGivenFile(path string, content []byte) *givenFile {
	return &givenFile{
		folder:   absolute(filepath.Dir(path)),
		content:  content,
		hash:     fmt.Sprintf("%x", sha256.Sum256(content)),
		mentions: sync.OnceValue(func() mentions { return mentionsOf(content) }),
	}
}

// NewFinder searches packagePath for packages before $ROS_PACKAGE_PATH and $AMENT_PREFIX_PATH.
func NewFinder(source *tickdv1.SceneSource, packagePath []string) *Finder {
	scene := newGivenFile(source.FileName, source.GetContent())
	return &Finder{
		packages: packageFolders(packagePath),
		given:    map[string]*givenFile{source.FileName: scene},
		inOrder:  []*givenFile{scene},
		offered:  map[string][]byte{},
	}
}

// Offered gives the bytes of a file that was answered with.
func (f *Finder) Offered(hash string) ([]byte, bool) {
	content, ok := f.offered[hash]
	return content, ok
}

// Answer gives a file's path and hash, or else the paths that were tried, or why it is refused.
func (f *Finder) Answer(reference *tickdv1.FileReference) *tickdv1.FoundFile {
	refusal := func(reason error) *tickdv1.FoundFile {
		return &tickdv1.FoundFile{Reference: reference, Tried: []string{Printable("not sent: " + reason.Error())}}
	}
	folder, err := f.permittedFolder(reference)
	if err != nil {
		return refusal(err)
	}
	var tried []string
	for _, candidate := range candidates(reference.Name, folder, f.packages) {
		path, ok := fileAt(candidate)
		if !ok {
			tried = append(tried, Printable(candidate))
			continue
		}
		file, err := f.read(path, reference.Referrer)
		if err != nil {
			return refusal(err)
		}
		f.offered[file.hash] = file.content
		return &tickdv1.FoundFile{Reference: reference, Path: Printable(path), Sha256: file.hash}
	}
	return &tickdv1.FoundFile{Reference: reference, Tried: tried[:min(len(tried), maxPathsTried)]}
}

// Printable gives a path as text that a request can carry, whatever its bytes.
func Printable(path string) string { return strings.ToValidUTF8(path, "\uFFFD") }

// permittedFolder gives the folder to search from, if the name may be asked for. It does not touch the disk.
func (f *Finder) permittedFolder(reference *tickdv1.FileReference) (string, error) {
	referrer, fileName := f.given[reference.Referrer], lastComponent(reference.Name)
	namesIt := func(file *givenFile) bool { return file.mentions().include(fileName) }
	switch {
	case referrer == nil:
		return "", errors.New("the file said to name it is not one of this scene's")
	case len(reference.Name) > maxNameBytes:
		return "", fmt.Errorf("its name is longer than %d bytes", maxNameBytes)
	case !isSendable(fileName, reference.Referrer):
		return "", errors.New("its extension is not that of a model, mesh or image")
	// MJCF's paths start from the main file, even those that an included one holds.
	case !namesIt(referrer) && !(isModelMeshOrImage(fileName) && slices.ContainsFunc(f.inOrder, namesIt)):
		return "", fmt.Errorf("%q is not written in the scene's files", fileName)
	}
	return referrer.folder, nil
}

func (f *Finder) read(path, referrer string) (*givenFile, error) {
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		return nil, err
	}
	if !isSendable(target, referrer) {
		return nil, fmt.Errorf("%s is a link to a file that is no model, mesh or image", path)
	}
	if file, ok := f.given[Printable(path)]; ok {
		return file, nil
	}
	if info, err := os.Stat(target); err == nil && info.Size() > maxFileBytes {
		return nil, fmt.Errorf("%s is larger than %d MiB", path, maxFileBytes>>20)
	}
	content, err := os.ReadFile(target)
	if err != nil {
		return nil, err
	}
	file := newGivenFile(path, content)
	f.given[Printable(path)], f.inOrder = file, append(f.inOrder, file)
	return file, nil
}

// isSendable lets only the formats that need them ask for .bin and YAML files, which could hold anything.
func isSendable(name, referrer string) bool {
	switch asker := extension(referrer); extension(name) {
	case ".bin":
		return asker == ".gltf" || asker == ".glb"
	case ".yaml", ".yml":
		return referrer == "" || slices.Contains([]string{".xacro", ".yaml", ".yml", ".json"}, asker)
	default:
		return isModelMeshOrImage(name)
	}
}

func isModelMeshOrImage(name string) bool {
	return slices.Contains(modelsMeshesAndImages, extension(name))
}

// extension takes a hidden file's first dot as part of its name.
func extension(name string) string {
	return strings.ToLower(filepath.Ext(strings.TrimPrefix(lastComponent(name), ".")))
}

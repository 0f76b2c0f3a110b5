package tickd

import (
	"errors"
	"fmt"
	"image/color"
	"io/fs"
	"os"
	"strings"

	"tickd/tickdv1"
)

// Scene is something to load or spawn: a [File], [Builtin], [Text], [Body] or [Bodies]. The server parses it.
type Scene interface {
	source() (*tickdv1.SceneSource, error)
}

func sourceOf(scene Scene) (*tickdv1.SceneSource, error) {
	if scene == nil {
		return nil, nil
	}
	return scene.source()
}

// File is the path of a scene file on the client's machine. As on the command line, a bare name that is no file,
// such as "demo", means a [Builtin].
type File string

func (f File) source() (*tickdv1.SceneSource, error) {
	path := string(f)
	content, err := os.ReadFile(path)
	if err == nil {
		name := strings.ToValidUTF8(path, "\uFFFD")
		return &tickdv1.SceneSource{Source: &tickdv1.SceneSource_Content{Content: content}, FileName: name}, nil
	}
	if !strings.ContainsAny(path, `./\`) && (errors.Is(err, fs.ErrNotExist) || isDir(path)) {
		return Builtin(path).source()
	}
	return nil, fmt.Errorf("cannot read the scene: %w", err)
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// Builtin is the name of a scene built into the server, such as "demo".
type Builtin string

func (b Builtin) source() (*tickdv1.SceneSource, error) {
	return &tickdv1.SceneSource{Source: &tickdv1.SceneSource_Builtin{Builtin: string(b)}}, nil
}

// Text is what a scene file holds.
type Text string

func (t Text) source() (*tickdv1.SceneSource, error) {
	// Sent as bytes because a Go string need not be UTF-8, and an embedded file may be UTF-16.
	return &tickdv1.SceneSource{Source: &tickdv1.SceneSource_Content{Content: []byte(t)}}, nil
}

// Body is a rigid body as it enters a world, with the keys of a scene file. Name and Shape are required.
type Body struct {
	// Name is unique in its world.
	Name string
	// Kind defaults to [BodyDynamic], or to [BodyFixed] for a plane.
	Kind  tickdv1.BodyKind
	Shape *Shape
	// Position is in m.
	Position Vec3
	// Rotation defaults to none.
	Rotation *Quaternion
	// Velocity is in the world frame, in m/s.
	Velocity Vec3
	// AngularVelocity is in the world frame, in rad/s.
	AngularVelocity Vec3
	// Mass is in kg. Default 1.
	Mass *float64
	// Friction is the Coulomb coefficient. Default 1.
	Friction *float64
	// Restitution is from 0 (no bounce) to 1. Default 0.
	Restitution *float64
	// Color defaults to the viewer's choice.
	Color color.Color
	// Repeat makes a grid of copies, named NAME.0, NAME.1 and so on.
	Repeat *Repeat
}

// Repeat is a grid of copies that starts at the body's position.
type Repeat struct {
	// Count is the copies along the world's X, Y and Z, each at least 1.
	Count [3]uint32
	// Spacing is between neighbours, in m.
	Spacing Vec3
}

func (b Body) source() (*tickdv1.SceneSource, error) { return Bodies{b}.source() }

func (b Body) message() *tickdv1.Body {
	body := &tickdv1.Body{
		Name:            b.Name,
		Kind:            b.Kind,
		Shape:           b.Shape,
		Position:        b.Position.message(),
		Rotation:        b.Rotation.message(),
		Velocity:        unlessZero(b.Velocity),
		AngularVelocity: unlessZero(b.AngularVelocity),
		Mass:            b.Mass,
		Friction:        b.Friction,
		Restitution:     b.Restitution,
	}
	if b.Color != nil {
		c := color.NRGBAModel.Convert(b.Color).(color.NRGBA)
		body.Color = &tickdv1.Color{Red: uint32(c.R), Green: uint32(c.G), Blue: uint32(c.B), Alpha: new(uint32(c.A))}
	}
	if b.Repeat != nil {
		body.Repeat = &tickdv1.Repeat{Count: b.Repeat.Count[:], Spacing: b.Repeat.Spacing.message()}
	}
	return body
}

// unlessZero leaves out a velocity that was never given, which a fixed body must not have.
func unlessZero(v Vec3) *tickdv1.Vec3 {
	if v == (Vec3{}) {
		return nil
	}
	return v.message()
}

// Bodies is a scene of these bodies, with default settings.
type Bodies []Body

func (bodies Bodies) source() (*tickdv1.SceneSource, error) {
	scene := &tickdv1.Scene{}
	for _, body := range bodies {
		scene.Bodies = append(scene.Bodies, body.message())
	}
	return &tickdv1.SceneSource{Source: &tickdv1.SceneSource_Scene{Scene: scene}}, nil
}

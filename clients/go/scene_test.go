package tickd_test

import (
	"image/color"
	"io/fs"
	"os"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	"tickd"
)

func writeFile(t *testing.T, path string, text tickd.Text) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestAFileIsAFileFirstAndABuiltinSecond(t *testing.T) {
	f := start(t)
	t.Chdir(t.TempDir())
	hash := func(scene tickd.Scene) string { return must(f.create(t, scene).Hash(f.ctx))(t) }
	demo, small := hash(tickd.Builtin("demo")), hash(floating)
	if demo == small {
		t.Fatal("two different scenes have one hash")
	}

	equal(t, "with no such file, the hash", hash(tickd.File("demo")), demo)
	equal(t, "the result of Mkdir", os.Mkdir("demo", 0o700), nil)
	equal(t, "with a folder of that name, the hash", hash(tickd.File("demo")), demo)
	equal(t, "the result of Remove", os.Remove("demo"), nil)
	writeFile(t, "demo", floating)
	equal(t, "with a file of that name, the hash", hash(tickd.File("demo")), small)
}

func TestAMissingSceneIsNamed(t *testing.T) {
	f := start(t)
	missing := tickd.File("missing.yaml")
	for _, err := range []error{
		errorOf(f.sim.CreateWorld(f.ctx, missing, nil)),
		errorOf(f.sim.Load(f.ctx, missing, nil)),
		errorOf(f.create(t, nil).Step(f.ctx, 1, tickd.Spawn(missing))),
	} {
		isError(t, err, fs.ErrNotExist)
		if !strings.Contains(err.Error(), string(missing)) {
			t.Errorf("%q does not name the file", err)
		}
	}
	refused := refusal(t, errorOf(f.sim.CreateWorld(f.ctx, tickd.File("dmeo"), nil)), tickd.ErrNotFound)
	if !strings.Contains(refused.Value, "dmeo") || !strings.Contains(refused.Remedy, "demo") {
		t.Errorf("%#v lacks the value or the remedy", refused)
	}
}

func TestAFaultInAFileHasItsPlace(t *testing.T) {
	f := start(t)
	t.Chdir(t.TempDir())
	writeFile(t, "cell.yaml", "bodies:\n  - name: a\n    shape: {sphere: 1}\n    mass: -2\n")

	refused := refusal(t, errorOf(f.sim.Load(f.ctx, tickd.File("cell.yaml"), nil)), tickd.ErrInvalidArgument)
	equal(t, "the field", refused.Field, "bodies[0].mass")
	equal(t, "the value", refused.Value, "-2")
	equal(t, "the file", refused.File, "cell.yaml")
	equal(t, "the line", refused.Line, 4)
	equal(t, "the column", refused.Column, 11)
	if refused.Problem == "" || !strings.Contains(refused.Error(), refused.Problem) {
		t.Errorf("%#v lacks the problem", refused)
	}
}

func TestBodiesInGoAreTheSameAsInText(t *testing.T) {
	f := start(t)
	inGo := f.create(t, tickd.Bodies{
		{Name: "floor", Shape: tickd.Plane()},
		{Name: "post", Kind: tickd.BodyFixed, Shape: tickd.Cylinder(0.25, 2), Position: tickd.Vec3{X: -5}},
		{Name: "pill", Kind: tickd.BodyKinematic, Shape: tickd.Capsule(0.5, 1), Position: tickd.Vec3{Y: -5}},
		{Name: "ball", Shape: tickd.Sphere(0.5), Repeat: &tickd.Repeat{
			Count: [3]uint32{1, 2, 3}, Spacing: tickd.Vec3{X: 2, Y: 3, Z: 4},
		}},
		{
			Name: "crate", Shape: tickd.Box(1, 2, 3), Position: tickd.Vec3{X: 4, Y: 5, Z: 6},
			Rotation: &tickd.Quaternion{Y: 1}, Velocity: tickd.Vec3{X: 7}, AngularVelocity: tickd.Vec3{Z: 8},
			Mass: new(9.0), Friction: new(0.0), Restitution: new(0.5), Color: color.NRGBA{R: 1, G: 2, B: 3, A: 4},
		},
	})
	inText := f.create(t, tickd.Text(`
bodies:
  - {name: floor, shape: plane}
  - {name: post, kind: fixed, shape: {cylinder: {radius: 0.25, length: 2}}, position: [-5, 0, 0]}
  - {name: pill, kind: kinematic, shape: {capsule: {radius: 0.5, length: 1}}, position: [0, -5, 0]}
  - {name: ball, shape: {sphere: 0.5}, repeat: {count: [1, 2, 3], spacing: [2, 3, 4]}}
  - {name: crate, shape: {box: [1, 2, 3]}, position: [4, 5, 6], rotation: {quaternion: [0, 1, 0, 0]},
     velocity: [7, 0, 0], angular_velocity: [0, 0, 8], mass: 9, friction: 0, restitution: 0.5, color: [1, 2, 3, 4]}
`))
	got, want := must(inGo.Describe(f.ctx))(t), must(inText.Describe(f.ctx))(t)
	equal(t, "the number of bodies", len(got.Bodies), 10)
	if !proto.Equal(got, want) {
		t.Errorf("the description is\n%v\nwant\n%v", got, want)
	}
}

package tickd_test

import (
	"image/color"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	"tickd"
	"tickd/tickdv1"
)

// arm has two joints 1 m apart at z = 5, each with 1 kg 1 m further along X, then a massless tip. Positive is up.
const arm = tickd.Text(`
bodies:
  - &link {name: upper, shape: {sphere: 0.05}, position: [1, 0, 5], mass: 1, inertia: [0.001, 0.001, 0.001]}
  - {<<: *link, name: lower, position: [2, 0, 5]}
  - {name: tip, position: [2.5, 0, 5]}
joints:
  - {name: shoulder, kind: revolute, child: upper, anchor: [0, 0, 5], axis: [0, -1, 0]}
  - {name: elbow, kind: revolute, parent: upper, child: lower, anchor: [1, 0, 5], axis: [0, -1, 0]}
  - {name: mount, kind: fixed, parent: lower, child: tip}
`)

func within(t *testing.T, what string, tolerance float64, got []float64, want ...float64) {
	t.Helper()
	if !slices.EqualFunc(got, want, func(a, b float64) bool { return a == b || math.Abs(a-b) <= tolerance }) {
		t.Errorf("%s = %v, want %v within %v", what, got, want, tolerance)
	}
}

func joint(t *testing.T, state *tickd.State, name string) tickd.JointState {
	t.Helper()
	found, ok := state.Joint(name)
	if !ok {
		t.Fatalf("there is no joint %q among %v", name, state.Joints)
	}
	return found
}

func TestJointsAreTeleportedReadAndWatched(t *testing.T) {
	f := start(t)
	world := f.create(t, arm)
	change := tickd.JointChange{Position: tickd.ByName{"elbow": math.Pi / 2}, Velocity: tickd.ByName{"shoulder": 2}}
	must(world.SetJointState(f.ctx, change))(t)
	state := must(world.State(f.ctx))(t)
	shoulder, elbow := joint(t, state, "shoulder"), joint(t, state, "elbow")
	within(t, "the joints", 1e-6, []float64{shoulder.Position, shoulder.Velocity, elbow.Position}, 0, 2, math.Pi/2)
	near(t, "the tip", body(t, state, "tip").Position, tickd.Vec3{X: 1, Z: 6.5})

	watched, _ := watch(t, f.ctx, world, nil).next(t).Joint("elbow")
	equal(t, "the watched elbow", watched, elbow)
	refusal(t, errorOf(world.SetTargets(f.ctx, tickd.Targets{Position: tickd.ByName{"knee": 1}})), tickd.ErrNotFound)
}

func TestGainsSetTheSag(t *testing.T) {
	f := start(t)
	world := f.create(t, arm)
	must(world.SetGains(f.ctx, tickd.Gains{
		Kp: tickd.ByName{"shoulder": 1e6, "elbow": 200}, Kd: tickd.ByName{"shoulder": 1e4, "elbow": 30},
		Ki: tickd.ByName{"shoulder": 1}, MaxEffort: tickd.ByName{"elbow": 50}, MaxVelocity: tickd.ByName{"elbow": 7},
	}))(t)
	must(world.SetTargets(f.ctx, tickd.Targets{Position: tickd.ByName{"shoulder": 0, "elbow": 0}}))(t)
	elbow := joint(t, must(world.Advance(f.ctx, 3))(t), "elbow")
	within(t, "the elbow's spring and effort", 0.2, []float64{-200 * elbow.Position, elbow.Effort}, 9.81, 9.81)
	joints := must(world.Describe(f.ctx))(t).Joints
	within(t, "the rest", 0, []float64{joints[0].Drive.Ki, joints[1].GetMaxEffort(), joints[1].GetMaxVelocity()}, 1, 50, 7)
}

func TestTargetsAndControlsLastUntilTheyAreChanged(t *testing.T) {
	f := start(t)
	world := f.create(t, tickd.Parts{
		Bodies:    []tickd.Body{{Name: "wheel", Shape: tickd.Sphere(0.5), Inertia: &tickd.Inertia{Xx: 2, Yy: 2, Zz: 2}}},
		Joints:    []tickd.Joint{{Name: "axle", Kind: tickd.JointRevolute, Child: "wheel", Drive: &tickd.Drive{Kd: new(100.0)}}},
		Actuators: []*tickd.Actuator{{Name: "motor", Joints: []*tickdv1.Transmission{{Joint: "axle", Gear: new(3.0)}}}},
	})
	var speeds []float64
	run := func(_ *tickd.Applied, err error) {
		equal(t, "the error", err, nil)
		speeds = append(speeds, joint(t, must(world.Advance(f.ctx, 2))(t), "axle").Velocity)
	}
	run(world.SetTargets(f.ctx, tickd.Targets{Velocity: tickd.ByName{"axle": 3}}))
	run(world.SetTargets(f.ctx, tickd.Targets{Effort: tickd.ByName{"axle": 2}, Replace: true}))
	run(world.Release(f.ctx, "axle"))
	run(world.SetControls(f.ctx, tickd.ByName{"motor": -1}))
	within(t, "the speeds", 0.05, speeds, 3, 5, 5, 2)
}

func TestAKinematicHandCarriesWhatItGraspsUntilItLetsGo(t *testing.T) {
	f := start(t)
	world := f.create(t, tickd.Bodies{
		{Name: "hand", Kind: tickd.BodyKinematic, Shape: tickd.Sphere(0.1)},
		{Name: "cube", Shape: tickd.Box(0.1, 0.1, 0.1), Position: tickd.Vec3{Z: -0.5}},
	})
	must(world.Spawn(f.ctx, tickd.Joint{Name: "grasp", Kind: tickd.JointFixed, Parent: "hand", Child: "cube"}))(t)
	must(world.MoveBody(f.ctx, "hand", tickd.Move{Position: &tickd.Vec3{Z: 2}, Duration: new(1.0)}))(t)
	near(t, "the hand half way", body(t, must(world.Advance(f.ctx, 0.5))(t), "hand").Position, tickd.Vec3{Z: 1})
	held := body(t, must(world.Advance(f.ctx, 1))(t), "cube")
	must(world.RemoveJoint(f.ctx, "grasp"))(t)
	dropped := body(t, must(world.Advance(f.ctx, 0.1))(t), "cube")
	within(t, "the cube's height, then speed", 0.01, []float64{held.Position.Z, dropped.Velocity.Z}, 1.5, -0.981)
}

func TestKinematicsAndDynamicsAreThoseOfADoublePendulum(t *testing.T) {
	f := start(t)
	world := f.create(t, arm)
	bent := tickd.Mechanism{Body: "tip", Positions: tickd.ByName{"elbow": math.Pi / 2}}

	tip := must(world.ForwardKinematics(f.ctx, bent.Positions, "tip"))(t).ByBody["tip"]
	near(t, "the tip", tip.Position, tickd.Vec3{X: 1, Z: 6.5})
	found := must(world.InverseKinematics(f.ctx, "tip", tickd.Goal{Position: &tip.Position, Rotation: &tip.Rotation}))(t)
	equal(t, "reached", found.Reached, true)
	within(t, "the solution", 1e-3, []float64{found.Positions["shoulder"], found.Positions["elbow"]}, 0, math.Pi/2)
	found = must(world.InverseKinematics(f.ctx, "tip", tickd.Goal{Position: &tickd.Vec3{X: 1, Z: 8}, Joints: []string{"elbow"}}))(t)
	equal(t, "reached", found.Reached, false)
	within(t, "the miss", 1e-3, []float64{found.PositionError}, 1.5)

	jacobian := must(world.Jacobian(f.ctx, bent, tickd.Vec3{X: 1}))(t)
	equal(t, "the columns", strings.Join(jacobian.Joints, " "), "shoulder elbow")
	within(t, "the Jacobian", 1e-6, slices.Concat(jacobian.Rows...), -2.5, -2.5, 0, 0, 1, 0, 0, 0, -1, -1, 0, 0)
	within(t, "the mass matrix's first row", 1e-6, must(world.MassMatrix(f.ctx, bent))(t).Rows[0], 3.002, 1.001)
	motion := &tickd.Motion{Velocities: tickd.ByName{"shoulder": 2}, Accelerations: tickd.ByName{"elbow": 1}}
	efforts := must(world.InverseDynamics(f.ctx, bent, motion))(t).Efforts
	within(t, "the efforts", 1e-5, []float64{efforts["shoulder"], efforts["elbow"]}, 2*9.81+1.001, 4+1.001)
}

func TestARobotFileBringsItsMesh(t *testing.T) {
	f := start(t)
	t.Chdir(t.TempDir())
	const inertial = `<inertial><mass value="1"/><inertia ixx="1" iyy="1" izz="1" ixy="0" ixz="0" iyz="0"/></inertial>`
	writeFile(t, "post.urdf", `<robot name="post"><link name="flag">`+inertial+`</link><link name="base">`+inertial+`
		<collision><geometry><mesh filename="package://parts/Wedge.OBJ"/></geometry></collision></link>
		<joint name="swivel" type="continuous"><parent link="base"/><child link="flag"/></joint></robot>`)
	equal(t, "the result of MkdirAll", os.MkdirAll("store/parts", 0o700), nil)
	writeFile(t, "store/parts/wedge.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n")
	post, store := tickd.File("post.urdf"), []string{"store"}

	err := errorOf(f.sim.Load(f.ctx, post, nil))
	if tried := must(filepath.Abs("parts/Wedge.OBJ"))(t); err == nil || !strings.Contains(err.Error(), tried) {
		t.Errorf("the error %v does not list %s", err, tried)
	}
	f.create(t, post.With(tickd.SceneOptions{AllowMissingMeshes: true}))
	if warnings := f.takeWarnings(); len(warnings) == 0 || !strings.Contains(warnings[0].Message, "Wedge.OBJ") {
		t.Errorf("the warnings %v do not name the mesh", warnings)
	}

	world := f.create(t, post.With(tickd.SceneOptions{FixedBase: true, PackagePath: store}))
	described := must(world.Describe(f.ctx))(t).Bodies
	base := described[slices.IndexFunc(described, func(it *tickdv1.BodyDescription) bool { return it.Body.Name == "base" })].Body
	equal(t, "the base's kind", base.Kind, tickd.BodyFixed)
	mesh := must(world.Asset(f.ctx, base.Colliders[0].Shape.GetMesh().GetAsset()))(t).GetMesh()
	equal(t, "the bytes of four triangles", len(mesh.GetTriangles().GetData()), 48)

	state := must(world.Step(f.ctx, 10, tickd.Spawn(tickd.Model{
		Name: "other", File: "post.urdf", PackagePath: store, FixedBase: true, Position: tickd.Vec3{Y: 4, Z: 1},
		Rotation: &tickd.Quaternion{Z: 1}, JointPositions: tickd.ByName{"swivel": 1}, SelfCollision: new(true),
	})))(t)
	near(t, "the other base", body(t, state, "other/base").Position, tickd.Vec3{Y: 4, Z: 1})
	within(t, "the other joint", 1e-5, []float64{joint(t, state, "other/swivel").Position}, 1)
	must(world.RemoveModel(f.ctx, "other"))(t)
	equal(t, "the number of joints", len(must(world.State(f.ctx))(t).Joints), 1)
	refusal(t, errorOf(world.Spawn(f.ctx, tickd.Model{Position: tickd.Vec3{X: math.NaN()}})), tickd.ErrInvalidArgument)
}

func TestPartsInGoAreTheSameAsInText(t *testing.T) {
	f := start(t)
	inGo := f.create(t, tickd.Parts{
		Bodies: []tickd.Body{
			{Name: "hill", Shape: tickd.Heightfield(4, 5, [][]float32{{0, 1, 2}, {3, 4, 5}}), Invisible: true},
			{
				Name: "top", Position: tickd.Vec3{Z: 9}, Density: new(500.0), CenterOfMass: &tickd.Vec3{X: 0.1},
				LinearDamping: 1, AngularDamping: 2, GravityScale: new(0.5), CCD: true, LockRotation: true,
				Groups: new(uint32(2)), CollidesWith: new(uint32(5)), Ignore: []string{"hill"},
				Colliders: []tickd.Collider{
					{Shape: tickd.Cone(1, 2), Position: tickd.Vec3{X: 1}, Friction: new(0.25), Restitution: new(0.5)},
					{Shape: tickd.Sphere(3), Trigger: true, Groups: new(uint32(4)), CollidesWith: new(uint32(1))},
				},
				Visuals: []tickd.Visual{{Shape: tickd.Box(1, 1, 1), Rotation: &tickd.Quaternion{X: 1}, Color: color.White}},
			},
			{Name: "wedge", Shape: tickd.Hull(tickd.Vec3{}, tickd.Vec3{X: 1}, tickd.Vec3{Y: 1}, tickd.Vec3{Z: 1})},
		},
		Joints: []tickd.Joint{{
			Name: "rail", Kind: tickd.JointPrismatic, Child: "wedge", Anchor: &tickd.Vec3{X: 1}, Axis: &tickd.Vec3{Y: 1},
			Reference: 0.5, Position: new(0.25), Velocity: 1, Limits: &tickd.Range{Lower: -1, Upper: 2},
			Damping: 3, Friction: 4, Armature: 5, Stiffness: 6, RestPosition: new(0.75),
			MaxEffort: new(7.0), MaxVelocity: new(8.0), Drive: &tickd.Drive{Kp: new(9.0), Kd: new(10.0)},
		}},
		Sensors: []tickd.Sensor{
			{Name: "ray", Kind: tickd.RaySensor{MaxRange: 3}},
			{Name: "lidar", Kind: tickd.Lidar{Columns: 2, Rows: 3, HorizontalFOV: 1, VerticalFOV: 0.5, MinRange: 4, MaxRange: 5}},
			{Name: "camera", Body: "top", Kind: tickd.Camera{Height: 3, VerticalFOV: 0.5, MinRange: 4, MaxRange: 5}},
		},
	})
	inText := f.create(t, tickd.Text(`
bodies:
  - {name: hill, shape: {heightfield: {size: [4, 5], heights: [[0, 1, 2], [3, 4, 5]]}}, invisible: true}
  - {name: top, position: [0, 0, 9], density: 500, center_of_mass: [0.1, 0, 0], linear_damping: 1, angular_damping: 2,
     gravity_scale: 0.5, ccd: true, lock_rotation: true, groups: [1], collides_with: [0, 2], ignore: [hill],
     colliders: [{shape: {cone: {radius: 1, length: 2}}, position: [1, 0, 0], friction: 0.25, restitution: 0.5},
                 {shape: {sphere: 3}, trigger: true, groups: [2], collides_with: [0]}],
     visuals: [{shape: {box: [1, 1, 1]}, rotation: {quaternion: [1, 0, 0, 0]}, color: "#ffffffff"}]}
  - {name: wedge, shape: {hull: [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]]}}
joints:
  - {name: rail, kind: prismatic, child: wedge, anchor: [1, 0, 0], axis: [0, 1, 0], reference: 0.5, position: 0.25,
     velocity: 1, limits: [-1, 2], damping: 3, friction: 4, armature: 5, stiffness: 6, rest_position: 0.75,
     max_effort: 7, max_velocity: 8, drive: {kp: 9, kd: 10}}
sensors:
  - {name: ray, ray: {max_range: 3}}
  - {name: lidar, lidar: {columns: 2, rows: 3, horizontal_fov: 1, vertical_fov: 0.5, min_range: 4, max_range: 5}}
  - {name: camera, body: top, camera: {height: 3, vertical_fov: 0.5, min_range: 4, max_range: 5}}
`))
	if got, want := must(inGo.Describe(f.ctx))(t), must(inText.Describe(f.ctx))(t); !proto.Equal(got, want) {
		t.Errorf("the description is\n%v\nwant\n%v", got, want)
	}
	sensors := slices.Sorted(maps.Keys(must(inGo.ReadSensors(f.ctx, "ray", "lidar"))(t).Ranges))
	equal(t, "the sensors read", strings.Join(sensors, " "), "lidar ray")
}

func TestAnMJCFFileStartsFromItsKeyframe(t *testing.T) {
	f := start(t)
	arm := tickd.Text(`<mujoco><worldbody><body><joint name="elbow"/><geom size="0.1"/></body></worldbody>
		<keyframe><key name="home" qpos="0.5"/></keyframe></mujoco>`)
	state := must(f.create(t, arm.With(tickd.SceneOptions{Keyframe: "home"})).State(f.ctx))(t)
	equal(t, "the elbow", joint(t, state, "elbow").Position, 0.5)
}

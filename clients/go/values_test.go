package tickd_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"tickd"
)

const workshop = tickd.Text(`
sleeping: false
gravity: [0, 0, -10]
bodies:
  - {name: floor, shape: plane}
  - {name: crate, shape: {box: [1, 1, 1]}, position: [3, 0, 0.5], mass: 2}
  - {name: ball, shape: {sphere: 0.1}, position: [0, 0, 5]}
  - {name: gate, kind: fixed, trigger: true, shape: {box: [1, 1, 0.2]}, position: [0, 0, 3]}
  - {name: wheel, shape: {sphere: 0.5}, position: [0, 5, 2], mass: 1, inertia: [2, 2, 2]}
joints:
  - {name: axle, kind: revolute, child: wheel}
actuators:
  - {name: motor, joints: [{joint: axle, gear: 3}]}
sensors:
  - {name: height, body: ball, ray: {max_range: 20}}
`)

func TestEachSelectorPicksItsOwnNumbers(t *testing.T) {
	f := start(t)
	world := f.create(t, workshop)
	axle, ball := tickd.SelectJoints("ax?e"), tickd.SelectBodies("ba*")
	half := math.Sqrt(0.5)
	for _, c := range []struct {
		selector tickd.Selector
		first    string
		values   []float64
	}{
		{axle.Position(), "axle.position", []float64{0.5}},
		{axle.Velocity(), "axle.velocity", []float64{1.5}},
		{axle.Kp(), "axle.kp", []float64{30}},
		{axle.Kd(), "axle.kd", []float64{4}},
		{axle.TargetPosition(), "axle.target_position", []float64{0.25}},
		{axle.TargetVelocity(), "axle.target_velocity", []float64{2}},
		{axle.Damping(), "axle.damping", []float64{0.1}},
		{axle.Friction(), "axle.friction", []float64{0.2}},
		{axle.Armature(), "axle.armature", []float64{0.3}},
		{tickd.SelectControls(), "motor.control", []float64{0.7}},
		{tickd.SelectGravity(), "gravity.x", []float64{1, 2, 3}},
		{ball.Mass(), "ball.mass", []float64{7}},
		{ball.CenterOfMass(), "ball.center_of_mass.x", []float64{0.01, 0, 0}},
		{ball.Inertia(), "ball.inertia.xx", []float64{2, 3, 4, 0, 0, 0}},
		{ball.Friction(), "ball.friction", []float64{0.4}},
		{ball.Position(), "ball.position.x", []float64{1, 2, 8}},
		{ball.Rotation(), "ball.rotation.x", []float64{0, 0, half, half}},
		{ball.Velocity(), "ball.velocity.x", []float64{0, 3, 0}},
		{ball.AngularVelocity(), "ball.angular_velocity.x", []float64{2, 0, 0}},
	} {
		must(world.SetValues(f.ctx, c.values, c.selector))(t)
		read := must(world.ReadValues(f.ctx, c.selector))(t)
		equal(t, "the first name", read.Names[0], c.first)
		within(t, c.first, 1e-5, read.Values, c.values...)
	}
	if warnings := f.takeWarnings(); len(warnings) != 1 || !strings.Contains(warnings[0].Message, "keeps its position target") {
		t.Errorf("the warnings %v are not that of the velocity target alone", warnings)
	}
	local := must(world.ReadValues(f.ctx, ball.LocalVelocity(), ball.LocalAngularVelocity()))(t)
	within(t, "the velocities along the ball's axes", 1e-5, local.Values, 3, 0, 0, 0, -2, 0)
	mentions(t, errorOf(world.SetValues(f.ctx, []float64{0, math.NaN(), 0}, ball.Velocity())), tickd.ErrInvalidArgument, "ball.velocity.y")

	must(world.Advance(f.ctx, 0.5, tickd.Reset()))(t)
	weight := must(world.ReadValues(f.ctx, tickd.SelectBodies("crate").ContactForce()))(t)
	within(t, "the crate's weight", 0.2, weight.Values, 0, 0, 20)
	named(t, must(world.ReadValues(f.ctx, tickd.SelectReadings("height")))(t).Names, "height.distance.0")
}

func TestAnActionPushesBodies(t *testing.T) {
	f := start(t)
	crate := tickd.SelectBodies("crate")
	io := bind(t, f.create(t, floating), &tickd.BindOptions{
		Act:     []tickd.Selector{crate.Force(), crate.Torque()},
		Observe: []tickd.Selector{crate.Velocity(), crate.AngularVelocity()},
	})
	must(io.StepWith(f.ctx, []float64{6, 0, 0, 0, 0, 2}, &tickd.BindingStepOptions{Ticks: new(uint32(60))}))(t)
	within(t, "the velocities", 1e-3, must(io.Step(f.ctx, nil))(t).Values, 1, 0, 0, 0, 0, 2)
}

func TestAFlatStateCarriesAFloatingRobotToAnotherWorld(t *testing.T) {
	f := start(t)
	from, to := f.create(t, tickd.Builtin("quadruped")), f.create(t, tickd.Builtin("quadruped"))
	throw := tickd.BodyChange{Position: &tickd.Vec3{X: 1, Z: 2}, AngularVelocity: &tickd.Vec3{X: 1, Y: 2}}
	want := must(from.Step(f.ctx, 10, tickd.SetBody("trunk", throw)))(t)
	flat := must(from.FlatState(f.ctx))(t)
	equal(t, "the length", len(flat.Values), 13+2*12)

	must(to.SetFlatState(f.ctx, flat.Values))(t)
	got := must(to.State(f.ctx))(t)
	for _, name := range []string{"trunk", "rr_calf"} {
		near(t, name+"'s position", body(t, got, name).Position, body(t, want, name).Position)
		near(t, name+"'s velocity", body(t, got, name).Velocity, body(t, want, name).Velocity)
	}
	isError(t, errorOf(to.SetFlatState(f.ctx, flat.Values[1:])), tickd.ErrInvalidArgument)
}

func TestASphericalJointIsTeleported(t *testing.T) {
	f := start(t)
	world := f.create(t, tickd.Text(`
bodies: [{name: bob, shape: {sphere: 0.1}, position: [1, 0, 0]}]
joints: [{name: socket, kind: spherical, child: bob, anchor: [0, 0, 0]}]`))
	quarterTurn := &tickd.Quaternion{Z: math.Sqrt(0.5), W: math.Sqrt(0.5)}
	must(world.SetSphericalJoint(f.ctx, "socket", quarterTurn, &tickd.Vec3{Z: 2}))(t)
	bob := body(t, must(world.State(f.ctx))(t), "bob")
	near(t, "the position", bob.Position, tickd.Vec3{Y: 1})
	near(t, "the velocity", bob.Velocity, tickd.Vec3{X: -2})
}

func TestParametersLastUntilAReset(t *testing.T) {
	f := start(t)
	world := f.create(t, workshop)
	ball, axle := tickd.SelectBodies("ball"), tickd.SelectJoints("axle")
	read := func() []float64 {
		return must(world.ReadValues(f.ctx, ball.Mass(), ball.CenterOfMass(), ball.Inertia(), ball.Friction(),
			axle.Damping(), axle.Friction(), axle.Armature()))(t).Values
	}
	before := read()
	must(world.SetBodyParameters(f.ctx, "ball", tickd.BodyParameters{
		Mass: new(3.0), CenterOfMass: &tickd.Vec3{Z: -0.01}, Inertia: &tickd.Inertia{Xx: 4, Yy: 5, Zz: 6},
		Friction: new(0.7), Restitution: new(1.0),
	}))(t)
	must(world.SetJointParameters(f.ctx, tickd.JointParameters{
		Damping: tickd.ByName{"axle": 8}, Friction: tickd.ByName{"axle": 9}, Armature: tickd.ByName{"axle": 10},
	}))(t)
	within(t, "the parameters", 1e-5, read(), 3, 0, 0, -0.01, 4, 5, 6, 0, 0, 0, 0.7, 8, 9, 10)
	if rising := body(t, must(world.Advance(f.ctx, 1.2))(t), "ball").Velocity.Z; rising < 1 {
		t.Errorf("the ball rises at %v m/s after its bounce", rising)
	}

	must(world.Reset(f.ctx))(t)
	if after := read(); !slices.Equal(after, before) {
		t.Errorf("a reset left %v, want %v", after, before)
	}
}

func TestARunStopsAtTheFirstConditionThatHolds(t *testing.T) {
	f := start(t)
	world := f.create(t, workshop)
	never := tickd.Touching("ball", "crate")
	stops := func(outcome *tickd.Outcome, condition int, seconds, tolerance float64) {
		t.Helper()
		equal(t, "the condition", outcome.Condition, condition)
		equal(t, "whether it was met", outcome.Met, condition >= 0)
		within(t, "the time", tolerance, []float64{outcome.Time}, seconds)
	}
	stops(must(world.StepUntil(f.ctx, 6, never))(t), -1, 0.1, 1e-9)
	stops(must(world.StepUntil(f.ctx, 600, never, tickd.AtTime(0.25)))(t), 1, 0.25, 1e-9)
	stops(must(world.RunUntil(f.ctx, 0.05, never))(t), -1, 0.3, 1e-9)
	// The ball falls 5 t^2.
	stops(must(world.RunUntil(f.ctx, 10, tickd.Triggered("gate", "b*")))(t), 0, math.Sqrt(1.8/5), 0.03)
	landing := math.Sqrt(4.9 / 5)
	stops(must(world.RunUntil(f.ctx, 10, tickd.Touching("ball", "")))(t), 0, landing, 0.03)
	rest := tickd.Rest{Bodies: []string{"ball"}, MaxSpeed: new(0.5), MaxAngularSpeed: new(1.0), Duration: new(2.0)}
	stops(must(world.RunUntil(f.ctx, 10, tickd.AtRest(rest)))(t), 0, landing+2, 0.2)
	isError(t, errorOf(world.StepUntil(f.ctx, 1, tickd.Condition{})), tickd.ErrInvalidArgument)
}

package tickd

import "tickd/tickdv1"

// These are the protocol's own messages, so the schema documents their fields. A pointer field is optional: set it
// with new, as in Timing{PhysicsHz: new(240.0)}.
type (
	// Status says where a world is, and how it is running.
	Status = tickdv1.WorldStatus
	// HistoryStatus is the ticks that a world's history holds: see [World.At].
	HistoryStatus = tickdv1.HistoryStatus
	// RecordingStatus is the [Recording] that a world is being written to.
	RecordingStatus = tickdv1.RecordingStatus
	// ReplayStatus is the recording that a world of "tickd replay --serve" plays.
	ReplayStatus = tickdv1.ReplayStatus
	// Description is what a world holds, with every default filled in.
	Description = tickdv1.Description
	// Timing is the rates of a world.
	Timing = tickdv1.Timing
	// RunPolicy is how a world is run.
	RunPolicy = tickdv1.RunPolicy
	// ServerInfo is a server's version, engine fingerprint and limits, and what the token allows.
	ServerInfo = tickdv1.GetServerInfoResponse
	// Shape is a solid: see [Box], [Sphere], [Capsule], [Cylinder], [Cone], [Hull], [Heightfield] and [Plane].
	Shape = tickdv1.Shape
	// Inertia is a tensor about a body's centre of mass.
	Inertia = tickdv1.Inertia
	// Range is an interval, such as a joint's limits.
	Range = tickdv1.Range
	// Mimic ties a joint to another.
	Mimic = tickdv1.Mimic
	// Drive is a joint's gains and first targets.
	Drive = tickdv1.Drive
	// Actuator drives joints through gears, from one control number.
	Actuator = tickdv1.Actuator
	// Asset is a mesh or an image.
	Asset = tickdv1.Asset
	// Event says that two bodies began or ceased to touch, or warns of scheduled commands.
	Event = tickdv1.Event
)

// The values of RunPolicy.Driver, which says who makes time pass.
const (
	DriverServer = tickdv1.Driver_DRIVER_SERVER
	DriverClient = tickdv1.Driver_DRIVER_CLIENT
)

// The values of RunPolicy.RunMode, which says whether ticks wait for the wall clock.
const (
	RunModePaced        = tickdv1.RunMode_RUN_MODE_PACED
	RunModeHeadlessFast = tickdv1.RunMode_RUN_MODE_HEADLESS_FAST
)

// The values of Timing.StepPolicy, which says whether a physics step grows with the real-time factor.
const (
	StepPolicyFixed  = tickdv1.StepPolicy_STEP_POLICY_FIXED
	StepPolicyScaled = tickdv1.StepPolicy_STEP_POLICY_SCALED
)

// The values of Timing.Solver, which cuts each physics step into 1, 2, 4 or 8 substeps.
const (
	SolverFastest  = tickdv1.Solver_SOLVER_FASTEST
	SolverFast     = tickdv1.Solver_SOLVER_FAST
	SolverBalanced = tickdv1.Solver_SOLVER_BALANCED
	SolverPrecise  = tickdv1.Solver_SOLVER_PRECISE
)

// The values of Joint.Kind, which says what a joint lets its child do.
const (
	JointFixed     = tickdv1.JointKind_JOINT_KIND_FIXED
	JointRevolute  = tickdv1.JointKind_JOINT_KIND_REVOLUTE
	JointPrismatic = tickdv1.JointKind_JOINT_KIND_PRISMATIC
	JointSpherical = tickdv1.JointKind_JOINT_KIND_SPHERICAL
	JointSpring    = tickdv1.JointKind_JOINT_KIND_SPRING
)

// The values of Event.Kind, which says what happened.
const (
	ContactBegin = tickdv1.EventKind_EVENT_KIND_CONTACT_BEGIN
	ContactEnd   = tickdv1.EventKind_EVENT_KIND_CONTACT_END
	TriggerEnter = tickdv1.EventKind_EVENT_KIND_TRIGGER_ENTER
	TriggerExit  = tickdv1.EventKind_EVENT_KIND_TRIGGER_EXIT
	WarningEvent = tickdv1.EventKind_EVENT_KIND_WARNING
)

// The values of Body.Kind, which says what moves a body.
const (
	BodyDynamic   = tickdv1.BodyKind_BODY_KIND_DYNAMIC
	BodyFixed     = tickdv1.BodyKind_BODY_KIND_FIXED
	BodyKinematic = tickdv1.BodyKind_BODY_KIND_KINEMATIC
)

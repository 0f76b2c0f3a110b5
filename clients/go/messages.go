package tickd

import "tickd/tickdv1"

// These are the protocol's own messages, so the schema documents their fields. A pointer field is optional: set it
// with new, as in Timing{PhysicsHz: new(240.0)}.
type (
	// Status says where a world is, and how it is running.
	Status = tickdv1.WorldStatus
	// Description is what a world holds, with every default filled in.
	Description = tickdv1.Description
	// Timing is the rates of a world.
	Timing = tickdv1.Timing
	// RunPolicy is how a world is run.
	RunPolicy = tickdv1.RunPolicy
	// ServerInfo is a server's version and engine fingerprint.
	ServerInfo = tickdv1.GetServerInfoResponse
	// Shape is a solid: see [Box], [Sphere], [Capsule], [Cylinder] and [Plane].
	Shape = tickdv1.Shape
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

// The values of Body.Kind, which says what moves a body.
const (
	BodyDynamic   = tickdv1.BodyKind_BODY_KIND_DYNAMIC
	BodyFixed     = tickdv1.BodyKind_BODY_KIND_FIXED
	BodyKinematic = tickdv1.BodyKind_BODY_KIND_KINEMATIC
)

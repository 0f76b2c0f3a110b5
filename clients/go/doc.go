// Package tickd is the Go client for tickd, the physics simulation daemon.
//
//	sim, err := tickd.Connect(ctx, "127.0.0.1:50051", nil)
//	...
//	defer sim.Close()
//	world, err := sim.CreateWorld(ctx, tickd.File("cell.yaml"), nil)
//	...
//	state, err := world.Step(ctx, 10)
//
// A call returns once its effect is in the world, and a refused call changes nothing. A [Client] and its worlds
// are safe for concurrent use. A nil options pointer means the defaults. Structs may gain fields, so name the fields
// in a literal.
//
// Units are SI, angles are in radians, and the frame is right-handed with Z up.
package tickd

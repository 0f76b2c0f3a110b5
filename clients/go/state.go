package tickd

import (
	"slices"

	"tickd/tickdv1"
)

// State is a world at one moment, named by (Epoch, Tick, Revision). It is the caller's to keep.
type State struct {
	// Epoch starts at 0. Reset and load raise it.
	Epoch uint64
	// Tick counts the ticks run in this epoch.
	Tick uint64
	// Revision counts the commands applied since that tick.
	Revision uint64
	// Time is in simulated seconds.
	Time         float64
	PhysicsSteps uint64
	// Hash is equal for states with the same bits.
	Hash string
	// Bodies is in rising order of id.
	Bodies []BodyState
	// Spawned holds the ids of the bodies that the step's commands made, in order.
	Spawned []uint32

	names *bodyNames
}

// BodyState is one body's state. The numbers are exactly the server's, which are float32.
type BodyState struct {
	// ID is never used twice within an epoch.
	ID   uint32
	Name string
	// Position is of the body's frame in the world, in m.
	Position Vec3
	Rotation Quaternion
	// Velocity is of the centre of mass, in the world frame, in m/s.
	Velocity Vec3
	// AngularVelocity is in the world frame, in rad/s.
	AngularVelocity Vec3
	Sleeping        bool
}

// Body finds a body by name.
func (s *State) Body(name string) (BodyState, bool) { return s.names.find(s.Bodies, name) }

func newState(message *tickdv1.State, names *bodyNames, spawned []uint32) (*State, error) {
	bodies, err := unpack(message.Columns)
	if err != nil {
		return nil, err
	}
	if len(bodies) != len(names.inOrder) {
		return nil, protocolError("%d names came for %d bodies", len(names.inOrder), len(bodies))
	}
	for row := range bodies {
		bodies[row].Name = names.inOrder[row]
	}
	return &State{
		Epoch:        message.Epoch,
		Tick:         message.Tick,
		Revision:     message.Revision,
		Time:         message.Time,
		PhysicsSteps: message.PhysicsSteps,
		Hash:         message.Hash,
		Bodies:       bodies,
		Spawned:      spawned,
		names:        names,
	}, nil
}

// bodyNames names the rows of a state. It never changes, so states and goroutines share it. Nil holds no names.
type bodyNames struct {
	key     uint64
	inOrder []string
	rowOf   map[string]int
}

func newBodyNames(key uint64, inOrder []string) *bodyNames {
	rowOf := make(map[string]int, len(inOrder))
	for row, name := range inOrder {
		rowOf[name] = row
	}
	return &bodyNames{key: key, inOrder: inOrder, rowOf: rowOf}
}

// format asks for packed columns, without the names if they are still these.
func (n *bodyNames) format() *tickdv1.StateFormat {
	format := &tickdv1.StateFormat{Encoding: tickdv1.Encoding_ENCODING_PACKED}
	if n != nil {
		format.KnownNamesKey = n.key
	}
	return format
}

func (n *bodyNames) find(bodies []BodyState, name string) (BodyState, bool) {
	if n != nil {
		if row, ok := n.rowOf[name]; ok && row < len(bodies) && bodies[row].Name == name {
			return bodies[row], true
		}
	}
	// The slice is the caller's, who may have sorted or filtered it.
	if row := slices.IndexFunc(bodies, func(body BodyState) bool { return body.Name == name }); row >= 0 {
		return bodies[row], true
	}
	return BodyState{}, false
}

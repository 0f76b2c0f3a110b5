package tickd

import (
	"slices"

	"tickd/tickdv1"
)

// State is a world at one moment, named by (Epoch, Tick, Revision). It is the caller's to keep.
type State struct {
	// Epoch starts at 0. Reset, load, restore and rewind raise it.
	Epoch uint64
	// Tick counts the ticks run since the scene began.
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
	// Joints holds every revolute and prismatic joint, in the description's order.
	Joints []JointState
	// Spawned holds the ids of the bodies that the step's commands made, in order.
	Spawned []uint32
	// Events holds those of the step, oldest first, if they were asked for: see [World.WithEvents]. MissedEvents
	// counts those before them that did not fit in the queue.
	Events       []*Event
	MissedEvents uint64

	names stateNames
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

// JointState is the state of a revolute joint, in rad and N m, or of a prismatic one, in m and N.
type JointState struct {
	Name string
	// Position does not wrap.
	Position, Velocity float64
	// Effort is what its drive and actuators gave in the last physics step. It is not a reaction force.
	Effort float64
}

func (b BodyState) name() string  { return b.Name }
func (j JointState) name() string { return j.Name }

// Body finds a body by name.
func (s *State) Body(name string) (BodyState, bool) { return find(s.names.bodies, s.Bodies, name) }

// Joint finds a joint by name.
func (s *State) Joint(name string) (JointState, bool) { return find(s.names.joints, s.Joints, name) }

func newState(message *tickdv1.State, names stateNames) (*State, error) {
	bodies, err := unpack(message.Columns)
	if err != nil {
		return nil, err
	}
	if len(bodies) != len(names.bodies.inOrder) {
		return nil, protocolError("%d names came for %d bodies", len(names.bodies.inOrder), len(bodies))
	}
	for row := range bodies {
		bodies[row].Name = names.bodies.inOrder[row]
	}
	joints, err := unpackJoints(message.JointColumns, names.joints.inOrder)
	if err != nil {
		return nil, err
	}
	return &State{
		Epoch:        message.Epoch,
		Tick:         message.Tick,
		Revision:     message.Revision,
		Time:         message.Time,
		PhysicsSteps: message.PhysicsSteps,
		Hash:         message.Hash,
		Bodies:       bodies,
		Joints:       joints,
		names:        names,
	}, nil
}

// stateNames names the rows of a state. It never changes, so states and goroutines share it.
type stateNames struct {
	key            uint64
	bodies, joints rowNames
}

type rowNames struct {
	inOrder []string
	rowOf   map[string]int
}

func newRowNames(inOrder []string) rowNames {
	rowOf := make(map[string]int, len(inOrder))
	for row, name := range inOrder {
		rowOf[name] = row
	}
	return rowNames{inOrder: inOrder, rowOf: rowOf}
}

// format asks for packed columns, without the names if they are still these. Nil holds no names.
func (n *stateNames) format() *tickdv1.StateFormat {
	format := &tickdv1.StateFormat{Encoding: tickdv1.Encoding_ENCODING_PACKED}
	if n != nil {
		format.KnownNamesKey = n.key
	}
	return format
}

func find[Row interface{ name() string }](names rowNames, rows []Row, name string) (found Row, ok bool) {
	if row, ok := names.rowOf[name]; ok && row < len(rows) && rows[row].name() == name {
		return rows[row], true
	}
	// The slice is the caller's, who may have sorted or filtered it.
	if row := slices.IndexFunc(rows, func(row Row) bool { return row.name() == name }); row >= 0 {
		return rows[row], true
	}
	return found, false
}

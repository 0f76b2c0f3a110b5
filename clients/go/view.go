package tickd

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	"tickd/tickdv1"
)

// maxQueuedEvents bounds the events that a watch keeps for its loop.
const maxQueuedEvents = 1 << 16

// View is a whole world, as [World.Watch] last heard of it. It is the caller's to keep.
type View struct {
	// Status names the state: its epoch, tick and revision.
	Status *Status
	// Description is the same pointer for as long as it stays the same. Do not change it.
	Description *Description
	// Bodies has one entry for each of the description's, in its order: rising id.
	Bodies []BodyState
	// Teleported holds the ids of the bodies that a command has moved since the last view, in rising order.
	Teleported []uint32
	// Joints holds every revolute and prismatic joint, unless only poses were asked for.
	Joints []JointState
	// Events holds all since the last view, oldest first, if they were asked for. MissedEvents counts those that did
	// not fit in the queue.
	Events       []*Event
	MissedEvents uint64
	// Markers holds all of them in order of name, if they were asked for. Views share it, so do not change it.
	Markers []Marker

	names stateNames
}

// Body finds a body by name.
func (v *View) Body(name string) (BodyState, bool) { return find(v.names.bodies, v.Bodies, name) }

// Joint finds a joint by name.
func (v *View) Joint(name string) (JointState, bool) { return find(v.names.joints, v.Joints, name) }

// merger adds up frames, which are differences. One goroutine merges while another takes.
type merger struct {
	mutex sync.Mutex
	// status is nil while there is nothing new to take.
	status       *Status
	epoch        uint64
	description  *Description
	names        stateNames
	bodies       []BodyState
	teleported   map[uint32]bool
	joints       []JointState
	events       []*Event
	missedEvents uint64
	markers      []Marker
}

func (m *merger) merge(frame *tickdv1.Frame) error {
	if frame.Status == nil {
		return protocolError("a frame has no status")
	}
	var moved []BodyState
	if frame.Columns != nil {
		var err error
		if moved, err = unpack(frame.Columns); err != nil {
			return err
		}
	}
	if frame.CompactPoses != nil {
		rounded, err := unpackCompact(frame.CompactPoses)
		if err != nil {
			return err
		}
		moved = append(moved, rounded...)
	}

	m.mutex.Lock()
	defer m.mutex.Unlock()
	// A frame that fails half way must leave nothing to take.
	m.status = nil
	if m.description == nil || m.epoch != frame.Status.Epoch {
		if frame.Description == nil {
			return protocolError("the first frame of an epoch has no description")
		}
		// Ids start again in a new epoch.
		m.epoch, m.bodies, m.teleported = frame.Status.Epoch, nil, map[uint32]bool{}
	}
	if frame.Description != nil {
		m.describe(frame.Description)
	}
	for _, body := range moved {
		row, ok := rowWithID(m.bodies, body.ID)
		if !ok {
			return protocolError("body %d moved, but is not in the description", body.ID)
		}
		body.Name = m.bodies[row].Name
		m.bodies[row] = body
	}
	for _, id := range frame.Teleported {
		m.teleported[id] = true
	}
	if frame.JointColumns != nil {
		var err error
		if m.joints, err = unpackJoints(frame.JointColumns, m.names.joints.inOrder); err != nil {
			return err
		}
	}
	if frame.Markers != nil {
		m.markers = each(frame.Markers.Markers, markerOf)
	}
	m.events = append(m.events, frame.Events...)
	excess := max(0, len(m.events)-maxQueuedEvents)
	m.events, m.missedEvents = m.events[excess:], m.missedEvents+frame.MissedEvents+uint64(excess)
	m.status = frame.Status
	return nil
}

// describe changes the set of bodies. Those that stay keep their state, as a frame leaves out what has not moved.
func (m *merger) describe(description *Description) {
	bodies := make([]BodyState, len(description.Bodies))
	names := make([]string, len(bodies))
	for row, entry := range description.Bodies {
		if old, ok := rowWithID(m.bodies, entry.Id); ok {
			bodies[row] = m.bodies[old]
		}
		names[row] = entry.Body.GetName()
		bodies[row].ID, bodies[row].Name = entry.Id, names[row]
	}
	var joints []string
	for _, joint := range description.Joints {
		if joint.Kind == JointRevolute || joint.Kind == JointPrismatic {
			joints = append(joints, joint.Name)
		}
	}
	m.description, m.bodies, m.joints = description, bodies, nil
	m.names = stateNames{bodies: newRowNames(names), joints: newRowNames(joints)}
	maps.DeleteFunc(m.teleported, func(id uint32, _ bool) bool {
		_, stays := rowWithID(bodies, id)
		return !stays
	})
}

// take copies out the newest view, or gives nil if it has been taken already.
func (m *merger) take() *View {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.status == nil {
		return nil
	}
	view := &View{
		Status:       m.status,
		Description:  m.description,
		Bodies:       slices.Clone(m.bodies),
		Teleported:   slices.Sorted(maps.Keys(m.teleported)),
		Joints:       slices.Clone(m.joints),
		Events:       m.events,
		MissedEvents: m.missedEvents,
		Markers:      m.markers,
		names:        m.names,
	}
	m.status, m.events, m.missedEvents = nil, nil, 0
	clear(m.teleported)
	return view
}

func rowWithID(bodies []BodyState, id uint32) (int, bool) {
	return slices.BinarySearchFunc(bodies, id, func(body BodyState, id uint32) int { return cmp.Compare(body.ID, id) })
}

package tickd

import "encoding/json"

// Model is a robot from a URDF or MJCF file, as a scene file's "models" lists it. It comes without a floor.
type Model struct {
	// Name is required. The robot's links and joints become NAME/...
	Name string
	// File is its path on the client's machine.
	File string
	// Position is in m.
	Position Vec3
	// Rotation defaults to none.
	Rotation *Quaternion
	// JointPositions is where joints start, by their names in the file.
	JointPositions ByName
	// Keyframe names one of an MJCF file's to start from.
	Keyframe string
	// SelfCollision says whether its links collide with each other. Default: false for URDF, the file's for MJCF.
	SelfCollision *bool

	// FixedBase, PackagePath and AllowMissingMeshes are as in [SceneOptions].
	FixedBase          bool
	PackagePath        []string
	AllowMissingMeshes bool
}

// source writes JSON, which is valid scene text. Only scene text can name a file.
func (m Model) source() source {
	keys := struct {
		Name           string         `json:"name,omitzero"`
		File           string         `json:"file"`
		Position       [3]float64     `json:"position,omitzero"`
		Rotation       map[string]any `json:"rotation,omitzero"`
		FixedBase      bool           `json:"fixed_base,omitzero"`
		JointPositions ByName         `json:"joint_positions,omitempty"`
		Keyframe       string         `json:"keyframe,omitzero"`
		SelfCollision  *bool          `json:"self_collision,omitzero"`
	}{
		m.Name, m.File, [3]float64{m.Position.X, m.Position.Y, m.Position.Z}, nil,
		m.FixedBase, m.JointPositions, m.Keyframe, m.SelfCollision,
	}
	if q := m.Rotation; q != nil {
		keys.Rotation = map[string]any{"quaternion": [4]float64{q.X, q.Y, q.Z, q.W}}
	}
	text, err := json.Marshal(map[string][]any{"models": {keys}})
	if err != nil {
		return source{err: invalidArgument("model", m.Name, "has a number that is not finite", "")}
	}
	return Text(text).With(SceneOptions{PackagePath: m.PackagePath, AllowMissingMeshes: m.AllowMissingMeshes}).source()
}

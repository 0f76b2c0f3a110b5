package tickd

import (
	"cmp"
	"encoding/binary"
	"math"

	"tickd/tickdv1"
)

const (
	uint8Column   = tickdv1.NumberType_NUMBER_TYPE_UINT8
	uint32Column  = tickdv1.NumberType_NUMBER_TYPE_UINT32
	float32Column = tickdv1.NumberType_NUMBER_TYPE_FLOAT32
	float64Column = tickdv1.NumberType_NUMBER_TYPE_FLOAT64
)

var bytesPerNumber = map[tickdv1.NumberType]int{uint8Column: 1, uint32Column: 4, float32Column: 4, float64Column: 8}

func rowsOf(column *tickdv1.Column, number tickdv1.NumberType, width int) int {
	return len(column.GetData()) / (width * bytesPerNumber[number])
}

// checkColumn makes it safe to read that many rows. A column of none may be left out.
func checkColumn(name string, column *tickdv1.Column, number tickdv1.NumberType, width, rows int) error {
	if len(column.GetData()) != rows*width*bytesPerNumber[number] ||
		rows > 0 && (column.Type != number || int(column.Width) != width) {
		return protocolError("the column %q is missing or has the wrong type, width or length", name)
	}
	return nil
}

// unpack reads columns into bodies without names. Velocities and sleep are zero when their columns are left out.
func unpack(columns *tickdv1.BodyColumns) ([]BodyState, error) {
	if columns == nil {
		return nil, protocolError("the bodies are missing")
	}
	rows := rowsOf(columns.Ids, uint32Column, 1)
	err := cmp.Or(
		checkColumn("ids", columns.GetIds(), uint32Column, 1, rows),
		checkColumn("positions", columns.GetPositions(), float32Column, 3, rows),
		checkColumn("rotations", columns.GetRotations(), float32Column, 4, rows),
	)
	hasVelocities := columns.GetVelocities() != nil
	if hasVelocities {
		err = cmp.Or(err,
			checkColumn("velocities", columns.Velocities, float32Column, 3, rows),
			checkColumn("angular_velocities", columns.AngularVelocities, float32Column, 3, rows),
			checkColumn("sleeping", columns.Sleeping, uint8Column, 1, rows),
		)
	}
	if err != nil {
		return nil, err
	}

	bodies := make([]BodyState, rows)
	for row := range bodies {
		body := &bodies[row]
		body.ID = uint32At(columns.Ids, row)
		body.Position = vec3At(columns.Positions, row)
		body.Rotation = quaternionAt(columns.Rotations, row)
		if hasVelocities {
			body.Velocity = vec3At(columns.Velocities, row)
			body.AngularVelocity = vec3At(columns.AngularVelocities, row)
			body.Sleeping = columns.Sleeping.Data[row] != 0
		}
	}
	return bodies, nil
}

// unpackCompact decodes the words as the schema describes them.
func unpackCompact(poses *tickdv1.CompactPoses) ([]BodyState, error) {
	if err := checkColumn("words", poses.Words, uint32Column, 3, len(poses.IdSteps)); err != nil {
		return nil, err
	}
	bodies := make([]BodyState, len(poses.IdSteps))
	var id uint32
	for row, step := range poses.IdSteps {
		var at, turn [3]float64
		var square float64
		for axis := range 3 {
			word := int32(uint32At(poses.Words, 3*row+axis))
			at[axis], turn[axis] = float64(word>>12)/1000, float64(word<<20>>20)/2047
			square += turn[axis] * turn[axis]
		}
		id += step
		scale := 2 / (1 + square)
		rotation := Quaternion{scale * turn[0], scale * turn[1], scale * turn[2], scale - 1}
		bodies[row] = BodyState{ID: id, Position: Vec3{at[0], at[1], at[2]}, Rotation: rotation}
	}
	return bodies, nil
}

// unpackJoints reads columns with a row for each of names.
func unpackJoints(columns *tickdv1.JointColumns, names []string) ([]JointState, error) {
	for _, column := range []*tickdv1.Column{columns.GetPositions(), columns.GetVelocities(), columns.GetEfforts()} {
		if err := checkColumn("joint_columns", column, float64Column, 1, len(names)); err != nil {
			return nil, err
		}
	}
	joints := make([]JointState, len(names))
	for row, name := range names {
		at := func(column *tickdv1.Column) float64 {
			return math.Float64frombits(binary.LittleEndian.Uint64(column.Data[8*row:]))
		}
		joints[row] = JointState{name, at(columns.Positions), at(columns.Velocities), at(columns.Efforts)}
	}
	return joints, nil
}

func packVectors(vectors []Vec3) *tickdv1.Column {
	data := make([]byte, 0, 3*bytesPerNumber[float32Column]*len(vectors))
	for _, v := range vectors {
		for _, number := range [...]float64{v.X, v.Y, v.Z} {
			data = binary.LittleEndian.AppendUint32(data, math.Float32bits(float32(number)))
		}
	}
	return &tickdv1.Column{Type: float32Column, Width: 3, Data: data}
}

func uint32At(column *tickdv1.Column, index int) uint32 {
	return binary.LittleEndian.Uint32(column.Data[4*index:])
}

func floatAt(column *tickdv1.Column, index int) float64 {
	return float64(math.Float32frombits(uint32At(column, index)))
}

func vec3At(column *tickdv1.Column, row int) Vec3 {
	x := 3 * row
	return Vec3{floatAt(column, x), floatAt(column, x+1), floatAt(column, x+2)}
}

func quaternionAt(column *tickdv1.Column, row int) Quaternion {
	x := 4 * row
	return Quaternion{floatAt(column, x), floatAt(column, x+1), floatAt(column, x+2), floatAt(column, x+3)}
}

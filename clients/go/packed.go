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
)

var bytesPerNumber = map[tickdv1.NumberType]int{uint8Column: 1, uint32Column: 4, float32Column: 4}

// unpack reads columns into bodies without names. Velocities and sleep are zero when their columns are left out.
func unpack(columns *tickdv1.BodyColumns) ([]BodyState, error) {
	rows := len(columns.GetIds().GetData()) / bytesPerNumber[uint32Column]
	check := func(name string, column *tickdv1.Column, number tickdv1.NumberType, width int) error {
		if column.GetType() != number || int(column.Width) != width ||
			len(column.Data) != rows*width*bytesPerNumber[number] {
			return protocolError("the column %q is missing or has the wrong type, width or length", name)
		}
		return nil
	}
	err := cmp.Or(
		check("ids", columns.GetIds(), uint32Column, 1),
		check("positions", columns.GetPositions(), float32Column, 3),
		check("rotations", columns.GetRotations(), float32Column, 4),
	)
	hasVelocities := columns.GetVelocities() != nil
	if hasVelocities {
		err = cmp.Or(err,
			check("velocities", columns.Velocities, float32Column, 3),
			check("angular_velocities", columns.AngularVelocities, float32Column, 3),
			check("sleeping", columns.Sleeping, uint8Column, 1),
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

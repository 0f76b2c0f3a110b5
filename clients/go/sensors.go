package tickd

import (
	"cmp"
	"context"

	"tickd/tickdv1"
)

// Readings is what sensors read at one moment, by their names.
type Readings struct {
	At       Moment
	Contacts map[string]ContactReading
	IMUs     map[string]IMUReading
	// Ranges holds those of rays, lidars and cameras.
	Ranges map[string]RangeImage
}

// ContactReading is what touched a body in the last physics step.
type ContactReading struct {
	// Force is the sum of those on the body, in the world frame, in N.
	Force    Vec3
	Contacts []Contact
}

// Contact is one point at which two bodies touched in the last physics step. Vectors are in the world frame.
type Contact struct {
	Body, Other string
	// Position is in m.
	Position Vec3
	// Normal is the way that Body is pushed.
	Normal Vec3
	// Depth is how far they overlap, in m. It is negative for a small gap.
	Depth float64
	// Force is that on Body, friction included, in N.
	Force Vec3
}

// IMUReading is from an [IMU].
type IMUReading struct {
	// Rotation is of the sensor in the world.
	Rotation Quaternion
	// AngularVelocity is in the sensor's frame, in rad/s.
	AngularVelocity Vec3
	// Acceleration is less gravity, in the sensor's frame, in m/s^2. At rest it is 9.81 upward.
	Acceleration Vec3
}

// RangeImage is distances as rows of an image, from the top left: the index of a pixel is row*Width + column.
type RangeImage struct {
	Width, Height int
	// Distances is in m: along the ray, or for a camera along its +X. It is +Inf where nothing was hit.
	Distances []float32
	// BodyIDs holds the id of the body that was hit, or 0.
	BodyIDs []uint32
}

// ReadSensors reads the named sensors, or with no names all. Like every read, it never changes a run.
func (w *World) ReadSensors(ctx context.Context, names ...string) (*Readings, error) {
	reply, err := w.client.stub.ReadSensors(ctx, &tickdv1.ReadSensorsRequest{World: w.name, Sensors: names, Tick: w.tick})
	if err != nil {
		return nil, err
	}
	readings := &Readings{momentOf(reply.At), map[string]ContactReading{}, map[string]IMUReading{}, map[string]RangeImage{}}
	for _, reading := range reply.Readings {
		if touch := reading.GetContact(); touch != nil {
			readings.Contacts[reading.Name] = ContactReading{vec3Of(touch.Force), each(touch.Contacts, contactOf)}
		} else if imu := reading.GetImu(); imu != nil {
			readings.IMUs[reading.Name] = IMUReading{
				quaternionOf(imu.Rotation), vec3Of(imu.AngularVelocity), vec3Of(imu.Acceleration),
			}
		} else if readings.Ranges[reading.Name], err = rangeImageOf(reading.GetRanges()); err != nil {
			return nil, err
		}
	}
	return readings, nil
}

// Contacts is those of the last physics step.
type Contacts struct {
	At Moment
	// Points is in order of the two bodies' ids.
	Points []Contact
}

// Contacts gives those of one body, each with it as its Body, or with an empty name all.
func (w *World) Contacts(ctx context.Context, body string) (*Contacts, error) {
	reply, err := w.client.stub.GetContacts(ctx, &tickdv1.GetContactsRequest{World: w.name, Body: body, Tick: w.tick})
	if err != nil {
		return nil, err
	}
	return &Contacts{At: momentOf(reply.At), Points: each(reply.Contacts, contactOf)}, nil
}

func contactOf(c *tickdv1.Contact) Contact {
	return Contact{c.Body, c.Other, vec3Of(c.Position), vec3Of(c.Normal), c.Depth, vec3Of(c.Force)}
}

func rangeImageOf(ranges *tickdv1.RangeImage) (RangeImage, error) {
	width := max(1, int(ranges.GetDistances().GetWidth()))
	height := rowsOf(ranges.GetDistances(), float32Column, width)
	if err := cmp.Or(
		checkColumn("distances", ranges.GetDistances(), float32Column, width, height),
		checkColumn("bodies", ranges.GetBodies(), uint32Column, width, height),
	); err != nil {
		return RangeImage{}, err
	}
	image := RangeImage{width, height, make([]float32, width*height), make([]uint32, width*height)}
	for pixel := range image.Distances {
		image.Distances[pixel], image.BodyIDs[pixel] = float32(floatAt(ranges.Distances, pixel)), uint32At(ranges.Bodies, pixel)
	}
	return image, nil
}

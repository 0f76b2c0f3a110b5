package tickd

import (
	"context"
	"image/color"

	"tickd/tickdv1"
)

// The values of Marker.Kind, which says what a marker makes of its points.
const (
	// MarkerPoints is a dot at each.
	MarkerPoints = tickdv1.MarkerKind_MARKER_KIND_POINTS
	// MarkerLines is a line between each pair.
	MarkerLines = tickdv1.MarkerKind_MARKER_KIND_LINES
	// MarkerPath is one line through all of them.
	MarkerPath = tickdv1.MarkerKind_MARKER_KIND_PATH
	// MarkerArrows is an arrow from the first of each pair to the second.
	MarkerArrows = tickdv1.MarkerKind_MARKER_KIND_ARROWS
	// MarkerText is its text, at its one point.
	MarkerText = tickdv1.MarkerKind_MARKER_KIND_TEXT
)

// Marker is something for viewers to draw. It is no part of a world's state. Name, Kind and Points are required.
type Marker struct {
	Name string
	Kind tickdv1.MarkerKind
	// Points are in m.
	Points []Vec3
	// Color defaults to yellow.
	Color color.Color
	// Size is in points on the screen: a line's width, a dot's diameter or the text's height. Default 2, 6 and 14.
	Size *float64
	Text string
	// Body has the frame that the points are in. Default: the world.
	Body string
}

func (m Marker) message() *tickdv1.Marker {
	return &tickdv1.Marker{
		Name: m.Name, Kind: m.Kind, Points: vec3Messages(m.Points), Color: colorMessage(m.Color), Size: m.Size,
		Text: m.Text, Body: m.Body,
	}
}

func markerOf(m *tickdv1.Marker) Marker {
	return Marker{m.Name, m.Kind, each(m.Points, vec3Of), colorOf(m.Color), m.Size, m.Text, m.Body}
}

func colorOf(c *tickdv1.Color) color.Color {
	if c == nil {
		return nil
	}
	converted := color.NRGBA{R: uint8(c.Red), G: uint8(c.Green), B: uint8(c.Blue), A: 255}
	if c.Alpha != nil {
		converted.A = uint8(*c.Alpha)
	}
	return converted
}

// SetMarkers adds markers, or replaces those of the same names. They last until they are removed or a scene is loaded.
func (w *World) SetMarkers(ctx context.Context, markers ...Marker) error {
	request := &tickdv1.SetMarkersRequest{World: w.name, Markers: each(markers, Marker.message)}
	_, err := w.client.stub.SetMarkers(ctx, request)
	return err
}

// RemoveMarkers removes those whose names match, as in a [Selector]: "*" is all.
func (w *World) RemoveMarkers(ctx context.Context, patterns ...string) error {
	_, err := w.client.stub.SetMarkers(ctx, &tickdv1.SetMarkersRequest{World: w.name, Remove: patterns})
	return err
}

package tickd_test

import (
	"image/color"
	"reflect"
	"testing"

	"tickd"
)

func TestWatchersThatAskAreShownMarkers(t *testing.T) {
	f := start(t)
	world := f.create(t, floating)
	watching := watch(t, f.ctx, world, &tickd.WatchOptions{Markers: true})
	await := func(count int) []tickd.Marker {
		for {
			if markers := watching.next(t).Markers; len(markers) == count {
				return markers
			}
		}
	}
	label := tickd.Marker{
		Name: "label", Kind: tickd.MarkerText, Points: []tickd.Vec3{{Z: 1}}, Color: color.NRGBA{R: 200, G: 10, A: 128},
		Size: new(20.0), Text: "ball", Body: "ball",
	}
	path := tickd.Marker{Name: "plan.1", Kind: tickd.MarkerPath, Points: []tickd.Vec3{{}, {X: 1}, {Y: 1}}}
	succeeds(t, world.SetMarkers(f.ctx, path, label))
	markers := await(2)
	if !reflect.DeepEqual(markers[0], label) || !reflect.DeepEqual(markers[1].Points, path.Points) {
		t.Errorf("the markers are %+v", markers)
	}
	state := must(world.Step(f.ctx, 1))(t)
	equal(t, "the markers of a frame that has none", len(watching.reach(t, state).Markers), 2)
	equal(t, "the markers that were not asked for", len(watch(t, f.ctx, world, nil).next(t).Markers), 0)

	isError(t, world.SetMarkers(f.ctx, tickd.Marker{Name: "kindless"}), tickd.ErrInvalidArgument)
	succeeds(t, world.RemoveMarkers(f.ctx, "plan.*"))
	equal(t, "the one left", await(1)[0].Name, "label")
	succeeds(t, world.RemoveMarkers(f.ctx, "*"))
	await(0)
}

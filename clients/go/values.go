package tickd

import (
	"context"
	"encoding/binary"
	"math"
	"slices"

	"tickd/tickdv1"
)

// Observation is some of a world's numbers, all from one state. It is the caller's to keep.
type Observation struct {
	At     Moment
	Values []float64
	// Names has one for each value. Observations share it, so do not change it.
	Names []string
	// Missed counts those just before this one that did not fit in the queue of [World.Subscribe].
	Missed uint64
}

// Value finds a number by name. It searches, so a tight loop should index Values.
func (o *Observation) Value(name string) (float64, bool) {
	if i := slices.Index(o.Names, name); i >= 0 && i < len(o.Values) {
		return o.Values[i], true
	}
	return 0, false
}

// observationOf reads plain numbers, which in Go decode straight into the slice that the caller gets.
func observationOf(message *tickdv1.Observation, names []string) (*Observation, error) {
	values := message.GetValues().GetPlain()
	if message == nil {
		return nil, protocolError("the observation is missing")
	}
	if len(values) != len(names) {
		return nil, protocolError("%d values came for %d names", len(values), len(names))
	}
	return &Observation{At: momentOf(message.At), Values: values, Names: names}, nil
}

// numbersOf keeps nil, which is no numbers, apart from an empty slice, which may be too few.
func numbersOf(values []float64) *tickdv1.Numbers {
	if values == nil {
		return nil
	}
	return &tickdv1.Numbers{Plain: values}
}

func unpackFloat64s(name string, column *tickdv1.Column, width, rows int) ([]float64, error) {
	if width == 0 {
		return nil, nil
	}
	if err := checkColumn(name, column, float64Column, width, rows); err != nil {
		return nil, err
	}
	values := make([]float64, width*rows)
	for i := range values {
		values[i] = math.Float64frombits(binary.LittleEndian.Uint64(column.Data[8*i:]))
	}
	return values, nil
}

// ReadValues reads numbers as a flat array.
func (w *World) ReadValues(ctx context.Context, selectors ...Selector) (*Observation, error) {
	request := &tickdv1.ReadValuesRequest{World: w.name, Selectors: selectorMessages(selectors), Tick: w.tick}
	reply, err := w.client.stub.ReadValues(ctx, request)
	if err != nil {
		return nil, err
	}
	return observationOf(reply.Observation, reply.Names)
}

// SetValues sets numbers from a flat array: parameters and gains first, then states, then targets and forces.
func SetValues(values []float64, selectors ...Selector) Command {
	set := &tickdv1.SetValues{Selectors: selectorMessages(selectors), Values: numbersOf(slices.Clone(values))}
	return Command{message: &tickdv1.Command{Kind: &tickdv1.Command_SetValues{SetValues: set}}}
}

// SetValues applies the [SetValues] command.
func (w *World) SetValues(ctx context.Context, values []float64, selectors ...Selector) (*Applied, error) {
	return w.Apply(ctx, SetValues(values, selectors...))
}

// FlatState reads the numbers that [SelectState] picks.
func (w *World) FlatState(ctx context.Context) (*Observation, error) {
	return w.ReadValues(ctx, SelectState())
}

// SetFlatState teleports everything to values laid out as by [World.FlatState]. Time and targets stay as they are.
func (w *World) SetFlatState(ctx context.Context, values []float64) (*Applied, error) {
	return w.SetValues(ctx, values, SelectState())
}

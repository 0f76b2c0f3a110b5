package main

import (
	"testing"

	"tickd-examples/internal/exampletest"
)

func TestEachParcelHitsSomething(t *testing.T) {
	exampletest.Prints(t, run, `^parcel 1 hit \S+\nparcel 2 hit \S+\nparcel 3 hit \S+\n$`)
}

package main

import (
	"testing"

	"tickd-examples/internal/exampletest"
)

func TestItStepsThenPlaysAtHalfSpeed(t *testing.T) {
	exampletest.Prints(t, run, `(?s)^paused at tick 0\n.*stepped to tick 3\nplayed to tick 33 at 0.5x\n$`, "--paused")
}

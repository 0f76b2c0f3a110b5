package main

import (
	"testing"

	"tickd-examples/internal/exampletest"
)

func TestThePoleEndsUprightNearTheMiddle(t *testing.T) {
	exampletest.Prints(t, run, `tick 300: cart at -?0\.0\d m, pole at -?0\.00\d rad\n$`, "--paused")
}

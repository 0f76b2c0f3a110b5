package main

import (
	"testing"

	"tickd-examples/internal/exampletest"
)

func TestTheBlockIsLiftedAndMoved(t *testing.T) {
	exampletest.Prints(t, run, `(?s)lift: the block is at \{0.45 -?0.00 0.14\}.*leave: the block is at \{0.30 0.30 0.02\}`, "--paused")
}

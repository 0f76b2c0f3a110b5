package main

import (
	"testing"

	"tickd-examples/internal/exampletest"
)

func TestItFollowsTheWorldAsItPlays(t *testing.T) {
	exampletest.Prints(t, run, `^(\d+\.\d\d s: \S+ is highest, at \d+\.\d\d m\n){3,}$`)
}

package main

import (
	"testing"

	"tickd-examples/internal/exampletest"
)

func TestTheHangingPoleComesUpAndStays(t *testing.T) {
	const upright = ` s: cart at -?[01]\.\d m, pole 0\.[01]\d rad from upright\n`
	exampletest.Prints(t, run, `^0 s: .* 3\.14 rad .*\n1 s.*\n2 s.*\n3`+upright+`4`+upright+`5`+upright+`$`, "--paused")
}

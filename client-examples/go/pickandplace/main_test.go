package main

import (
	"context"
	"regexp"
	"strings"
	"testing"
	"time"

	"tickd/tickdtest"
)

func TestTheBlockIsLiftedAndMoved(t *testing.T) {
	t.Setenv("TICKD_ADDRESS", tickdtest.Start(t, "--paused").Address)
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()

	var out strings.Builder
	wanted := regexp.MustCompile(`(?s)lift: the block is at \{0.45 -?0.00 0.14\}.*leave: the block is at \{0.30 0.30 0.02\}`)
	if err := run(ctx, &out); err != nil || !wanted.MatchString(out.String()) {
		t.Errorf("the error is %v, and the output:\n%s", err, &out)
	}
}

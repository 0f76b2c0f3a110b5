package main

import (
	"context"
	"strings"
	"testing"
	"time"

	"tickd/tickdtest"
)

func TestQuickstartRunsTwiceOnOneServer(t *testing.T) {
	t.Setenv("TICKD_ADDRESS", tickdtest.Start(t, "--paused").Address)
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()

	for _, wanted := range [][]string{
		{"tick 60: ball at {", "tick 90: the crate fell 1.2 m"},
		{"ball at {", "the crate fell 1.2 m"},
	} {
		var out strings.Builder
		if err := run(ctx, &out); err != nil {
			t.Fatal(err)
		}
		for _, text := range wanted {
			if !strings.Contains(out.String(), text) {
				t.Errorf("the output lacks %q:\n%s", text, &out)
			}
		}
	}
}

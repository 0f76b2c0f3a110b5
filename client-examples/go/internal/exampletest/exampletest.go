// Package exampletest runs an example against a private server.
package exampletest

import (
	"context"
	"io"
	"regexp"
	"strings"
	"testing"
	"time"

	"tickd/tickdtest"
)

// Prints fails the test unless run succeeds and its output matches the pattern. The arguments are the server's.
func Prints(t *testing.T, run func(context.Context, io.Writer) error, pattern string, arguments ...string) {
	t.Helper()
	PrintsOn(t, tickdtest.Start(t, arguments...), run, pattern)
}

// PrintsOn is [Prints] on a server that is running.
func PrintsOn(t *testing.T, server *tickdtest.Server, run func(context.Context, io.Writer) error, pattern string) {
	t.Helper()
	t.Setenv("TICKD_ADDRESS", server.Address)
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()

	var out strings.Builder
	if err := run(ctx, &out); err != nil || !regexp.MustCompile(pattern).MatchString(out.String()) {
		t.Errorf("the error is %v, and the output:\n%s\nwant a match of %s", err, &out, pattern)
	}
}

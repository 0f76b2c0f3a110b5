// Package tickdtest starts private tickd servers for tests.
package tickdtest

import (
	"bufio"
	"cmp"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"
)

const startTimeout = 30 * time.Second

// Server is a real tickd on loopback.
type Server struct {
	// Address is where it listens.
	Address string
	// Process is for sending it signals.
	Process *os.Process
}

// Start runs "tickd serve" with these arguments until the test ends, on a free port unless they hold "--listen". The
// program is $TICKD_BIN, or else tickd on PATH. What it logs goes to the test's output.
func Start(t testing.TB, arguments ...string) *Server {
	t.Helper()
	return start(t, append([]string{"serve"}, arguments...))
}

// Replay is [Start] for "tickd replay FILE --serve": the recording is the server's default world.
func Replay(t testing.TB, file string, arguments ...string) *Server {
	t.Helper()
	return start(t, append([]string{"replay", file, "--serve"}, arguments...))
}

func start(t testing.TB, arguments []string) *Server {
	t.Helper()
	program := cmp.Or(os.Getenv("TICKD_BIN"), "tickd")
	command := exec.Command(program, arguments...)
	if !slices.Contains(arguments, "--listen") {
		command.Args = append(command.Args, "--listen", "127.0.0.1:0")
	}
	// A killed server cannot clear away its temporary files.
	command.Env = append(os.Environ(), "TMPDIR="+t.TempDir())
	command.Stderr = t.Output()
	stdout, err := command.StdoutPipe()
	if err == nil {
		err = command.Start()
	}
	if err != nil {
		t.Fatalf("cannot start the server: %v; set TICKD_BIN to the tickd program", err)
	}
	// It may have ended already, and a kill always shows as a failure, so neither error says anything.
	kill := func() { _ = command.Process.Kill() }
	t.Cleanup(func() {
		kill()
		_ = command.Wait()
	})

	defer time.AfterFunc(startTimeout, kill).Stop()
	line, err := bufio.NewReader(stdout).ReadString('\n')
	address, ok := strings.CutPrefix(strings.TrimSpace(line), "listening on ")
	if !ok {
		t.Fatalf("%s did not start: it printed %q (%v)", program, line, err)
	}
	return &Server{Address: address, Process: command.Process}
}

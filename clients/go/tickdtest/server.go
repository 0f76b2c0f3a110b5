// Package tickdtest starts private tickd servers for tests.
package tickdtest

import (
	"bufio"
	"cmp"
	"crypto/rand"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"tickd/internal/private"
)

const startTimeout = 30 * time.Second

// token serves the whole process, so that a client goes on with a server that a test starts again.
var token = rand.Text()

// Server is a real tickd on loopback. A random token keeps other users out: [tickd.Connect] finds it by itself in this
// process, and [Server.Environ] gives it to another.
type Server struct {
	// Address is where it listens.
	Address string
	// Process is for sending it signals.
	Process *os.Process
}

// Environ is this process's environment, changed so that a viewer or any other client connects to this server.
func (s *Server) Environ() []string {
	return append(without(os.Environ(), "TICKD_ADDRESS=", "TICKD_TOKEN=", "TICKD_TOKEN_FILE="),
		"TICKD_ADDRESS="+s.Address, "TICKD_TOKEN="+private.Token(s.Address))
}

func without(texts []string, prefixes ...string) []string {
	return slices.DeleteFunc(slices.Clone(texts), func(text string) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
	})
}

func hasFlag(arguments []string, flags ...string) bool {
	return len(without(arguments, flags...)) < len(arguments)
}

// Start runs "tickd serve" with these arguments until the test ends, on a free port unless they hold "--listen". The
// program is $TICKD_BIN, or else tickd on PATH. What it logs goes to the test's output. It inherits no TICKD_*
// variable, and gets no token from here if the arguments say who may connect, as "--allow-anonymous" does.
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
	if !hasFlag(arguments, "--listen") {
		command.Args = append(command.Args, "--listen", "127.0.0.1:0")
	}
	// A killed server cannot clear away its temporary files.
	command.Env = append(without(os.Environ(), "TICKD_"), "TMPDIR="+t.TempDir())
	guarded := !hasFlag(arguments, "--token-file", "--generate-token", "--allow-anonymous")
	if guarded {
		// Every user can read a program's arguments, but not its environment.
		command.Env = append(command.Env, "TICKD_TOKEN="+token)
	}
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
	if guarded {
		t.Cleanup(private.Share(address, token))
	}
	return &Server{Address: address, Process: command.Process}
}

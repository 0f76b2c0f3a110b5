package tickd_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"syscall"
	"testing"

	"tickd"
	"tickd/tickdtest"
)

// roleVariable makes the test program a client that a test can kill, stop or run as another user.
const roleVariable = "CLIENT_TEST_ROLE"

const outsider = "outsider"

// actAs prints one line. An outsider says why it cannot connect; any other role is the name of a temporary world.
func actAs(role string) {
	ctx := context.Background()
	if role == outsider {
		// Root may open any socket. Any other user is refused this, and has no need of it.
		_ = syscall.Setuid(65534)
		_, err := tickd.Connect(ctx, "", nil)
		fmt.Println(errors.Is(err, tickd.ErrPermissionDenied) && errors.Is(err, fs.ErrPermission), err)
		return
	}
	sim, err := tickd.Connect(ctx, "", nil)
	if err == nil {
		_, err = sim.CreateWorld(ctx, nil, &tickd.WorldOptions{Name: role, Temporary: true})
	}
	fmt.Println(err)
	_, _ = io.Copy(io.Discard, os.Stdin)
}

func startClient(t *testing.T, server *tickdtest.Server, role string) (process *os.Process, said string) {
	t.Helper()
	command := exec.CommandContext(t.Context(), must(os.Executable())(t))
	command.Env = append(server.Environ(), roleVariable+"="+role)
	must(command.StdinPipe())(t)
	stdout := must(command.StdoutPipe())(t)
	succeeds(t, command.Start())
	t.Cleanup(func() { _ = command.Wait() })
	return command.Process, must(bufio.NewReader(stdout).ReadString('\n'))(t)
}

package tickd_test

import (
	"io"
	"math/rand/v2"
	"net"
	"sync"
	"sync/atomic"
	"testing"

	"google.golang.org/protobuf/proto"

	"tickd"
	"tickd/internal/private"
)

// proxy passes TCP to a server, and cuts each connection after a seeded random number of bytes in either direction.
type proxy struct {
	cuts atomic.Int64
	// newest is the client's end of its latest connection.
	newest atomic.Value
}

// throughProxy gives a client of the fixture's server, whose connections carry from fewest to most bytes each way.
// Each also has room for the server's info, which a client reads before it sends a change again.
func (f *fixture) throughProxy(t *testing.T, seed uint64, fewest, most int64) (*tickd.Client, *proxy) {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))(t)
	p := &proxy{}
	var running sync.WaitGroup
	t.Cleanup(func() {
		listener.Close()
		running.Wait()
	})
	info := int64(proto.Size(must(f.sim.ServerInfo(f.ctx))(t)))
	random := rand.New(rand.NewPCG(seed, 0))
	running.Go(func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			server, err := net.Dial("tcp", f.server.Address)
			if err != nil {
				client.Close()
				continue
			}
			p.newest.Store(client)
			up, down := fewest+random.Int64N(most-fewest), info+fewest+random.Int64N(most-fewest)
			running.Go(func() { p.pass(server, client, up) })
			running.Go(func() { p.pass(client, server, down) })
		}
	})
	return connect(t, listener.Addr().String(), &tickd.ConnectOptions{Token: private.Token(f.server.Address)}), p
}

func (p *proxy) cut() { p.newest.Load().(net.Conn).Close() }

func (p *proxy) pass(to, from net.Conn, bytes int64) {
	if _, err := io.CopyN(to, from, bytes); err == nil {
		p.cuts.Add(1)
	}
	to.Close()
	from.Close()
}

func (p *proxy) hasCut(t *testing.T, fewest int64) {
	t.Helper()
	cuts := p.cuts.Load()
	t.Logf("%d cuts", cuts)
	if cuts < fewest {
		t.Errorf("the connection was cut %d times, want at least %d", cuts, fewest)
	}
}

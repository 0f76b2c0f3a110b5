package tickd_test

import (
	"context"
	"encoding/binary"
	"math"
	"net"
	"slices"
	"strings"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"

	"tickd"
	"tickd/tickdv1"
)

// fakeServer shows what the client sends, and sends what a real server would not or not on cue.
type fakeServer struct {
	tickdv1.UnimplementedSimulationServiceServer
	getState func(*tickdv1.GetStateRequest) *tickdv1.State
	watch    func(grpc.ServerStreamingServer[tickdv1.WatchResponse]) error
}

// GetServerInfo echoes the authorization header as the version.
func (*fakeServer) GetServerInfo(ctx context.Context, _ *tickdv1.GetServerInfoRequest) (*tickd.ServerInfo, error) {
	return &tickd.ServerInfo{Version: strings.Join(metadata.ValueFromIncomingContext(ctx, "authorization"), ",")}, nil
}

func (*fakeServer) GetStatus(context.Context, *tickdv1.GetStatusRequest) (*tickdv1.GetStatusResponse, error) {
	return &tickdv1.GetStatusResponse{Status: &tickd.Status{World: "fake"}}, nil
}

func (s *fakeServer) GetState(_ context.Context, request *tickdv1.GetStateRequest) (*tickdv1.GetStateResponse, error) {
	return &tickdv1.GetStateResponse{State: s.getState(request)}, nil
}

func (s *fakeServer) Watch(_ *tickdv1.WatchRequest, stream grpc.ServerStreamingServer[tickdv1.WatchResponse]) error {
	return s.watch(stream)
}

func serveFake(t *testing.T, fake tickdv1.SimulationServiceServer) (address string) {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))(t)
	server := grpc.NewServer()
	tickdv1.RegisterSimulationServiceServer(server, fake)
	go server.Serve(listener)
	t.Cleanup(server.Stop)
	return listener.Addr().String()
}

func fakeWorld(t *testing.T, fake *fakeServer) *tickd.World {
	return must(connect(t, serveFake(t, fake), nil).World(bounded(t), "fake"))(t)
}

// oneBody is the columns of a body on the X axis.
func oneBody(id uint32, x float32) *tickdv1.BodyColumns {
	floats := func(width uint32, first float32) *tickdv1.Column {
		data := make([]byte, 4*width)
		binary.LittleEndian.PutUint32(data, math.Float32bits(first))
		return &tickdv1.Column{Type: tickdv1.NumberType_NUMBER_TYPE_FLOAT32, Width: width, Data: data}
	}
	ids := &tickdv1.Column{Type: tickdv1.NumberType_NUMBER_TYPE_UINT32, Width: 1, Data: binary.LittleEndian.AppendUint32(nil, id)}
	return &tickdv1.BodyColumns{Ids: ids, Positions: floats(3, x), Rotations: floats(4, 1)}
}

var twoBodies = &tickd.Description{Bodies: []*tickdv1.BodyDescription{
	{Id: 1, Body: &tickdv1.Body{Name: "a"}}, {Id: 2, Body: &tickdv1.Body{Name: "b"}},
}}

func whole(frame *tickdv1.Frame) *tickdv1.WatchResponse {
	return &tickdv1.WatchResponse{Part: &tickdv1.WatchResponse_Frame{Frame: frame}}
}

func piece(data []byte, last bool) *tickdv1.WatchResponse {
	return &tickdv1.WatchResponse{Part: &tickdv1.WatchResponse_Chunk{Chunk: &tickdv1.Chunk{Data: data, Last: last}}}
}

func TestTheTokenIsSentAsABearerHeader(t *testing.T) {
	address := serveFake(t, &fakeServer{})
	sent := func(options *tickd.ConnectOptions) string {
		return must(connect(t, address, options).ServerInfo(bounded(t)))(t).Version
	}
	t.Setenv("TICKD_TOKEN", "")
	equal(t, "the header with no token", sent(nil), "")
	t.Setenv("TICKD_TOKEN", "from-env")
	equal(t, "the header", sent(nil), "Bearer from-env")
	equal(t, "the header", sent(&tickd.ConnectOptions{Token: "given"}), "Bearer given")
}

func TestNamesAreAskedForOnce(t *testing.T) {
	known := make(chan uint64, 2)
	world := fakeWorld(t, &fakeServer{getState: func(request *tickdv1.GetStateRequest) *tickdv1.State {
		known <- request.Format.KnownNamesKey
		state := &tickdv1.State{NamesKey: 7, Columns: oneBody(1, 0)}
		if request.Format.KnownNamesKey != 7 {
			state.Names = []string{"a"}
		}
		return state
	}})
	for _, want := range []uint64{0, 7} {
		hasNames(t, must(world.State(bounded(t)))(t).Bodies, "a")
		equal(t, "the key sent", <-known, want)
	}
}

func TestABrokenStateIsAnError(t *testing.T) {
	for name, breakIt := range map[string]func(*tickdv1.State){
		"no columns":       func(s *tickdv1.State) { s.Columns = nil },
		"short column":     func(s *tickdv1.State) { s.Columns.Rotations.Data = s.Columns.Rotations.Data[1:] },
		"wrong width":      func(s *tickdv1.State) { s.Columns.Positions.Width = 1 },
		"wrong type":       func(s *tickdv1.State) { s.Columns.Positions.Type = tickdv1.NumberType_NUMBER_TYPE_UINT32 },
		"velocities alone": func(s *tickdv1.State) { s.Columns.Velocities = s.Columns.Positions },
		"no names":         func(s *tickdv1.State) { s.Names = nil },
	} {
		t.Run(name, func(t *testing.T) {
			state := &tickdv1.State{NamesKey: 7, Names: []string{"a"}, Columns: oneBody(1, 0)}
			breakIt(state)
			world := fakeWorld(t, &fakeServer{getState: func(*tickdv1.GetStateRequest) *tickdv1.State { return state }})
			isError(t, errorOf(world.State(bounded(t))), tickd.ErrProtocol)
		})
	}
}

func TestABrokenStreamIsAnError(t *testing.T) {
	status := &tickd.Status{}
	first := whole(&tickdv1.Frame{Status: status, Description: twoBodies})
	for name, replies := range map[string][]*tickdv1.WatchResponse{
		"empty reply":          {{}},
		"no status":            {whole(&tickdv1.Frame{Description: twoBodies})},
		"no description":       {whole(&tickdv1.Frame{Status: status})},
		"unknown body":         {first, whole(&tickdv1.Frame{Status: status, Columns: oneBody(3, 0)})},
		"chunks of no message": {piece([]byte{0xff}, true)},
		"unfinished chunks":    {piece([]byte{0}, false), first},
	} {
		t.Run(name, func(t *testing.T) {
			world := fakeWorld(t, &fakeServer{watch: func(stream grpc.ServerStreamingServer[tickdv1.WatchResponse]) error {
				for _, reply := range replies {
					if err := stream.Send(reply); err != nil {
						return err
					}
				}
				return nil
			}})
			isError(t, watch(t, bounded(t), world, nil).end(t), tickd.ErrProtocol)
		})
	}
}

func TestABusyLoopSkipsFramesButLosesNoChange(t *testing.T) {
	const ticks = 100
	busy, drained := make(chan struct{}), make(chan struct{})
	world := fakeWorld(t, &fakeServer{watch: func(stream grpc.ServerStreamingServer[tickdv1.WatchResponse]) error {
		defer close(drained)
		send := func(frame *tickdv1.Frame) { equal(t, "the result of Send", stream.Send(whole(frame)), nil) }
		send(&tickdv1.Frame{Status: &tickd.Status{}, Description: twoBodies})
		<-busy
		send(&tickdv1.Frame{Status: &tickd.Status{}, Columns: oneBody(2, -5), Teleported: []uint32{2}})
		for tick := range uint64(ticks) {
			send(&tickdv1.Frame{Status: &tickd.Status{Tick: tick + 1}, Columns: oneBody(1, float32(tick+1))})
		}
		// gRPC's receive window is at most 16 MiB, so these go out only once the frames above have been read.
		filler := make([]byte, 1<<20)
		for range 24 {
			equal(t, "the result of Send", stream.Send(piece(filler, false)), nil)
		}
		return nil
	}})

	watching := watch(t, bounded(t), world, nil)
	watching.next(t)
	close(busy)
	<-drained

	view := watching.next(t)
	equal(t, "the tick", view.Status.Tick, ticks)
	equal(t, "the body that kept moving", view.Bodies[0].Position.X, ticks)
	equal(t, "the body that moved in a skipped frame", view.Bodies[1].Position.X, -5)
	if !slices.Equal(view.Teleported, []uint32{2}) {
		t.Errorf("teleported %v, want [2]", view.Teleported)
	}
	isError(t, watching.end(t), tickd.ErrUnavailable)
}

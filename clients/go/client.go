package tickd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"net"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/protobuf/proto"

	"tickd/tickdv1"
)

const (
	// DefaultAddress is where a server listens unless it is told otherwise.
	DefaultAddress = "127.0.0.1:50051"
	// DefaultWorld is the world that "tickd serve" makes and viewers show.
	DefaultWorld = "default"
)

const (
	connectTimeout = 5 * time.Second
	// gRPC's own backoff grows to two minutes, which would hide a restarted server for as long. These allow
	// several tries within a retry's window.
	firstReconnectDelay   = 20 * time.Millisecond
	longestReconnectDelay = 250 * time.Millisecond
	// Pings find a server that vanished without closing the socket. The timeout outlasts a debugger's short stop.
	pingInterval = 10 * time.Second
	pingTimeout  = 20 * time.Second
	// tidyTimeout bounds what has to be done even after the caller's context has ended.
	tidyTimeout = 5 * time.Second
)

// ConnectOptions are the settings of [Connect].
type ConnectOptions struct {
	// Token goes with every call. Default: $TICKD_TOKEN.
	Token string
	// OnWarning is given each warning of a reply, on the goroutine that made the call and before the call returns.
	// Default: log it with [log/slog].
	OnWarning func(Warning)
}

// Client is a connection to a server. When the connection is cut it reconnects and repeats its calls, for up to
// 1.5 s. Each change carries an id, so that none acts twice.
type Client struct {
	address   string
	conn      *grpc.ClientConn
	stub      tickdv1.SimulationServiceClient
	onWarning func(Warning)
	closed    atomic.Bool
	// greeted is false while Connect runs, which does not retry.
	greeted bool
	// durableInstance holds the string that the server last gave.
	durableInstance atomic.Value
}

// Connect connects to the server at address, which is HOST:PORT. An empty address means $TICKD_ADDRESS, or else
// [DefaultAddress]. If no server answers, the error is an [*UnreachableError]: at once when nothing listens, and
// otherwise after 5 s. The context bounds this call alone.
func Connect(ctx context.Context, address string, options *ConnectOptions) (*Client, error) {
	options = cmp.Or(options, &ConnectOptions{})
	address = cmp.Or(address, os.Getenv("TICKD_ADDRESS"), DefaultAddress)
	target, err := dialTarget(address)
	if err != nil {
		return nil, err
	}
	token := bearerToken(cmp.Or(options.Token, os.Getenv("TICKD_TOKEN")))
	if err := token.check(); err != nil {
		return nil, err
	}

	c := &Client{address: address, onWarning: options.OnWarning}
	if c.onWarning == nil {
		c.onWarning = logWarning
	}
	reconnect := backoff.DefaultConfig
	reconnect.BaseDelay, reconnect.MaxDelay = firstReconnectDelay, longestReconnectDelay
	c.conn, err = grpc.NewClient(target,
		grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithPerRPCCredentials(token),
		grpc.WithConnectParams(grpc.ConnectParams{Backoff: reconnect, MinConnectTimeout: connectTimeout}),
		grpc.WithKeepaliveParams(keepalive.ClientParameters{Time: pingInterval, Timeout: pingTimeout}),
		// A State is never chunked, and that of a large world passes the stock 4 MiB.
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(math.MaxInt32)),
		grpc.WithUnaryInterceptor(c.intercept),
	)
	if err != nil {
		return nil, invalidArgument("address", strconv.Quote(address), err.Error(), "give HOST:PORT")
	}
	c.stub = tickdv1.NewSimulationServiceClient(c.conn)
	if err := c.greet(ctx); err != nil {
		return nil, errors.Join(err, c.Close())
	}
	c.greeted = true
	return c, nil
}

func dialTarget(address string) (string, error) {
	// TICKD_ADDRESS is shared with the command line, which allows the scheme.
	hostPort := strings.TrimPrefix(address, "http://")
	_, port, err := net.SplitHostPort(hostPort)
	if err == nil {
		_, err = strconv.ParseUint(port, 10, 16)
	}
	if err != nil {
		return "", invalidArgument("address", strconv.Quote(address), "is not an address", "give HOST:PORT")
	}
	return "passthrough:///" + hostPort, nil
}

// greet proves that a tickd server is there, as gRPC itself connects lazily.
func (c *Client) greet(ctx context.Context) error {
	bounded, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	_, err := c.ServerInfo(bounded)
	switch {
	case err == nil, errors.Is(err, ErrUnavailable):
		return err
	case errors.Is(err, context.DeadlineExceeded):
		return &UnreachableError{Address: c.address, Err: fmt.Errorf("no answer: %w", err)}
	default:
		return fmt.Errorf("connecting to tickd at %s: %w", c.address, err)
	}
}

// intercept sees every unary call, so that none can forget its id, its retries, its error's type or its warnings.
func (c *Client) intercept(ctx context.Context, method string, request, reply any, conn *grpc.ClientConn,
	invoke grpc.UnaryInvoker, options ...grpc.CallOption,
) error {
	attempts := 0
	attempt := func() error {
		attempts++
		return c.typedError(ctx, invoke(ctx, method, request, reply, conn, options...))
	}
	var err error
	switch {
	case slices.ContainsFunc(options, isOnlyOnce):
		err = attempt()
	case giveRequestID(request):
		err = c.retryChange(ctx, attempt)
	default:
		err = c.retry(ctx, attempt)
	}
	if err != nil && !(attempts > 1 && removedAlready(request, err)) {
		return err
	}
	if info, ok := reply.(*tickdv1.GetServerInfoResponse); ok {
		c.durableInstance.Store(info.DurableInstance)
	}
	if warned, ok := reply.(interface{ GetWarnings() []string }); ok {
		c.warn(subjectOf(request, reply), warned.GetWarnings())
	}
	return nil
}

// Close ends the connection. Calls, watches and bindings, running or later, fail with [ErrClosed].
// Worlds stay on the server.
func (c *Client) Close() error {
	if c.closed.Swap(true) {
		return nil
	}
	return c.conn.Close()
}

// Address is the address of the server.
func (c *Client) Address() string { return c.address }

// ServerInfo gives the server's version and engine fingerprint.
func (c *Client) ServerInfo(ctx context.Context) (*ServerInfo, error) {
	return c.stub.GetServerInfo(ctx, &tickdv1.GetServerInfoRequest{})
}

// World gives a world that exists, or an error that matches [ErrNotFound]. An empty name means [DefaultWorld].
func (c *Client) World(ctx context.Context, name string) (*World, error) {
	return c.worldOf(c.stub.GetStatus(ctx, &tickdv1.GetStatusRequest{World: name}))
}

// Worlds gives the status of every world, in order of name.
func (c *Client) Worlds(ctx context.Context) ([]*Status, error) {
	reply, err := c.stub.ListWorlds(ctx, &tickdv1.ListWorldsRequest{})
	return reply.GetWorlds(), err
}

// WorldOptions are the settings of [Client.CreateWorld] and [Client.Load].
type WorldOptions struct {
	// Name may hold letters, digits, '.', '_' and '-'.
	Name string
	// Timing overrides the scene's timing, field by field.
	Timing *Timing
	// Policy overrides the call's run policy, field by field.
	Policy *RunPolicy
	// Controllers must all join before the first tick runs: see [Controller].
	Controllers []string
}

// CreateWorld makes a new world. By default the server picks its name, and it is client-driven and steps as fast
// as it can. A nil scene gives an empty world.
func (c *Client) CreateWorld(ctx context.Context, scene Scene, options *WorldOptions) (*World, error) {
	options = cmp.Or(options, &WorldOptions{})
	source, err := c.sendFiles(ctx, sourceOf(scene))
	if err != nil {
		return nil, err
	}
	return c.worldOf(c.stub.CreateWorld(ctx, &tickdv1.CreateWorldRequest{
		World: options.Name, Source: source, Timing: options.Timing, Policy: options.Policy,
		Controllers: options.Controllers,
	}))
}

// Load replaces a world's scene, or makes the world if there is none. Its watchers stay attached. By default the
// world is [DefaultWorld], and it is client-driven, paced and not paused, so that viewers show each step at life speed.
// It keeps [DefaultHistoryBytes] of history.
func (c *Client) Load(ctx context.Context, scene Scene, options *WorldOptions) (*World, error) {
	options = cmp.Or(options, &WorldOptions{})
	source, err := c.sendFiles(ctx, sourceOf(scene))
	if err != nil {
		return nil, err
	}
	policy := &RunPolicy{Driver: DriverClient, RunMode: RunModePaced, Paused: new(false), HistoryBytes: new(DefaultHistoryBytes)}
	proto.Merge(policy, options.Policy)
	return c.worldOf(c.stub.LoadScene(ctx, &tickdv1.LoadSceneRequest{
		World: options.Name, Source: source, Timing: options.Timing, Policy: policy, Controllers: options.Controllers,
	}))
}

func (c *Client) worldOf(reply statusReply, err error) (*World, error) {
	status, err := statusOf(reply, err)
	if err != nil {
		return nil, err
	}
	return &World{client: c, name: status.World}, nil
}

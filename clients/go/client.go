package tickd

import (
	"cmp"
	"context"
	"slices"
	"sync/atomic"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	"tickd/tickdv1"
)

const (
	// DefaultAddress is where a server listens unless it is told otherwise.
	DefaultAddress = "127.0.0.1:50051"
	// DefaultWorld is the world that "tickd serve" makes and viewers show.
	DefaultWorld = "default"
)

// tidyTimeout bounds what has to be done even after the caller's context has ended.
const tidyTimeout = 5 * time.Second

// Client is a connection to a server. When the connection is cut it reconnects and repeats its calls, for up to
// 1.5 s. Each change carries an id, so that none acts twice.
type Client struct {
	address   string
	endpoint  endpoint
	token     bearerToken
	lease     *lease
	conn      *grpc.ClientConn
	stub      tickdv1.SimulationServiceClient
	onWarning func(Warning)
	closed    atomic.Bool
	// greeted is false while Connect runs, which does not retry.
	greeted bool
	// durableInstance holds the string that the server last gave.
	durableInstance atomic.Value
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
// It deletes temporary worlds and batches, and unnamed checkpoints, and waits at most 5 s for that. All else stays on
// the server.
func (c *Client) Close() error {
	if c.closed.Swap(true) {
		return nil
	}
	c.endLease()
	return c.conn.Close()
}

// Address is the address of the server.
func (c *Client) Address() string { return c.address }

// ServerInfo gives the server's version, engine fingerprint and limits, and whether the token may only watch.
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
	// Temporary has the server delete the world when this client is closed, or some seconds after its process dies.
	// It is for CreateWorld alone.
	Temporary bool
}

// CreateWorld makes a new world. By default the server picks its name, and it is client-driven and steps as fast
// as it can. A nil scene gives an empty world.
func (c *Client) CreateWorld(ctx context.Context, scene Scene, options *WorldOptions) (*World, error) {
	options = cmp.Or(options, &WorldOptions{})
	source, err := c.sendFiles(ctx, sourceOf(scene))
	if err != nil {
		return nil, err
	}
	lease, err := c.leaseFor(ctx, options.Temporary)
	if err != nil {
		return nil, err
	}
	return c.worldOf(c.stub.CreateWorld(ctx, &tickdv1.CreateWorldRequest{
		World: options.Name, Source: source, Timing: options.Timing, Policy: options.Policy,
		Controllers: options.Controllers, Lease: lease,
	}))
}

// Load replaces a world's scene, or makes the world if there is none. Its watchers stay attached. By default the
// world is [DefaultWorld], and it is client-driven, paced and not paused, so that viewers show each step at life speed.
// If it has no history, it gets up to 256 MiB.
func (c *Client) Load(ctx context.Context, scene Scene, options *WorldOptions) (*World, error) {
	options = cmp.Or(options, &WorldOptions{})
	if options.Temporary {
		return nil, notTemporary("CreateWorld")
	}
	source, err := c.sendFiles(ctx, sourceOf(scene))
	if err != nil {
		return nil, err
	}
	policy := &RunPolicy{Driver: DriverClient, RunMode: RunModePaced, Paused: new(false), EnsureHistory: new(true)}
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

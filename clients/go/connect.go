package tickd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"strconv"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/keepalive"

	"tickd/tickdv1"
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
	// Left to size its own windows, gRPC answers every reply with a ping, which slows a control loop. These are the
	// sizes of the Rust client's.
	streamWindowBytes     = 2 << 20
	connectionWindowBytes = 5 << 20
)

// ConnectOptions are the settings of [Connect].
type ConnectOptions struct {
	// Token goes with every call. Default: that of a server that [tickd/tickdtest] started at the address, or else
	// $TICKD_TOKEN, or else what the file $TICKD_TOKEN_FILE holds.
	Token string
	// TokenFile is a file that holds the token.
	TokenFile string
	// TLSCA is a PEM file of the authorities to trust. Default: $TICKD_TLS_CA, or else the system's.
	TLSCA string
	// TLSName is the name to expect in the server's certificate. Default: $TICKD_TLS_NAME, or else the host.
	TLSName string
	// OnWarning is given each warning of a reply, on the goroutine that made the call and before the call returns.
	// Default: log it with [log/slog].
	OnWarning func(Warning)
}

// String leaves out the token.
func (o ConnectOptions) String() string {
	if o.Token != "" {
		o.Token = "<secret>"
	}
	return fmt.Sprintf("{Token:%q TokenFile:%q TLSCA:%q TLSName:%q}", o.Token, o.TokenFile, o.TLSCA, o.TLSName)
}

// GoString leaves out the token.
func (o ConnectOptions) GoString() string { return "tickd.ConnectOptions" + o.String() }

// Connect connects to the server at address, which is HOST:PORT, tls://HOST:PORT or unix:PATH. An empty address means
// $TICKD_ADDRESS, or else [DefaultAddress]. If no server answers, the error is an [*UnreachableError]: at once when
// nothing listens, and otherwise after 5 s. A missing or wrong token is [ErrUnauthenticated]. The context bounds this
// call alone.
func Connect(ctx context.Context, address string, options *ConnectOptions) (*Client, error) {
	options = cmp.Or(options, &ConnectOptions{})
	address = cmp.Or(address, os.Getenv("TICKD_ADDRESS"), DefaultAddress)
	endpoint, err := findEndpoint(address, options)
	if err != nil {
		return nil, err
	}
	token, err := chooseToken(address, options)
	if err != nil {
		return nil, err
	}

	c := &Client{address: address, endpoint: endpoint, token: token, lease: newLease(), onWarning: options.OnWarning}
	if c.onWarning == nil {
		c.onWarning = logWarning
	}
	reconnect := backoff.DefaultConfig
	reconnect.BaseDelay, reconnect.MaxDelay = firstReconnectDelay, longestReconnectDelay
	c.conn, err = endpoint.newConn(
		grpc.WithPerRPCCredentials(token),
		grpc.WithConnectParams(grpc.ConnectParams{Backoff: reconnect, MinConnectTimeout: connectTimeout}),
		grpc.WithKeepaliveParams(keepalive.ClientParameters{Time: pingInterval, Timeout: pingTimeout}),
		grpc.WithStaticStreamWindowSize(streamWindowBytes),
		grpc.WithStaticConnWindowSize(connectionWindowBytes),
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

// greet proves that a tickd server is there, as gRPC itself connects lazily.
func (c *Client) greet(ctx context.Context) error {
	bounded, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	_, err := c.ServerInfo(bounded)
	switch {
	case wasCut(err):
		if cause := c.endpoint.diagnose(ctx); cause != nil {
			return &UnreachableError{Address: c.address, Err: cause}
		}
		return err
	case err == nil, errors.Is(err, ErrUnavailable), errors.Is(err, ErrUnauthenticated):
		return err
	case errors.Is(err, context.DeadlineExceeded):
		return &UnreachableError{Address: c.address, Err: fmt.Errorf("no answer: %w", err)}
	default:
		return fmt.Errorf("connecting to tickd at %s: %w", c.address, err)
	}
}

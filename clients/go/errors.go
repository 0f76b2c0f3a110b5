package tickd

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"time"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"tickd/tickdv1"
)

// Kinds of failure, for [errors.Is]. A call that its context ends matches [context.Canceled] or
// [context.DeadlineExceeded] instead.
var (
	// ErrInvalidArgument is a value that can never be right.
	ErrInvalidArgument = errors.New("invalid argument")
	// ErrNotFound is a world, body, checkpoint, recording or built-in scene that does not exist.
	ErrNotFound = errors.New("not found")
	// ErrAlreadyExists is a name that is taken.
	ErrAlreadyExists = errors.New("already exists")
	// ErrFailedPrecondition is a call that the world cannot take now, such as a step while the server's clock runs.
	ErrFailedPrecondition = errors.New("failed precondition")
	// ErrResourceExhausted is a limit of the server.
	ErrResourceExhausted = errors.New("resource exhausted")
	// ErrAborted is a step that someone else's new epoch ended, or that of a controller that was dropped.
	ErrAborted = errors.New("aborted")
	// ErrOutOfRange is a tick that the world's history does not hold.
	ErrOutOfRange = errors.New("out of range")
	// ErrDataLoss is a file that is damaged.
	ErrDataLoss = errors.New("data loss")
	// ErrUnauthenticated is a token that is missing or wrong.
	ErrUnauthenticated = errors.New("unauthenticated")
	// ErrPermissionDenied is a change made with the token that may only watch, or a Unix socket that is another user's.
	ErrPermissionDenied = errors.New("permission denied")
	// ErrTLS is a certificate that is refused, which a [*crypto/tls.CertificateVerificationError] then explains, or a
	// client and a server of which only one speaks TLS. It comes in an [UnreachableError].
	ErrTLS = errors.New("TLS failed")
	// ErrUnavailable is a server that is not there, or is shutting down. See [UnreachableError].
	ErrUnavailable = errors.New("unavailable")
	// ErrClosed is a call on a client or a binding that was closed.
	ErrClosed = errors.New("closed")
	// ErrProtocol is a reply that breaks tickd's protocol.
	ErrProtocol = errors.New("unexpected reply from tickd")
)

var (
	errClientClosed  = fmt.Errorf("the tickd client is %w", ErrClosed)
	errBindingClosed = fmt.Errorf("the binding is %w", ErrClosed)
)

var kindOfCode = map[codes.Code]error{
	codes.InvalidArgument:    ErrInvalidArgument,
	codes.NotFound:           ErrNotFound,
	codes.AlreadyExists:      ErrAlreadyExists,
	codes.FailedPrecondition: ErrFailedPrecondition,
	codes.ResourceExhausted:  ErrResourceExhausted,
	codes.Aborted:            ErrAborted,
	codes.OutOfRange:         ErrOutOfRange,
	codes.DataLoss:           ErrDataLoss,
	codes.Unavailable:        ErrUnavailable,
	codes.Unauthenticated:    ErrUnauthenticated,
	codes.PermissionDenied:   ErrPermissionDenied,
}

// Error is a refusal, and its reason. Parts that do not apply are zero.
type Error struct {
	Code codes.Code
	// Message says all of the rest in words.
	Message string
	// Field is the path of the field at fault, such as "bodies[2].mass".
	Field   string
	Value   string
	Problem string
	Remedy  string
	// File is a scene's or a checkpoint's. Line and Column give the place in a scene's text, and start at 1.
	File         string
	Line, Column int
}

func (e *Error) Error() string { return e.Message }

// Is matches the kind of failure that Code stands for, such as [ErrNotFound].
func (e *Error) Is(target error) bool { return target == kindOfCode[e.Code] }

// GRPCStatus lets [status.Code] read the error.
func (e *Error) GRPCStatus() *status.Status { return status.New(e.Code, e.Message) }

// UnreachableError says that no server answered, or that it went away. It matches [ErrUnavailable].
// A call that was under way may or may not have had its effect.
type UnreachableError struct {
	Address string
	Err     error
	// cut is false when it was the server that said so, which a retry would not change.
	cut bool
}

func (e *UnreachableError) Error() string {
	return fmt.Sprintf("cannot reach tickd at %s: %v", e.Address, e.Err)
}

// Is matches [ErrUnavailable].
func (e *UnreachableError) Is(target error) bool { return target == ErrUnavailable }

func (e *UnreachableError) Unwrap() error { return e.Err }

// typedError turns the error of a gRPC call or stream into one of this package. Nil stays nil.
func (c *Client) typedError(ctx context.Context, err error) error {
	if err == nil {
		return nil
	}
	refusal, fromTickd := refusalOf(status.Convert(err))
	if !fromTickd {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		// The server also knows the deadline, and may act on it just before the context's timer fires.
		if deadline, ok := ctx.Deadline(); ok && !time.Now().Before(deadline) {
			return context.DeadlineExceeded
		}
		if c.closed.Load() {
			return errClientClosed
		}
		if refusal.Code == codes.OutOfRange {
			// That is how the server's transport refuses a request that is too large.
			refusal.Code = codes.ResourceExhausted
		}
	}
	switch {
	case refusal.Code == codes.NotFound && c.closed.Load():
		// Closing deletes temporary worlds a moment before it ends their calls.
		return errClientClosed
	case errors.Is(err, io.EOF):
		return &UnreachableError{Address: c.address, Err: errors.New("the stream ended")}
	case refusal.Code == codes.Unavailable:
		return &UnreachableError{Address: c.address, Err: refusal, cut: !fromTickd}
	case refusal.Code == codes.Unauthenticated:
		c.token.explain(refusal, c.address)
		return refusal
	default:
		return refusal
	}
}

func refusalOf(s *status.Status) (refusal *Error, fromTickd bool) {
	for _, detail := range s.Details() {
		if info, ok := detail.(*errdetails.ErrorInfo); ok && info.Domain == "tickd" {
			return newRefusal(s.Code(), s.Message(), info.Metadata), true
		}
	}
	return newRefusal(s.Code(), s.Message(), nil), false
}

func newRefusal(code codes.Code, message string, parts map[string]string) *Error {
	refusal := &Error{
		Code: code, Message: message, Field: parts["field"], Value: parts["value"], Problem: parts["problem"],
		Remedy: parts["remedy"], File: parts["file"],
	}
	// A part that is absent stays 0.
	refusal.Line, _ = strconv.Atoi(parts["line"])
	refusal.Column, _ = strconv.Atoi(parts["column"])
	return refusal
}

// refusalInReply types an error that came as a message, and so did not end its stream.
func (c *Client) refusalInReply(message *tickdv1.Refusal) error {
	refusal := newRefusal(codes.Code(message.Code), message.Message, message.Metadata)
	if refusal.Code == codes.Unavailable {
		return &UnreachableError{Address: c.address, Err: refusal}
	}
	return refusal
}

func invalidArgument(field, value, problem, remedy string) error {
	return refuse(codes.InvalidArgument, field, value, problem, remedy)
}

// countOf checks that a number of things fits the protocol. The server has its own, lower limits.
func countOf(field string, count int, things string) (uint32, error) {
	if count < 0 || uint64(count) > math.MaxUint32 {
		return 0, invalidArgument(field, strconv.Itoa(count), "is not a number of "+things, "")
	}
	return uint32(count), nil
}

// findListed picks by name from a list of the server's, or refuses as the server would.
func findListed[T any](kind, name string, listed []*T, nameOf func(*T) string) (*T, error) {
	for _, item := range listed {
		if nameOf(item) == name {
			return item, nil
		}
	}
	return nil, refuse(codes.NotFound, kind, strconv.Quote(name), "there is no such "+kind, "")
}

// refuse makes a refusal on this side, worded as the server's are.
func refuse(code codes.Code, field, value, problem, remedy string) error {
	message := field
	if value != "" {
		message += " = " + value
	}
	message += ": " + problem
	if remedy != "" {
		message += "; " + remedy
	}
	return &Error{Code: code, Message: message, Field: field, Value: value, Problem: problem, Remedy: remedy}
}

func protocolError(format string, arguments ...any) error {
	return fmt.Errorf("%w: %s", ErrProtocol, fmt.Sprintf(format, arguments...))
}

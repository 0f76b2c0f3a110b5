package tickd

import (
	"context"
	"errors"
	"io"

	"google.golang.org/grpc"

	"tickd/tickdv1"
)

// bindStream is one Bind call. It outlives the contexts of its exchanges, and any of them can cut it while it lasts.
type bindStream struct {
	call grpc.BidiStreamingClient[tickdv1.BindRequest, tickdv1.BindResponse]
	life context.Context
	cut  context.CancelFunc
}

func (c *Client) openBindStream(ctx, life context.Context, open *tickdv1.OpenBinding,
) (*bindStream, *tickdv1.OpenedBinding, error) {
	s := &bindStream{}
	s.life, s.cut = context.WithCancel(life)
	stop := context.AfterFunc(ctx, s.cut)
	var err error
	s.call, err = c.stub.Bind(s.life)
	stop()

	var reply *tickdv1.BindResponse
	if err == nil {
		reply, err = s.exchange(ctx, &tickdv1.BindRequest{Kind: &tickdv1.BindRequest_Open{Open: open}})
	}
	if err == nil && s.isCut() {
		err = context.Canceled
	}
	if err = c.typedError(ctx, err); err == nil && reply.GetOpened() == nil {
		err = protocolError("the binding's names are missing")
	}
	if err != nil {
		s.cut()
		return nil, nil, err
	}
	return s, reply.GetOpened(), nil
}

func (s *bindStream) isCut() bool { return s.life.Err() != nil }

// exchange sends a request and waits for its reply. The stream is cut after an error, and may be after a reply that
// came just as the context ended.
func (s *bindStream) exchange(ctx context.Context, request *tickdv1.BindRequest) (*tickdv1.BindResponse, error) {
	if ctx.Done() != nil {
		stop := context.AfterFunc(ctx, s.cut)
		defer func() {
			// The cut runs on a goroutine of its own, and must not land in the next exchange.
			if !stop() {
				s.cut()
			}
		}()
	}
	var reply *tickdv1.BindResponse
	// With io.EOF the reason comes from Recv.
	err := s.call.Send(request)
	if err == nil || errors.Is(err, io.EOF) {
		reply, err = s.call.Recv()
	}
	if err != nil {
		s.cut()
	}
	return reply, err
}

// finish leaves, and waits for the server to end the stream.
func (s *bindStream) finish(ctx context.Context) error {
	defer s.cut()
	defer context.AfterFunc(ctx, s.cut)()
	// A send fails only on a stream that has ended, and Recv then says how.
	_ = s.call.Send(&tickdv1.BindRequest{Kind: &tickdv1.BindRequest_Leave{Leave: &tickdv1.LeaveBinding{}}})
	err := s.call.CloseSend()
	for err == nil {
		_, err = s.call.Recv()
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

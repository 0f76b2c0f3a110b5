package tickd

import (
	"context"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	"tickd/tickdv1"
)

type messagePointer[M any] interface {
	*M
	proto.Message
}

type chunkedReply[R any] interface {
	*R
	GetChunk() *tickdv1.Chunk
}

// fetchWhole makes a call whose stream holds one message, which wholeOf finds in a reply that is not a chunk.
func fetchWhole[Request, R, M any, Reply chunkedReply[R], P messagePointer[M]](ctx context.Context, c *Client,
	call func(context.Context, Request, ...grpc.CallOption) (grpc.ServerStreamingClient[R], error),
	request Request, wholeOf func(Reply) P,
) (whole P, err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	err = c.retry(ctx, func() error {
		stream, err := call(ctx, request)
		if err != nil {
			return c.typedError(ctx, err)
		}
		whole, err = receiveWhole(ctx, c, stream, wholeOf)
		return err
	})
	return whole, err
}

// receiveWhole reads the next message of a stream whose replies each hold a whole message or a chunk of one.
func receiveWhole[R, M any, Reply chunkedReply[R], P messagePointer[M]](ctx context.Context, c *Client,
	stream grpc.ServerStreamingClient[R], wholeOf func(Reply) P,
) (P, error) {
	var joined []byte
	for {
		reply, err := stream.Recv()
		if err != nil {
			return nil, c.typedError(ctx, err)
		}
		whole, chunk := wholeOf(reply), Reply(reply).GetChunk()
		switch {
		case whole != nil && joined == nil:
			return whole, nil
		case chunk == nil:
			return nil, protocolError("a message or its next chunk is missing")
		}
		joined = append(joined, chunk.Data...)
		if chunk.Last {
			message := P(new(M))
			if err := proto.Unmarshal(joined, message); err != nil {
				return nil, protocolError("the chunks make no message: %v", err)
			}
			return message, nil
		}
	}
}

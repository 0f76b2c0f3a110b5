package tickd

import (
	"context"
	"errors"
	"io"

	"google.golang.org/grpc"

	"tickd/internal/atomicfile"
)

// download is one attempt to copy a file of the server's. Its errors are typed.
type download func(ctx context.Context, to io.Writer) (written int64, err error)

type filePiece[R any] interface {
	*R
	GetData() []byte
}

func downloadOf[Request, R any, Piece filePiece[R]](c *Client,
	call func(context.Context, Request, ...grpc.CallOption) (grpc.ServerStreamingClient[R], error), request Request,
) download {
	return func(ctx context.Context, to io.Writer) (written int64, err error) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		stream, err := call(ctx, request)
		if err != nil {
			return 0, c.typedError(ctx, err)
		}
		for {
			piece, err := stream.Recv()
			if errors.Is(err, io.EOF) {
				return written, nil
			} else if err != nil {
				return written, c.typedError(ctx, err)
			}
			n, err := to.Write(Piece(piece).GetData())
			if written += int64(n); err != nil {
				return written, err
			}
		}
	}
}

// save starts the file again after a cut.
func (c *Client) save(ctx context.Context, from download, path string) error {
	return c.retry(ctx, func() error {
		return atomicfile.Replace(path, func(file io.Writer) error {
			_, err := from(ctx, file)
			return err
		})
	})
}

// copyTo tries again only until something is written, which it cannot take back.
func (c *Client) copyTo(ctx context.Context, from download, to io.Writer) error {
	var outcome error
	if err := c.retry(ctx, func() error {
		written, err := from(ctx, to)
		if written == 0 {
			return err
		}
		outcome = err
		return nil
	}); err != nil {
		return err
	}
	return outcome
}

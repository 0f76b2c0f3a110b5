package tickd

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"

	"tickd/tickdv1"
)

// Checkpoint is a world's whole state: its scene, contacts, sleep, targets, forces and scheduled commands. The server
// holds it until [Checkpoint.Delete], even after its world has gone. One that you did not name, or that you uploaded,
// also goes when its client is closed or dies.
type Checkpoint struct {
	Name string
	// At and Hash are those of the state that it holds.
	At   Moment
	Hash string
	// Exact says whether it continues bit for bit. It is false for a file that another engine wrote.
	Exact     bool
	BodyCount int
	// Bytes is roughly the server's memory that it takes.
	Bytes uint64

	client *Client
}

func (c *Client) checkpointOf(info *tickdv1.CheckpointInfo) *Checkpoint {
	return &Checkpoint{info.Checkpoint, momentOf(info.At), info.Hash, info.Exact, int(info.BodyCount), info.Bytes, c}
}

// Checkpoint keeps the present state in the server. With an empty name, the server picks one.
func (w *World) Checkpoint(ctx context.Context, name string) (*Checkpoint, error) {
	lease, err := w.client.leaseFor(ctx, name == "")
	if err != nil {
		return nil, err
	}
	request := &tickdv1.CreateCheckpointRequest{World: w.name, Checkpoint: name, Tick: w.tick, Lease: lease}
	reply, err := w.client.stub.CreateCheckpoint(ctx, request)
	if err != nil {
		return nil, err
	}
	if reply.Info == nil {
		return nil, protocolError("the checkpoint is missing")
	}
	return w.client.checkpointOf(reply.Info), nil
}

// Checkpoints gives those that the server holds, in order of name.
func (c *Client) Checkpoints(ctx context.Context) ([]*Checkpoint, error) {
	reply, err := c.stub.ListCheckpoints(ctx, &tickdv1.ListCheckpointsRequest{})
	return each(reply.GetCheckpoints(), c.checkpointOf), err
}

// Checkpoint gives one that the server holds, or an error that matches [ErrNotFound].
func (c *Client) Checkpoint(ctx context.Context, name string) (*Checkpoint, error) {
	all, err := c.Checkpoints(ctx)
	if err != nil {
		return nil, err
	}
	return findListed("checkpoint", name, all, func(saved *Checkpoint) string { return saved.Name })
}

// Delete lets the checkpoint go. Worlds and files that were made from it stay.
func (s *Checkpoint) Delete(ctx context.Context) error {
	_, err := s.client.stub.DeleteCheckpoint(ctx, &tickdv1.DeleteCheckpointRequest{Checkpoint: s.Name})
	return err
}

// Save writes the checkpoint to a file, by custom *.tickd, which any server can restore. A failure keeps the file that
// was there.
func (s *Checkpoint) Save(ctx context.Context, path string) error {
	return s.client.save(ctx, s.download(), path)
}

// Download writes what [Checkpoint.Save] would. A cut after the first byte is [ErrUnavailable].
func (s *Checkpoint) Download(ctx context.Context, to io.Writer) error {
	return s.client.copyTo(ctx, s.download(), to)
}

func (s *Checkpoint) download() download {
	return downloadOf(s.client, s.client.stub.DownloadCheckpoint, &tickdv1.DownloadCheckpointRequest{Checkpoint: s.Name})
}

// OpenCheckpoint makes a checkpoint of a saved file. A damaged file is [ErrDataLoss], and one of a newer format is
// [ErrFailedPrecondition]. One that another engine wrote is not [Checkpoint.Exact], with a [Warning].
func (c *Client) OpenCheckpoint(ctx context.Context, path string) (*Checkpoint, error) {
	return c.warnOfUpload(c.uploadCheckpointFile(ctx, path))
}

// UploadCheckpoint is [Client.OpenCheckpoint] from a reader.
func (c *Client) UploadCheckpoint(ctx context.Context, from io.Reader) (*Checkpoint, error) {
	return c.warnOfUpload(c.uploadCheckpoint(ctx, from))
}

func (c *Client) warnOfUpload(saved *Checkpoint, warnings []string, err error) (*Checkpoint, error) {
	if err == nil {
		c.warn(saved.Name, warnings)
	}
	return saved, err
}

func (c *Client) uploadCheckpointFile(ctx context.Context, path string) (*Checkpoint, []string, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, nil, fmt.Errorf("cannot read the checkpoint: %w", err)
	}
	defer file.Close()
	saved, warnings, err := c.uploadCheckpoint(ctx, file)
	if refused, ok := err.(*Error); ok {
		refused.File, refused.Message = path, path+": "+refused.Message
	}
	return saved, warnings, err
}

func (c *Client) uploadCheckpoint(ctx context.Context, from io.Reader) (*Checkpoint, []string, error) {
	lease, err := c.leaseFor(ctx, true)
	if err != nil {
		return nil, nil, err
	}
	// A retry sends this again first. The server's refusal of too large a file bounds it.
	var read bytes.Buffer
	var reply *tickdv1.UploadCheckpointResponse
	err = c.retry(ctx, func() (err error) {
		reply, err = c.sendCheckpoint(ctx, lease, io.MultiReader(bytes.NewReader(read.Bytes()), io.TeeReader(from, &read)))
		return err
	})
	if err != nil {
		return nil, nil, err
	}
	if reply.Info == nil {
		return nil, nil, protocolError("the checkpoint is missing")
	}
	return c.checkpointOf(reply.Info), reply.Warnings, nil
}

func (c *Client) sendCheckpoint(ctx context.Context, lease string, from io.Reader,
) (*tickdv1.UploadCheckpointResponse, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stream, err := c.stub.UploadCheckpoint(ctx)
	if err != nil {
		return nil, c.typedError(ctx, err)
	}
	for {
		piece, err := io.ReadAll(io.LimitReader(from, uploadPieceBytes))
		if err != nil {
			return nil, fmt.Errorf("cannot read the checkpoint: %w", err)
		}
		// The reason why a send failed comes with the reply.
		if stream.Send(&tickdv1.UploadCheckpointRequest{Data: piece, Lease: lease}) != nil || len(piece) < uploadPieceBytes {
			reply, err := stream.CloseAndRecv()
			return reply, c.typedError(ctx, err)
		}
	}
}

package tickd

import (
	"context"
	"io"

	"tickd/tickdv1"
)

// Recording is an MCAP file in the server, as it stood at the call that gave it. The server holds it until
// [Recording.Delete], even after its world has gone.
type Recording struct {
	Name, World string
	// Active says whether it is still being written.
	Active bool
	// Ticks counts those written, in all of its epochs. Bytes is the file's size.
	Ticks, Bytes uint64
	// StalledWallTime is how long the world has had to wait for the writer, in wall seconds.
	StalledWallTime float64
	// Failure says why it ended early, such as a full disk. The file holds what came before.
	Failure string

	client *Client
}

func (c *Client) recordingOf(s *RecordingStatus) *Recording {
	return &Recording{s.Recording, s.World, s.Active, s.Ticks, s.Bytes, s.StalledWallTime, s.Failure, c}
}

type recordingReply interface {
	GetStatus() *RecordingStatus
}

func (c *Client) recordingIn(reply recordingReply, err error) (*Recording, error) {
	if err != nil {
		return nil, err
	}
	if reply.GetStatus() == nil {
		return nil, protocolError("the recording is missing")
	}
	return c.recordingOf(reply.GetStatus()), nil
}

// StartRecording has the server write everything that happens to the world, through every epoch, until
// [World.StopRecording] or [World.Delete]. With an empty name, the server picks one.
func (w *World) StartRecording(ctx context.Context, name string) (*Recording, error) {
	request := &tickdv1.StartRecordingRequest{World: w.name, Recording: name}
	return w.client.recordingIn(w.client.stub.StartRecording(ctx, request))
}

// StopRecording returns once the file is whole. A [Recording.Failure] is a [Warning] too.
func (w *World) StopRecording(ctx context.Context) (*Recording, error) {
	recording, err := w.client.recordingIn(w.client.stub.StopRecording(ctx, &tickdv1.StopRecordingRequest{World: w.name}))
	if err == nil && recording.Failure != "" {
		w.client.warn(w.name, []string{"the recording ended early: " + recording.Failure})
	}
	return recording, err
}

// Recordings gives those that the server holds, in order of name.
func (c *Client) Recordings(ctx context.Context) ([]*Recording, error) {
	reply, err := c.stub.ListRecordings(ctx, &tickdv1.ListRecordingsRequest{})
	return each(reply.GetRecordings(), c.recordingOf), err
}

// Recording gives one that the server holds, or an error that matches [ErrNotFound].
func (c *Client) Recording(ctx context.Context, name string) (*Recording, error) {
	all, err := c.Recordings(ctx)
	if err != nil {
		return nil, err
	}
	return findListed("recording", name, all, func(recording *Recording) string { return recording.Name })
}

// Save writes the recording to a file, by custom *.mcap. One that is still being written comes cut off, after every
// tick that has run. A failure keeps the file that was there.
func (r *Recording) Save(ctx context.Context, path string) error {
	return r.client.save(ctx, r.download(), path)
}

// Download writes what [Recording.Save] would. A cut after the first byte is [ErrUnavailable].
func (r *Recording) Download(ctx context.Context, to io.Writer) error {
	return r.client.copyTo(ctx, r.download(), to)
}

func (r *Recording) download() download {
	return downloadOf(r.client, r.client.stub.DownloadRecording, &tickdv1.DownloadRecordingRequest{Recording: r.Name})
}

// Delete deletes the server's file of a recording that has stopped.
func (r *Recording) Delete(ctx context.Context) error {
	_, err := r.client.stub.DeleteRecording(ctx, &tickdv1.DeleteRecordingRequest{Recording: r.Name})
	return err
}

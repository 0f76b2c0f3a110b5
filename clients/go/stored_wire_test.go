package tickd_test

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"tickd"
	"tickd/tickdv1"
)

// troubledServer has another engine, a full disk, and a first download that breaks half way.
type troubledServer struct {
	fakeServer
	downloads atomic.Int64
}

func (*troubledServer) UploadCheckpoint(stream tickdv1.SimulationService_UploadCheckpointServer) error {
	for {
		if _, err := stream.Recv(); err == io.EOF {
			info := &tickdv1.CheckpointInfo{Checkpoint: "old"}
			return stream.SendAndClose(&tickdv1.UploadCheckpointResponse{Info: info, Warnings: []string{"not exact"}})
		} else if err != nil {
			return err
		}
	}
}

func (*troubledServer) HoldLease(_ *tickdv1.HoldLeaseRequest, stream tickdv1.SimulationService_HoldLeaseServer) error {
	err := stream.Send(&tickdv1.HoldLeaseResponse{})
	<-stream.Context().Done()
	return err
}

func (*troubledServer) Restore(context.Context, *tickdv1.RestoreRequest) (*tickdv1.RestoreResponse, error) {
	return &tickdv1.RestoreResponse{Status: &tickd.Status{World: "fake"}, Warnings: []string{"not exact"}}, nil
}

func (*troubledServer) DeleteCheckpoint(context.Context, *tickdv1.DeleteCheckpointRequest,
) (*tickdv1.DeleteCheckpointResponse, error) {
	return &tickdv1.DeleteCheckpointResponse{}, nil
}

func (*troubledServer) StopRecording(context.Context, *tickdv1.StopRecordingRequest,
) (*tickdv1.StopRecordingResponse, error) {
	return &tickdv1.StopRecordingResponse{Status: &tickd.RecordingStatus{Failure: "the disk is full"}}, nil
}

func (s *troubledServer) DownloadRecording(_ *tickdv1.DownloadRecordingRequest,
	stream tickdv1.SimulationService_DownloadRecordingServer,
) error {
	if err := stream.Send(&tickdv1.DownloadRecordingResponse{Data: []byte("first ")}); err != nil {
		return err
	}
	if s.downloads.Add(1) == 1 {
		return status.Error(codes.Unavailable, "cut")
	}
	return stream.Send(&tickdv1.DownloadRecordingResponse{Data: []byte("second")})
}

func TestInexactRestoresAndBrokenRecordingsWarnOnce(t *testing.T) {
	var warnings []tickd.Warning
	ctx, path := bounded(t), filepath.Join(t.TempDir(), "old.tickd")
	sim := connect(t, serveFake(t, &troubledServer{}), &tickd.ConnectOptions{
		OnWarning: func(warning tickd.Warning) { warnings = append(warnings, warning) },
	})
	writeFile(t, path, "old")
	equal(t, "whether it is exact", must(sim.OpenCheckpoint(ctx, path))(t).Exact, false)
	world := must(sim.Restore(ctx, tickd.CheckpointFile(path), nil))(t)
	equal(t, "the failure", must(world.StopRecording(ctx))(t).Failure, "the disk is full")
	if !slices.Equal(warnings, []tickd.Warning{
		{World: "old", Message: "not exact"},
		{World: "fake", Message: "not exact"},
		{World: "fake", Message: "the recording ended early: the disk is full"},
	}) {
		t.Errorf("the warnings are %v", warnings)
	}
}

func TestADownloadThatIsCutRepeatsNoByte(t *testing.T) {
	server, ctx, path := &troubledServer{}, bounded(t), filepath.Join(t.TempDir(), "a.mcap")
	sim := connect(t, serveFake(t, server), &tickd.ConnectOptions{OnWarning: func(tickd.Warning) {}})
	recording := must(must(sim.World(ctx, ""))(t).StopRecording(ctx))(t)

	var written strings.Builder
	isError(t, recording.Download(ctx, &written), tickd.ErrUnavailable)
	equal(t, "what was written", written.String(), "first ")
	server.downloads.Store(0)
	succeeds(t, recording.Save(ctx, path))
	equal(t, "the file", string(must(os.ReadFile(path))(t)), "first second")
}

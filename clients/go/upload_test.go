package tickd_test

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"tickd"
	"tickd/tickdv1"
)

const secret = "not for the server"

func hashOf(content string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(content))) }

// askingServer asks for names, then for every hash that it is told of or has in hashes.
type askingServer struct {
	fakeServer
	names, hashes []string
	referrer      string
	forgetful     bool

	mutex   sync.Mutex
	uploads []string
	answers []*tickdv1.FoundFile
}

func (s *askingServer) ListReferences(_ context.Context, request *tickdv1.ListReferencesRequest) (*tickdv1.ListReferencesResponse, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.answers = request.Source.Files
	reply := &tickdv1.ListReferencesResponse{Missing: s.hashes}
	for _, name := range s.names[len(s.answers):] {
		reply.References = append(reply.References, &tickdv1.FileReference{Referrer: s.referrer, Name: name})
	}
	for _, file := range s.answers {
		held := slices.ContainsFunc(s.uploads, func(content string) bool { return hashOf(content) == file.Sha256 })
		if file.Sha256 != "" && (s.forgetful || !held) {
			reply.Missing = append(reply.Missing, file.Sha256)
		}
	}
	return reply, nil
}

func (s *askingServer) UploadFile(stream tickdv1.SimulationService_UploadFileServer) error {
	var content []byte
	for piece, err := stream.Recv(); !errors.Is(err, io.EOF); piece, err = stream.Recv() {
		if err != nil {
			return err
		}
		content = append(content, piece.Data...)
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.uploads = append(s.uploads, string(content))
	return stream.SendAndClose(&tickdv1.UploadFileResponse{Sha256: hashOf(string(content))})
}

func (*askingServer) Apply(context.Context, *tickdv1.ApplyRequest) (*tickdv1.ApplyResponse, error) {
	return &tickdv1.ApplyResponse{Status: &tickd.Status{}}, nil
}

// spawnRobot sends one command twice, and gives what the server was sent.
func (s *askingServer) spawnRobot(t *testing.T) (uploads []string, answers []*tickdv1.FoundFile, err error) {
	world := must(connect(t, serveFake(t, s), nil).World(bounded(t), "fake"))(t)
	spawn := tickd.Spawn(tickd.File("arm.urdf"))
	_, err = world.Apply(bounded(t), spawn, spawn)
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.uploads, s.answers, err
}

func layOutRobot(t *testing.T, mesh string) (folder string) {
	folder = t.TempDir()
	t.Chdir(folder)
	writeFile(t, "arm.urdf", "<robot> base.stl notes.txt id_key link.stl </robot>")
	writeFile(t, "base.stl", tickd.Text(mesh))
	writeFile(t, "other.urdf", "private.png")
	for _, name := range []string{"private.png", "notes.txt", "id_key", "se.stl"} {
		writeFile(t, name, secret)
	}
	equal(t, "the result of Symlink", os.Symlink("id_key", "link.stl"), nil)
	return folder
}

func TestAServerGetsOnlyTheMeshesThatTheSceneNames(t *testing.T) {
	folder := layOutRobot(t, "a mesh")
	server := &askingServer{referrer: "arm.urdf", names: []string{
		"base.stl", "private.png", "other.urdf", "notes.txt", "id_key", "link.stl", "se.stl", "", "\x00/link.stl",
		filepath.Join(folder, "private.png"), "file://" + folder + "/id_key", "base.stl/../private.png",
		strings.Repeat("x/", 5000) + "base.stl",
	}}
	uploads, answers, err := server.spawnRobot(t)
	if err != nil || !slices.Equal(uploads, []string{"a mesh"}) || len(answers) != len(server.names) {
		t.Fatalf("the server got %q and %d answers (%v)", uploads, len(answers), err)
	}
	for _, answer := range answers[1:] {
		if answer.Path != "" || answer.Sha256 != "" || len(answer.Tried) == 0 {
			t.Errorf("%v is no refusal", answer)
		}
	}
}

func TestAServerCannotMakeUpAReferrer(t *testing.T) {
	layOutRobot(t, "a mesh")
	uploads, answers, err := (&askingServer{referrer: "other.urdf", names: []string{"private.png"}}).spawnRobot(t)
	if err != nil || len(uploads) != 0 || answers[0].Sha256 != "" {
		t.Errorf("the server got %q and %v (%v)", uploads, answers, err)
	}
}

func TestAServerCannotAskForAHashThatItWasNotOffered(t *testing.T) {
	layOutRobot(t, "a mesh")
	uploads, _, err := (&askingServer{hashes: []string{hashOf(secret)}}).spawnRobot(t)
	isError(t, err, tickd.ErrProtocol)
	equal(t, "the number of uploads", len(uploads), 0)
}

func TestAServerCannotAskForEver(t *testing.T) {
	layOutRobot(t, "a mesh")
	_, _, err := (&askingServer{referrer: "arm.urdf", names: []string{"base.stl"}, forgetful: true}).spawnRobot(t)
	isError(t, err, tickd.ErrProtocol)
}

func TestAFileOfAnySizeGoesUpOnce(t *testing.T) {
	for _, mesh := range []string{"", strings.Repeat("solid", 1<<20)} {
		layOutRobot(t, mesh)
		uploads, _, err := (&askingServer{referrer: "arm.urdf", names: []string{"base.stl", "./base.stl"}}).spawnRobot(t)
		if err != nil || !slices.Equal(uploads, []string{mesh}) {
			t.Errorf("a file of %d bytes made %d uploads (%v)", len(mesh), len(uploads), err)
		}
	}
}

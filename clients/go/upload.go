package tickd

import (
	"context"
	"slices"

	"google.golang.org/protobuf/proto"

	"tickd/internal/files"
	"tickd/tickdv1"
)

const (
	// A level of files that name files takes two rounds. This is room for the deepest that a server can allow.
	maxListingRounds = 128
	// uploadPieceBytes is well under the 4 MiB that a gRPC peer takes by default.
	uploadPieceBytes = 1 << 20
)

// sendFiles uploads the files that a scene names and the server lacks, and gives the source with an answer for each.
func (c *Client) sendFiles(ctx context.Context, scene source) (*tickdv1.SceneSource, error) {
	if scene.err != nil || len(scene.message.GetContent()) == 0 {
		return scene.message, scene.err
	}
	// A command may be sent again, or from two goroutines.
	answered := proto.CloneOf(scene.message)
	finder := files.NewFinder(answered, scene.packagePath)
	for range maxListingRounds {
		wanted, err := c.stub.ListReferences(ctx, &tickdv1.ListReferencesRequest{Source: answered})
		if err != nil {
			return nil, err
		}
		if len(wanted.References) == 0 && len(wanted.Missing) == 0 {
			return answered, nil
		}
		slices.Sort(wanted.Missing)
		for _, hash := range slices.Compact(wanted.Missing) {
			content, ok := finder.Offered(hash)
			if !ok {
				return nil, protocolError("the server asks for the file %.80q, which was never offered", hash)
			}
			if err := c.retry(ctx, func() error { return c.upload(ctx, content, hash) }); err != nil {
				return nil, err
			}
		}
		for _, reference := range wanted.References {
			answered.Files = append(answered.Files, finder.Answer(reference))
		}
	}
	return nil, protocolError("the server still asks for files after %d rounds", maxListingRounds)
}

func (c *Client) upload(ctx context.Context, content []byte, hash string) error {
	stream, err := c.stub.UploadFile(ctx)
	if err != nil {
		return c.typedError(ctx, err)
	}
	for piece := range slices.Chunk(content, uploadPieceBytes) {
		if stream.Send(&tickdv1.UploadFileRequest{Data: piece}) != nil {
			// The reason comes with the reply.
			break
		}
	}
	reply, err := stream.CloseAndRecv()
	if err != nil {
		return c.typedError(ctx, err)
	}
	if reply.Sha256 != hash {
		return protocolError("an uploaded file arrived with another hash")
	}
	return nil
}

package tickd

import (
	"google.golang.org/protobuf/proto"

	"tickd/tickdv1"
)

// receiveWhole reads the next message of a stream whose replies each hold a whole message or a chunk of one.
func receiveWhole[M any, P interface {
	*M
	proto.Message
}](receive func() (P, *tickdv1.Chunk, error)) (P, error) {
	var joined []byte
	for {
		whole, chunk, err := receive()
		switch {
		case err != nil:
			return nil, err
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

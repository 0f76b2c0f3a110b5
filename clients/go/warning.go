package tickd

import (
	"log/slog"

	"tickd/tickdv1"
)

// Warning says what the server clamped, repaired or ignored in a call that succeeded.
// See [ConnectOptions.OnWarning].
type Warning struct {
	// World is the name of the world, or of the batch or checkpoint.
	World   string
	Message string
}

func logWarning(warning Warning) {
	slog.Warn("tickd: "+warning.Message, "world", warning.World)
}

func (c *Client) warn(subject string, messages []string) {
	for _, message := range messages {
		c.onWarning(Warning{World: subject, Message: message})
	}
}

func subjectOf(request, reply any) string {
	// The reply comes first, as the server may have picked the name.
	switch reply := reply.(type) {
	case statusReply:
		return reply.GetStatus().GetWorld()
	case *tickdv1.CreateBatchResponse:
		return reply.GetStatus().GetBatch()
	}
	switch request := request.(type) {
	case interface{ GetWorld() string }:
		return request.GetWorld()
	case *tickdv1.StepBatchRequest:
		return request.Batch
	}
	return ""
}

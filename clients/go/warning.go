package tickd

import "log/slog"

// Warning says what the server clamped, repaired or ignored in a call that succeeded.
// See [ConnectOptions.OnWarning].
type Warning struct {
	World   string
	Message string
}

func logWarning(warning Warning) {
	slog.Warn("tickd: "+warning.Message, "world", warning.World)
}

func warningsOf(request, reply any) []Warning {
	warned, ok := reply.(interface{ GetWarnings() []string })
	if !ok {
		return nil
	}
	var world string
	// The reply comes first, as the server may have picked the name.
	if reply, ok := reply.(statusReply); ok {
		world = reply.GetStatus().GetWorld()
	} else if request, ok := request.(interface{ GetWorld() string }); ok {
		world = request.GetWorld()
	}
	var warnings []Warning
	for _, message := range warned.GetWarnings() {
		warnings = append(warnings, Warning{World: world, Message: message})
	}
	return warnings
}

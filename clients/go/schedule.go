package tickd

import (
	"context"
	"slices"

	"tickd/tickdv1"
)

type schedule struct {
	tick     uint64
	commands []Command
}

// Schedule keeps commands until the world has reached a tick, and applies all or none just before it runs the next.
// They are checked now and again then, when a refusal is a [WarningEvent]. A reset drops them.
func Schedule(tick uint64, commands ...Command) Command {
	return Command{schedule: &schedule{tick, slices.Clone(commands)}}
}

func (c *Client) scheduleMessage(ctx context.Context, s *schedule) (*tickdv1.Command, error) {
	commands, err := c.messagesOf(ctx, s.commands)
	if err != nil {
		return nil, err
	}
	message := &tickdv1.Schedule{Tick: s.tick, Commands: commands}
	return &tickdv1.Command{Kind: &tickdv1.Command_Schedule{Schedule: message}}, nil
}

// Schedule applies the [Schedule] command.
func (w *World) Schedule(ctx context.Context, tick uint64, commands ...Command) (*Applied, error) {
	return w.Apply(ctx, Schedule(tick, commands...))
}

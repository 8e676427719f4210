package cli

import (
	"context"
	"fmt"

	"example.com/rewind/inspect"
	"example.com/rewind/internal/safetext"
	"example.com/rewind/replay"
)

// remarkOnHabits adds the clients' habits to a judgement. They break no rule, so they are only remarks.
func remarkOnHabits(ctx context.Context, rec *replay.Recording, j *inspect.Judgement) error {
	if _, ok := rec.Game().(inspect.Diagnoser); !ok {
		return nil
	}
	d, err := inspect.Diagnose(ctx, rec, nil)
	for _, h := range d.Habits {
		j.Remarks = append(j.Remarks, safetext.Line(fmt.Sprintf("Team %s has the habit %s, from step:%d: %s. See rewind why.", h.Team, h.Kind, h.Step, h.Text)))
	}
	if ctx.Err() == nil {
		return nil // Damage that ends the replay early is already among the remarks.
	}
	return err
}

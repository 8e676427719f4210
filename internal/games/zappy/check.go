package zappy

import (
	"example.com/rewind/inspect"
	"example.com/rewind/internal/games/zappy/check"
	"example.com/rewind/record"
)

// Check implements [inspect.Checker].
func (Game) Check(h record.Header, traffic func(yield func(record.Line) bool), options inspect.CheckOptions) (inspect.Judgement, error) {
	return check.Check(h, traffic, options), nil
}

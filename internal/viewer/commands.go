package viewer

import (
	"fmt"

	"example.com/rewind/game"
	"example.com/rewind/replay"
)

// A commandStep is a move to another command, which waits for the commands to be found.
type commandStep struct {
	player game.Player
	by     int // 0 while none waits.
}

func (s *Session) commands(player game.Player) ([]Entry, bool) {
	if s.Link != nil && s.Controls == nil { // A spectator is told no commands.
		return nil, true
	}
	return s.work.commands.around(s, topic{talker: player, onlySent: true}, conversationSteps)
}

// LastCommand returns what a player last sent, up to the step shown, once that has been found.
func (s *Session) LastCommand(player game.Player) (Entry, bool) {
	entries, _ := s.commands(player)
	if i := Split(entries, s.Step()); i > 0 {
		return entries[i-1], true
	}
	return Entry{}, false
}

// StepCommand pauses on the next or the previous command of the selected player. The move may
// happen in a later Tick.
func (s *Session) StepCommand(forward bool) {
	by := s.stepping.by
	if s.Pause(); s.SelectedPlayer() == game.Nobody {
		s.notice = "Select a player first, to step through its commands."
		return
	}
	s.stepping = commandStep{s.SelectedPlayer(), by + map[bool]int{true: 1, false: -1}[forward]}
	s.collectCommand()
}

func (s *Session) collectCommand() {
	wanted := s.stepping
	if wanted.by == 0 {
		return
	}
	entries, ready := s.commands(wanted.player)
	if !ready {
		return
	}
	i := Split(entries, s.Step()) + wanted.by - 1
	if wanted.by < 0 {
		i = Split(entries, s.Step()-1) + wanted.by
	}
	switch s.stepping.by = 0; {
	case len(entries) == 0:
		s.notice = fmt.Sprintf("The recording holds no command of #%d near this moment.", wanted.player)
	case i < 0:
		s.notice = fmt.Sprintf("#%d sent no earlier command.", wanted.player)
	case i >= len(entries):
		s.notice = fmt.Sprintf("#%d sent no later command.", wanted.player)
	default:
		s.pauseAt(replay.AtStep(entries[i].Step))
		s.clue.Step, s.clue.Text, s.reveal = entries[i].Step, fmt.Sprintf("#%d sent %s", wanted.player, entries[i].Text), s.selected
		if callers := entries[i].Source.Callers(); len(callers) > 0 {
			s.clue.Text += "  ·  " + callers[0].String()
		}
	}
}

package panels

import (
	"fmt"
	"sort"
	"strings"

	"example.com/rewind/board"
	"example.com/rewind/internal/narrate"
	"example.com/rewind/internal/report"
	"example.com/rewind/internal/viewer"
)

const chartHeight = 36

// readingAt returns the values of one of the charts at a moment.
func readingAt(samples []viewer.Sample, chart int, moment float64) narrate.Reading {
	i := sort.Search(len(samples), func(i int) bool { return samples[i].Moment > moment })
	return samples[max(i-1, 0)].Charts[chart]
}

// chart draws a line for each team, over a grey area for what belongs to no team. The lines share
// one scale, and the area has its own.
func (p painter) chart(index int, area board.Rect) {
	s, samples, teams := p.s, p.s.Outline().Samples, p.s.Outline().Teams()
	top, unownedTop := int64(1), int64(1)
	for _, sample := range samples {
		unownedTop = max(unownedTop, sample.Charts[index].Unowned)
		for _, amount := range sample.Charts[index].Teams {
			top = max(top, amount)
		}
	}
	font := board.Font{Size: 12, Color: s.Theme.Text, Align: board.Start}
	writeFitted(p.c, board.Pt(14, area.Min.Y+12), samples[0].Charts[index].Title, gutter-18, font)
	font.Size, font.Color = 10.5, s.Theme.Muted
	write(p.c, board.Pt(14, area.Min.Y+26), "0 to "+report.Number(top), gutter-18, font)
	track := trackOf(area)
	c, floor := p.c.Clip(track), area.Max.Y-2
	c.Fill(board.Box(gutter, area.Min.Y, p.width, 1), s.Theme.Line)
	y := func(amount, top int64) float64 {
		return float64(int(floor - (chartHeight-7)*board.Clamp(float64(amount)/float64(top), 0, 1)))
	}
	for i := 1; i < len(samples); i++ {
		before := samples[i-1]
		c.Fill(board.Rect{Min: board.Pt(p.x(before.Moment), y(before.Charts[index].Unowned, unownedTop)), Max: board.Pt(p.x(samples[i].Moment), floor)}, s.Theme.Line.Alpha(0.45))
	}
	for _, team := range teams[:min(len(teams), maxCurves)] {
		color, from := s.TeamColor(team), board.Pt(p.x(samples[0].Moment), y(samples[0].Charts[index].Teams[team], top))
		for i, sample := range samples {
			if to := board.Pt(p.x(sample.Moment), y(sample.Charts[index].Teams[team], top)); to.Y != from.Y || i == len(samples)-1 {
				c.Fill(board.Rect{Min: from.Sub(board.Pt(0, 1)), Max: board.Pt(to.X, from.Y+1)}, color)
				c.Fill(board.Rect{Min: board.Pt(to.X-1, min(from.Y, to.Y)-1), Max: board.Pt(to.X+1, max(from.Y, to.Y)+1)}, color)
				from = to
			}
		}
	}
	p.add(target{area: track, text: func() string { return describeReading(readingAt(samples, index, p.moment(p.pointer.X)), teams) }})
}

func describeReading(r narrate.Reading, teams []string) string {
	var parts []string
	if r.Unowned >= 0 {
		parts = append(parts, report.Number(r.Unowned)+" "+r.Where+" (grey)")
	}
	for _, team := range teams {
		parts = append(parts, fmt.Sprint(team, " ", report.Number(r.Teams[team])))
	}
	return r.Title + ": " + strings.Join(parts, ", ")
}

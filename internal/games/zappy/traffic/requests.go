package traffic

import (
	"slices"

	"example.com/rewind/internal/games/zappy/wire"
)

// An answer to a request may look just like an event, and a refusal does not say what it
// refuses. So a request stays open until the lines leave one reading, or until it is old.

const (
	requestPatience = 10 * Second
	// requestGap is the time after which a request that has no answer is taken to have been
	// passed over, when a later request explains the next refusal just as well.
	requestGap = 100 * Millisecond
)

// A Request is one line from a GUI, and what became of it.
type Request struct {
	Line   *Line
	Tag    wire.Tag
	Player int
	At     wire.Point
	Number int
	Exact  bool // It has the parameters of its tag.
	Bare   bool // It has a number without #.
	Split  bool // It was written in pieces.
	Merged bool // It was written together with the previous line.
	Gap    Micros
	// Due is what the request should get, as far as its text and the size of the map
	// decide: Suc, Sbp or its own tag.
	Due wire.Tag

	// The rest is final once the request is resolved.

	Answer    *Line    // Nil if it got none.
	Got       wire.Tag // Of the answer. NoTag stands for "ko".
	Value     int      // The number in an answer that is sgt or sst.
	Instead   *Line    // The first line of its own tag after it that does not answer it, if any.
	Doubtful  bool     // The answer, or the lack of one, may belong to a neighbouring request.
	Overtaken bool     // It has no answer, and a later request has one.
}

// Refusal reports whether the request was answered by suc, sbp or ko.
func (q *Request) Refusal() bool { return q.Answer != nil && refusal(q.Got) }

func refusal(tag wire.Tag) bool { return tag == wire.Suc || tag == wire.Sbp || tag == wire.NoTag }

// A Complaint is a refusal whose request is not known yet.
type Complaint struct {
	Line *Line
	Tag  wire.Tag
}

func (r *Reader) request(c *Conn, cmd *Command) {
	var l wire.GUILine
	l.ParseRequest([]byte(cmd.Text))
	q := &Request{
		Line: cmd.Line, Tag: l.Tag, Player: l.Player, At: l.At, Number: l.Number, Exact: l.Exact(), Bare: l.Bare,
		Split: cmd.Split, Merged: cmd.Merged, Gap: cmd.Gap, Due: l.Tag,
	}
	switch size := r.style.Size; {
	case l.Tag == wire.NoTag:
		q.Due = wire.Suc
	case !q.Exact, l.Tag == wire.Sst && l.Number < 1, l.Tag == wire.Bct && size.Area() > 0 && !size.Contains(l.At):
		q.Due = wire.Sbp
	}
	if len(c.Requests) >= maxRequests {
		for _, open := range c.Requests {
			open.Doubtful = true
		}
		q.Doubtful = true
		r.resolveAll(c)
	} else if n := len(c.Requests); n > 0 && r.Now-c.Requests[n-1].Line.At > requestPatience {
		r.resolveAll(c)
	}
	c.Requests = append(c.Requests, q)
	r.emit(Requested).Request = q
}

func (q *Request) answeredBy(sign *wire.GUILine) bool {
	switch {
	case refusal(q.Due):
		return false
	case q.Tag == wire.Mct:
		return sign.Tag == wire.Bct
	case q.Tag == wire.Sst:
		return sign.Tag == wire.Sst || sign.Tag == wire.Sgt && sign.Number == q.Number
	}
	return sign.Tag == q.Tag && (sign.Broken || sign.Player == q.Player && (q.Tag != wire.Bct || sign.At == q.At))
}

// resolve sees whether a line to a GUI answers one of its requests.
func (r *Reader) resolve(c *Conn, sign *wire.GUILine) {
	if len(c.Requests) == 0 || sign.Tag == wire.NoTag && r.base.Reply.Kind != wire.ReplyKO {
		return
	}
	if refusal(sign.Tag) {
		if c.Complaints = append(c.Complaints, Complaint{r.base.Line, sign.Tag}); len(c.Complaints) == len(c.Requests) {
			r.resolveAll(c)
		}
		return
	}
	i := slices.IndexFunc(c.Requests, func(q *Request) bool { return q.answeredBy(sign) })
	if i < 0 {
		for _, q := range c.Requests {
			if q.Instead == nil && (q.Tag == sign.Tag && (!c.Listing || sign.At == wire.Point{}) || q.Tag == wire.Mct && c.Listing || q.Tag == wire.Sst && sign.Tag == wire.Sgt) {
				q.Instead = r.base.Line
				return
			}
		}
		return
	}
	q, rest := c.Requests[i], c.Requests[i+1:]
	q.Answer, q.Got, q.Value, c.Requests = r.base.Line, sign.Tag, sign.Number, c.Requests[:i:i]
	if sign.Tag == wire.Msz || sign.Tag == wire.Tna || sign.Tag == wire.Sgt || sign.Tag == wire.Sst {
		// No event looks like this, so the server is done with the earlier requests.
		for _, earlier := range c.Requests {
			earlier.Overtaken = true
		}
		r.resolveAll(c)
	} else if q.Tag != wire.Bct && q.Tag != wire.Mct {
		// This may be an event, with the request's own refusal still to come.
		for _, later := range rest {
			later.Doubtful = true
		}
	}
	c.Requests = append(c.Requests, rest...)
	r.emit(Resolved).Request = q
}

// resolveAll gives each refusal to the open request that suits it best, and closes them all.
func (r *Reader) resolveAll(c *Conn) {
	open := c.Requests
	for n, complaint := range c.Complaints {
		sent := 0
		for sent < len(open)-(len(c.Complaints)-n-1) && open[sent].Line.Index < complaint.Line.Index {
			sent++
		}
		if sent == 0 {
			continue
		}
		i := pick(open[:sent], complaint.Tag)
		for _, passed := range open[:i] {
			passed.Overtaken = true
		}
		open[i].Answer, open[i].Got, open = complaint.Line, complaint.Tag, open[i+1:]
	}
	for _, q := range c.Requests {
		r.emit(Resolved).Request = q
	}
	c.Requests, c.Complaints = nil, nil
}

// pick chooses the request that a refusal is for. If several are likely, it marks them doubtful.
func pick(open []*Request, tag wire.Tag) int {
	newest := len(open) - 1
	var likely []int
	for i, q := range open {
		if i == newest || open[newest].Line.At-q.Line.At < requestGap && (q.Instead == nil || q.Instead.Index > open[newest].Line.Index) {
			likely = append(likely, i)
		}
	}
	fitting := slices.DeleteFunc(slices.Clone(likely), func(i int) bool { return open[i].Due != tag })
	if len(fitting) > 0 {
		likely = fitting
	}
	for _, i := range likely {
		open[i].Doubtful = open[i].Doubtful || len(likely) > 1
	}
	return likely[0]
}

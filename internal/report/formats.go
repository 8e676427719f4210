package report

import (
	"io"
)

// JSON writes {"servers": [...]}.
func JSON(out io.Writer, servers []Server) error {
	return indented(out, "").Encode(struct {
		Servers []Server `json:"servers"`
	}{append([]Server{}, servers...)})
}

// CSV writes a spreadsheet of grades. Each server has a row, with its totals and then
// a column for each rule. A server that was not graded has those words in place of its mark.
// If a course file gave points, they follow the name.
func CSV(out io.Writer, servers []Server, style CSVStyle) error {
	w, rules := NewCSVWriter(out, style), columns(servers)
	w.Text("server")
	if len(servers) > 0 && servers[0].Mark != nil {
		w.Text(markColumns(servers[0].Mark)...)
	}
	w.Text("must_passed", "must_total", "fail", "differs", "pass", "untested", "waived")
	for _, r := range rules {
		w.Text(r.ID)
	}
	for _, s := range servers {
		if err := w.EndRow(); err != nil {
			return err
		}
		t := s.totals()
		if w.Text(s.Name); s.Mark != nil {
			writeMark(w, s.Mark)
		}
		counts := []int{t.MustPass, t.Musts, t.Fail, t.Differs, t.Pass, t.Untested, t.Waived}
		if s.NotGraded != nil {
			w.Text("not graded", "")
			counts = counts[2:]
		}
		for _, n := range counts {
			w.Int(int64(n))
		}
		for _, r := range rules {
			w.Text(verdictOf(s.rule(r)))
		}
	}
	return w.EndRow()
}

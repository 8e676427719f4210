package report

import (
	"strings"
	"testing"
)

func TestCSVStyles(t *testing.T) {
	for style, want := range map[CSVStyle]string{
		PlainCSV:  "é;'=1,' @x,-3,0.5\nend\n",
		MarkedCSV: "\ufeffé;'=1,' @x,-3,0.5\nend\n",
		FrenchCSV: "\ufeff\"é;'=1\";' @x;-3;0,5\r\nend\r\n",
	} {
		var sheet strings.Builder
		w := NewCSVWriter(&sheet, style)
		w.Text("é;=1", " @x")
		w.Int(-3)
		w.Float(0.5)
		first := w.EndRow()
		w.Text("end")
		if err := w.EndRow(); first != nil || err != nil || sheet.String() != want {
			t.Errorf("style %d: got %q, %v, %v; want %q", style, &sheet, first, err, want)
		}
	}
}

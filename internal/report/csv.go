package report

import (
	"encoding/csv"
	"io"
	"strconv"
	"strings"

	"example.com/rewind/internal/safetext"
)

// A CSVStyle says for which reader a CSV file is written.
type CSVStyle uint8

const (
	// PlainCSV has commas and LF. It is for scripts.
	PlainCSV CSVStyle = iota
	// MarkedCSV begins with a byte order mark too, so that spreadsheets read it as UTF-8.
	MarkedCSV
	// FrenchCSV has the mark, semicolons, decimal commas and CRLF, as a French Excel expects.
	FrenchCSV
)

// A CSVWriter writes a sheet, one cell at a time. No text that it writes can run as a formula.
type CSVWriter struct {
	out   io.Writer
	csv   *csv.Writer
	style CSVStyle
	row   []string
	begun bool
}

// NewCSVWriter returns a writer that has written nothing yet.
func NewCSVWriter(out io.Writer, style CSVStyle) *CSVWriter {
	w := &CSVWriter{out: out, csv: csv.NewWriter(out), style: style}
	if style == FrenchCSV {
		w.csv.Comma, w.csv.UseCRLF = ';', true
	}
	return w
}

// Continue says that the rows go to the end of a sheet that already has some.
func (w *CSVWriter) Continue() { w.begun = true }

// Text adds one cell for each text.
func (w *CSVWriter) Text(texts ...string) {
	for _, text := range texts {
		w.row = append(w.row, escapeFormula(text))
	}
}

// Int adds a cell with a whole number.
func (w *CSVWriter) Int(n int64) { w.row = append(w.row, strconv.FormatInt(n, 10)) }

// Float adds a cell with a number that may have decimals.
func (w *CSVWriter) Float(x float64) {
	text := strconv.FormatFloat(x, 'f', -1, 64)
	if w.style == FrenchCSV {
		text = strings.Replace(text, ".", ",", 1)
	}
	w.row = append(w.row, text)
}

// EndRow writes the cells added since the last row. After an error, every later call fails too.
func (w *CSVWriter) EndRow() error {
	if !w.begun && w.style != PlainCSV {
		if _, err := io.WriteString(w.out, "\ufeff"); err != nil {
			return err
		}
	}
	w.begun = true
	err := w.csv.WriteAll([][]string{w.row})
	w.row = w.row[:0]
	return err
}

// escapeFormula keeps a spreadsheet from running a text as a formula, even if the
// spreadsheet splits cells at semicolons.
func escapeFormula(text string) string {
	pieces := strings.Split(safetext.Line(text), ";")
	for i, piece := range pieces {
		if start := strings.TrimLeft(piece, ` "`); start != "" && strings.ContainsRune("=+-@＝＋－＠", []rune(start)[0]) {
			pieces[i] = "'" + piece
		}
	}
	return strings.Join(pieces, ";")
}

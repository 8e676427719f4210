package course

import (
	"errors"
	"io"
	"os"
	"path/filepath"

	"example.com/rewind/internal/report"
)

// The files that are for the whole class.
const (
	ClassPage  = "report.html"
	classSheet = "marks.csv"
	classJUnit = "junit.xml"
	classJSON  = "report.json"
)

// Rows returns each student as one row of the class's reports.
func Rows(dir string, students []report.Student) []report.Server {
	rows := make([]report.Server, len(students))
	for i, s := range students {
		rows[i] = s.Combined(filepath.Join(dir, s.Folder))
	}
	return rows
}

// WriteReports writes the class's reports into the output folder, and a page into each student's folder.
// If strict is true, a rule that differs from the reference server is a failure in JUnit.
func (c *Course) WriteReports(dir string, students []report.Student, style report.CSVStyle, strict bool) error {
	rows := Rows(dir, students)
	save := func(name string, write func(io.Writer) error) error {
		return report.WriteFile(filepath.Join(dir, name), write)
	}
	errs := []error{
		save(classSheet, func(out io.Writer) error { return report.CSV(out, rows, style) }),
		save(ClassPage, func(out io.Writer) error { return report.HTML(out, c.Title(), rows) }),
		save(classJUnit, func(out io.Writer) error { return report.JUnit(out, rows, strict) }),
		save(classJSON, func(out io.Writer) error { return report.JSON(out, rows) }),
	}
	for _, s := range students {
		errs = append(errs, save(filepath.Join(s.Folder, report.StudentPage), func(out io.Writer) error {
			folder, err := os.OpenRoot(filepath.Join(dir, s.Folder))
			if err != nil {
				return err
			}
			defer folder.Close()
			return report.StudentHTML(out, c.Title(), s, folder.FS())
		}))
	}
	return errors.Join(errs...)
}

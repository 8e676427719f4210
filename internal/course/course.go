package course

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/rewind/inspect"
	"example.com/rewind/internal/process"
	"example.com/rewind/internal/report"
	"example.com/rewind/internal/safetext"
)

// maxNumber bounds every number of a course file, so that no sum or product overflows.
const maxNumber = 1_000_000

// A Course is a course file that was checked against its game.
type Course struct {
	Game  Game
	file  File
	parts []Part                    // Those that are marked.
	rules map[string][]inspect.Rule // By part. It has the parts that are not marked too.
	worth map[string]float64        // By rule.
}

// New checks a course file. Its error names the line and the cause of each mistake.
// Without a file, the course tests only the main program, and gives no points.
func New(f File, games []Game) (*Course, error) {
	c := &Course{file: f, rules: map[string][]inspect.Rule{}}
	var names []string
	for _, g := range games {
		names = append(names, g.Info().Name)
	}
	if len(games) == 0 {
		return nil, errors.New("no game in this program can be graded: none of them has grading scenarios")
	}
	at := slices.Index(names, cmp.Or(strings.ToLower(f.Game), names[0]))
	if at < 0 {
		return nil, f.errorAt("game", fmt.Errorf("the game %.40q cannot be graded; these can: %s", f.Game, strings.Join(names, ", ")))
	}
	c.Game = games[at]
	for i, part := range c.Game.parts {
		rules, err := part.Rules(f.Subject)
		if err != nil {
			return nil, f.errorAt("subject", err)
		}
		if c.rules[part.Name] = rules; slices.Contains(f.Parts, part.Name) || f.Parts == nil && (i == 0 || c.HasFile()) {
			c.parts = append(c.parts, part)
		}
	}
	if err := errors.Join(c.checkChoices(), c.checkLimits(), c.checkPrograms(), c.checkPoints()); err != nil {
		return nil, err
	}
	c.worth = c.weigh()
	return c, c.checkOverrides()
}

// HasFile reports whether the course comes from a file, and so builds submissions and gives points.
func (c *Course) HasFile() bool { return c.file.path != "" }

// Title is the heading of the reports.
func (c *Course) Title() string {
	if c.HasFile() {
		return cmp.Or(c.file.Title, c.Game.Suite.Title)
	}
	return c.Game.Suite.Title + " " + c.parts[0].Title + "s"
}

// Waive adds waivers to those of the file.
func (c *Course) Waive(ids []string) error {
	var all inspect.Judgement
	for _, rules := range c.rules {
		all.Rules = append(all.Rules, rules...)
	}
	if unknown := report.Waive(&all, ids, report.ReferenceBugs(c.Game.Game)); len(unknown) > 0 {
		return fmt.Errorf("there is no rule %.60q%s", unknown[0], c.suggestion(unknown[0]))
	}
	c.file.Waive = append(slices.Clone(ids), c.file.Waive...)
	c.worth = c.weigh()
	return nil
}

// suggestion names the rules and groups that begin with the same word as a wrong name.
func (c *Course) suggestion(wrong string) string {
	word, _, _ := strings.Cut(strings.ReplaceAll(strings.ToLower(wrong), "_", "-"), "-")
	var names []string
	for _, part := range c.Game.parts {
		for _, g := range part.Groups {
			names = append(names, g.Name)
		}
		for _, r := range c.rules[part.Name] {
			names = append(names, r.ID)
		}
	}
	names = slices.DeleteFunc(names, func(name string) bool { return word == "" || !strings.HasPrefix(name, word[:min(len(word), 4)]) })
	if len(names) == 0 {
		return "; grade --init writes a file that lists them"
	}
	return "; these have a similar name: " + strings.Join(names, ", ")
}

func (c *Course) checkChoices() error {
	f := &c.file
	var errs []error
	var known []string
	for _, part := range c.Game.parts {
		known = append(known, part.Name)
	}
	if f.Parts != nil && (len(f.Parts) == 0 || slices.ContainsFunc(f.Parts, func(name string) bool { return !slices.Contains(known, name) })) {
		errs = append(errs, f.errorAt("parts", fmt.Errorf("parts must list one or more of these: %s", strings.Join(known, ", "))))
	}
	for _, prefix := range c.programTables() {
		for _, name := range partTables {
			if _, written := f.lines[prefix+name]; written && !slices.Contains(known, name) {
				errs = append(errs, f.errorAt(prefix+name, fmt.Errorf("%s has no [%s]; its programs are: %s", c.Game.Suite.Title, name, strings.Join(known, ", "))))
			}
		}
	}
	check := func(key string, p policy) {
		if !slices.Contains([]policy{"", undecided, give, lose}, p) {
			errs = append(errs, f.errorAt(key, fmt.Errorf("%s must be %q, %q or %q, not %.40q", key, undecided, give, lose, p)))
		}
	}
	check("untested", f.Untested)
	check("not_graded", f.NotGraded)
	waived := f.Waive
	f.Waive = nil
	if err := c.Waive(waived); err != nil {
		errs = append(errs, f.errorAt("waive", err))
	}
	return errors.Join(errs...)
}

// programTables returns the start of the keys of each [programs] in the file: the class's, then each student's.
func (c *Course) programTables() []string {
	prefixes := []string{""}
	for _, name := range slices.Sorted(maps.Keys(c.file.Students)) {
		prefixes = append(prefixes, "students."+name+".")
	}
	return prefixes
}

func (c *Course) checkNumber(key string, x, least float64) error {
	if math.IsNaN(x) || x < least || x > maxNumber {
		return c.file.errorAt(key, fmt.Errorf("%s must be from %.0f to %d, not %v", safetext.Clip(key[strings.LastIndexByte(key, '.')+1:], 60), least, maxNumber, x))
	}
	return nil
}

func (c *Course) checkLimits() error {
	l := &c.file.Limits
	errs := []error{
		c.checkNumber("limits.memory_mb", float64(l.MemoryMB), 0), c.checkNumber("limits.disk_mb", float64(l.DiskMB), 0),
		c.checkNumber("limits.processes", float64(l.Processes), 0),
		c.checkNumber("limits.build_minutes", l.BuildMinutes, 0), c.checkNumber("limits.run_minutes", l.RunMinutes, 0),
	}
	for _, path := range l.Show {
		if _, err := os.Stat(path); err != nil || !filepath.IsAbs(path) {
			errs = append(errs, c.file.errorAt("limits.show", fmt.Errorf("show lists full paths that exist, and %.200q is not one", path)))
		}
	}
	return errors.Join(errs...)
}

func (c *Course) checkPrograms() error {
	var errs []error
	checkEnv := func(key string, env map[string]string) {
		for _, name := range slices.Sorted(maps.Keys(env)) {
			if name == "" || strings.ContainsAny(name, "= \x00") || strings.Contains(env[name], "\x00") {
				errs = append(errs, c.file.errorAt(key+"."+name, fmt.Errorf("%.40q cannot be a variable of the environment", name)))
			}
		}
	}
	checkWords := func(key string, text *string, needed bool) {
		if text != nil && (needed || strings.TrimSpace(*text) != "") {
			if _, err := process.Split(*text); err != nil {
				errs = append(errs, c.file.errorAt(key, err))
			}
		}
	}
	for _, prefix := range c.programTables() {
		p := c.file.programs
		if prefix != "" {
			p = c.file.Students[prefix[len("students."):len(prefix)-1]]
		}
		checkEnv(prefix+"env", p.Env)
		for _, name := range partTables {
			checkEnv(prefix+name+".env", p.of(name).Env)
			checkWords(prefix+name+".command", p.of(name).Command, true)
			checkWords(prefix+name+".flags", p.of(name).Flags, false)
		}
		checkWords(prefix+"ai.world", &p.AI.World, false)
		errs = append(errs, c.checkNumber(prefix+"ai.games", float64(p.AI.Games), 0),
			c.checkNumber(prefix+"ai.limit", float64(p.AI.Limit), 0), c.checkNumber(prefix+"ai.players", float64(p.AI.Players), 0))
	}
	return errors.Join(errs...)
}

func (c *Course) checkPoints() error {
	var errs []error
	for _, name := range slices.Sorted(maps.Keys(c.file.Points)) {
		if c.named(name) == nil {
			errs = append(errs, c.file.errorAt("points."+name, fmt.Errorf("there is no rule or group %.60q%s", name, c.suggestion(name))))
		}
		errs = append(errs, c.checkNumber("points."+name, c.file.Points[name], 0))
	}
	return errors.Join(errs...)
}

func (c *Course) checkOverrides() error {
	var errs []error
	for i, o := range c.file.Overrides {
		key := fmt.Sprint("override.", i)
		var worth float64
		for _, id := range c.named(o.Rule) {
			worth += c.worth[id]
		}
		switch {
		case o.Student == "" || o.Points == nil || strings.TrimSpace(o.Reason) == "":
			errs = append(errs, c.file.errorAt(key, errors.New("an override needs a student, points and a reason")))
		case o.Rule == "":
			errs = append(errs, c.checkNumber(key+".points", *o.Points, -maxNumber))
		case c.named(o.Rule) == nil:
			errs = append(errs, c.file.errorAt(key+".rule", fmt.Errorf("there is no rule or group %.60q%s", o.Rule, c.suggestion(o.Rule))))
		case !(*o.Points >= 0 && *o.Points <= worth+roundingSlack):
			errs = append(errs, c.file.errorAt(key+".points", fmt.Errorf("%s is worth %.4g points, so it cannot earn %v; an override with no rule adds any points", o.Rule, worth, *o.Points)))
		}
	}
	return errors.Join(errs...)
}

// Strangers returns a warning for each name in the file that is not one of these students.
// It is no error, since a grader may mark one student alone.
func (c *Course) Strangers(names []string) (warnings []error) {
	warn := func(key, name string) {
		if !slices.Contains(names, name) {
			warnings = append(warnings, c.file.errorAt(key, fmt.Errorf("no student of this run is named %.60q", name)))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(c.file.Students)) {
		warn("students."+name, name)
	}
	for i, o := range c.file.Overrides {
		warn(fmt.Sprintf("override.%d.student", i), o.Student)
	}
	return warnings
}

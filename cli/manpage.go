package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"example.com/rewind/game"
	"example.com/rewind/internal/host"
)

// writeManualPages writes a page for each command, and one for each of the other programs that exists.
func writeManualPages(root *cobra.Command, catalog game.Catalog, folder string, programs []string) error {
	var pages []*manPage
	for _, cmd := range append(root.Commands(), root) {
		if !cmd.Hidden {
			pages = append(pages, commandPage(cmd, catalog))
		}
	}
	for _, program := range programs {
		path, summary, _ := strings.Cut(program, "=")
		help, err := exec.Command(path, "--help").CombinedOutput()
		if errors.Is(err, os.ErrNotExist) {
			continue
		} else if err != nil {
			return fmt.Errorf("%s --help: %w\n%s", path, err, help)
		}
		pages = append(pages, programPage(filepath.Base(path), summary, string(help)))
	}
	var errs []error
	for _, page := range pages {
		if page.name != root.Name() {
			page.printf(".SH SEE ALSO\n.BR %s (1)\n", root.Name())
		}
		errs = append(errs, replaceFile(filepath.Join(folder, page.name+".1"), func(out io.Writer) error {
			_, err := io.WriteString(out, page.roff.String())
			return err
		}))
	}
	return errors.Join(errs...)
}

func commandPage(cmd *cobra.Command, catalog game.Catalog) *manPage {
	cmd.InitDefaultHelpFlag()
	cmd.InitDefaultVersionFlag()
	synopsis := cmd.UseLine()
	if !cmd.HasParent() {
		synopsis = cmd.Name() + " COMMAND [flags]"
	}
	page := newManPage(strings.ReplaceAll(cmd.CommandPath(), " ", "-"), cmd.Short, synopsis)
	page.section("DESCRIPTION", cmd.Long)
	page.printf(".SH OPTIONS\n")
	page.options(cmd.Flags().FlagUsages())
	for i := 0; i < len(catalog) && cmd.DisableFlagParsing && strings.Contains(cmd.Use, "GAME"); i++ {
		page.printf(".SS Flags of %s\n", catalog[i].Info().Name)
		page.options(host.GameUsage(catalog[i]))
	}
	if !cmd.HasParent() {
		page.printf(".SH COMMANDS\n")
	}
	for _, sub := range cmd.Commands() {
		if cmd.HasParent() {
			page.printf(".SS Flags of %s\n", sub.Name())
			page.options(sub.Flags().FlagUsages())
		} else if !sub.Hidden {
			page.printf(".TP\n.BR %s\\-%s (1)\n%s\n", cmd.Name(), sub.Name(), roff(sub.Short))
		}
	}
	page.section("EXAMPLES", cmd.Example)
	return page
}

// programPage makes a page from a program's help, whose first line is its usage.
func programPage(name, summary, help string) *manPage {
	usage, rest, _ := strings.Cut(help, "\n")
	page := newManPage(name, summary, usage[max(strings.Index(usage, name), 0):])
	var prose, options strings.Builder
	for line := range strings.Lines(rest) {
		switch text := strings.TrimSpace(line); {
		case optionLine.MatchString(line):
			options.WriteString(line)
		case text != "" && (line[0] == ' ' || line[0] == '\t') && options.Len() > 0:
			options.WriteString(line)
		case !strings.HasSuffix(text, ":"): // Not the heading of some flags.
			prose.WriteString(line)
		}
	}
	page.section("DESCRIPTION", name+" is a "+summary+".\n\n"+prose.String())
	page.printf(".SH OPTIONS\n")
	page.options(options.String())
	return page
}

// A manPage is a manual page that is being written.
type manPage struct {
	name string
	roff strings.Builder
}

func newManPage(name, summary, synopsis string) *manPage {
	p := &manPage{name: name}
	program, arguments, _ := strings.Cut(synopsis, " ")
	p.printf(".TH %s 1 \"\" Rewind \"Rewind Manual\"\n.nh\n.ad l\n.SH NAME\n%s \\- %s\n", strings.ToUpper(name), roff(name), roff(summary))
	p.printf(".SH SYNOPSIS\n.B %s\n%s\n", roff(program), roff(arguments))
	return p
}

func (p *manPage) printf(format string, args ...any) { fmt.Fprintf(&p.roff, format, args...) }

// section writes text under a heading. A paragraph with an indented line keeps its line breaks.
func (p *manPage) section(heading, text string) {
	p.printf(".SH %s\n", heading)
	for paragraph := range strings.SplitSeq(text, "\n\n") {
		if paragraph = strings.Trim(paragraph, "\n"); strings.Contains("\n"+paragraph, "\n ") {
			p.printf(".PP\n.nf\n%s\n.fi\n", roff(paragraph))
		} else if paragraph != "" {
			p.printf(".PP\n%s\n", roff(paragraph))
		}
	}
}

// optionLine matches a flag and its meaning, which at least two spaces separate.
var optionLine = regexp.MustCompile(`^\s+(-\S.*?)(?:\s{2,}|\t)(\S.*)`)

// options writes a list of flags as a program's help prints it.
func (p *manPage) options(usage string) {
	for line := range strings.Lines(usage) {
		if parts := optionLine.FindStringSubmatch(line); parts != nil {
			p.printf(".TP\n\\fB%s\\fR\n%s\n", roff(parts[1]), roff(parts[2]))
		} else if text := strings.TrimSpace(line); text != "" {
			p.printf("%s\n", roff(text))
		}
	}
}

var roffEscapes = strings.NewReplacer(`\`, `\e`, "-", `\-`, "'", `\(aq`, "\n.", "\n\\&.", "→", `\(->`, "←", `\(<-`, "…", `\&...`)

// roff escapes text for a manual page.
func roff(text string) string { return roffEscapes.Replace("\n" + text)[1:] }

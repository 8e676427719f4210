// Package cmdline adds two rules to pflag, for all of Rewind's programs. A whole
// number is decimal even if it starts with 0, and the programs that replace
// Epitech's accept one dash or two before any flag.
package cmdline

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/spf13/pflag"
)

var (
	integerType  = regexp.MustCompile(`^u?int\d*$`)
	leadingZeros = regexp.MustCompile(`^([+-]?)0[0_]*(\d)`)
)

// decimal removes the leading zeros of an integer flag's value. With them, pflag would read it as octal.
func decimal(v pflag.Value, text string) string {
	if !integerType.MatchString(v.Type()) {
		return text
	}
	return leadingZeros.ReplaceAllString(text, "$1$2")
}

type decimalValue struct{ pflag.Value }

func (v decimalValue) Set(text string) error { return v.Value.Set(decimal(v.Value, text)) }

// UseDecimal makes every integer flag of fs read 010 as ten. Call it after the flags are declared.
func UseDecimal(fs *pflag.FlagSet) {
	fs.VisitAll(func(f *pflag.Flag) {
		if integerType.MatchString(f.Value.Type()) {
			f.Value = decimalValue{f.Value}
		}
	})
}

// An Option is one flag on a command line.
type Option struct {
	Name, Value string // The name is the long or the short one, as it was typed.
	// Words spell the option so that Go's flag package can read it: -x10 becomes -x 10.
	Words []string
	// Rest are the words between this option and the next one.
	Rest []string
}

// Split finds the options in args, and sets none of them. If two sets have a
// flag of the same name, the first set decides how it is read.
func Split(args []string, sets ...*pflag.FlagSet) ([]Option, error) {
	all := merge(sets)
	var options []Option
	for len(args) > 0 {
		switch arg := args[0]; {
		case arg == "--" && len(args) == 1:
			args = nil
		case arg == "--":
			return nil, unexpected(args[1])
		case strings.HasPrefix(arg, "-"):
			found, words, err := next(all, args)
			if err != nil {
				return nil, err
			}
			options, args = append(options, found...), args[words:]
		case len(options) == 0:
			return nil, unexpected(arg)
		default:
			last := &options[len(options)-1]
			last.Rest, args = append(last.Rest, arg), args[1:]
		}
	}
	return options, nil
}

func unexpected(arg string) error { return fmt.Errorf("unexpected argument %q", arg) }

// merge returns a set in which each long name and each short name is a flag of its own.
func merge(sets []*pflag.FlagSet) *pflag.FlagSet {
	all := pflag.NewFlagSet("", pflag.ContinueOnError)
	all.SetOutput(io.Discard)
	for _, fs := range sets {
		fs.VisitAll(func(f *pflag.Flag) {
			for _, name := range []string{f.Name, f.Shorthand} {
				if name == "" || all.Lookup(name) != nil {
					continue
				}
				alias := &pflag.Flag{Name: name, Value: f.Value, NoOptDefVal: f.NoOptDefVal}
				if len(name) == 1 {
					alias.Shorthand = name
				}
				all.AddFlag(alias)
			}
		})
	}
	return all
}

// next lets pflag read the first word of args, and the second one too if that is
// its value. One word can hold several options, as in -vx10.
func next(fs *pflag.FlagSet, args []string) (found []Option, words int, err error) {
	first := args[0]
	name, _, _ := strings.Cut(strings.TrimLeft(first, "-"), "=")
	fullName := fs.Lookup(name) != nil
	if fullName {
		first = "--" + strings.TrimLeft(first, "-")
	}
	collect := func(f *pflag.Flag, typed string) error {
		o := Option{Name: f.Name, Value: decimal(f.Value, typed)}
		switch {
		case fullName && o.Value == typed:
			o.Words = args[:words]
		case f.NoOptDefVal == "":
			o.Words = []string{Dashed(f.Name), o.Value}
		default:
			o.Words = []string{Dashed(f.Name) + "=" + o.Value}
		}
		found = append(found, o)
		return nil
	}
	for words = 1; words <= len(args); words++ {
		found = nil
		err = fs.ParseAll(append([]string{first}, args[1:words]...), collect)
		if _, needsValue := errors.AsType[*pflag.ValueRequiredError](err); needsValue {
			continue
		} else if err != nil || found == nil {
			return nil, 0, fmt.Errorf("unknown flag %s", args[0])
		}
		return found, words, nil
	}
	return nil, 0, fmt.Errorf("the flag %s needs a value", args[0])
}

// Dashed returns a flag's name as help shows it: -p or --port.
func Dashed(name string) string {
	if len(name) == 1 {
		return "-" + name
	}
	return "--" + name
}

// Set gives the option's value to its flag, which must be in fs.
func (o Option) Set(fs *pflag.FlagSet) error {
	f := fs.Lookup(o.Name)
	if f == nil {
		f = fs.ShorthandLookup(o.Name)
	}
	typed, _, _ := strings.Cut(o.Words[0], "=")
	switch err := fs.Set(f.Name, o.Value); {
	case err != nil && integerType.MatchString(f.Value.Type()):
		return fmt.Errorf("%s: %.40q is not a whole number that it can take", typed, o.Value)
	case err != nil:
		return fmt.Errorf("%s: %w", typed, errors.Unwrap(err))
	case len(o.Rest) > 0:
		return unexpected(o.Rest[0])
	}
	return nil
}

// Parse sets the flags of a program that takes no other arguments.
func Parse(fs *pflag.FlagSet, args []string) error {
	options, err := Split(args, fs)
	for _, o := range options {
		if err := o.Set(fs); err != nil {
			return err
		}
	}
	return err
}

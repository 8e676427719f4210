package cli

import (
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"example.com/rewind/games"
)

func TestEveryIntegerFlagIsDecimalAndHelpNamesNoGoType(t *testing.T) {
	integers := 0
	var visit func(cmd *cobra.Command)
	visit = func(cmd *cobra.Command) {
		cmd.Flags().VisitAll(func(f *pflag.Flag) {
			if !strings.HasPrefix(strings.TrimPrefix(f.Value.Type(), "u"), "int") {
				return
			}
			integers++
			if err := f.Value.Set("010"); err != nil || f.Value.String() != "10" {
				t.Errorf("%s --%s 010 gives %s, %v", cmd.CommandPath(), f.Name, f.Value, err)
			}
		})
		if help := cmd.Flags().FlagUsages(); strings.Contains(help, "forwardedFlag") || strings.Contains(help, "[=true]") {
			t.Errorf("the help of %s is:\n%s", cmd.CommandPath(), help)
		}
		for _, sub := range cmd.Commands() {
			visit(sub)
		}
	}
	if visit(program{games.Catalog()}.root()); integers == 0 {
		t.Error("no integer flag was found")
	}
}

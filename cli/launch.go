package cli

import "github.com/spf13/cobra"

func addNoProbeFlag(cmd *cobra.Command, off *bool) {
	cmd.Flags().BoolVar(off, "no-probe", false, "do not load the probe that makes Python programs repeat and tells which line sent each command")
}

package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"example.com/rewind/internal/process"
	"example.com/rewind/internal/safetext"
	"example.com/rewind/replay"
)

const serverPortFlag = "server-port"

// addServerPortFlag adds --server-port to a command that reads a FILE. The window
// opens its files itself, so view does not get the flag.
func addServerPortFlag(cmd *cobra.Command) {
	if strings.Contains(cmd.Use, " FILE") {
		cmd.Flags().Uint16(serverPortFlag, 0, "in a packet capture, read the server on this `PORT` (default: find it from the traffic)")
	}
}

// serverPort returns the value of --server-port, or 0.
func serverPort(cmd *cobra.Command) uint16 {
	port, _ := cmd.Flags().GetUint16(serverPortFlag)
	return port
}

// openFile opens a recording or a log, and prints what was left out of a log.
func (p program) openFile(cmd *cobra.Command, path string) (*replay.Recording, error) {
	opener := replay.Opener{Catalog: p.catalog, ServerPort: serverPort(cmd)}
	rec, err := process.Await(cmd.Context(), func() (*replay.Recording, error) { return opener.Open(path) })
	if err != nil {
		return nil, err
	}
	for _, warning := range rec.Warnings() {
		warnf(cmd, "%s: %s", path, warning)
	}
	return rec, nil
}

// eachSession calls use for each session of a file, with a name that opens that session.
func (p program) eachSession(cmd *cobra.Command, path string, use func(rec *replay.Recording, name string) error) error {
	file, err := p.openFile(cmd, path)
	if err != nil {
		return err
	}
	defer file.Close()
	for n := 1; n <= file.Sessions(); n++ {
		rec, name := file, path
		if file.Sessions() > 1 {
			name = fmt.Sprintf("%s#%d", path, n)
			if rec, err = file.Session(n); err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
		}
		warnOfDamage(cmd, rec, name)
		if err := use(rec, name); err != nil {
			return err
		}
	}
	return nil
}

func warnOfDamage(cmd *cobra.Command, rec *replay.Recording, name string) {
	if damage := rec.Damage(); len(damage) > 0 {
		warnf(cmd, "%s is damaged: %s", name, safetext.Clip(strings.Join(damage, "; "), 400))
	} else if !rec.Complete() {
		warnf(cmd, "%s is incomplete: it is still being written, or was cut short", name)
	}
}

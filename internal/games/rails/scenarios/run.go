package scenarios

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"path/filepath"
	"slices"
	"time"

	"example.com/rewind/game"
	"example.com/rewind/inspect"
	"example.com/rewind/internal/client"
	"example.com/rewind/internal/games/rails/wire"
	"example.com/rewind/internal/grade"
	"example.com/rewind/internal/report"
	"example.com/rewind/internal/safetext"
	"example.com/rewind/record"
	"example.com/rewind/replay"
	"example.com/rewind/server"
)

const (
	// longestRun stops a scenario on a server that ticks only by its timer.
	longestRun = 90 * time.Second
	// findingsPerFault and evidenceLines bound what a report quotes.
	findingsPerFault = 3
	evidenceLines    = 6
)

// A run is one scenario on one process of the server. One goroutine uses it. Once it has stopped,
// its requests do nothing, so a scenario need not check each of them.
type run struct {
	ctx     context.Context
	job     *grade.Job
	address string
	spare   net.Conn // The connection that showed that the server listens.
	gauge   *grade.Gauge
	limit   *grade.Deadline
	wire    game.Wire
	capture *server.Capture
	dialect wire.Dialect
	prefix  string // Makes names new to a server that others use too.
	seats   []*seat

	stopped   string            // Why the scenario could not go on, or "".
	lacks     map[string]string // For a rule, why the scenario could not try all of it.
	faults    map[string]string // For a rule, a fault that the traffic does not show.
	judgement inspect.Judgement

	commandLine string
	lastWords   []string // Of a server that has ended by itself.
}

// play runs a scenario, and judges its recording. The dialect is nil if it is not known yet.
func play(ctx context.Context, g game.Game, job *grade.Job, sc scenario, dialect *wire.Dialect) (*run, error) {
	release, err := job.Reserve(ctx, grade.Light)
	if err != nil {
		return nil, err
	}
	defer release()
	r := &run{ctx: ctx, job: job, address: job.Address, prefix: fmt.Sprintf("%s%04d-", sc.name, rand.IntN(10_000)), lacks: map[string]string{}, faults: map[string]string{}}
	program, err := r.start()
	if err != nil {
		return nil, err
	}
	header := record.Header{Game: g.Info().Name, Capture: true, Args: job.Flags}
	if dialect != nil {
		r.dialect, header.Args = *dialect, append(slices.Clip(job.Flags), "--dialect", dialect.String())
	}
	path := filepath.Join(job.Dir, sc.name+".rwd")
	err = r.record(g, path, header, sc)
	if r.gauge.Stop(); program != nil {
		if exit := program.Kill(); !exit.Stopped {
			r.faults[staysUp], r.lastWords = "The server ended with "+exit.String()+".", program.LastWords()
		}
	}
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return nil, err
	}
	return r, r.judge(g, path)
}

// start starts the server, unless somebody else has.
func (r *run) start() (program *grade.Program, err error) {
	if r.address != "" {
		if r.spare, err = r.job.Dial(r.ctx, r.address); err != nil {
			return nil, grade.StartError{Err: fmt.Errorf("nothing answers at %s", r.address)}
		}
		r.gauge = r.job.NewGauge(r.ctx)
		return nil, nil
	}
	port, err := r.job.FreePort(r.ctx)
	if err != nil {
		return nil, err
	}
	if program, err = r.job.Launch(r.ctx, []string{"SERVER_PORT=" + port}, append([]string{"-p", port}, r.job.Flags...)...); err != nil {
		return nil, err
	}
	r.address, r.gauge, r.commandLine = grade.Loopback(port), program.Gauge, program.CommandLine
	if r.spare = program.Connect(r.ctx, r.address); r.spare != nil {
		return program, nil
	}
	why := errors.New("it does not listen on the port that -p names")
	if exit := program.Kill(); !exit.Stopped {
		why = fmt.Errorf("it ends with %s", exit)
	}
	return nil, cmp.Or[error](r.ctx.Err(), grade.StartError{Err: why, CommandLine: program.CommandLine, Output: program.LastWords()})
}

func (r *run) record(g game.Game, path string, header record.Header, sc scenario) (err error) {
	if r.wire, err = g.Wire(nil); err != nil {
		return errors.Join(err, r.spare.Close())
	}
	file, err := os.Create(path)
	if err != nil {
		return errors.Join(err, r.spare.Close())
	}
	defer file.Close()
	r.capture, r.limit = server.NewCapture(record.NewWriter(file, header), r.wire), r.gauge.Deadline(longestRun)
	sc.play(r)
	r.showLife()
	for _, s := range r.seats {
		s.close()
	}
	return r.capture.Close("")
}

// showLife logs in once more, a little after the server has hung up on a request. The checker
// blames a server for that only if it lives on.
func (r *run) showLife() {
	if !slices.ContainsFunc(r.seats, func(s *seat) bool { return s.dropped }) || !client.Sleep(r.ctx, 300*time.Millisecond) {
		return
	}
	stopped := r.stopped
	r.stopped = ""
	r.connect().login(r.prefix+"last", "", 1)
	r.stopped = stopped
}

func (r *run) stop(format string, args ...any) {
	r.stopped = cmp.Or(r.stopped, fmt.Sprintf(format, args...))
}

// cannotTry says why some rules cannot pass.
func (r *run) cannotTry(why string, ids ...string) {
	for _, id := range ids {
		r.lacks[id] = why
	}
}

func (r *run) judge(g game.Game, path string) error {
	rec, err := replay.Open(path, game.Catalog{g})
	if err != nil {
		return err
	}
	defer rec.Close()
	if r.judgement, err = inspect.Check(r.ctx, rec, inspect.CheckOptions{}); err != nil {
		return err
	}
	rules, _ := allRules(0) // Only another subject is an error.
	r.judgement.Rules = append(r.judgement.Rules, rules[len(rules)-1])
	for i := range r.judgement.Rules {
		rule := &r.judgement.Rules[i]
		if text := r.faults[rule.ID]; text != "" {
			rule.Findings = append(rule.Findings, inspect.Finding{Step: max(rec.Last(), 0), Text: text, Group: text})
		}
		if rule.ID == staysUp {
			rule.Checked++
		}
		if err := quoteEvidence(rec, rule); err != nil {
			return err
		}
	}
	report.Locate(r.judgement, path)
	return nil
}

// quoteEvidence keeps the first findings of each fault, and gives each the messages that led to it.
func quoteEvidence(rec *replay.Recording, rule *inspect.Rule) error {
	seen := map[string]int{}
	rule.Findings = slices.DeleteFunc(rule.Findings, func(f inspect.Finding) bool {
		seen[f.Group]++
		return seen[f.Group] > findingsPerFault
	})
	if len(rule.Findings) == 0 {
		return nil
	}
	kinds := map[game.InputKind]string{game.Message: "client", game.Reply: "server", game.Hangup: "server-close"}
	for line, err := range rec.Traffic() {
		if err != nil {
			return err
		}
		for i := range rule.Findings {
			if f := &rule.Findings[i]; kinds[line.Kind] != "" && line.Note == nil && line.Step <= f.Step && line.Step > f.Step-evidenceLines {
				exhibit := inspect.Exhibit{Step: line.Step, Micros: line.Micros, Conn: line.Conn, Kind: kinds[line.Kind]}
				if side := map[game.InputKind]game.Side{game.Message: game.FromClient, game.Reply: game.FromServer}; line.Kind != game.Hangup {
					exhibit.Text = safetext.Clip(wire.Quote(side[line.Kind], line.Data), 120)
				}
				f.Evidence = append(f.Evidence, exhibit)
			}
		}
	}
	return nil
}

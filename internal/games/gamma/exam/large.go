package exam

import (
	"context"
	"fmt"
	"time"
)

const (
	// allowedSeconds is what the course's staff allowed for each test.
	allowedSeconds = 2
	// patientSeconds is when a large script is stopped.
	patientSeconds   = 10
	allowedMegabytes = 256
	fillSide         = 400
	snakeSide        = 700
	snakeFields      = (snakeSide+1)*snakeSide/2 - 1
)

// filled returns a script in which two players fill a board, with a few questions on the way.
func filled(side int) script {
	s := script{fmt.Sprintf("B %d %[1]d 3 1\n", side)}
	for i := range side * side {
		s = append(s, fmt.Sprintf("m %d %d %d\n", 1+2*(i/side)/side, i%side, i/side))
		if i%side == 0 && i/side%20 == 0 {
			s = append(s, "b 1\n", "f 1\n")
		}
	}
	return append(s, "b 1\n", "b 2\n", "f 3\n", "p\n")
}

// snake returns a script in which a golden move tries to cut one long, winding area.
func snake(side int) script {
	s := script{fmt.Sprintf("B %d %[1]d 2 1\n", side)}
	for y := 0; y < side; y += 2 {
		x := 0
		for i := range side {
			if x = i; y%4 != 0 {
				x = side - 1 - i
			}
			s = append(s, fmt.Sprintf("m 1 %d %d\n", x, y))
		}
		if y < side-2 {
			s = append(s, fmt.Sprintf("m 1 %d %d\n", x, y+1))
		}
	}
	return append(s, "g 2 1 0\n", "g 2 0 0\n", "b 1\n")
}

func (e *exam) testLarge(ctx context.Context) {
	e.testSizes(ctx, largeBoard, filled, fillSide, "Two players fill a board of %d by %[1]d fields.")
	e.testSizes(ctx, largeArea, snake, snakeSide, "A golden move tries to cut a winding area on a board of %d by %[1]d fields.")
	if !e.limitsMemory {
		e.leaveUntested("The program cannot start under a limit on its memory.", "", memoryLimit, hugeGame)
		return
	}
	e.testMemory(ctx)
	e.testHuge(ctx)
}

// testSizes runs a large script. If it fails, it looks for the smallest size that fails too.
func (e *exam) testSizes(ctx context.Context, id string, generate func(side int) script, side int, about string) {
	const small = 6
	try := func(side int) (*difference, result) {
		s := generate(side)
		r := e.run(ctx, s, e.limitsFor(patientSeconds, usualMegabytes))
		return e.model.compare(s, r), r
	}
	if e.stopped(id, timeLimit) {
		return
	}
	if d, _ := try(small); d != nil {
		d = e.shrink(ctx, d)
		blamed, why := e.model.blame(d)
		e.report(blamed, d, why)
		e.block(blamed, id, timeLimit)
		return
	}
	d, r := try(side)
	e.rule(id).Checked++
	e.rule(timeLimit).Checked++
	if r.slow || r.exit.CPU > allowedSeconds*time.Second {
		slow := &difference{script: generate(side), kind: tooSlow, expected: fmt.Sprintf("at most %d s", allowedSeconds), found: fmt.Sprintf("%.1f s", r.exit.CPU.Seconds())}
		if e.report(timeLimit, slow, fmt.Sprintf(about, side)); r.slow {
			e.block(timeLimit, id)
			return
		}
	}
	if d == nil {
		return
	}
	for good := small; side-good > side/16; {
		if smaller, _ := try((good + side) / 2); smaller != nil && smaller.kind == d.kind {
			d, side = smaller, (good+side)/2
		} else {
			good = (good + side) / 2
		}
	}
	if d.kind == crash {
		about += " A usual cause is a function that calls itself for each field of an area, and so fills the stack."
	}
	e.report(id, d, fmt.Sprintf(about, side))
}

func (e *exam) testMemory(ctx context.Context) {
	s := script{"B 1000 1000 2 2\n", "m 1 0 0\n", "m 2 999 999\n", "b 1\n"}
	if e.stopped(memoryLimit) {
		return
	}
	e.rule(memoryLimit).Checked++
	d := e.model.compare(s, e.run(ctx, s, limits{patientSeconds, allowedMegabytes}))
	switch {
	case d == nil:
	case e.model.compare(s, e.run(ctx, s, limits{patientSeconds, 8 * allowedMegabytes})) == nil:
		e.report(memoryLimit, d, fmt.Sprintf("It works with %d MiB of memory, but not with %d MiB.", 8*allowedMegabytes, allowedMegabytes))
	default:
		e.leaveUntested("Its script also fails with much more memory.", "", memoryLimit)
	}
}

// testHuge asks for games that may be too large. Whatever the program decides, it must go on working.
func (e *exam) testHuge(ctx context.Context) {
	for _, start := range []string{"B 4294967295 4294967295 2 2\n", "B 65536 65536 2 2\n", "B 2 2 4294967295 2\n", "B 2 2 2 4294967295\n"} {
		if e.stopped(hugeGame) {
			return
		}
		s := script{start, "B 2 2 2 2\n", "m 1 1 1\n", "b 1\n"}
		r := e.run(ctx, s, limits{patientSeconds, allowedMegabytes})
		got := string(r.output) + "|" + string(r.errors)
		worked := got == "OK 1\n1\n1\n|ERROR 2\n" || got == "OK 2\n1\n1\n|ERROR 1\n"
		// The course lets a program end with code 1 once it has had no memory left.
		if e.rule(hugeGame).Checked++; worked && r.exit.Code == 0 || r.exit.Code == 1 {
			continue
		}
		if small := (script{"B 2 2 2 2\n", s[1], s[2], s[3]}); e.model.compare(small, e.run(ctx, small, e.usualLimits())) != nil {
			e.leaveUntested("Its script also fails with a small game.", "", hugeGame)
			return
		}
		d := &difference{script: s, expected: "a game that works, or ERROR 1", found: printed(string(r.output), string(r.errors))}
		if r.slow {
			d.kind = tooSlow
		} else if r.exit.Signal != 0 {
			d.kind, d.found = crash, r.exit.String()
		}
		e.report(hugeGame, d, fmt.Sprintf("It had %d MiB of memory.", allowedMegabytes))
	}
}

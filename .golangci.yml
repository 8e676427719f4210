version: "2"
linters:
  default: standard
  enable: [depguard, errorlint, misspell, nolintlint, revive, unconvert, unparam, usestdlibvars]
  exclusions:
    presets: [std-error-handling]
  settings:
    revive:
      rules:
        - name: exported
        - name: package-comments
        - name: context-as-argument
        - name: error-naming
        - name: error-return
        - name: error-strings
        - name: receiver-naming
        - name: var-naming
    # The layers of docs/architecture.md: a row imports only the rows above it.
    depguard:
      rules:
        game:
          list-mode: strict
          files: ["${base-path}/game/*.go", "!$test"]
          allow: [$gostd]
        record:
          list-mode: lax
          files: ["${base-path}/record/*.go", "${base-path}/internal/rwd/frame/*.go", "!$test"]
          allow: [example.com/rewind/game$, example.com/rewind/internal/snap, example.com/rewind/internal/safetext, example.com/rewind/internal/rwd/frame]
          deny: [{pkg: example.com/rewind/, desc: record knows only the contract}]
        kernel:
          list-mode: lax
          files: ["${base-path}/server/*.go", "${base-path}/replay/*.go", "${base-path}/internal/rwd/*.go", "!$test"]
          allow: [example.com/rewind/game$, example.com/rewind/record, example.com/rewind/internal/rwd, example.com/rewind/internal/snap, example.com/rewind/internal/safetext, example.com/rewind/server/internal]
          deny: [{pkg: example.com/rewind/, desc: server and replay know only the contract and the file}]
        inspect:
          list-mode: lax
          files: ["${base-path}/inspect/*.go", "${base-path}/inspect/*.go", "!$test"]
          allow: [example.com/rewind/game$, example.com/rewind/record, example.com/rewind/replay, example.com/rewind/internal/safetext]
          deny: [{pkg: example.com/rewind/, desc: inspect knows no game}]
        board:
          list-mode: lax
          files: ["${base-path}/board/*.go", "!$test"]
          allow: [example.com/rewind/game$, example.com/rewind/internal/safetext]
          deny: [{pkg: example.com/rewind/, desc: board knows only the contract}]
        rules:
          list-mode: lax
          files: ["${base-path}/internal/games/*/rules/*.go", "${base-path}/internal/games/*/wire/*.go", "!$test"]
          allow: [example.com/rewind/game$, example.com/rewind/internal/snap, example.com/rewind/internal/safetext, example.com/rewind/internal/spectate, example.com/rewind/internal/games/]
          deny:
            - {pkg: example.com/rewind/, desc: rules know only the contract}
            - {pkg: math/rand, desc: rules draw only from game.Dice}
            - {pkg: crypto/rand, desc: rules draw only from game.Dice}
            - {pkg: net, desc: rules do no I/O}
        games:
          list-mode: lax
          files: ["${base-path}/internal/games/**", "${base-path}/games/*.go", "!$test"]
          deny:
            - {pkg: example.com/rewind/ai, desc: a game knows no bot}
            - {pkg: example.com/rewind/internal/drive, desc: a game conducts nothing}
            - {pkg: example.com/rewind/internal/report, desc: a game writes no report}
        bots:
          list-mode: lax
          files: ["${base-path}/ai/**", "!$test"]
          allow:
            - example.com/rewind/game$
            - example.com/rewind/ai/internal
            - example.com/rewind/internal/safetext
            - example.com/rewind/internal/spectate
            - example.com/rewind/internal/games/zappy/wire
            - example.com/rewind/internal/games/rails/wire
            - example.com/rewind/internal/games/zerozeroseven/wire
            - example.com/rewind/internal/games/gamma/wire
            - example.com/rewind/internal/games/gamma/engine
            - example.com/rewind/internal/games/gal4xy/wire
          deny: [{pkg: example.com/rewind/, desc: a bot knows only the wire}]
        fyne:
          list-mode: lax
          files: ["!${base-path}/gui/**"]
          deny: [{pkg: fyne.io/, desc: only gui imports Fyne}]
        window:
          list-mode: lax
          files: ["!${base-path}/gui/**", "!${base-path}/cmd/rewind-gui/*.go", "!${base-path}/cmd/zappy_gui/*.go"]
          deny: [{pkg: example.com/rewind/gui, desc: only the two window programs need cgo}]
        commands:
          list-mode: lax
          files: ["!${base-path}/cmd/**", "!${base-path}/cli/**", "!${base-path}/internal/manual/**", "!$test"]
          deny: [{pkg: example.com/rewind/cli, desc: only the programs import the commands}]
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0

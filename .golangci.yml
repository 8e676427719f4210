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
    # The layers of docs/architecture.md: each row of its table has the rule of the same name.
    depguard:
      rules:
        contract:
          list-mode: strict
          files: ["${base-path}/game/*.go", "!$test"]
          allow: [$gostd]
        helpers:
          list-mode: lax
          files: ["${base-path}/internal/snap/*.go", "${base-path}/internal/safetext/*.go", "${base-path}/internal/cmdline/*.go", "!$test"]
          allow:
            - example.com/rewind/game$
          deny:
            - {pkg: example.com/rewind/, desc: a helper knows only the contract}
        file:
          list-mode: lax
          files: ["${base-path}/record/*.go", "${base-path}/internal/rwd/**", "${base-path}/internal/version/*.go", "!$test"]
          allow:
            - example.com/rewind/game$
            - example.com/rewind/internal/snap
            - example.com/rewind/internal/safetext
            - example.com/rewind/internal/cmdline
            - example.com/rewind/record
            - example.com/rewind/internal/rwd
            - example.com/rewind/internal/version
          deny:
            - {pkg: example.com/rewind/, desc: the file format knows only the contract and the helpers}
        connections:
          list-mode: lax
          files: ["${base-path}/internal/capture/*.go", "${base-path}/internal/client/*.go", "${base-path}/internal/logs/*.go", "!$test"]
          allow:
            - example.com/rewind/game$
            - example.com/rewind/internal/snap
            - example.com/rewind/internal/safetext
            - example.com/rewind/internal/cmdline
            - example.com/rewind/record
            - example.com/rewind/internal/rwd
            - example.com/rewind/internal/version
            - example.com/rewind/internal/capture
          deny:
            - {pkg: example.com/rewind/, desc: connections know only the file format and what is below it}
        kernel:
          list-mode: lax
          files: ["${base-path}/server/*.go", "${base-path}/replay/*.go", "!$test"]
          allow:
            - example.com/rewind/game$
            - example.com/rewind/internal/snap
            - example.com/rewind/internal/safetext
            - example.com/rewind/internal/cmdline
            - example.com/rewind/record
            - example.com/rewind/internal/rwd
            - example.com/rewind/internal/version
            - example.com/rewind/internal/capture
            - example.com/rewind/internal/client
            - example.com/rewind/internal/logs
          deny:
            - {pkg: example.com/rewind/, desc: server and replay do not know each other or anything that uses them}
        abilities:
          list-mode: lax
          files: ["${base-path}/inspect/*.go", "${base-path}/board/*.go", "${base-path}/internal/term/screen/*.go", "${base-path}/internal/cast/*.go", "${base-path}/internal/narrate/*.go", "${base-path}/internal/spectate/*.go", "${base-path}/internal/probe/*.go", "!$test"]
          allow:
            - example.com/rewind/game$
            - example.com/rewind/internal/snap
            - example.com/rewind/internal/safetext
            - example.com/rewind/internal/cmdline
            - example.com/rewind/record
            - example.com/rewind/internal/rwd
            - example.com/rewind/internal/version
            - example.com/rewind/internal/capture
            - example.com/rewind/internal/client
            - example.com/rewind/replay
            - example.com/rewind/inspect
            - example.com/rewind/board
          deny:
            - {pkg: example.com/rewind/, desc: what a game can offer knows only recordings}
        services:
          list-mode: lax
          files: ["${base-path}/internal/report/**", "${base-path}/internal/viewer/**", "${base-path}/internal/process/**", "${base-path}/internal/submission/**", "${base-path}/internal/host/**", "!$test"]
          allow:
            - example.com/rewind/game$
            - example.com/rewind/internal/snap
            - example.com/rewind/internal/safetext
            - example.com/rewind/internal/cmdline
            - example.com/rewind/record
            - example.com/rewind/internal/rwd
            - example.com/rewind/internal/version
            - example.com/rewind/internal/capture
            - example.com/rewind/internal/client
            - example.com/rewind/server
            - example.com/rewind/replay
            - example.com/rewind/inspect
            - example.com/rewind/board
            - example.com/rewind/internal/term/screen
            - example.com/rewind/internal/cast
            - example.com/rewind/internal/narrate
            - example.com/rewind/internal/spectate
            - example.com/rewind/internal/probe
          deny:
            - {pkg: example.com/rewind/, desc: a service knows no other service and no tool}
        tools:
          list-mode: lax
          files: ["${base-path}/internal/match/**", "${base-path}/internal/branch/**", "${base-path}/internal/feed/**", "${base-path}/internal/profile/**", "${base-path}/internal/launch/**", "${base-path}/internal/grade/**", "${base-path}/internal/course/**", "${base-path}/internal/demo/**", "${base-path}/internal/term/**", "!$test"]
          deny:
            - {pkg: example.com/rewind/cli, desc: a tool knows no game and no front end}
            - {pkg: example.com/rewind/gui, desc: a tool knows no game and no front end}
            - {pkg: example.com/rewind/internal/games, desc: a tool knows no game and no front end}
            - {pkg: example.com/rewind/games, desc: a tool knows no game and no front end}
            - {pkg: example.com/rewind/ai, desc: a tool knows no game and no front end}
            - {pkg: example.com/rewind/internal/testkit, desc: a tool knows no game and no front end}
        front-ends:
          list-mode: lax
          files: ["${base-path}/cli/**", "${base-path}/gui/**", "!${base-path}/gui/builtin.go", "!$test"]
          deny:
            - {pkg: example.com/rewind/internal/games, desc: the commands and the window are handed their games}
            - {pkg: example.com/rewind/games, desc: the commands and the window are handed their games}
            - {pkg: example.com/rewind/ai, desc: the commands and the window are handed their games}
            - {pkg: example.com/rewind/internal/testkit, desc: the commands and the window are handed their games}
        games:
          list-mode: lax
          files: ["${base-path}/internal/games/**", "!$test"]
          deny:
            - {pkg: example.com/rewind/cli, desc: a game knows no front end and no catalog}
            - {pkg: example.com/rewind/gui, desc: a game knows no front end and no catalog}
            - {pkg: example.com/rewind/games, desc: a game knows no front end and no catalog}
            - {pkg: example.com/rewind/ai, desc: a game knows no front end and no catalog}
            - {pkg: example.com/rewind/internal/testkit, desc: a game knows no front end and no catalog}
        rules:
          list-mode: lax
          files: ["${base-path}/internal/games/*/rules/*.go", "${base-path}/internal/games/*/wire/*.go", "!$test"]
          allow:
            - example.com/rewind/game$
            - example.com/rewind/internal/snap
            - example.com/rewind/internal/safetext
            - example.com/rewind/internal/cmdline
            - example.com/rewind/internal/spectate
            - example.com/rewind/internal/games/
          deny:
            - {pkg: example.com/rewind/, desc: rules know only the contract}
            - {pkg: math/rand, desc: rules draw only from game.Dice}
            - {pkg: crypto/rand, desc: rules draw only from game.Dice}
            - {pkg: net, desc: rules do no I/O}
        bots:
          list-mode: lax
          files: ["${base-path}/internal/games/*/bot/*.go", "!$test"]
          allow:
            - example.com/rewind/game$
            - example.com/rewind/internal/safetext
            - example.com/rewind/internal/spectate
            - example.com/rewind/internal/games/zappy/wire
            - example.com/rewind/internal/games/rails/wire
            - example.com/rewind/internal/games/zerozeroseven/wire
            - example.com/rewind/internal/games/gamma/wire
            - example.com/rewind/internal/games/gal4xy/wire
            - example.com/rewind/internal/games/gamma/engine
          deny:
            - {pkg: example.com/rewind/, desc: a bot knows only the wire}
        checker:
          list-mode: lax
          files: ["${base-path}/internal/games/zappy/check/*.go", "${base-path}/internal/games/zappy/traffic/*.go", "!$test"]
          deny:
            - {pkg: example.com/rewind/internal/games/zappy/rules, desc: the checker must not depend on our own rules}
        catalog:
          list-mode: lax
          files: ["${base-path}/games/*.go", "${base-path}/ai/*.go", "!$test"]
          allow:
            - example.com/rewind/game$
            - example.com/rewind/games$
            - example.com/rewind/internal/games/
            - example.com/rewind/internal/client
          deny:
            - {pkg: example.com/rewind/, desc: the catalog only lists the games and runs their bots}
        programs:
          list-mode: lax
          files: ["${base-path}/cmd/**", "!$test"]
          deny:
            - {pkg: example.com/rewind/internal/testkit, desc: only tests use the test kit}
        examples:
          list-mode: lax
          files: ["${base-path}/examples/**", "!$test"]
          deny:
            - {pkg: example.com/rewind/internal, desc: an example uses only the exported packages}
        fyne:
          list-mode: lax
          files: ["!${base-path}/gui/**"]
          deny:
            - {pkg: fyne.io/, desc: only gui imports Fyne}
        window:
          list-mode: lax
          files: ["!${base-path}/gui/**", "!${base-path}/cmd/rewind-gui/*.go", "!${base-path}/cmd/zappy_gui/*.go", "!${base-path}/examples/**"]
          deny:
            - {pkg: example.com/rewind/gui, desc: only the programs with a window need cgo}
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0

# make          build the programs into bin/
# make demo     bots play a game; it is recorded, verified and explained
# make test     run the tests
# See docs/install.md and docs/testing.md for the rest.

PREFIX  ?= /usr/local
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null)
BUILD    = go build -ldflags '-s -w -X example.com/rewind/internal/version.release=$(VERSION)'
PLAIN    = rewind zappy_server zappy_ai gamma
WINDOWS  = rewind-gui zappy_gui

# The packages that build without a C compiler and the X11 headers.
HEADLESS = $$(go list -e -f '{{.ImportPath}} {{.Deps}} {{.TestImports}} {{.XTestImports}}' ./... | \
	grep -v -e fyne.io -e example.com/rewind/gui' ' -e example.com/rewind/gui] | cut -d' ' -f1)

.PHONY: all plain window demo test race lint soak bench docs install uninstall dist clean fclean re \
	zappy_server zappy_ai zappy_gui

all: plain window

plain:
	CGO_ENABLED=0 $(BUILD) -o bin/ $(PLAIN:%=./cmd/%)

window:
	@if scripts/deps.sh window; then \
		[ -x bin/rewind-gui ] || echo "Building the window. The first time takes a few minutes."; \
		CGO_ENABLED=1 $(BUILD) -o bin/ $(WINDOWS:%=./cmd/%); \
	else echo "The window was not built. The other programs do not need it." >&2; fi

demo: all
	@bin/rewind demo $(ARGS)

test:
	@if scripts/deps.sh window; then \
		scripts/deps.sh display || echo "The test that drives a real window will be skipped." >&2; \
		echo go test ./...; go test ./...; \
	else echo "The window's tests are left out." >&2; CGO_ENABLED=0 go test $(HEADLESS) ./examples/pig; fi
	@# The fixtures were recorded on amd64, and must verify where an int has 32 bits.
	if [ "$$(go env GOOS GOARCH | xargs)" = "linux amd64" ]; then GOARCH=386 CGO_ENABLED=0 go test ./fixtures; fi

race:
	go test -race $(HEADLESS)

lint:
	golangci-lint run ./...
	go vet ./...
	flake8 $$(find cli examples internal -name '*.py')
	mypy --strict --cache-dir /dev/null examples/python examples/tutorial
	mypy --strict --cache-dir /dev/null internal/probe/python

soak: plain
	scripts/soak.sh

bench: plain
	scripts/bench.sh

docs:
	go test ./cli ./internal/testkit/conform -run 'TestCommandReference|TestExportedNames|TestEveryToolOnEveryGame' -rewrite

# Epitech's scripts look for these three at the root.
zappy_server zappy_ai:
	CGO_ENABLED=0 $(BUILD) -o $@ ./cmd/$@

zappy_gui:
	@scripts/deps.sh window
	CGO_ENABLED=1 $(BUILD) -o $@ ./cmd/$@

install: all
	scripts/stage.sh bin '$(DESTDIR)$(PREFIX)'

uninstall:
	scripts/stage.sh --remove '$(DESTDIR)$(PREFIX)'

dist: all
	scripts/dist.sh '$(VERSION)'

clean:
	rm -rf bin dist

fclean: clean
	rm -f zappy_server zappy_ai zappy_gui

re: fclean
	$(MAKE) all

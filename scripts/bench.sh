#!/bin/sh
# Measures the figures of docs/performance.md. Peers are optional, and are given by path:
#
#   REFERENCE    Epitech's reference zappy_server
#   GAMMA_PEERS  Gamma programs to compare with, separated by commas
#
# ONLY names the parts to run, of: server rules travel check bots matches window games.
set -eu
cd "$(dirname "$0")/.."

part() {
	case " ${ONLY:-$1} " in
	*" $1 "*) printf '\n== %s\n' "$1" ;;
	*) return 1 ;;
	esac
}
bench() { go test -run '^$' -bench "$@" | grep -v -e '^goos:' -e '^goarch:' -e '^pkg:' -e '^PASS' -e '^ok '; }

if part server; then
	servers=$(mktemp)
	trap 'rm -f "$servers"' EXIT
	go build -o "$servers" ./internal/testkit/serverbench
	if [ -n "${REFERENCE:-}" ]; then
		# The reference listens on every interface, so it gets a network of its own.
		# shellcheck disable=SC2016 # The inner shell expands these.
		unshare --map-root-user --net sh -c 'ip link set lo up && exec "$0" "$@"' \
			"$servers" -ours bin/zappy_server -reference "$REFERENCE"
	else
		"$servers" -ours bin/zappy_server
	fi
fi
if part rules; then
	bench 'Forage|Scale' -count 5 -cpu 1 ./internal/games/zappy
fi
if part travel; then
	bench TimeTravel -benchtime 1x -cpu 1 ./internal/games/zappy
	bench 'Reading|WatchATeam' -benchtime 1x -cpu 1 ./cli
	bench Read -benchtime 1x ./internal/logs
	bench Why ./internal/games/zappy/explain
	bench Observe ./internal/games/zappy/observe
fi
if part check; then
	bench Check ./internal/games/zappy/check
	bench CheckLongLog -benchtime 1x ./cli
fi
if part bots; then
	for style in builtin builtin:solo; do
		for side in 10 20 42; do
			echo "$style on ${side}x$side"
			bin/rewind match zappy --team red=$style -x $side -y $side -c 6 --games 200 --seed 1 --keep 0 | sed -n 1,5p
		done
	done
fi
if part matches; then
	bench 'Match$|Probe' -benchtime 1x ./internal/match
	bench Verdicts -benchtime 100x ./internal/match
fi
if part window; then
	bench Board ./internal/games/zappy/draw
	bench 'Scrub|Live' ./gui/internal/launch
fi
if part games; then
	bench Ticks ./internal/games/rails
	bench Programs -benchtime 2x ./internal/games/gamma -peers "${GAMMA_PEERS:-}"
	REWIND_SOAK=1 go test -count 1 -v -run LaddersSoak ./ai | grep '\.go:'
fi

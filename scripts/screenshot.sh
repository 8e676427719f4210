#!/bin/sh
# Remakes docs/window.png, the window on the cause of the demo's failed ritual, and
# docs/tournament.png, the tournament view of four teams.
# It needs Xvfb, xdotool and ImageMagick, and the programs that make puts in bin/.
set -eu
cd "$(dirname "$0")/.."
bin=${BIN:-$PWD/bin}
for tool in Xvfb xdotool import timeout "$bin/rewind" "$bin/rewind-gui"; do
	command -v "$tool" >/dev/null || { echo "$tool is missing" >&2; exit 2; }
done

work=$(mktemp -d)
started=
trap 'for pid in $started; do kill $pid && wait $pid || :; done; rm -rf "$work"' EXIT
trap 'exit 2' INT TERM

"$bin/rewind" demo --no-gui --seed "${SEED:-1}" -o "$work/demo.rwd" >/dev/null
step=$("$bin/rewind" why "$work/demo.rwd" --kind ritual-failed --json | grep -o '"step": *[0-9]*' | head -n 1 | tr -dc 0-9)

mkfifo "$work/display"
Xvfb -displayfd 1 -screen 0 1280x800x24 -nolisten tcp -noreset >"$work/display" 2>/dev/null &
started=$!
read -r number <"$work/display"
export DISPLAY=":$number" XDG_CONFIG_HOME="$work"

# Usage: shoot PICTURE KEY RECORDING FLAGS...
shoot() {
	picture=$1 key=$2 others=$started
	shift 2
	"$bin/rewind-gui" "$@" --theme dark --scale 1 --size 1280x800 &
	window=$!
	started="$window $others"
	timeout 60 xdotool search --sync --onlyvisible --name "$(basename "$1")" windowmove 0 0 windowfocus mousemove 1279 0 sleep 1 key "$key"

	# The picture is ready once it has stayed the same for two seconds.
	before=none
	while now=$(import -window root rgb:- | cksum) && [ "$now" != "$before" ]; do
		before=$now
		sleep 2
	done
	import -window root -strip "$picture"
	echo "wrote $picture"
	kill "$window" && wait "$window"
	started=$others
}

shoot docs/window.png e "$work/demo.rwd" --failure "$step"

"$bin/rewind" match zappy --team ants=builtin --team bees=builtin --team crabs=builtin:solo --team deer=builtin:solo \
	-x 16 -y 16 --games 1 --keep 1 --seed "${SEED:-1}" -o "$work" >/dev/null
shoot docs/tournament.png F5 "$work"/zappy-seed-*.rwd --at 2100

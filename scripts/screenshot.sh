#!/bin/sh
# Remakes docs/window.png: the window on the cause of the demo's failed ritual.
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

"$bin/rewind-gui" "$work/demo.rwd" --failure "$step" --theme dark --scale 1 &
started="$! $started"
timeout 60 xdotool search --sync --onlyvisible --name demo.rwd windowmove 0 0 mousemove 1279 0

# The picture is ready once it has stayed the same for two seconds.
before=none
while now=$(import -window root rgb:- | cksum) && [ "$now" != "$before" ]; do
	before=$now
	sleep 2
done
import -window root -strip docs/window.png
echo "wrote docs/window.png"

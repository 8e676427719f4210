#!/bin/sh
# Lays out the programs of one folder under a prefix, with their manual pages,
# shell completions and desktop entry; or takes them away again.
#
#   stage.sh FOLDER PREFIX
#   stage.sh --remove PREFIX
set -eu
cd "$(dirname "$0")/.."
from=$1 prefix=$2 share=$2/share
programs="rewind zappy_server zappy_ai gamma rewind-gui zappy_gui"
bash=$share/bash-completion/completions/rewind
zsh=$share/zsh/site-functions/_rewind
fish=$share/fish/vendor_completions.d/rewind.fish
desktop=$share/applications/rewind-gui.desktop
icon=$share/icons/hicolor/scalable/apps/rewind.svg
mime=$share/mime/packages/rewind.xml

if [ "$from" = --remove ]; then
	for program in $programs; do
		rm -f "$prefix/bin/$program" "$share/man/man1/$program.1"
	done
	rm -f "$share"/man/man1/rewind-*.1 "$bash" "$zsh" "$fish" "$desktop" "$icon" "$mime"
	rm -rf "$share/doc/rewind"
	exit
fi

umask 022
put() { mkdir -p "$(dirname "$1")" && cat >"$1"; }
mkdir -p "$prefix/bin" "$share/man/man1" "$share/doc/rewind"
for program in $programs; do
	[ ! -f "$from/$program" ] || install -m 755 "$from/$program" "$prefix/bin/"
done
# The texts come from this machine's own build, whatever the platform of FOLDER.
bin/rewind manual "$share/man/man1" \
	'bin/zappy_server=Zappy server that records its games' \
	'bin/zappy_ai=Zappy player' \
	'bin/gamma=the game Gamma, in batch mode or in the terminal' \
	'bin/zappy_gui=window that watches a Zappy server' \
	'bin/rewind-gui=window that shows a live game or a recording'
bin/rewind completion bash | put "$bash"
bin/rewind completion zsh | put "$zsh"
bin/rewind completion fish | put "$fish"
cp -R README.md LICENSE docs "$share/doc/rewind/"
if [ -f "$from/rewind-gui" ]; then
	put "$desktop" <packaging/rewind-gui.desktop
	put "$icon" <packaging/rewind.svg
	put "$mime" <packaging/rewind.xml
fi

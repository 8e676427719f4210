#!/bin/sh
# Makes sure that the system has what one job needs, installing it with apt or
# dnf if not. Exits 1, saying what is missing, where it cannot.
#
#   deps.sh window    a C compiler and the X11 and OpenGL headers
#   deps.sh display   Xvfb, xdotool and a software OpenGL, to test the window
#   deps.sh browser   Chromium, to test the HTML pages
#   deps.sh python    flake8 and mypy, to check the Python source, and debugpy for the probe's test
#   deps.sh parallel  GNU parallel, to test the recipe for shards
#   deps.sh sandbox   bubblewrap, to run other people's programs safely
set -u

case ${1:-} in
window)
	what="a C compiler and the X11 and OpenGL headers"
	apt="gcc libc6-dev pkg-config libgl1-mesa-dev libx11-dev libxcursor-dev libxrandr-dev libxinerama-dev libxi-dev libxxf86vm-dev"
	dnf="gcc pkgconf-pkg-config mesa-libGL-devel libX11-devel libXcursor-devel libXrandr-devel libXinerama-devel libXi-devel libXxf86vm-devel"
	present() {
		headers=stdlib.h
		if [ "$(uname)" != Darwin ]; then
			command -v pkg-config || return 1
			headers="GL/glx.h X11/Xcursor/Xcursor.h X11/extensions/Xrandr.h X11/extensions/Xinerama.h
				X11/extensions/XInput2.h X11/extensions/xf86vmode.h"
		fi
		# shellcheck disable=SC2086 # One line for each word.
		printf '#include <%s>\n' $headers | $(go env CC) -E -x c -
	}
	;;
display)
	what="Xvfb and xdotool"
	apt="xvfb xdotool libgl1-mesa-dri"
	dnf="xorg-x11-server-Xvfb xdotool mesa-dri-drivers"
	present() { command -v Xvfb && command -v xdotool; }
	;;
browser)
	what="Chromium"
	apt="chromium"
	dnf="chromium"
	present() { command -v chromium || command -v chromium-browser || command -v google-chrome; }
	;;
python)
	what="flake8, mypy and debugpy"
	apt="flake8 mypy python3-debugpy"
	dnf="python3-flake8 python3-mypy python3-debugpy"
	present() { command -v flake8 && command -v mypy && /usr/bin/python3 -c 'import debugpy'; }
	;;
parallel)
	what="GNU parallel"
	apt="parallel"
	dnf="parallel"
	present() { parallel --version | grep "GNU parallel"; }
	;;
sandbox)
	what="bubblewrap"
	apt="bubblewrap"
	dnf="bubblewrap"
	present() { command -v bwrap; }
	;;
*)
	echo "usage: deps.sh sandbox|window|display|browser|python|parallel" >&2
	exit 2
	;;
esac

present >/dev/null 2>&1 && exit 0

sudo=
if [ "$(id -u)" != 0 ]; then
	sudo=sudo
	[ -t 0 ] || sudo="sudo -n" # Nobody is there to type a password.
fi
if command -v apt-get >/dev/null; then
	hint="sudo apt-get install $apt"
	echo "Installing $what: $apt" >&2
	$sudo apt-get update -qq
	# shellcheck disable=SC2086
	$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $apt >/dev/null
elif command -v dnf >/dev/null; then
	hint="sudo dnf install $dnf"
	echo "Installing $what: $dnf" >&2
	# shellcheck disable=SC2086
	$sudo dnf install -y -q $dnf
elif [ "$(uname)" = Darwin ] && [ "$1" = window ]; then
	hint="xcode-select --install"
else
	hint="your package manager (on Debian they are: $apt)"
fi

present >/dev/null 2>&1 && exit 0
echo "Missing: $what. Get them with: $hint" >&2
exit 1

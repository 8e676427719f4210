#!/bin/sh
# Makes a Debian package of the programs in one folder, which were built for this machine.
# DEBFULLNAME and DEBEMAIL name its maintainer.
#
#   deb.sh FOLDER VERSION OUTPUT-FOLDER
set -eu
cd "$(dirname "$0")/.."
from=$1 output=$3
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
umask 022

# A Debian version begins with a digit, which a bare commit name need not. A hyphen
# would make its last part a Debian revision.
case $2 in
v[0-9]*) version=${2#v} ;;
*) version=0~$2 ;;
esac
version=$(printf %s "$version" | tr - +)
architecture=$(dpkg --print-architecture)
maintainer="${DEBFULLNAME:-The Rewind authors} <${DEBEMAIL:-authors@rewind.invalid}>"

root=$work/debian/rewind
doc=$root/usr/share/doc/rewind
scripts/stage.sh "$from" "$root/usr"
mv "$root/usr/share/zsh/site-functions" "$root/usr/share/zsh/vendor-completions"
mv "$doc/LICENSE" "$doc/copyright"
gzip -9n "$root"/usr/share/man/man1/*.1
mkdir "$root/DEBIAN"
printf 'rewind (%s) unstable; urgency=medium\n\n  * Package of Rewind %s.\n\n -- %s  %s\n' \
	"$version" "$2" "$maintainer" "$(date -uR -d "@${SOURCE_DATE_EPOCH:-$(date +%s)}")" | gzip -9n >"$doc/changelog.gz"
install -D -m 644 packaging/lintian-overrides "$root/usr/share/lintian/overrides/rewind"

# Only the window is linked with system libraries. It loads some more while it runs.
depends=
if [ -f "$root/usr/bin/rewind-gui" ]; then
	printf 'Source: rewind\n' >"$work/debian/control"
	linked=$(cd "$work" && dpkg-shlibdeps -O "$root/usr/bin/rewind-gui" "$root/usr/bin/zappy_gui")
	depends="${linked#shlibs:Depends=}, libxcursor1, libxi6, libxinerama1, libxrandr2, libxxf86vm1"
fi

size=$(du -sk "$root" | cut -f1)
{
	printf 'Package: rewind\nVersion: %s\nArchitecture: %s\nMaintainer: %s\nInstalled-Size: %s\n' \
		"$version" "$architecture" "$maintainer" "$size"
	[ -z "$depends" ] || printf 'Depends: %s\n' "$depends"
	cat packaging/control
} >"$root/DEBIAN/control"
(cd "$root" && find usr -type f -exec md5sum {} + | sort -k 2 >DEBIAN/md5sums)
dpkg-deb --root-owner-group --build "$root" "$output/rewind_${version}_$architecture.deb" >/dev/null

#!/bin/sh
# Fills dist/ with an archive for each platform and, where dpkg-deb is at hand, a
# Debian package. The window needs cgo, so only this machine's platform has it.
#
#   dist.sh VERSION
set -eu
cd "$(dirname "$0")/.."
version=${1:-0}
host=$(go env GOOS)-$(go env GOARCH)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
rm -rf dist
mkdir dist

for platform in linux-amd64 linux-arm64 darwin-amd64 darwin-arm64; do
	name=rewind-$version-$platform
	echo "building $name"
	mkdir "$work/$platform"
	GOOS=${platform%-*} GOARCH=${platform#*-} CGO_ENABLED=0 go build -trimpath -o "$work/$platform/" \
		-ldflags "-s -w -X example.com/rewind/internal/version.release=$version" \
		./cmd/rewind ./cmd/zappy_server ./cmd/zappy_ai
	if [ "$platform" = "$host" ] && [ -f bin/rewind-gui ]; then
		cp bin/rewind-gui bin/zappy_gui "$work/$platform/"
	fi
	scripts/stage.sh "$work/$platform" "$work/$name"
	tar -C "$work" -czf "dist/$name.tar.gz" "$name"
done

if [ "${host%-*}" = linux ] && [ -d "$work/$host" ] && command -v dpkg-deb >/dev/null; then
	# A Debian version begins with a digit, which a bare commit name need not.
	case $version in
	v[0-9]*) number=${version#v} ;;
	*) number=0~$version ;;
	esac
	root=$work/deb
	scripts/stage.sh "$work/$host" "$root/usr"
	mv "$root/usr/share/zsh/site-functions" "$root/usr/share/zsh/vendor-completions"
	mv "$root/usr/share/doc/rewind/LICENSE" "$root/usr/share/doc/rewind/copyright"
	gzip -9n "$root"/usr/share/man/man1/*.1
	mkdir -m 755 "$root/DEBIAN"
	sed -e "s/@VERSION@/$number/" -e "s/@ARCH@/${host#*-}/" packaging/control >"$root/DEBIAN/control"
	dpkg-deb --root-owner-group --build "$root" "dist/rewind_${number}_${host#*-}.deb" >/dev/null
else
	echo "no Debian package: it takes Linux and dpkg-deb" >&2
fi
ls dist

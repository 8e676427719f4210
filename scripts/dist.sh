#!/bin/sh
# Fills dist/ with an archive for each platform and, where Debian's tools are at hand, a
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
		./cmd/rewind ./cmd/zappy_server ./cmd/zappy_ai ./cmd/gamma
	if [ "$platform" = "$host" ] && [ -f bin/rewind-gui ]; then
		cp bin/rewind-gui bin/zappy_gui "$work/$platform/"
	fi
	scripts/stage.sh "$work/$platform" "$work/$name"
	tar -C "$work" -czf "dist/$name.tar.gz" "$name"
done

if [ "${host%-*}" = linux ] && [ -d "$work/$host" ] && command -v dpkg-shlibdeps >/dev/null; then
	scripts/deb.sh "$work/$host" "$version" dist
else
	echo "no Debian package: it takes Linux and the package dpkg-dev" >&2
fi
ls dist

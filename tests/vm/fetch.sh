#!/bin/sh
# Usage: fetch.sh FOLDER ARCH PACKAGE...
# Unpacks Debian's cloud kernel for ARCH, and the PACKAGEs with all that they need, into FOLDER/ARCH. Nothing is
# installed: apt keeps its state in a folder of its own. Remove FOLDER to move on to newer packages.
set -eu

mkdir -p "${1:?usage: fetch.sh FOLDER ARCH PACKAGE...}"
folder=$(cd "$1" && pwd)
arch=$2
shift 2
root=$folder/$arch
work=$folder/unfinished

apt() {
	tool=$1
	shift
	LC_ALL=C "apt-$tool" -qq -oAPT::Architecture="$arch" -oAPT::Architectures::="$arch" -oDir::State::Lists="$work/lists" \
		-oDir::Cache="$work" -oDir::State::status=/dev/null -oDebug::NoLocking=1 -oAPT::Sandbox::User="$(id -un)" "$@"
}

# Debian 12 offers 6.12 beside its own 6.1; later releases have it, or a newer one, under the plain name.
kernel_package() {
	for series in "6.12-" ""; do
		apt cache depends "linux-image-${series}cloud-$arch" 2>/dev/null | sed -n 's/^ *Depends: //p' |
			grep -m1 '^linux-image-' && return
	done
	echo "apt offers no linux-image-cloud-$arch: the guests need Debian's packages" >&2
	return 1
}

# Several checkouts may share the cache.
exec 9>"$folder/lock"
flock 9
[ "$(cat "$root/packages" 2>/dev/null)" != "$*" ] || exit 0
rm -rf "$work"
mkdir -p "$work/lists/partial" "$work/archives/partial" "$work/root"
trap 'rm -rf "$work"' EXIT

apt get update
kernel=$(kernel_package)
echo "Downloading $kernel and $*"
apt get install --download-only --no-install-recommends "$@"
(cd "$work/archives" && apt get download "$kernel")
for package in "$work"/archives/*.deb; do
	dpkg-deb -x "$package" "$work/root"
done
echo "$*" >"$work/root/packages"
rm -rf "$root"
mv "$work/root" "$root"

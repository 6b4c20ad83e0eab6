#!/bin/sh
# Usage: fetch-peer.sh CACHE [PACKAGE...]
# Leaves Debian's Linux 6.12 source in CACHE/linux-source-6.12 and a perf built from it in CACHE/perf-6.12, and
# installs the PACKAGEs. Whatever is there already is kept. perf is GPL, so CACHE lies outside the checkout.
set -eu

name=linux-source-6.12
mkdir -p "${1:?usage: fetch-peer.sh CACHE [PACKAGE...]}"
cache=$(cd "$1" && pwd)
shift
work=$cache/unfinished

as_root() {
	if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

install_packages() {
	"$(dirname "$0")/install-packages.sh" "$@"
}

fetch_source() {
	install_packages xz-utils
	tarball=/usr/src/$name.tar.xz
	if [ ! -f "$tarball" ]; then
		echo "Downloading $name"
		(cd "$work" && { apt-get download "$name" || { as_root apt-get update -qq && apt-get download "$name"; }; })
		dpkg-deb -x "$work/$name"_*.deb "$work/package"
		tarball=$work/package$tarball
	fi
	echo "Unpacking $tarball"
	tar -xf "$tarball" -C "$work" --no-same-owner "$name/Makefile" "$name/tools" "$name/scripts" "$name/include" \
		"$name/lib" "$name/arch/x86" "$name/arch/arm64" "$name/kernel/bpf"
	rm -rf "${cache:?}/$name"
	mv "$work/$name" "$cache/$name"
}

build_perf() {
	install_packages build-essential flex bison pkg-config python3 libelf-dev libtraceevent-dev
	echo "Building perf 6.12, which takes a few minutes"
	mkdir "$work/objects"
	# The variables and flags of the make that called us are not meant for this one.
	if ! env -i PATH="$PATH" make -C "$cache/$name/tools/perf" O="$work/objects" WERROR=0 NO_LIBPYTHON=1 \
		NO_LIBPERL=1 NO_SLANG=1 NO_JVMTI=1 BUILD_BPF_SKEL=0 NO_LIBLLVM=1 NO_SHELLCHECK=1 PYTHON=python3 \
		>"$cache/build.log" 2>&1; then
		tail -n 20 "$cache/build.log" >&2
		echo "perf did not build: see $cache/build.log" >&2
		exit 1
	fi
	mv "$work/objects/perf" "$cache/perf-6.12"
}

# Several checkouts may share the cache.
exec 9>"$cache/lock"
flock 9
rm -rf "$work"
mkdir "$work"
trap 'rm -rf "$work"' EXIT

install_packages "$@"
[ -d "$cache/$name/tools/perf" ] || fetch_source
[ -x "$cache/perf-6.12" ] || build_perf

#!/bin/sh
# Usage: fetch-peer.sh CACHE [PACKAGE...]
# For Linux 6.12 and 7.3, leaves Debian's source in CACHE/linux-source-VERSION and a perf built from it in
# CACHE/perf-VERSION, and installs the PACKAGEs. The tables that 7.3's build generates go to CACHE/built-7.3.
# Whatever is there already is kept. perf is GPL, so CACHE lies outside
# the checkout. PEER_MAKE_ARGS is passed to perf's make, such as JOBS=1.
set -eu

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

# The Debian mirror that apt is set up with.
debian_mirror() {
	# shellcheck disable=SC2016 # apt expands it
	apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | head -n 1 | grep .
}

# Downloads a package from a suite that the system need not know, with package lists of its own.
download_from_suite() {
	mirror=$(debian_mirror) || { as_root apt-get update -qq && mirror=$(debian_mirror); }
	mkdir -p lists/partial
	echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $2 main" >sources.list
	private="-oDir::Etc::sourcelist=$PWD/sources.list -oDir::Etc::sourceparts=- -oDir::State::lists=$PWD/lists"
	# shellcheck disable=SC2086 # several options
	apt-get -qq $private -oDir::Cache="$PWD" update && apt-get $private -oDir::Cache="$PWD" download "$1"
}

# Usage: download PACKAGE [SUITE]
download() {
	if [ -n "$2" ]; then
		download_from_suite "$1" "$2"
	else
		apt-get download "$1" || { as_root apt-get update -qq && apt-get download "$1"; }
	fi
}

# Usage: fetch_source VERSION [SUITE]
fetch_source() {
	name=linux-source-$1
	install_packages xz-utils
	tarball=/usr/src/$name.tar.xz
	if [ ! -f "$tarball" ]; then
		echo "Downloading $name"
		(cd "$work" && download "$name" "${2:-}")
		dpkg-deb -x "$work/$name"_*.deb "$work/package"
		tarball=$work/package$tarball
	fi
	echo "Unpacking $tarball"
	tar -xf "$tarball" -C "$work" --no-same-owner "$name/Makefile" "$name/tools" "$name/scripts" "$name/include" \
		"$name/lib" "$name/arch/x86" "$name/arch/arm64" "$name/kernel/bpf"
	rm -rf "${cache:?}/$name"
	mv "$work/$name" "$cache/$name"
}

# Usage: build_perf VERSION [MAKE_ARGUMENT...]
build_perf() {
	version=$1
	shift
	install_packages build-essential flex bison pkg-config python3 libelf-dev libtraceevent-dev
	echo "Building perf $version, which takes a few minutes"
	objects=$work/objects-$version
	mkdir "$objects"
	# The variables and flags of the make that called us are not meant for this one.
	# shellcheck disable=SC2086 # several arguments
	if ! env -i PATH="$PATH" make -C "$cache/linux-source-$version/tools/perf" O="$objects" WERROR=0 \
		NO_LIBPYTHON=1 NO_LIBPERL=1 NO_SLANG=1 NO_JVMTI=1 BUILD_BPF_SKEL=0 NO_LIBLLVM=1 NO_SHELLCHECK=1 \
		PYTHON=python3 ${PEER_MAKE_ARGS:-} "$@" >"$cache/build.log" 2>&1; then
		tail -n 20 "$cache/build.log" >&2
		echo "perf $version did not build: see $cache/build.log" >&2
		exit 1
	fi
	if [ -d "$objects/pmu-events/arch" ]; then
		rm -rf "$cache/built-$version"
		mkdir -p "$cache/built-$version/pmu-events"
		mv "$objects/pmu-events/arch" "$cache/built-$version/pmu-events"
	fi
	mv "$objects/perf" "$cache/perf-$version"
}

# Several checkouts may share the cache.
exec 9>"$cache/lock"
flock 9
rm -rf "$work"
mkdir "$work"
trap 'rm -rf "$work"' EXIT

install_packages "$@"
[ -d "$cache/linux-source-6.12/tools/perf" ] || fetch_source 6.12
[ -x "$cache/perf-6.12" ] || build_perf 6.12
[ -d "$cache/linux-source-7.3/tools/perf" ] || fetch_source 7.3 trixie-backports
if [ ! -x "$cache/perf-7.3" ] || [ ! -d "$cache/built-7.3" ]; then
	build_perf 7.3 NO_LIBBPF=1 NO_RUST=1 NO_LIBDW=1 perf
fi

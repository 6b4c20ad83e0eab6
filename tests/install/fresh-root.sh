#!/bin/sh
# Usage: fresh-root.sh [demo] [test] [package]
# Tries the last commit as a newcomer would, each part in a fresh Debian 12 that has only make and git. Needs root.
# DEBIAN_MIRROR replaces debootstrap's own.
set -eu

if [ "$(id -u)" != 0 ]; then
	echo "fresh-root.sh needs root, for debootstrap and chroot" >&2
	exit 1
fi
[ $# -gt 0 ] || set -- demo test package
for part; do
	case $part in
	demo | test | package) ;;
	*) echo "no part is named $part: there are demo, test and package" >&2 && exit 1 ;;
	esac
done

# Every mount is made in a namespace that ends with its command. This shell never sees one, so it cannot remove
# anything through one.
work=$(mktemp -d)
trap 'rm -rf --one-file-system "$work"' EXIT
trap 'exit 1' INT TERM HUP
privately() {
	unshare --mount --propagation private "$@"
}

# Usage: inside ROOT USER COMMAND
inside() {
	echo "== $2 in the root '$1': $3"
	# shellcheck disable=SC2016 # the inner shell expands these
	privately sh -ec '
		mount --bind "$1" "$1"
		for folder in proc sys dev; do mount --rbind "/$folder" "$1/$folder"; done
		exec chroot "$1" env -i su --login "$2" -c "$3"
	' sh "$work/$1" "$2" "export MAKEFLAGS=-j$(nproc); cd /srv/pmulab && $3" </dev/null
}

make_base() {
	echo "== debootstrap"
	privately debootstrap --variant=minbase --include=make,git bookworm "$work/base" ${DEBIAN_MIRROR:+"$DEBIAN_MIRROR"} \
		>"$work/log" 2>&1 || { tail "$work/log" && exit 1; }
	# How this machine reaches its mirror: a proxy, or a snapshot's old dates.
	apt-config dump | sed -nE '/^Acquire::(https?::|Check-)/p' >"$work/base/etc/apt/apt.conf.d/90host"
	git clone -q "file://$PWD" "$work/base/srv/pmulab"
}

fresh() {
	cp -a "$work/base" "$work/$1"
}

try_demo() {
	fresh demo && inside demo root 'make -s setup demo'
}

try_test() {
	fresh test || return
	inside test root 'make -s setup test'
	as_root=$?
	inside test root 'useradd --create-home newcomer && chown -R newcomer: .' &&
		inside test newcomer 'make -s setup test' && return $as_root
}

# The package is installed where nothing was built, so that it must name all that it needs.
try_package() {
	fresh builder && fresh user &&
		inside builder root 'make -s deb' &&
		cp "$work"/builder/srv/pmulab/build/deb/*.deb tests/install/installed.sh tests/install/examples.sh "$work/user/tmp" &&
		inside user root 'rm -r /srv/pmulab/* && apt-get update -qq &&
			apt-get install -qq --no-install-recommends /tmp/pmulab_*.deb >/dev/null && pmulab --version &&
			apt-get install -qq --no-install-recommends linux-perf >/dev/null && /tmp/installed.sh /usr perf' &&
		inside user root 'apt-get install -qq --no-install-recommends /tmp/libpmulab1_*.deb /tmp/libpmulab-dev_*.deb \
			g++ pkgconf python3 >/dev/null && /tmp/examples.sh /usr' &&
		inside user root '! find /etc/systemd -name "pmulab*" | grep . && dpkg --purge pmulab'
}

make_base
failed=
for part; do
	"try_$part" || failed="$failed $part"
done
echo "== failed:${failed:- none}"
[ -z "$failed" ]

#!/bin/sh
# Installs the last commit from a clone, with a distribution's usual flags, deletes the clone, and uses what is left.
set -eu

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

git clone -q "file://$PWD" "$work/clone"
env -u MAKEFLAGS -u BUILD -u DESTDIR make -s -j"$(nproc)" -C "$work/clone" install PREFIX="$work/prefix" \
	CFLAGS='-O2 -fstack-protector-strong' CPPFLAGS=-D_FORTIFY_SOURCE=2 LDFLAGS=-Wl,-z,now >/dev/null
rm -rf "$work/clone"

for file in bin/pmulab lib/pmulab/libpmulab-preload.so; do
	for sign in __stack_chk_fail 'printf_chk' BIND_NOW; do
		readelf -W --dynamic --dyn-syms "$work/prefix/$file" | grep -q "$sign" ||
			{ echo "not ok - $file shows no $sign: a compiler flag was lost" && exit 1; }
	done
done
tests/install/installed.sh "$work/prefix" "$PERF_6_12"

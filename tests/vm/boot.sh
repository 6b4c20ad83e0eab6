#!/bin/sh
# Usage: boot.sh GUEST CACHE BUILD COMMAND
# Runs a shell command in a guest that has no network and no disk, and prints the guest's console. Succeeds only if the
# command does. `make vm-test` fills CACHE and BUILD.
set -eu

guest=${1:?usage: boot.sh GUEST CACHE BUILD COMMAND}
case $guest in
x86) arch=amd64 ;;
arm64 | big-little) arch=arm64 ;;
*) echo "no guest is named $guest: there are x86, arm64 and big-little" >&2 && exit 1 ;;
esac
here=$(dirname "$0")
root=$2/$arch
built=$3/vm/$arch
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
image=$work/image

unpacked() {
	find -L "$root/bin" "$root/lib" "$root/usr/bin" "$root/usr/lib" -name "$1" -type f 2>/dev/null | head -n 1 | grep . ||
		{ echo "$1 is not in $root" >&2 && return 1; }
}

add_libraries_of() {
	for library in $(readelf -d "$1" | sed -n 's/.*(NEEDED).*\[\(.*\)\]/\1/p'); do
		if [ ! -f "$image/lib/$library" ]; then
			cp "$(unpacked "$library")" "$image/lib/$library"
			add_libraries_of "$image/lib/$library"
		fi
	done
}

make_image() {
	mkdir -p "$image/bin" "$image/lib"
	ln -s lib "$image/lib64"
	cp "$(unpacked busybox)" "$built/pmulab" "$built"/tests/*/*_test "$built"/tests/vm/programs/* "$image/bin"
	if [ "$arch" = amd64 ]; then
		for module in intel-uncore intel-cstate; do
			xz -dcf "$(unpacked "$module.ko*")" >"$image/$module.ko"
		done
	else
		cp "$(unpacked perf)" "$image/bin"
	fi
	for program in "$image"/bin/*; do
		add_libraries_of "$program"
	done
	install "$here/init.sh" "$image/init"
	install "$here/steps.sh" "$image/bin/steps"
	printf '%s\n' "$1" >"$image/command"
	chmod -R a+rX "$image"
	(cd "$image" && find . | cpio -o -H newc -R 0:0 --quiet) >"$work/image.cpio"
}

# One thread runs all the CPUs: with several, x86 Linux now and then dies while it patches its own code.
qemu() {
	system=$1 console=$2
	shift 2
	timeout --foreground 600 "qemu-system-$system" -accel tcg,thread=single -nic none -nodefaults -display none \
		-serial stdio -no-reboot -kernel "$root"/boot/vmlinuz-* -initrd "$work/image.cpio" \
		-append "console=$console loglevel=1 panic=-1 mitigations=off cryptomgr.notests" "$@" </dev/null
}

# Intel's uncore drivers do not load under a hypervisor, so the guest is not told of one.
boot_x86() {
	qemu x86_64 ttyS0 -M q35 -cpu Skylake-Server,-hypervisor,check=off -m 1G -smp 16,sockets=2,dies=2,cores=2,threads=2 \
		-object memory-backend-ram,id=m0,size=512M -numa node,nodeid=0,memdev=m0 -numa cpu,node-id=0,socket-id=0 \
		-object memory-backend-ram,id=m1,size=512M -numa node,nodeid=1,memdev=m1 -numa cpu,node-id=1,socket-id=1
}

# With -icount a nanosecond of the guest is one instruction, and idle time is skipped, however busy the host is.
boot_arm() {
	qemu aarch64 ttyAMA0 -M virt -cpu cortex-a57 -m 512M -icount shift=0,sleep=off "$@"
}

# The device tree splits the one PMU in two. Their interrupts lead nowhere, so a counter must not wrap unread.
boot_big_little() {
	cpus=4,sockets=1,clusters=2,cores=2
	boot_arm -smp $cpus -M dumpdtb="$work/plain.dtb" 2>/dev/null
	{ dtc -q -O dts "$work/plain.dtb" && cat "$here/big-little.dts"; } | dtc -q -O dtb >"$work/split.dtb"
	boot_arm -smp $cpus -dtb "$work/split.dtb"
}

make_image "$4"
case $guest in
x86) boot_x86 ;;
arm64) boot_arm -smp 1 ;;
big-little) boot_big_little ;;
esac | stdbuf -oL tr -d '\r' | tee "$work/console"
grep -qx 'DONE status=0' "$work/console"

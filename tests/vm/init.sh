#!/bin/busybox sh
# shellcheck shell=dash
# A guest's first process. Its last line is the verdict: QEMU's exit status says nothing.
/bin/busybox --install -s /bin
export PATH=/bin PMULAB_CONTRACT_VM=1
mkdir -p /proc /sys /tmp /etc /captured
chmod 1777 /tmp
mount -t proc proc /proc
mount -t sysfs sysfs /sys
mount -t devtmpfs dev /dev
mount -t tracefs tracefs /sys/kernel/tracing
mount -t cgroup2 cgroup /sys/fs/cgroup
# Until some controller is enabled, the kernel counts in no cgroup.
echo +pids >/sys/fs/cgroup/cgroup.subtree_control
echo 'nobody:x:65534:65534::/tmp:/bin/sh' >/etc/passwd
for module in /*.ko; do
	[ ! -f "$module" ] || insmod "$module"
done

echo "Linux $(uname -r)"
sh /command </dev/null
echo "DONE status=$?"
poweroff -f

/* guest_test GUEST: pmulab on the machine that boot.sh makes under that name. */
#include "vm/guest.h"

#include <stdio.h>

int main(int argc, char **argv)
{
	const char *guest = argc == 2 && text_same(getenv("PMULAB_CONTRACT_VM"), "1") ? argv[1] : "";
	if (text_equal(guest, "x86")) {
		add_topology_tests();
		add_cgroup_tests();
		add_paranoid_tests();
		add_hotplug_tests();
	} else if (text_equal(guest, "arm64")) {
		add_counter_tests();
		add_region_tests();
	} else if (text_equal(guest, "big-little")) {
		add_hybrid_tests();
		add_hybrid_region_tests();
	} else {
		fputs("These tests take CPUs offline and change sysctls, so only `make vm-test` runs them.\n", stderr);
		return 1;
	}
	return run_added_tests(guest);
}

/* Cgroups on the x86 guest. */
#include "vm/guest.h"

#define IN_EACH "mark 0:1; join a; mark 1:20; join a/inner; mark 9:300; join b; mark 15:4000"

static const struct cgroup_case {
	const char *name, *args, *steps, *rows;
} cases[] = {
	{ "a cgroup holds those below it", "-a -G a", IN_EACH, "a=320" },
	{ "the root holds all", "-a -G /", IN_EACH, "/=4321" },
	{ "a cgroup that never leaves a CPU", "-a -G /", "mark 2:1 11:20", "/=21" },
	{ "each of a list", "-a --for-each-cgroup a,a/inner,b", IN_EACH, "a=320 a/inner=300 b=4000" },
	{ "a cgroup per socket", "-a --per-socket -G a", IN_EACH, "S0/8/a=20 S1/8/a=300" },
	{ "a cgroup on some CPUs", "-C 8-15 -G a", IN_EACH, "a=300" },
	{ "a cgroup in which nothing ran", "-a --for-each-cgroup a,b", "join b; mark 3:7", "a=- b=7" },
	{ "a cgroup that is made during the run", "-a --for-each-cgroup '^b.*'",
	  "join b; mark 3:1; join /; new_cgroup b2; join b2; mark 4:20 12:300", "b=1 b2=320" },
	{ "a cgroup that is removed during the run", "-a --for-each-cgroup '^b.*'",
	  "join b; mark 3:5; join /; rmdir /sys/fs/cgroup/b; sleep 0.2", "b=5" },
};

static void remove_cgroups(void *unused UNUSED)
{
	guest_shell("cd /sys/fs/cgroup; rmdir a/inner a b*");
}

static void marks_go_to_their_cgroup(void **state)
{
	const struct cgroup_case *row = *state;
	pool_defer(test_pool(), remove_cgroups, NULL);
	struct shell_result made = guest_shell("cd /sys/fs/cgroup; mkdir a a/inner b");
	assert_status(made, 0);
	struct printed printed = guest_stat("-e " MARKS " %s steps '%s'", row->args, row->steps);
	assert_rows(&printed, row->rows);
}

void add_cgroup_tests(void)
{
	ADD_TABLE(marks_go_to_their_cgroup, cases);
}

#include "engine/machine/cgroup.h"
#include "support/events.h"
#include "support/test.h"

#include <errno.h>

#define VERSION_2 "none /cg cgroup2 rw 0 0"

static struct sysfs *machine_of(const char *mounts)
{
	struct sysfs *sysfs = sysfs_new();
	sysfs_put(sysfs, mounts, "/proc/mounts");
	sysfs_put_all(sysfs, "/cg", "web.procs=; web/front/procs=; web-2/procs=; db/procs=");
	return sysfs;
}

static const struct mount_row {
	const char *name, *mounts, *root;
} mount_rows[] = {
	{ "version 2", "proc /proc proc rw 0 0\n" VERSION_2, "/cg" },
	{ "version 1 comes first", VERSION_2 "\nc /cpu cgroup rw,cpu 0 0\nc /v1 cgroup rw,perf_event 0 0", "/v1" },
	{ "a space in the path", "short\nnone /my\\040cg cgroup2 rw 0 0", "/my cg" },
	{ "none", "c /cpu cgroup rw,name=perf_event 0 0", NULL },
};

static void finds_the_mount(void **state)
{
	const struct mount_row *row = *state;
	struct machine *machine = machine_of(row->mounts)->machine;
	struct handle handle;
	struct error err;
	assert_false(cgroup_open(machine, "absent", &handle, &err));
	assert_true(text_same(machine->cgroup_root, row->root));
	assert_contains(err.what, row->root ? "cannot find the cgroup 'absent'" : "no cgroup file system");
}

static void opens_by_any_spelling(void **state UNUSED)
{
	static const char *const names[] = { "/", "web", "/web/", "web//front" };
	struct sysfs *sysfs = machine_of(VERSION_2);
	struct handle handle;
	struct error err;
	array_each (name, names)
		assert_ok(cgroup_open(sysfs->machine, *name, &handle, &err), &err);
	assert_false(cgroup_open(sysfs->machine, "web.procs", &handle, &err));
	assert_int_equal(err.cause, ENOENT);
	sysfs_fail(sysfs, "/cg/db", EACCES);
	assert_false(cgroup_open(sysfs->machine, "db", &handle, &err));
	assert_int_equal(err.cause, EACCES);
}

static const char *expand(struct sysfs *sysfs, const char *list, bool must_match, bool watch)
{
	string_vec names = { 0 };
	cgroup_list cgroups = { 0 };
	struct error err;
	if (!cgroup_expand(sysfs->machine, list, must_match, watch, test_pool(), &cgroups, &err))
		return pool_strdup(test_pool(), err.what);
	vec_each (cgroup, &cgroups)
		vec_add(test_pool(), &names, cgroup->name);
	return text_join(test_pool(), names.at, names.n, " ");
}

static const struct list_row {
	const char *name, *list, *want;
} list_rows[] = {
	{ "names keep their order, each once", "web,/,,db,/web/", "web / db" },
	{ "matches are sorted, each once", "^web,,^d,front$", "db web web-2 web/front" },
	{ "the root matches too", ".*", " db web web-2 web/front" },
	{ "patterns are basic", "web|db", "no cgroup matches 'web|db'" },
	{ "each pattern must match", "^db,^x", "no cgroup matches '^x'" },
	{ "no name at all", ",", "--for-each-cgroup needs the name of a cgroup" },
};

static void expands_as_listed(void **state)
{
	const struct list_row *row = *state;
	struct sysfs *sysfs = machine_of(VERSION_2);
	assert_string_equal(expand(sysfs, row->list, true, false), row->want);
	for (size_t read = 1; read <= sysfs->n_reads; read++) {
		struct sysfs *failing = machine_of(VERSION_2);
		failing->fail_at = read;
		assert_non_null(text_after(expand(failing, row->list, true, false), "cannot "));
	}
}

static void a_broken_pattern_is_named(void **state UNUSED)
{
	assert_contains(expand(machine_of(VERSION_2), "[web", true, false), "'[web' is not a regular expression");
}

static void watches_every_folder(void **state UNUSED)
{
	struct sysfs *sysfs = machine_of(VERSION_2);
	assert_string_equal(expand(sysfs, "^later", false, true), "");
	assert_int_equal(sysfs->n_watched, 5);
	assert_string_equal(sysfs_notes(sysfs), "");
	sysfs->watch_result = -ENOSPC;
	assert_string_equal(expand(sysfs, "^db", false, true), "db");
	assert_contains(sysfs_notes(sysfs), "new cgroups may be missed");
}

static void watches_a_name(void **state UNUSED)
{
	struct sysfs *sysfs = machine_of(VERSION_2);
	assert_null(cgroup_watch(machine_of("")->machine, "web", test_pool()));
	assert_null(cgroup_watch(sysfs->machine, "/", test_pool()));
	assert_string_equal(cgroup_watch(sysfs->machine, "web//front/", test_pool()), "/cg/web/front");
	assert_int_equal(sysfs->n_watched, 1);
	sysfs->watch_result = -ENOENT; /* which opening it will report */
	cgroup_watch(sysfs->machine, "absent/child", test_pool());
	assert_string_equal(sysfs_notes(sysfs), "");
	sysfs->watch_result = -EMFILE;
	cgroup_watch(sysfs->machine, "db", test_pool());
	assert_contains(sysfs_notes(sysfs), "would not be counted again");
}

int main(void)
{
	ADD_TABLE(finds_the_mount, mount_rows);
	ADD_TEST(opens_by_any_spelling);
	ADD_TABLE(expands_as_listed, list_rows);
	ADD_TEST(a_broken_pattern_is_named);
	ADD_TEST(watches_every_folder);
	ADD_TEST(watches_a_name);
	return run_added_tests("cgroup");
}

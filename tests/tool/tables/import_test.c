#include "base/file.h"
#include "engine/event/tables/tables.h"
#include "support/test.h"
#include "tool/tables/import.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define SAMPLES "tests/data/tables"
/* What an import from perf stored in the first release, which must always load. */
#define STORED "tests/data/tables-from-perf"
#define ROOT "linux/tools/perf/pmu-events/arch"

static const char *folder;
static struct notes notes;
static struct error err;
static struct tables_import import;

/* Runs a script in a new folder that has the samples in ROOT. */
static void prepare(const char *script)
{
	folder = test_folder();
	const char *command = pool_printf(
		test_pool(), "set -e; mkdir -p '%s/" ROOT "'; cp -r " SAMPLES "/. '%s/" ROOT "'; cd '%s'; %s", folder,
		folder, folder, script);
	assert_int_equal(system(command), 0);
}

static const char *in_folder(const char *name)
{
	return pool_printf(test_pool(), "%s/%s", folder, name);
}

static bool import_from(const char *source)
{
	notes = (struct notes){ .pool = test_pool() };
	import = (struct tables_import){
		source, in_folder("data/pmulab/tables"), { "x86", "GenuineIntel-6-55-4" }, &notes
	};
	bool done = tables_import(test_pool(), &import, &err);
	assert_int_not_equal(access(in_folder("data/pmulab/tables.import"), F_OK), 0);
	return done;
}

static const char *terms_in(const char *tables_folder, const char *name)
{
	struct tables *tables = tables_of_kinds(test_pool(), &tables_folder, 1, "x86",
						&(struct core_kind){ .cpuid = "GenuineIntel-6-55-4" }, 1, &notes);
	vendor_events found = { 0 };
	assert_ok(tables_find_events(tables, name, &found, &err), &err);
	return found.n ? found.at[0]->terms : "none";
}

static const char *all_notes(void)
{
	return test_notes(&notes);
}

static const struct source_row {
	const char *name, *script, *source, *note;
} source_rows[] = {
	{ "a kernel's top folder", "mkdir linux/arch", "linux//" },
	{ "its tools", ":", "linux/tools" },
	{ "its perf", ":", "linux/tools/perf" },
	{ "its pmu-events", ":", "linux/tools/perf/pmu-events" },
	{ "the tables themselves", ":", ROOT },
	{ "a compressed tarball", "mkdir -p a/b; echo x >a/b/mapfile.csv; tar -czf './a b.tgz' a linux", "a b.tgz" },
	{ "a tarball of the tables alone", "tar -cf t.tar -C " ROOT " .", "t.tar" },
	{ "an executable tarball", "tar -cf t.tar linux; chmod +x t.tar", "t.tar" },
	{ "a bad entry", "echo '[{\"EventName\":\"e\",\"UMask\":\"x\"}]' >" ROOT "/x86/zen/a.json", "linux",
	  ROOT "/x86/zen/a.json: entry 1 (e) is left out" },
	{ "a member that climbs out",
	  "tar -cf t.tar linux; echo [] >f; tar -rPf t.tar --transform 's|^f|" ROOT "/x86/../../../../../out.json|' f",
	  "t.tar", "out.json is left out for its name" },
	{ "a member with an absolute name",
	  "tar -cf t.tar linux; echo [] >out.json; tar -rPf t.tar $PWD/out.json; rm out.json", "t.tar" },
	{ "a member below a link",
	  "ln -s $PWD " ROOT "/x86/link.json; tar -cf t.tar linux; echo [] >f; "
	  "tar -rf t.tar --transform 's|^f|" ROOT "/x86/link.json/out.json|' f",
	  "t.tar" },
};

static void imports_source(void **state)
{
	const struct source_row *row = *state;
	prepare(row->script);
	assert_ok(import_from(in_folder(row->source)), &err);
	assert_contains(all_notes(), row->note ? row->note : "");
	assert_int_equal(notes.lines.n, row->note != NULL);
	assert_false(import.replaced);
	assert_int_equal(import.n_models, 7);
	assert_int_equal(import.n_events, 10 + 6 + 2 + 3 + 1 + 1 + 1);
	assert_int_equal(import.n_metrics, 3 + 2 + 1 + 1);
	assert_string_equal(terms_in(import.destination, "uops.old"), "event=0xe,umask=0x2");
	assert_string_equal(test_read(in_folder("data/pmulab/tables/arm64/acme/soc/sys/ddr.json")),
			    test_read(SAMPLES "/arm64/acme/soc/sys/ddr.json"));
	assert_int_not_equal(access(in_folder("out.json"), F_OK), 0);
}

#define WITH_EXTRAS                                                                                            \
	"mkdir -p " ROOT "/common/common; "                                                                    \
	"echo '[{\"MetricName\":\"everywhere\",\"MetricExpr\":\"1\"}]' >" ROOT "/common/common/metrics.json; " \
	"echo '{\"lpm\":\"Generated\"}' >" ROOT "/x86/server/extra-metricgroups.json; "

static const struct source_row newer_rows[] = {
	{ "the folder common and generated files, from a folder", WITH_EXTRAS ":", "linux/tools/perf" },
	{ "and from a tarball", WITH_EXTRAS "tar -cf t.tar linux", "t.tar" },
};

static void imports_what_7_3_adds(void **state)
{
	const struct source_row *row = *state;
	const metric_definitions *metrics;
	const char *description;
	prepare(row->script);
	assert_ok(import_from(in_folder(row->source)), &err);
	struct tables *tables = tables_of_kinds(test_pool(), &import.destination, 1, "x86",
						&(struct core_kind){ .cpuid = "GenuineIntel-6-55-4" }, 1, &notes);
	assert_ok(tables_all_metrics(tables, &metrics, &err) &&
			  tables_group_description(tables, "lpm", &description, &err),
		  &err);
	assert_string_equal(vec_last(metrics)->name, "everywhere");
	assert_true(vec_last(metrics)->common);
	assert_string_equal(description, "Generated");
	assert_string_equal(all_notes(), "");
}

#define PERF(body) "printf '#!/bin/sh\\n%s\\n' '" body "' >perf; chmod +x perf"

static const struct source_row refusal_rows[] = {
	{ "no such file", ":", "gone", "cannot read" },
	{ "a folder without tables", ":", "data", "data is not tools/perf/pmu-events/arch" },
	{ "an empty file", "touch t.tar", "t.tar", "t.tar is empty" },
	{ "a pipe", "mkfifo t.tar", "t.tar", "neither a file nor a folder" },
	{ "a Debian package", "echo '!<arch>' >a.deb", "a.deb", "a.deb is a package" },
	{ "no tarball", "seq 9999 >t.tar", "t.tar", "does not look like a tar archive" },
	{ "a tarball cut short", "tar -czf whole linux; head -c -20 whole >t.tgz", "t.tgz", "cannot take tables from" },
	{ "a tarball whose mapfile is a link", "mkdir a; ln -s x a/mapfile.csv; touch a/b.json; tar -cf t.tar a",
	  "t.tar", "holds no mapfile.csv" },
	{ "a broken file", "echo '[}' >" ROOT "/x86/zen/a.json", "linux", ROOT "/x86/zen/a.json:1:2: bad JSON" },
	{ "a broken member", "echo '[}' >" ROOT "/x86/zen/a.json; tar -cf t.tar linux", "t.tar",
	  "t.tar:" ROOT "/x86/zen/a.json:1:2" },
	{ "too many objects", "yes {}, | head -500001 >" ROOT "/x86/zen/a.json", "linux",
	  "a.json: more than the limit of 500000 objects" },
	{ "too many values", "yes 1, | head -4000001 >" ROOT "/x86/zen/a.json", "linux",
	  "a.json: more than the limit of 4000000 values" },
	{ "UTF-16", "printf '[\\0]\\0' >" ROOT "/x86/zen/a.json", "linux", "a.json: not UTF-8 text" },
	{ "a link to nothing", "ln -s gone " ROOT "/x86/zen/a.json", "linux", "cannot read" },
	{ "a missing model", "rm -r " ROOT "/x86/zen", "linux", "cannot open the folder" },
	{ "a model outside", "echo A,v1,../..,core >" ROOT "/x86/mapfile.csv", "linux", "is not a folder below it" },
	{ "nothing but a heading", "mkdir -p t/x86; echo A,B,C,D >t/x86/mapfile.csv", "t", "holds no event or metric" },
	{ "perf 6.1", PERF("echo \"  Error: unknown switch j\" >&2; exit 129"), "perf", "perf 6.1 and older lack" },
	{ "a perf that fails", PERF("echo []; echo oh >&2; exit 3"), "perf", "ended with status 3: oh" },
	{ "a perf that is killed", PERF("kill $$"), "perf", "ended with status 143" },
	{ "a perf that prints no JSON", PERF("echo hello"), "perf", "list -j`:1:1: bad JSON" },
	{ "a perf with no PMU", PERF("echo []"), "perf", "lists no vendor events" },
	{ "a perf that may not run", "echo '#!/bin/sh' >perf", "perf", "cannot run" },
};

static void refuses_and_keeps_the_old_tables(void **state)
{
	const struct source_row *row = *state;
	prepare(row->script);
	assert_ok(import_from(STORED), &err);
	assert_false(import_from(in_folder(row->source)));
	assert_contains(err.what, row->note);
	assert_string_equal(terms_in(import.destination, "loads"), "event=0xd0,umask=0x81");
}

static void write_perf(const char *list)
{
	test_write(folder, "bin/list.json", list);
	assert_int_equal(chmod(test_write(folder, "bin/perf_x",
					  "#!/bin/sh\n[ \"$*\" = 'list -j --deprecated' ] && "
					  "cat \"${0%/*}/list.json\"\n"),
			       0700),
			 0);
}

static void imports_what_perf_lists(void **state UNUSED)
{
	prepare(":");
	assert_ok(import_from(SAMPLES), &err);
	write_perf(test_read(STORED "/list.json"));
	setenv("PATH", pool_printf(test_pool(), "%s:%s", in_folder("bin"), getenv("PATH")), true);
	assert_ok(import_from("perf_x"), &err);
	assert_true(import.replaced);
	assert_int_equal(import.n_events, 2);
	assert_int_equal(import.n_metrics, 2);
	assert_string_equal(terms_in(import.destination, "uops.old"), "none");
	static const char *const names[] = { "mapfile.csv", "from-perf/events.json", "from-perf/metrics.json" };
	array_each (name, names)
		assert_string_equal(test_read(pool_printf(test_pool(), "%s/x86/%s", import.destination, *name)),
				    test_read(pool_printf(test_pool(), STORED "/x86/%s", *name)));
}

static void leaves_out_what_is_built_in(void **state UNUSED)
{
	prepare(":");
	write_perf(
		"[{\"Topic\": \"tool\", \"EventName\": \"smt_on\", \"Encoding\": \"tool/config=0xb/\"},"
		" {\"Topic\": \"legacy\", \"EventName\": \"cycles\", \"Encoding\": \"cpu/legacy-hardware-config=0/\"},"
		" {\"Topic\": \"cache\", \"EventName\": \"hits\", \"Encoding\": \"cpu/event=0x1/\"}]");
	assert_ok(import_from(in_folder("bin/perf_x")), &err);
	assert_int_equal(import.n_events, 1);
	assert_string_equal(terms_in(import.destination, "hits"), "event=0x1");
}

static void leaves_out_metrics_of_an_unknown_kind_of_core(void **state UNUSED)
{
	prepare(":");
	write_perf("[{\"EventName\": \"e\", \"Topic\": \"t\", \"Encoding\": \"cpu_atom/event=1,period=9/\"},"
		   "{\"MetricName\": \"m\", \"MetricExpr\": \"e\"},"
		   "{\"MetricName\": \"n\", \"MetricExpr\": \"e\", \"Unit\": \"cpu_atom\"}]");
	assert_ok(import_from(in_folder("bin/perf_x")), &err);
	assert_contains(all_notes(), "which kind of core");
	assert_int_equal(import.n_metrics, 1);
	assert_string_equal(terms_in(import.destination, "e"), "event=1");
}

static void replaces_a_link_and_clears_up_after_a_killed_import(void **state UNUSED)
{
	prepare("mkdir -p data/pmulab/tables.import/tables/x; ln -s $PWD/" ROOT " data/pmulab/tables");
	assert_ok(import_from(STORED), &err);
	assert_string_equal(terms_in(import.destination, "uops.old"), "none");
	assert_string_equal(terms_in(in_folder(ROOT), "uops.old"), "event=0xe,umask=0x2");
}

static void imports_one_at_a_time(void **state UNUSED)
{
	prepare("mkdir -p data/pmulab");
	assert_int_equal(flock(file_open(test_pool(), in_folder("data/pmulab/tables.lock"), O_RDWR | O_CREAT), LOCK_EX),
			 0);
	assert_false(import_from(SAMPLES));
	assert_contains(err.what, "another import");
}

static void names_a_destination_that_cannot_be_made(void **state UNUSED)
{
	prepare("touch data");
	assert_false(import_from(SAMPLES));
	assert_contains(err.what, "cannot create");
}

int main(void)
{
	ADD_TABLE(imports_source, source_rows);
	ADD_TABLE(imports_what_7_3_adds, newer_rows);
	ADD_TEST(leaves_out_what_is_built_in);
	ADD_TABLE(refuses_and_keeps_the_old_tables, refusal_rows);
	ADD_TEST(imports_what_perf_lists);
	ADD_TEST(leaves_out_metrics_of_an_unknown_kind_of_core);
	ADD_TEST(replaces_a_link_and_clears_up_after_a_killed_import);
	ADD_TEST(imports_one_at_a_time);
	ADD_TEST(names_a_destination_that_cannot_be_made);
	return run_added_tests("tables_import");
}

#include "engine/event/tables/tables.h"
#include "support/test.h"

#include <sys/stat.h>
#include <unistd.h>

#define SERVER "GenuineIntel-6-55-4"
#define ARM "0x00000000410fd490"
#define MAPFILE_ROW "GenuineIntel-6-55,v1,model,core\n"
#define MAPFILE "CPUID,Version,Folder,Type\n" MAPFILE_ROW

static const char *const samples = "tests/data/tables";
static struct notes notes;
static struct error err;

static struct tables *open_tables(const char *folder, const char *arch, const char *cpuid)
{
	notes = (struct notes){ .pool = test_pool() };
	return tables_of_kinds(test_pool(), &folder, 1, arch, &(struct core_kind){ .cpuid = cpuid }, 1, &notes);
}

static const char *folder_with(const char *mapfile, const char *topic)
{
	const char *folder = pool_printf(test_pool(), "%s/odd [name]*", test_folder());
	assert_int_equal(mkdir(folder, 0700), 0);
	test_write(folder, "x86/mapfile.csv", mapfile);
	test_write(folder, "x86/model/a.json", topic);
	return folder;
}

/* Each event of that name as "PMU/TERMS/", or what went wrong. */
static const char *look_up(struct tables *tables, const char *name)
{
	vendor_events found = { 0 };
	if (!tables_find_events(tables, name, &found, &err))
		return err.what;
	struct buffer out = { .pool = test_pool() };
	vec_each (event, &found)
		buffer_printf(&out, "%s%s/%s/", out.length ? " " : "", (*event)->pmu ? (*event)->pmu : "",
			      (*event)->terms);
	return buffer_text(&out);
}

static const char *all_notes(void)
{
	return test_notes(&notes);
}

static const struct lookup_row {
	const char *name, *arch, *cpuid, *event, *want;
} lookup_rows[] = {
	{ "a name in another case", "x86", SERVER, "mem_load_retired.L3_miss", "/event=0xd1,umask=0x20/" },
	{ "part of a name", "x86", SERVER, "mem_load_retired", "" },
	{ "a metric is no event", "x86", SERVER, "thread_ipc", "" },
	{ "fixed instructions", "x86", SERVER, "inst_retired.any", "/event=0xc0/" },
	{ "fixed cycles", "x86", SERVER, "cpu_clk_unhalted.thread", "/event=0x3c/" },
	{ "fixed reference cycles", "x86", SERVER, "cpu_clk_unhalted.ref_tsc", "/event=0,umask=0x3/" },
	{ "two codes and a register", "x86", SERVER, "offcore.reads", "/event=0xb7,umask=0x1,offcore_rsp=0x10001/" },
	{ "uncore", "x86", SERVER, "unc_m_cas_count.wr", "uncore_imc/event=0x4,umask=0xc/" },
	{ "another stepping", "x86", "GenuineIntel-6-55-7", "inst_retired.any", "" },
	{ "an unknown CPU", "x86", "", "inst_retired.any", "" },
	{ "an unknown architecture", "mips", "", "inst_retired.any", "" },
	{ "both kinds of core", "x86", "GenuineIntel-6-9A-3", "branch.clears",
	  "cpu_atom/event=0xe6,umask=0x1/ cpu_core/event=0x60,umask=0x1/" },
	{ "AMD's L3", "x86", "AuthenticAMD-25-11-1", "l3.misses", "amd_l3/event=0x4,umask=0x1/" },
	{ "a standard event", "arm64", ARM, "inst_retired", "/event=0x8/" },
	{ "a standard event that the core lacks", "arm64", ARM, "not_on_this_core", "" },
	{ "a system PMU beside any core", "arm64", "0x1", "ddr.reads", "acme_ddr/config=0x2a/" },
	{ "a mesh node", "arm64", ARM, "mesh.misses", "arm_cmn/eventid=0x1,type=0x5/" },
	{ "powerpc", "powerpc", "0x00800200", "pm_cycles", "/event=0x100f0/" },
	{ "s390", "s390", "IBM,3931,704,A01,3.7,002f", "problem_cycles", "cpum_cf/event=0x20/" },
	{ "riscv", "riscv", "0x489-0x7-0x1", "fw_traps", "/config=0x8000000000000004/" },
};

static void finds_event(void **state)
{
	const struct lookup_row *row = *state;
	assert_string_equal(look_up(open_tables(samples, row->arch, row->cpuid), row->event), row->want);
	assert_string_equal(all_notes(), "");
}

/* `fields` complete an event named e, which has a sound neighbour. */
static const struct field_row {
	const char *name, *fields, *want, *note;
} field_rows[] = {
	{ "core qualifiers", "'EventCode':'0XA3','AnyThread':'1','CounterMask':'16','EdgeDetect':'1','Invert':'1'",
	  "/event=0xa3,any=0x1,cmask=0x10,edge=0x1,inv=0x1/" },
	{ "zeros and unknown keys", "'EventCode':'1','UMask':'0x00','MSRIndex':'0','Filter':'null','New':[1]",
	  "/event=0x1/" },
	{ "bare numbers, spaces and a leading zero", "'EventCode':17,'UMask':' 010 ','Invert':null",
	  "/event=0x11,umask=0xa/" },
	{ "an I/O port", "'Unit':'IIO','PortMask':'0x02','FCMask':'0x07'",
	  "uncore_iio/event=0,ch_mask=0x2,fc_mask=0x7/" },
	{ "a port that the umask repeats", "'PortMask':'0x1','FCMask':'0x7','UMask':'0x7001004'",
	  "/event=0,ch_mask=0x1,fc_mask=0x7,umask=0x4/" },
	{ "a wide umask", "'PortMask':'0x2','FCMask':'0x7','UMask':'0x7001004'",
	  "/event=0,ch_mask=0x2,fc_mask=0x7,umask=0x7001004/" },
	{ "a filter", "'Unit':'CBO','Filter':'filter_opc=0x182'", "uncore_cbox/event=0,filter_opc=0x182/" },
	{ "a ninth bit", "'Unit':'uncore_qpi','EventCode':'2','ExtSel':'1'", "uncore_qpi/event=0x102/" },
	{ "AMD's slices", "'EnAllCores':'1','EnAllSlices':'1','SliceId':'3','ThreadMask':'2'",
	  "/event=0,enallcores=0x1,enallslices=0x1,sliceid=0x3,threadmask=0x2/" },
	{ "AMD's memory", "'Unit':'UMCPMC','RdWrMask':'0x2'", "amd_umc/event=0,rdwrmask=0x2/" },
	{ "load latency", "'MSRIndex':'0x3F6','MSRValue':'0x80'", "/event=0,ldlat=0x80/" },
	{ "the front end", "'MSRIndex':'0x3F7','MSRValue':'0x11'", "/event=0,frontend=0x11/" },
	{ "a finished encoding", "'Encoding':'amd_df/event=7/'", "amd_df/event=7/" },
	{ "a second of one name", "'EventCode':'1'},{'EventName':'E','EventCode':'2'", "/event=0x1/" },
	{ "half an encoding", "'Encoding':'cpu/event=7'", "", "not PMU/TERMS/" },
	{ "a bad code", "'EventCode':'0xZZ'", "", "a.json: entry 2 (e) is left out: EventCode is \"0xZZ\"" },
	{ "a code past 64 bits", "'ConfigCode':'0x10000000000000000'", "", "ConfigCode" },
	{ "a negative mask", "'UMask':-1", "", "UMask" },
	{ "a bad register value", "'MSRIndex':'0x1a6','MSRValue':'all'", "", "MSRValue" },
	{ "an unknown register", "'MSRIndex':'0x123','MSRValue':'1'", "", "MSRIndex is 0x123" },
	{ "a unit with no factor", "'ScaleUnit':'nanoseconds'", "", "ScaleUnit" },
	{ "a decimal comma", "'ScaleUnit':'1,5MB'", "", "ScaleUnit" },
	{ "an unknown standard", "'ArchStdEvent':'x'", "", "defines this ArchStdEvent" },
	{ "an entry that is no object", "'UMask':'1'},7,{'a':1", "/event=0,umask=0x1/", "entry 3 (no name)" },
	{ "an event with no name", "'UMask':'1'},{'EventCode':'1'", "/event=0,umask=0x1/", "no EventName" },
	{ "a metric with no name", "'UMask':'1'},{'MetricExpr':'1'", "/event=0,umask=0x1/", "no MetricName" },
	{ "a metric with no expression", "'UMask':'1'},{'MetricName':'m'", "/event=0,umask=0x1/", "(m) is left out" },
};

static void encodes_fields(void **state)
{
	const struct field_row *row = *state;
	char *topic =
		pool_printf(test_pool(), "[{'EventName':'sound','EventCode':'9'},{'EventName':'e',%s}]", row->fields);
	struct tables *tables = open_tables(folder_with(MAPFILE, test_json(topic)), "x86", SERVER);
	assert_string_equal(look_up(tables, "e"), row->want);
	assert_string_equal(look_up(tables, "sound"), "/event=0x9/");
	assert_int_equal(notes.lines.n, row->note != NULL);
	assert_contains(all_notes(), row->note ? row->note : "");
}

#define TOPIC "[{\"EventName\": \"e\", \"EventCode\": \"1\"}]"
#define FOUND "/event=0x1/"

static const struct file_row {
	const char *name, *mapfile, *topic, *want, *note;
} file_rows[] = {
	{ "CRLF and byte-order marks", "\xef\xbb\xbfGenuineIntel-6-55,v1,model,core\r\n",
	  "\xef\xbb\xbf[\r\n{\"EventName\"\r\n:\r\n\"e\", \"EventCode\": \"1\"}\r\n]\r\n", FOUND },
	{ "a mapfile from a spreadsheet", "Our CPUs,,,\nA,B,C,D\n,,,\n\"genuineintel-6-55\", v1, model ,Core", TOPIC,
	  FOUND },
	{ "CR alone, and a title", "CPUs of 2025,,\rA,B,C,D\rGenuineIntel-6-55,v1,model,core\r", TOPIC, FOUND },
	{ "a broken first row", "GenuineIntel-6-56,v1\n" MAPFILE_ROW, TOPIC, FOUND, "mapfile.csv:1: left out" },
	{ "a broken row", MAPFILE "GenuineIntel-6-56,v1\n", TOPIC, FOUND, "mapfile.csv:3: left out" },
	{ "a broken pattern", "(,v1,other,core\nGenuineIntel-6-55,v1,model,core", TOPIC, FOUND,
	  "mapfile.csv:1: left out" },
	{ "semicolons", "A;B;C;D\nGenuineIntel-6-55;v1;model;core\n", TOPIC, "mapfile.csv:2: expected CPUID," },
	{ "a missing folder", "\nGenuineIntel-6-55,v1,gone,core", TOPIC, "mapfile.csv:2: cannot open the folder gone" },
	{ "an escape in a name", MAPFILE, "[{\"EventName\": \"\\u0065\", \"EventCode\": \"1\"}]", FOUND },
	{ "a missing comma", MAPFILE, "[\n{\"EventName\": \"e\" \"UMask\": \"1\"}]", "a.json:2:19: bad JSON" },
	{ "a last comma", MAPFILE, "[{\"EventName\": \"e\"},\n]", "a.json:2:1: bad JSON" },
	{ "a file cut short", MAPFILE, "[{\"EventName\": \"e\"", "a.json:1:19: bad JSON" },
	{ "text after the list", MAPFILE, TOPIC "\nmore", "a.json:2:1: bad JSON" },
	{ "no list", MAPFILE, "{\"EventName\": \"e\"}", "a.json: expected a JSON array" },
};

static void reads_file(void **state)
{
	const struct file_row *row = *state;
	assert_contains(look_up(open_tables(folder_with(row->mapfile, row->topic), "x86", SERVER), "e"), row->want);
	assert_int_equal(notes.lines.n, row->note != NULL);
	assert_contains(all_notes(), row->note ? row->note : "");
}

/* Each topic is made large, so that its entries are parsed one at a time where that is safe. */
static const struct file_row large_rows[] = {
	{ "a fault far from the entry", MAPFILE, TOPIC " oops", FOUND },
	{ "a fault in the entry", MAPFILE, "[{\"EventName\": \"e\" oops}]", "a.json:1:20: bad JSON" },
	{ "a brace in a string", MAPFILE, "[{\"EventCode\": \"1\", \"A\": \"{\", \"EventName\": \"e\"}]", FOUND },
	{ "an object before the name", MAPFILE, "[{\"EventCode\": \"1\", \"A\": {}, \"EventName\": \"e\"}]", FOUND },
	{ "no object", MAPFILE, "[\"EventName\": \"e\"]", "a.json:1:13: bad JSON" },
	{ "a bad field", MAPFILE, "[{\"EventName\": \"e\", \"UMask\": \"x\"}]", "", "entry 1 (e) is left out" },
};

static void reads_large_file(void **state)
{
	struct file_row row = *(const struct file_row *)*state;
	row.topic = pool_printf(test_pool(), "%s%20000s", row.topic, "");
	reads_file(&(void *){ &row });
}

static void a_file_may_end_with_its_page(void **state UNUSED)
{
	for (int size = getpagesize() - 1; size <= getpagesize() + 1; size++) {
		struct file_row row = { "", MAPFILE, pool_printf(test_pool(), "%*s", size, TOPIC), FOUND };
		reads_file(&(void *){ &row });
	}
}

static void a_broken_file_fails_only_questions_that_need_it(void **state UNUSED)
{
	const char *folder = folder_with(MAPFILE, TOPIC);
	test_write(folder, "x86/model/b.json", "[{\"EventName\": \"f\" oops");
	test_write(folder, "x86/model/metricgroups.json", "[]");
	struct tables *tables = open_tables(folder, "x86", SERVER);
	const vendor_events *events;
	const metric_definitions *metrics;
	const char *description;
	assert_string_equal(look_up(tables, "e"), FOUND);
	assert_ok(tables_all_metrics(tables, &metrics, &err), &err);
	assert_contains(look_up(tables, "f"), "b.json:1:20");
	assert_false(tables_all_events(tables, &events, &err));
	assert_false(tables_group_description(tables, "g", &description, &err));
	assert_contains(err.what, "metricgroups.json: expected a JSON object");
}

static void a_pipe_is_not_waited_for(void **state UNUSED)
{
	const char *folder = folder_with(MAPFILE, TOPIC);
	assert_int_equal(mkfifo(pool_printf(test_pool(), "%s/x86/model/b.json", folder), 0600), 0);
	struct tables *tables = open_tables(folder, "x86", SERVER);
	const metric_definitions *metrics;
	assert_false(tables_all_metrics(tables, &metrics, &err));
	assert_contains(err.what, "b.json: not a regular file");
}

static void describes_events(void **state UNUSED)
{
	struct tables *tables = open_tables(samples, "x86", SERVER);
	const vendor_events *events;
	assert_ok(tables_all_events(tables, &events, &err), &err);
	assert_ok(tables_all_events(tables, &events, &err), &err);
	assert_int_equal(events->n, 10);
	const struct vendor_event *load = events->at[0], *old = events->at[6], *bytes = events->at[9];
	assert_string_equal(load->name, "MEM_LOAD_RETIRED.L3_MISS");
	assert_string_equal(load->description, "Loads that missed L3");
	assert_string_equal(load->long_description, "Loads that finished and had missed L3");
	assert_string_equal(load->unit, "");
	assert_true(load->scale == 1 && !load->per_package && !load->deprecated && old->deprecated);
	assert_true(bytes->scale == 64 && bytes->per_package);
	assert_string_equal(bytes->unit, "Bytes");
	assert_string_equal(bytes->topic, "uncore memory");
	assert_string_equal(bytes->source, "tests/data/tables/x86/server/uncore-memory.json");
}

static const struct metric_definition *metric_at(struct tables *tables, size_t index, size_t count)
{
	const metric_definitions *metrics;
	assert_ok(tables_all_metrics(tables, &metrics, &err), &err);
	assert_int_equal(metrics->n, count);
	return &metrics->at[index];
}

static void describes_metrics(void **state UNUSED)
{
	struct tables *tables = open_tables(samples, "x86", SERVER);
	assert_string_equal(metric_at(tables, 0, 3)->threshold, "thread_ipc < 0.5");
	const struct metric_definition *metric = metric_at(tables, 1, 3);
	assert_string_equal(metric->expression, "MEM_LOAD_RETIRED.L3_MISS / INST_RETIRED.ANY");
	assert_string_equal(metric->groups, "Memory;Summary");
	assert_string_equal(metric->constraint, "NO_GROUP_EVENTS");
	assert_string_equal(metric->groups_not_grouped, "Summary");
	assert_string_equal(metric->unit, "%");
	assert_true(metric->scale == 100 && !metric->pmu);
	const char *description;
	assert_ok(tables_group_description(tables, "Memory", &description, &err), &err);
	assert_string_equal(description, "Caches and memory");
	assert_ok(tables_group_description(tables, "Other", &description, &err), &err);
	assert_null(description);

	metric = metric_at(open_tables(samples, "x86", "GenuineIntel-6-97-2"), 1, 2);
	assert_string_equal(metric->pmu, "cpu_core");
	assert_string_equal(metric->default_heading, "Summary");
	assert_string_equal(metric_at(open_tables(samples, "powerpc", "0x00800200"), 0, 1)->aggregation, "PerChip");
	metric = metric_at(open_tables(samples, "arm64", ARM), 0, 2);
	assert_string_equal(metric->name, "stalled");
	assert_string_equal(metric->groups, "Slots");
	metric = metric_at(open_tables(samples, "arm64", ARM), 1, 2);
	assert_string_equal(metric->pmu, "acme_ddr");
	assert_string_equal(metric->compat, "v[12]");
	assert_true(tables_compat_matches(test_pool(), metric->compat, "v2"));
	assert_false(tables_compat_matches(test_pool(), metric->compat, "v21"));
}

static void the_first_folder_that_covers_the_cpu_counts(void **state UNUSED)
{
	const char *folders[] = { test_folder(), folder_with(MAPFILE, TOPIC), samples };
	assert_false(tables_installed(open_tables(folders[0], "x86", SERVER)));
	assert_true(tables_installed(open_tables(folders[1], "x86", "Other-1-2-3")));
	assert_string_equal(look_up(tables_of_kinds(test_pool(), folders, 3, "x86",
						    &(struct core_kind){ .cpuid = SERVER }, 1, &notes),
				    "e"),
			    FOUND);
	assert_string_equal(look_up(tables_of_kinds(test_pool(), folders, 3, "x86",
						    &(struct core_kind){ .cpuid = "AuthenticAMD-25-1-1" }, 1, &notes),
				    "ops.fused"),
			    "/event=0x1d0/");
}

static const struct cpuid_row {
	const char *name, *arch, *pattern, *cpuid;
	bool want;
} cpuid_rows[] = {
	{ "any stepping", "x86", "GenuineIntel-6-5[CF]", "GenuineIntel-6-5F-A", true },
	{ "no stepping on either side", "x86", "GenuineIntel-6-5F", "GenuineIntel-6-5F", true },
	{ "a stepping that is not known", "x86", "GenuineIntel-6-55-[0-4]", "GenuineIntel-6-55", false },
	{ "a longer model", "x86", "AuthenticAMD-23-[0-9A-F]", "AuthenticAMD-23-31-0", false },
	{ "a longer vendor", "x86", "Intel-6-55", "GenuineIntel-6-55-4", false },
	{ "a later revision", "arm64", "0x410fd490", "0x00000000410fd493", true },
	{ "an earlier revision", "arm64", "0x410fd493", "0x00000000410fd492", false },
	{ "a later variant", "arm64", "0x410fd493", "0x00000000411fd490", true },
	{ "another part", "arm64", "0x410fd490", "0x00000000410fd4f0", false },
	{ "no MIDR", "arm64", "0x410fd490", "", false },
};

static void matches_cpuid(void **state)
{
	const struct cpuid_row *row = *state;
	assert_int_equal(tables_cpuid_matches(test_pool(), row->arch, row->pattern, row->cpuid), row->want);
}

static const struct pmu_row {
	const char *name, *pmu;
	bool want;
} pmu_rows[] = {
	{ "uncore_imc", "uncore_imc", true },
	{ "uncore_imc_11", "uncore_imc", true },
	{ "uncore_imc_free_running_0", "uncore_imc", false },
	{ "uncore_cbox_10", "uncore_cbox_1", false },
	{ "uncore_m2m", "uncore_m", false },
	{ "imx8_ddr0", "imx8_ddr", true },
	{ "ali_drw_2a000", "ali_drw", true },
	{ "hisi_sccl3_ddrc0_1", "hisi_sccl,ddrc", true },
	{ "hisi_sccl3_l3c0", "hisi_sccl,ddrc", false },
	{ "hisi_sccl3", "hisi_sccl,ddrc", false },
};

static void matches_pmu(void **state)
{
	const struct pmu_row *row = *state;
	assert_int_equal(tables_pmu_matches(row->pmu, row->name), row->want);
}

static const struct folders_row {
	const char *name, *chosen, *home, *data_home, *data_dirs, *want;
} folders_rows[] = {
	{ "PMULAB_TABLES stands alone", "t", "/h", "/d", "/s", "t" },
	{ "the XDG variables", "", "/h", "/d", "/s::relative", "/d/pmulab/tables /s/pmulab/tables" },
	{ "the XDG defaults", "", "/h", "relative", "",
	  "/h/.local/share/pmulab/tables /usr/local/share/pmulab/tables /usr/share/pmulab/tables" },
	{ "no home", "", "", "", "/s", "/s/pmulab/tables" },
};

static void lists_folders(void **state)
{
	const struct folders_row *row = *state;
	setenv("PMULAB_TABLES", row->chosen, true);
	setenv("HOME", row->home, true);
	setenv("XDG_DATA_HOME", row->data_home, true);
	setenv("XDG_DATA_DIRS", row->data_dirs, true);
	string_vec folders = tables_folders(test_pool());
	assert_string_equal(text_join(test_pool(), folders.at, folders.n, " "), row->want);
}

int main(void)
{
	ADD_TABLE(finds_event, lookup_rows);
	ADD_TABLE(encodes_fields, field_rows);
	ADD_TABLE(reads_file, file_rows);
	ADD_TABLE(reads_large_file, large_rows);
	ADD_TEST(a_broken_file_fails_only_questions_that_need_it);
	ADD_TEST(a_pipe_is_not_waited_for);
	ADD_TEST(a_file_may_end_with_its_page);
	ADD_TEST(describes_events);
	ADD_TEST(describes_metrics);
	ADD_TEST(the_first_folder_that_covers_the_cpu_counts);
	ADD_TABLE(matches_cpuid, cpuid_rows);
	ADD_TABLE(matches_pmu, pmu_rows);
	ADD_TABLE(lists_folders, folders_rows);
	return run_added_tests("tables");
}

/* Every vendor event goes through our parser on a fixture, and through perf on a sysfs with the same PMUs. */
#include "backend/fake/fixture/fixture.h"
#include "base/file.h"
#include "base/folder.h"
#include "engine/event/parse.h"
#include "engine/event/tables/source.h"
#include "engine/event/tables/tables.h"
#include "support/fake.h"

#include <inttypes.h>
#include <stdio.h>
#include <strings.h>

/* No kernel has PMUs of these types, so perf shows what it would open, and opens nothing. */
enum { FIRST_TYPE = 1000, EVENTS_PER_RUN = 500 };

#define CORE "event=config:0-7 umask=config:8-15 edge=config:18 any=config:21 inv=config:23 cmask=config:24-31 "
#define INTEL_CORE CORE "offcore_rsp=config1:0-63 ldlat=config1:0-15 frontend=config1:0-23"
/* From Lunar Lake on, the umask has a second byte. */
#define NEWER_CORE                                                                                  \
	"event=config:0-7 umask=config:8-15,40-47 edge=config:18 inv=config:23 cmask=config:24-31 " \
	"offcore_rsp=config1:0-63 ldlat=config1:0-15 frontend=config1:0-23"
#define INTEL_UNCORE "event=config:0-7 umask=config:8-15,32-63 edge=config:18 inv=config:23 cmask=config:24-31"
/* A second field is for perf alone: with the kernel's 8 bits it refuses the events whose UMask repeats their port. */
#define IIO "event=config:0-7 umask=config:8-15=config:8-15,32-63 ch_mask=config:36-47 fc_mask=config:48-50"
#define FILTERED INTEL_UNCORE " filter=config1:0-63"

static const struct pmu_formats {
	const char *pmu, *formats;
} intel[] = { { "cpu", INTEL_CORE },     { "cpu_core", INTEL_CORE }, { "cpu_atom", INTEL_CORE }, { "uncore_iio", IIO },
	      { "uncore_m2pcie", IIO },  { "uncore_cha", FILTERED }, { NULL, INTEL_UNCORE } },
  newer_intel[] = { { "cpu_core", NEWER_CORE }, { "cpu_atom", NEWER_CORE }, { NULL, INTEL_UNCORE } },
  amd[] = {
	  { "amd_l3", "event=config:0-7 umask=config:8-15 enallslices=config:46 enallcores=config:47 "
		      "sliceid=config:48-50 threadmask=config:56-57" },
	  { "amd_df", "event=config:0-7,32-37 umask=config:8-15,24-27" },
	  { "amd_umc", "event=config:0-7 rdwrmask=config:8-9" },
	  { NULL, "event=config:0-7,32-35 umask=config:8-15 edge=config:18 inv=config:23 cmask=config:24-31" },
  }, arm[] = { { NULL, "event=config:0-15" } };

static const struct model_row {
	const char *name, *arch, *folder, *cpuid, *core_pmu;
	const struct pmu_formats *formats;
	bool is_7_3; /* its tables and its perf are those of 7.3, not 6.12 */
} x86_rows[] = {
	{ "Skylake-X", "x86", "skylakex", "GenuineIntel-6-55-4", "cpu", intel },
	{ "Sapphire Rapids", "x86", "sapphirerapids", "GenuineIntel-6-8F-8", "cpu", intel },
	{ "Alder Lake", "x86", "alderlake", "GenuineIntel-6-97-2", NULL, intel },
	{ "Zen 4", "x86", "amdzen4", "AuthenticAMD-25-11-1", "cpu", amd },
	{ "Granite Rapids, in 7.3", "x86", "graniterapids", "GenuineIntel-6-AD-1", "cpu", intel, true },
	{ "Lunar Lake, in 7.3", "x86", "lunarlake", "GenuineIntel-6-BD-1", NULL, newer_intel, true },
	{ "Nova Lake, in 7.3", "x86", "novalake", "GenuineIntel-18-1-0", NULL, newer_intel, true },
	{ "Zen 5, in 7.3", "x86", "amdzen5", "AuthenticAMD-26-2-1", "cpu", amd, true },
}, neoverse = { "Neoverse N2", "arm64", "arm/neoverse-n2-v2", "0x00000000410fd493", "armv8_pmuv3_0", arm };

static struct error err;
static struct notes notes;
static const char *tables_folder;

static const char *setting(const char *name)
{
	const char *value = getenv(name);
	if (!value)
		fail_with("%s is not set: run `make conformance`", name);
	return value;
}

static const char *tables_of_version(bool is_7_3)
{
	return is_7_3 ? text_concat(test_pool(), setting("PERF_7_3_SOURCE"), "/pmu-events/arch")
		      : setting("PMULAB_TABLES");
}

/* One machine, described twice. */
struct twin {
	const char *sysfs;
	struct buffer fixture;
	struct map pmus;
};

static void write_pmu_file(const struct twin *twin, const char *pmu, const char *name, const char *text)
{
	test_write(twin->sysfs, pool_printf(test_pool(), "bus/event_source/devices/%s/%s", pmu, name),
		   pool_printf(test_pool(), "%s\n", text));
}

static void add_pmu(struct twin *twin, const struct model_row *row, const char *pmu)
{
	if (!map_add(&twin->pmus, pmu, strlen(pmu)))
		return;
	const char *type = pool_printf(test_pool(), "%zu", FIRST_TYPE + twin->pmus.n);
	write_pmu_file(twin, pmu, "type", type);
	buffer_printf(&twin->fixture, "  %s:\n    type: %s\n", pmu, type);
	if (!text_equal(pmu, "cpu")) {
		const char *file = text_after(pmu, "cpu_") || text_same(pmu, row->core_pmu) ? "cpus" : "cpumask";
		write_pmu_file(twin, pmu, file, "0");
		buffer_printf(&twin->fixture, "    %s: %d\n", file, text_equal(pmu, "cpu_atom"));
	}
	const struct pmu_formats *kind = row->formats;
	while (kind->pmu && !text_equal(kind->pmu, pmu))
		kind++;
	buffer_put(&twin->fixture, "    format:\n");
	string_vec formats = text_split(test_pool(), kind->formats, ' ');
	vec_each (format, &formats) {
		string_vec sides = text_split(test_pool(), *format, '=');
		write_pmu_file(twin, pmu, pool_printf(test_pool(), "format/%s", sides.at[0]), *vec_last(&sides));
		buffer_printf(&twin->fixture, "      %s: \"%s\"\n", sides.at[0], sides.at[1]);
	}
	write_pmu_file(twin, pmu, "format/marker", "config2:0-63");
}

/* A machine with each PMU that the model's tables name. Appends the names of their events, each once. */
static struct event_context build_machine(const struct model_row *row, struct twin *twin, string_vec *names)
{
	struct pool *pool = test_pool();
	notes = (struct notes){ .pool = pool };
	tables_folder = tables_of_version(row->is_7_3);
	const vendor_events *events;
	assert_ok(tables_all_events(tables_of_kinds(pool, &tables_folder, 1, row->arch,
						    &(struct core_kind){ .cpuid = row->cpuid }, 1, &notes),
				    &events, &err),
		  &err);
	*twin = (struct twin){ .sysfs = test_folder(), .fixture.pool = pool, .pmus.pool = pool };
	buffer_printf(&twin->fixture, "pmulab: 1\nmachine: {cores: 2, cpuid: \"%s\"}\npmus:\n", row->cpuid);
	struct map seen = { .pool = pool };
	vec_each (event, events) {
		if ((*event)->compat)
			continue;
		add_pmu(twin, row, (*event)->pmu ? (*event)->pmu : row->core_pmu);
		if (map_add(&seen, (*event)->name, strlen((*event)->name)))
			vec_add(pool, names, (*event)->name);
	}
	const struct fixture *fixture =
		fixture_parse(pool, row->name, buffer_text(&twin->fixture), twin->fixture.length, &err);
	assert_ok(fixture, &err);
	return (struct event_context){ .machine = machine_new(pool, fake_backend_new(pool, fixture->model), &notes),
				       .table_folders = &tables_folder,
				       .n_table_folders = 1 };
}

/* The entries of some table files, read with none of the loader's rules. */
static json_object **entries_of(const char *folder, size_t *count)
{
	VEC(json_object *) entries = { 0 };
	string_vec paths = { 0 };
	folder_find(test_pool(), pool_printf(test_pool(), "%s/%s", tables_folder, folder), "*.json", &paths);
	vec_each (path, &paths) {
		json_object *list;
		if (text_ends_with(*path, "/metricgroups.json"))
			continue;
		assert_ok(source_parse(test_pool(), *path, test_read(*path), json_type_array, &list, &err), &err);
		for (size_t i = 0; i < json_object_array_length(list); i++)
			vec_add(test_pool(), &entries, json_object_array_get_idx(list, i));
	}
	*count = entries.n;
	return entries.at;
}

static size_t count_key(const char *folder, const char *key)
{
	size_t n_entries, count = 0;
	json_object **entries = entries_of(folder, &n_entries);
	for (size_t i = 0; i < n_entries; i++)
		count += source_member(entries[i], key) != NULL;
	return count;
}

static void add_encoding(string_vec *encodings, const char *name, uint64_t type, uint64_t config, uint64_t config1)
{
	vec_add(test_pool(), encodings,
		pool_printf(test_pool(), "%s type %" PRIu64 " config %#" PRIx64 " config1 %#" PRIx64, name, type,
			    config, config1));
}

static struct event_list parse(struct event_context *context, const char *name)
{
	struct event_list list = { .pool = test_pool() };
	assert_ok(events_parse(context, name, &list, &err), &err);
	return list;
}

/* The number after a label in one perf_event_attr of `perf stat -vv`, which leaves out zeros. */
static uint64_t attr_field(const char *attr, const char *label)
{
	const char *at = strstr(attr, label);
	return at ? strtoull(at + strlen(label), NULL, 0) : 0;
}

/* Each event carries its place among the names in config2, as perf prints the attrs without them. */
static void ask_perf(const struct model_row *row, const struct twin *twin, const string_vec *names, size_t first,
		     string_vec *encodings)
{
	struct buffer command = { .pool = test_pool() }, output = { .pool = test_pool() };
	setenv("PERF_CPUID", row->cpuid, true);
	setenv("SYSFS_PATH", twin->sysfs, true);
	setenv("PEER", setting(row->is_7_3 ? "PERF_7_3" : "PERF_6_12"), true);
	buffer_put(&command, "\"$PEER\" stat -vv --all-user");
	/* On a hybrid, 7.3 prints its probes in the middle of the first attr of each PMU. */
	if (row->is_7_3 && !row->core_pmu)
		buffer_put(&command, " -e cpu_atom/event=1/ -e cpu_core/event=1/");
	for (size_t i = first; i < names->n && i < first + EVENTS_PER_RUN; i++)
		buffer_printf(&command, " -e '%s/marker=%zu/'", names->at[i], i + 1);
	/* 7.3 fails if it can count nothing at all. */
	buffer_put(&command, row->is_7_3 ? " -e duration_time true 2>&1" : " true 2>&1");
	FILE *perf = popen(buffer_text(&command), "r");
	assert_non_null(perf);
	assert_int_equal(file_read_fd(fileno(perf), SIZE_MAX, &output), 0);
	char *text = buffer_text(&output);
	if (pclose(perf) != 0)
		fail_with("perf failed: %s", text + (output.length > 900 ? output.length - 900 : 0));
	for (char *attr = text, *end; (attr = strstr(attr, "perf_event_attr:")) && (end = strstr(attr, "-----"));
	     attr = end + 1) {
		*end = '\0';
		uint64_t marker = attr_field(attr, "config2 }");
		if (!marker) /* perf's own probes, and the events that we added */
			continue;
		assert_in_range(marker, 1, names->n);
		add_encoding(encodings, names->at[marker - 1], attr_field(attr, "  type "),
			     attr_field(attr, "  config "), attr_field(attr, "config1 }"));
	}
}

static size_t count_missing(const string_vec *wanted, const string_vec *present, const char *side)
{
	struct map set = { .pool = test_pool() };
	vec_each (line, present)
		map_add(&set, *line, strlen(*line));
	size_t missing = 0;
	vec_each (line, wanted)
		if (map_find_text(&set, *line) == MAP_ABSENT && missing++ < 10)
			print_error("only %s: %s\n", side, *line);
	return missing;
}

static void encodes_as_perf_does(void **state)
{
	const struct model_row *row = *state;
	struct twin twin;
	string_vec names = { 0 }, ours = { 0 }, perfs = { 0 };
	struct event_context context = build_machine(row, &twin, &names);
	vec_each (name, &names) {
		struct event_list list = parse(&context, *name);
		vec_each (event, &list.events)
			add_encoding(&ours, *name, event->attr.base.type, event->attr.base.config,
				     event->attr.base.config1);
	}
	for (size_t first = 0; first < names.n; first += EVENTS_PER_RUN)
		ask_perf(row, &twin, &names, first, &perfs);
	assert_int_equal(count_missing(&ours, &perfs, "pmulab") + count_missing(&perfs, &ours, "perf"), 0);
	assert_int_equal(ours.n, count_key(pool_printf(test_pool(), "x86/%s", row->folder), "EventName"));
	print_message("%zu events on %zu PMUs\n", ours.n, twin.pmus.n);
}

static void neoverse_n2_encodes_as_its_table_says(void **state UNUSED)
{
	struct twin twin;
	string_vec names = { 0 };
	struct event_context context = build_machine(&neoverse, &twin, &names);
	size_t n_own, n_standard, checked = 0;
	json_object **own = entries_of("arm64/arm/neoverse-n2-v2", &n_own),
		    **standard = entries_of("arm64", &n_standard);
	for (size_t i = 0; i < n_own; i++) {
		const char *name = source_member(own[i], "ArchStdEvent");
		for (size_t j = 0; name && j < n_standard; j++) {
			const char *defined = source_member(standard[j], "EventName");
			if (!defined || strcasecmp(name, defined) != 0)
				continue;
			struct event_list list = parse(&context, name);
			assert_int_equal(list.events.n, 1);
			assert_int_equal(list.events.at[0].attr.base.type, FIRST_TYPE + 1);
			assert_int_equal(list.events.at[0].attr.base.config,
					 strtoull(source_member(standard[j], "EventCode"), NULL, 16));
			checked++;
		}
	}
	assert_true(checked > 100);
	assert_int_equal(checked, names.n);
	print_message("%zu events\n", checked);
}

#define BOTH(arch)                          \
	{ arch, arch },                     \
	{                                   \
		arch ", in 7.3", arch, true \
	}

static const struct arch_row {
	const char *name, *arch;
	bool is_7_3;
} arch_rows[] = { BOTH("x86"), BOTH("arm64"), BOTH("powerpc"), BOTH("s390"), BOTH("riscv"), BOTH("nds32") };

static void every_table_loads_whole(void **state)
{
	const struct arch_row *row = *state;
	const char *arch = row->arch;
	tables_folder = tables_of_version(row->is_7_3);
	notes = (struct notes){ .pool = test_pool() };
	string_vec models = { 0 };
	assert_ok(tables_models(test_pool(), tables_folder, arch, &notes, &models, &err), &err);
	assert_true(models.n > 0);
	size_t n_events = 0, n_metrics = 0;
	vec_each (model, &models) {
		struct pool *pool = pool_new(test_pool());
		struct tables *tables = tables_of_model(pool, tables_folder, arch, *model, &notes);
		const vendor_events *events;
		const metric_definitions *metrics;
		const char *description;
		assert_ok(tables_all_events(tables, &events, &err) && tables_all_metrics(tables, &metrics, &err) &&
				  tables_group_description(tables, "TopdownL1", &description, &err),
			  &err);
		size_t before = n_events;
		vec_each (event, events) {
			vendor_events found = { 0 };
			assert_ok(tables_find_events(tables, (*event)->name, &found, &err), &err);
			assert_true(found.n > 0);
			n_events += !(*event)->compat;
		}
		assert_true(n_events > before);
		vec_each (metric, metrics)
			n_metrics += !metric->compat && !metric->common;
		pool_free(pool);
	}
	assert_string_equal(test_notes(&notes), "");
	print_message("%zu models, %zu events, %zu metrics\n", models.n, n_events, n_metrics);
}

/* We load no event of the folder `common`, so each must be built in, with the same meaning. */
static void the_common_events_are_built_in(void **state UNUSED)
{
	static const struct {
		const char *key;
		uint32_t type;
	} codes[] = { { "LegacyConfigCode", PERF_TYPE_HARDWARE },
		      { "LegacyCacheCode", PERF_TYPE_HW_CACHE },
		      { "ConfigCode", PERF_TYPE_SOFTWARE } };
	notes = (struct notes){ .pool = test_pool() };
	struct event_context context = {
		.machine = machine_new(test_pool(), test_fake("pmus: {cpu: {type: 4, caps: {slots: '4'}}}"), &notes)
	};
	tables_folder = text_concat(test_pool(), setting("PERF_7_3_BUILD"), "/pmu-events/arch");
	size_t n_entries, n_events = 0;
	json_object **entries = entries_of("common/common", &n_entries);
	for (size_t i = 0; i < n_entries; i++) {
		const char *name = source_member(entries[i], "EventName");
		if (!name)
			continue;
		const struct event *event = parse(&context, name).events.at;
		array_each (code, codes) {
			const char *number = source_member(entries[i], code->key);
			if (number && !text_same(source_member(entries[i], "Unit"), "tool") &&
			    (event->attr.base.type != code->type ||
			     event->attr.base.config != strtoull(number, NULL, 0)))
				fail_with("%s is %u:%#llx, not %s", name, event->attr.base.type,
					  event->attr.base.config, number);
		}
		n_events++;
	}
	assert_true(n_events > 1000);
	print_message("%zu names\n", n_events);
}

int main(void)
{
	ADD_TABLE(every_table_loads_whole, arch_rows);
	ADD_TABLE(encodes_as_perf_does, x86_rows);
	ADD_TEST(neoverse_n2_encodes_as_its_table_says);
	ADD_TEST(the_common_events_are_built_in);
	return run_added_tests("encoding");
}

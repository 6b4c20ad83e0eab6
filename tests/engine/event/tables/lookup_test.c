/* Finding a CPU's table and an event in it. The JSON here is written with ' for ". */
#include "engine/event/tables/tables.h"
#include "support/events.h"
#include "support/test.h"

#include <unistd.h>

#define CPUID "Acme-6-55-4"
#define EVENT "[{'EventName':'ev','EventCode':'1'}]"
#define FOUND "/event=0x1/"

static const char *folder;
static struct notes notes;
static struct error err;

static const char *put(const char *name, const char *json)
{
	return test_write(folder, name, test_json(json));
}

/* Files may be added until the first question. */
static struct tables *tables_with(const char *pattern, const char *model, const char *topic)
{
	folder = test_folder();
	notes = (struct notes){ .pool = test_pool() };
	put("x86/mapfile.csv", pool_printf(test_pool(), "%s,v1,%s,core\n", pattern, model));
	put("x86/model/a.json", topic);
	return tables_of_kinds(test_pool(), &folder, 1, "x86", &(struct core_kind){ .cpuid = CPUID }, 1, &notes);
}

/* Each event of that name as "PMU/TERMS/" and what is not the default, or the error. */
static const char *look_up(struct tables *tables, const char *name)
{
	vendor_events found = { 0 };
	if (!tables_find_events(tables, name, &found, &err))
		return describe_error(&err);
	struct buffer out = { .pool = test_pool() };
	vec_each (each, &found) {
		const struct vendor_event *event = *each;
		buffer_printf(&out, "%s/%s/%s", event->pmu ?: "", event->terms, event->per_package ? " per-pkg" : "");
		if (event->retire_latency != 0)
			buffer_printf(&out, " latency %g", event->retire_latency);
	}
	return buffer_text(&out);
}

static void assert_note(const char *want)
{
	assert_int_equal(notes.lines.n, want != NULL);
	if (want)
		assert_contains(notes.lines.at[0], want);
}

struct lookup_row {
	const char *name, *text, *want, *note;
};

#define NO_LATENCY "which is not a number of cycles"
#define NO_ENCODING "which is not PMU/TERMS/"

static const struct lookup_row field_rows[] = {
	{ "a flag may be the word false", "'PerPkg':'False'", "/event=0/" },
	{ "a flag may be the word true", "'PerPkg':true", "/event=0/ per-pkg" },
	{ "a number of 39 digits", "'EventCode':'000000000000000000000000000000000000001'", FOUND },
	{ "a number of 40 digits", "'EventCode':'0000000000000000000000000000000000000001'", "", "not a number" },
	{ "a scale of zero", "'ScaleUnit':'0MB'", "", "ScaleUnit is \"0MB\", which is not a factor and a unit" },
	{ "a latency under one cycle", "'RetirementLatencyMean':0.5", "/event=0/ latency 0.5" },
	{ "a latency of zero", "'RetirementLatencyMean':0", "/event=0/" },
	{ "a negative latency", "'RetirementLatencyMean':-1", "", NO_LATENCY },
	{ "an endless latency", "'RetirementLatencyMean':'inf'", "", NO_LATENCY },
	{ "a latency with a unit", "'RetirementLatencyMean':'3ns'", "", NO_LATENCY },
	{ "an encoding for cpu is for any core", "'Encoding':'cpu/event=7/'", "/event=7/" },
	{ "an encoding with no PMU", "'Encoding':'/event=7/'", "", NO_ENCODING },
	{ "an encoding with no terms", "'Encoding':'cpu//'", "", NO_ENCODING },
	{ "an encoding with a modifier", "'Encoding':'cpu/event=7/u'", "", NO_ENCODING },
};

static void reads_field(void **state)
{
	const struct lookup_row *row = *state;
	const char *topic = pool_printf(test_pool(), "[{'EventName':'ev',%s}]", row->text);
	assert_string_equal(look_up(tables_with(CPUID, "model", topic), "ev"), row->want);
	assert_note(row->note);
}

static const struct lookup_row pattern_rows[] = {
	{ "the second of two whole patterns", "Other-1|Acme-6-55", FOUND },
	{ "an alternative after a group", "Other-(1|2)|Acme-6-55", FOUND },
	{ "an optional last letter", "Acme-6-55X?", FOUND },
	{ "a broken pattern that may be this CPU's is noted", "Acme-6-55(-1|-2", "", "is not a valid pattern" },
	{ "a broken pattern for another CPU is passed over", "Acme-6-56(-1|-2", "" },
	{ "an open set for another CPU is passed over", "Acme-6-56[", "" },
};

static void matches_pattern(void **state)
{
	const struct lookup_row *row = *state;
	assert_string_equal(look_up(tables_with(row->text, "model", EVENT), "ev"), row->want);
	assert_note(row->note);
}

/* The text is padded to `size`. From 16 KiB on, an entry is parsed alone. */
static const struct scan_row {
	const char *name, *text;
	int size;
	const char *want;
} scan_rows[] = {
	{ "an escape within a name", "[{'EventName':'e\\u0076','EventCode':'1'}]", 0, FOUND },
	{ "an escape in a large file", "[{'EventName':'\\u0065v','EventCode':'1'}]", 16384, FOUND },
	{ "the largest file that is parsed whole", EVENT " oops", 16383, "bad JSON" },
	{ "the smallest file that is parsed in part", EVENT " oops", 16384, FOUND },
	{ "a name that lacks its first quote", "[{'EventName':e'}]", 0, "bad JSON" },
	{ "a file that has lost its start", "ArchStdEvent':'ev'}]", 0, "bad JSON" },
};

static void scans_for_name(void **state)
{
	const struct scan_row *row = *state;
	const char *topic = pool_printf(test_pool(), "%-*s", row->size, row->text);
	assert_contains(look_up(tables_with(CPUID, "model", topic), "ev"), row->want);
}

static void a_similar_key_names_no_event(void **state UNUSED)
{
	assert_string_equal(look_up(tables_with(CPUID, "model", "[{'PreventName':'ev' oops"), "ev"), "");
}

static void standard_events_are_read_once_for_all_topics(void **state UNUSED)
{
	struct tables *tables = tables_with(CPUID, "model", "[{'ArchStdEvent':'one'}]");
	put("x86/model/b.json", "[{'ArchStdEvent':'two'}]");
	put("x86/standard.json",
	    "[{'About':'us'},{'EventName':'one','EventCode':1},{'EventName':'two','EventCode':2}]");
	assert_string_equal(look_up(tables, "one"), FOUND);
	put("x86/standard.json", "oops");
	assert_string_equal(look_up(tables, "two"), "/event=0x2/");
}

static void broken_standard_events_fail_a_reference(void **state UNUSED)
{
	struct tables *tables = tables_with(CPUID, "model", "[{'ArchStdEvent':'ev'}]");
	put("x86/standard.json", "oops");
	assert_contains(look_up(tables, "ev"), "standard.json:1:1: bad JSON");
}

static void broken_common_metrics_fail_the_list(void **state UNUSED)
{
	struct tables *tables = tables_with(CPUID, "model", EVENT);
	const metric_definitions *metrics;
	put("common/common/metrics.json", "[{'MetricName':");
	assert_false(tables_all_metrics(tables, &metrics, &err));
	assert_contains(err.what, "metrics.json:1:16: bad JSON");
}

static void a_model_that_is_a_file_fails_every_question(void **state UNUSED)
{
	struct tables *by_cpu = tables_with(CPUID, "model/a.json", EVENT);
	struct tables *both[] = { by_cpu, tables_of_model(test_pool(), folder, "x86", "model/a.json", &notes) };
	array_each (tables, both) {
		const vendor_events *events;
		const char *description;
		assert_contains(look_up(*tables, "ev"), "cannot open the folder");
		assert_false(tables_all_events(*tables, &events, &err));
		assert_false(tables_group_description(*tables, "group", &description, &err));
	}
}

static void given_entries_take_nothing_from_the_current_folder(void **state UNUSED)
{
	folder = test_folder();
	put("common/common/metrics.json", "[{'MetricName':'m','MetricExpr':'1'}]");
	struct tables *tables = tables_of_entries(test_pool(), (vendor_events){ 0 }, (metric_definitions){ 0 }, &notes);
	const metric_definitions *metrics;
	char before[4096];
	assert_non_null(getcwd(before, sizeof before));
	assert_int_equal(chdir(folder), 0);
	bool ok = tables_all_metrics(tables, &metrics, &err);
	assert_int_equal(chdir(before), 0);
	assert_ok(ok, &err);
	assert_int_equal(metrics->n, 0);
}

int main(void)
{
	ADD_TABLE(reads_field, field_rows);
	ADD_TABLE(matches_pattern, pattern_rows);
	ADD_TABLE(scans_for_name, scan_rows);
	ADD_TEST(a_similar_key_names_no_event);
	ADD_TEST(standard_events_are_read_once_for_all_topics);
	ADD_TEST(broken_standard_events_fail_a_reference);
	ADD_TEST(broken_common_metrics_fail_the_list);
	ADD_TEST(a_model_that_is_a_file_fails_every_question);
	ADD_TEST(given_entries_take_nothing_from_the_current_folder);
	return run_added_tests("table lookups");
}

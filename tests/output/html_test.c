/* The page's tables and data. tests/conformance/html_test.c has a browser draw them. */
#include "output/html.h"
#include "output/page/tally.h"
#include "support/sample_report.h"
#include "support/test.h"

#include <json-c/json.h>
#include <math.h>

static const char *rendered(const struct html_page *page, struct html_about about)
{
	struct buffer out = { .pool = test_pool() };
	html_render(page, &about, &out);
	return buffer_text(&out);
}

static void release_json(void *object)
{
	json_object_put(object);
}

static struct json_object *data_of(const char *html)
{
	const char *start = strchr(strstr(html, "id=\"data\">"), '>') + 1;
	struct json_object *data = json_tokener_parse(pool_strndup(test_pool(), start, strcspn(start, "<")));
	assert_non_null(data);
	pool_defer(test_pool(), release_json, data);
	return data;
}

static struct json_object *part(struct json_object *data, const char *path)
{
	struct json_object *found;
	if (json_pointer_get(data, path, &found))
		fail_with("the page's data has no %s", path);
	return found;
}

#define VALUE(text) "<td class=\"value\">" text "</td>"
#define TAG(grade) "<span class=\"tag " grade "\">" grade "</span> "
#define CORE_THREAD(cpu, id) .percore = true, .aggr = { AGGR_CPU, "CPU" #cpu, { cpu }, .core = (id) }

/* Each interval has a layout of its own. `want` is a part of the page, and `unwanted` is not. */
static const struct page_row {
	const char *name;
	const struct sample_row *intervals[3], *total;
	const char *want, *unwanted;
} page_rows[] = {
	{ "a total is exact",
	  { ROWS({ "c", UINT64_MAX }), ROWS({ "c", 2 }) },
	  .want = VALUE("18,446,744,073,709,551,617") },
	{ "places add up, whichever come and go",
	  { ROWS({ "c", 1, AT_CPU(0) }, { "c", 20, AT_CPU(1) }), ROWS({ "c", 300, AT_CPU(1) }) },
	  .want = VALUE("321") "<td class=\"unit\"></td><td class=\"places\"><span><b>CPU0</b> 1</span> "
			       "<span><b>CPU1</b> 320</span>" },
	{ "many places give their extremes",
	  .total = ROWS({ "c", 5, AT_CPU(0) }, { "c", 2, AT_CPU(1) }, { "c", 9, AT_CPU(2) }, { "c", 5, AT_CPU(3) },
			{ "c", 5, AT_CPU(4) }),
	  .want = "<span>least <b>CPU1</b> 2</span> <span>most <b>CPU2</b> 9</span>" },
	{ "the summary replaces the sum of intervals", { ROWS({ "c", 5 }) }, ROWS({ "c", 4 }), VALUE("4") },
	{ "a core's sum shown on each thread counts once",
	  { ROWS({ "c", 5, CORE_THREAD(0, 0) }, { "c", 5, CORE_THREAD(1, 0) }, { "c", 2, CORE_THREAD(2, 1) }) },
	  .want = VALUE("7"),
	  "\"points\":[12]" },
	{ "an event named twice is not added to itself", .total = ROWS({ "c", 5 }, { "c", 6 }), VALUE("6") },
	{ "a level is its last reading, and a range over places",
	  { ROWS({ "t", 70, .snapshot = true, AT_SOCKET(0) }),
	    ROWS({ "t", 55, .snapshot = true, AT_SOCKET(0) }, { "t", 48, .snapshot = true, AT_SOCKET(1) }) },
	  .want = VALUE("48 to 55") },
	{ "a figure with no summary says that it is a mean",
	  { ROWS({ "c", 1, .metrics = { { &sample_ipc, 1 } } }), ROWS({ "c", 1, .metrics = { { &sample_ipc, 2 } } }) },
	  .want = VALUE("1.50") "<td class=\"unit\"></td><td class=\"places\"></td><td class=\"remarks\"> <i>mean of" },
	{ "a percentage names its event", .total = ROWS({ "misses", 1, .metrics = { { &sample_misses, 2.18 } } }),
	  "misses of all branches <small>misses</small></th>" VALUE("2.18") "<td class=\"unit\">%", "mean of the int" },
	{ "rates and ratios that never apply stay away",
	  { ROWS({ "c", 1, .metrics = { { &sample_rate, 1 }, { &sample_ghz, .status = METRIC_NO_PARTNER } } }) },
	  .want = ">Events<",
	  ">Metrics<" },
	{ "a scaled count says how long it ran", .total = ROWS({ "c", 8, .missed_ns = 400000000, AT_CPU(0) }),
	  TAG("scaled") "ran 60.00% of the time; estimated from" },
	{ "so does its cell", .total = ROWS({ "c", 8, .missed_ns = 400000000, AT_CPU(0) }), "\"cells\":[[0,8,3,60]]" },
	{ "an unsupported event has no number", .total = ROWS({ "c", .state = COUNT_UNSUPPORTED }),
	  VALUE("<i>not supported</i>"), VALUE("0") },
	{ "an idle task has no number", { ROWS({ "c", .state = COUNT_IDLE }) }, .want = TAG("missing") "nothing ran" },
	{ "an idle place spoils no sum", .total = ROWS({ "c", 8, AT_CPU(0) }, { "c", .state = COUNT_IDLE, AT_CPU(1) }),
	  "<b>CPU1</b> none</span> </td><td class=\"remarks\"></td>" },
	{ "a starved place makes the sum partial",
	  .total = ROWS({ "c", 8, AT_CPU(0) }, { "c", .state = COUNT_STARVED, AT_CPU(1) }),
	  TAG("partial") "ran 50.00% of the time; no value at 1 of 2 places; a part never got a" },
	{ "a partial row stays partial", .total = ROWS({ "c", 8, .partial = true }), TAG("partial") "some of its" },
	{ "a metric says why it has no value",
	  { ROWS({ "c", 0, .metrics = { { &sample_bandwidth, .status = METRIC_DIVIDED_BY_ZERO } } }),
	    ROWS({ "c", 0, .metrics = { { &sample_bandwidth, .status = METRIC_NOT_A_NUMBER } } }),
	    ROWS({ "c", 0,
		   .metrics = { { &sample_bandwidth, .status = METRIC_INPUT_MISSING, .state = COUNT_INVALID } } }) },
	  .want = TAG("missing") "a reading failed or went backwards; a division by zero; the expression" },
	{ "a missing interval is a gap, an idle one a zero",
	  { ROWS({ "c", 4 }), ROWS({ "c", .state = COUNT_STARVED }), ROWS({ "c", .state = COUNT_IDLE }) },
	  .want = "\"points\":[4,[null,16],0]" },
	{ "a few places have a line each",
	  { ROWS({ "c", 4, AT_SOCKET(0) }), ROWS({ "c", 5, AT_SOCKET(0) }, { "c", 6, AT_SOCKET(1) }) },
	  .want = "\"points\":[4,11],\"lines\":[{\"place\":\"S0\",\"points\":[4,5]},{\"place\":\"S1\",\"points\":[null,"
		  "6]}]" },
	{ "a figure over places is their mean and range",
	  { ROWS({ "c", 1, AT_CPU(0), .metrics = { { &sample_ipc, 1 } } },
		 { "c", 1, AT_CPU(1), .metrics = { { &sample_ipc, 3 } } }) },
	  .want = "\"points\":[[2,0,1,3]]" },
	{ "a hidden row is nowhere",
	  { ROWS({ "c", 4, AT_SOCKET(0) }, { "c", 4, AT_SOCKET(1), .hidden = true }) },
	  .want = VALUE("4"),
	  "\"S1\"" },
	{ "names are text in the table", .total = ROWS({ "<a&\"\033\xff>", 1, "<u>", "<i>" }),
	  "&lt;a&amp;&quot;\\x1b\\xff&gt; <span class=\"cgroup\">&lt;i&gt;</span>", "<u>" },
	{ "names cannot end the script",
	  { ROWS({ "</script><!--", 1, AT_THREAD("</script>", 1) }) },
	  .want = "\"name\":\"\\u003c/script>\\u003c!--\"",
	  "<!--" },
	{ "names read the same in the data",
	  { ROWS({ "\"\\\033", 1 }) },
	  .want = "\"name\":\"\\u0022\\u005c\\u005cx1b\"" },
	{ "no report at all is still a page", .want = "</html>\n", "(null)" },
};

static void shows_as_listed(void **state)
{
	const struct page_row *row = *state;
	struct html_page *page = html_new(test_pool());
	for (unsigned i = 0; i < ARRAY_LENGTH(row->intervals) && row->intervals[i]; i++) {
		struct report *report = sample_report(test_pool(), row->intervals[i]);
		sample_next_interval(report, i + 1, row->intervals[i]);
		html_add_report(page, report);
	}
	if (row->total)
		html_add_report(page, sample_report(test_pool(), row->total));
	const char *html = rendered(page, (struct html_about){ 0 });
	data_of(html);
	assert_contains(strstr(html, "<body>"), row->want);
	if (row->unwanted)
		assert_null(strstr(strstr(html, "<body>"), row->unwanted));
}

static void says_where_the_counts_are_from(void **state UNUSED)
{
	struct html_page *page = html_new(test_pool());
	struct report *report = sample_report(test_pool(), ROWS({ "c", 8, .missed_ns = 1, .spread = 1.5 }));
	report->runs = 4;
	html_add_report(page, report);
	const char *html =
		rendered(page, (struct html_about){ "stat <x", "a&b.yaml", (const char *[]){ "<note>" }, 1, true });
	static const char *const parts[] = { "<code>stat &lt;x</code>", "replayed from a&amp;b.yaml",
					     "mean of 4 runs",          "<li>&lt;note&gt;</li>",
					     "&plusmn;1.50%",           ">unscaled</span>" };
	array_each (wanted, parts)
		assert_contains(html, *wanted);
	assert_null(strstr(html, "://"));
}

static void counts_by_cpu_feed_only_the_heat_map(void **state UNUSED)
{
	struct html_page *page = html_new(test_pool());
	html_add_report(page, sample_report(test_pool(), ROWS({ "c", 8 })));
	html_add_cpu_report(
		page, sample_report(test_pool(),
				    ROWS({ "c", 3, AT_CPU(0) },
					 { "c", 5,
					   .aggr = { AGGR_CPU, "CPU18", { 18 }, .socket = 1, .die = 2, .core = 3 } })));
	const char *html = rendered(page, (struct html_about){ 0 });
	assert_contains(html, VALUE("8"));
	assert_contains(html, "\"cells\":[[0,3],[1,5]]");
	assert_contains(html, "\"1\":{\"at\":[1,2,3,18],\"kind\":\"cpu\",\"label\":\"CPU18\"}");
}

static struct sample_row *many_rows(size_t count, enum aggr_mode kind, size_t aggrs)
{
	struct sample_row *rows = pool_array(test_pool(), count + 1, struct sample_row);
	for (size_t i = 0; i < count; i++)
		rows[i] = (struct sample_row){ pool_printf(test_pool(), "e%zu", i / aggrs), i + 1,
					       .aggr = { kind, pool_printf(test_pool(), "p%zu", i % aggrs) } };
	return rows;
}

static void merged_intervals_keep_their_total_and_their_peak(void **state UNUSED)
{
	enum { CPUS = 256, INTERVALS = 10000, USUAL = CPUS * (CPUS + 1) / 2, SPIKE = 1000000 };
	struct html_page *page = html_new(test_pool());
	struct sample_row *rows = many_rows(CPUS, AGGR_CPU, CPUS);
	struct report *report = sample_report(test_pool(), rows);
	for (unsigned second = 1; second <= INTERVALS; second++) {
		rows[0].value = second == 7777 ? 1 + SPIKE : 1;
		sample_next_interval(report, second, rows);
		html_add_report(page, report);
	}
	const char *html = rendered(page, (struct html_about){ 0 });
	assert_contains(html, VALUE("329,960,000"));
	assert_in_range(strlen(html), 1, 64 << 10);

	struct json_object *data = data_of(html), *points = part(data, "/time/tracks/0/points");
	struct json_object *edges = part(data, "/time/edges");
	assert_int_equal(json_object_get_int(part(data, "/time/merged")), 32);
	assert_int_equal(json_object_array_length(points), 313);
	assert_int_equal(json_object_get_int(part(edges, "/313")), INTERVALS);
	for (size_t i = 0; i < 313; i++)
		if (i != 7776 / 32)
			assert_int_equal(json_object_get_int(json_object_array_get_idx(points, i)), USUAL);
	assert_int_equal(json_object_get_int(part(points, "/243/0")), USUAL + SPIKE / 32);
	assert_true(fabs(json_object_get_double(part(points, "/243/3")) / (USUAL + SPIKE) - 1) < 1e-3);
}

static void more_lines_get_fewer_buckets(void **state UNUSED)
{
	struct html_page *page = html_new(test_pool());
	struct sample_row *rows = many_rows(2000, AGGR_GLOBAL, 1);
	struct report *few = sample_report(test_pool(), ROWS(rows[0])), *many = sample_report(test_pool(), rows);
	for (unsigned second = 1; second <= 256; second++) {
		struct report *report = second <= 248 ? few : many;
		sample_next_interval(report, second, rows);
		html_add_report(page, report);
	}
	struct json_object *data = data_of(rendered(page, (struct html_about){ 0 }));
	assert_int_equal(json_object_get_int(part(data, "/time/merged")), 8);
	assert_int_equal(json_object_get_int(part(data, "/time/tracks/0/points/0")), 1);
	assert_null(json_object_array_get_idx(part(data, "/time/tracks/1999/points"), 30));
	assert_int_equal(json_object_get_int(part(data, "/time/tracks/1999/points/31")), 2000);
}

static void threads_past_the_limit_still_count(void **state UNUSED)
{
	enum { THREADS = MOST_SPOTS + 4 };
	struct html_page *page = html_new(test_pool());
	html_add_report(page, sample_report(test_pool(), many_rows(THREADS, AGGR_THREAD, THREADS)));
	const char *html = rendered(page, (struct html_about){ 0 });
	assert_contains(html, VALUE("2,147,778,570"));
	assert_contains(html, "most <b>(others)</b> 262,154");
	assert_int_equal(json_object_array_length(part(data_of(html), "/heat/tracks/0/cells")), 256);
	assert_in_range(strlen(html), 1, 64 << 10);
}

static void events_past_the_limit_are_noted(void **state UNUSED)
{
	struct html_page *page = html_new(test_pool());
	struct sample_row *rows = many_rows(MOST_TRACKS + 1, AGGR_GLOBAL, 1);
	for (size_t i = 1; i < MOST_TRACKS; i++)
		rows[i].hidden = true;
	html_add_report(page, sample_report(test_pool(), rows));
	assert_contains(rendered(page, (struct html_about){ 0 }), "Only the first 32768 events and metrics");
}

int main(void)
{
	ADD_TABLE(shows_as_listed, page_rows);
	ADD_TEST(says_where_the_counts_are_from);
	ADD_TEST(counts_by_cpu_feed_only_the_heat_map);
	ADD_TEST(merged_intervals_keep_their_total_and_their_peak);
	ADD_TEST(more_lines_get_fewer_buckets);
	ADD_TEST(threads_past_the_limit_still_count);
	ADD_TEST(events_past_the_limit_are_noted);
	return run_added_tests("html");
}

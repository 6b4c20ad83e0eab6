/* The page's tables and data. tests/browser has Chromium draw them. */
#include "output/html.h"
#include "output/page/view.h"
#include "support/run.h"
#include "support/sample_report.h"

#include <json-c/json.h>

static struct html_page *new_page(enum html_target target, enum aggr_mode kind)
{
	return html_new(test_pool(), target, &(struct aggregation){ kind });
}

/* To the page's view of the report's own aggregation. */
static void add_report(struct html_page *page, const struct report *report)
{
	struct error err;
	vec_each (view, html_views(page))
		if ((*view)->aggregation.kind == report->aggr_mode)
			assert_true((*view)->sink->receive((*view)->sink, report, &err));
}

/* From <body> on. Its data must be JSON. */
static const char *checked_body(const char *html)
{
	const char *start = strstr(html, "id=\"data\">");
	assert_non_null(start);
	start = strchr(start, '>') + 1;
	struct json_object *data = json_tokener_parse(pool_strndup(test_pool(), start, strcspn(start, "<")));
	assert_non_null(data);
	json_object_put(data);
	const char *body = strstr(html, "<body>");
	return pool_strndup(test_pool(), body, strchr(start, '<') - body);
}

static const char *rendered(struct html_page *page, struct html_about about)
{
	struct buffer out = { .pool = test_pool() };
	html_render(page, &about, &out);
	assert_null(strstr(buffer_text(&out), "://"));
	return checked_body(buffer_text(&out));
}

#define VALUE(text) "<td class=\"value\">" text "</td>"
#define TAG(grade) "<span class=\"tag " grade "\">" grade "</span> "

/* Each interval has a layout of its own. `want` is a part of the page, and `unwanted` is not. */
static const struct page_row {
	const char *name;
	const struct sample_row *intervals[3], *total;
	const char *want, *unwanted;
} page_rows[] = {
	{ "a total is exact",
	  { ROWS({ "c", UINT64_MAX }), ROWS({ "c", 2 }) },
	  .want = VALUE("18,446,744,073,709,551,617") },
	{ "the summary replaces the sum of intervals",
	  { ROWS({ "c", 5 }) },
	  ROWS({ "c", 4 }),
	  VALUE("4"),
	  "add up to" },
	{ "a multiplexed total says why it is not that sum",
	  { ROWS({ "c", 16, .missed_ns = 1 }) },
	  ROWS({ "c", 9, .missed_ns = 1 }),
	  "The intervals add up to 16, because" },
	{ "a failed last read leaves the intervals",
	  { ROWS({ "c", 5 }), ROWS({ "c", .state = COUNT_INVALID }) },
	  ROWS({ "c", .state = COUNT_INVALID }),
	  TAG("partial") "a reading failed or went backwards. This is from the intervals that were read.",
	  "not counted" },
	{ "an event named twice is not added to itself", .total = ROWS({ "c", 5 }, { "c", 6 }), VALUE("6") },
	{ "a level is its last reading",
	  { ROWS({ "t", 70, .snapshot = true }), ROWS({ "t", 55, .snapshot = true }) },
	  .want = VALUE("55") },
	{ "a ratio with no summary says that it is a mean",
	  { ROWS({ "c", 1, .metrics = { { &sample_ipc, 1 } } }), ROWS({ "c", 1, .metrics = { { &sample_ipc, 2 } } }) },
	  .want = VALUE(
		  "1.50") "<td class=\"unit\"></td><td class=\"units\"></td><td class=\"remarks\">This is the mean" },
	{ "a percentage names its event", .total = ROWS({ "misses", 1, .metrics = { { &sample_misses, 2.18 } } }),
	  "misses of all branches</th>" VALUE("2.18") "<td class=\"unit\">%", "mean of the int" },
	{ "a metric does not", .total = ROWS({ "c", 1, .metrics = { { &sample_bandwidth, 2 } } }),
	  "memory_bandwidth_total</th>" },
	{ "unless another has its name",
	  .total = ROWS({ "a", 1, .metrics = { { &sample_bandwidth, 2 } } },
			{ "b", 1, .metrics = { { &sample_bandwidth, 3 } } }),
	  "memory_bandwidth_total <small>a</small></th>" },
	{ "rates and ratios that never apply stay away",
	  { ROWS({ "c", 1, .metrics = { { &sample_rate, 1 }, { &sample_ghz, .status = METRIC_NO_PARTNER } } }) },
	  .want = ">Events<",
	  ">Ratios<" },
	{ "a scaled count says how long it ran", .total = ROWS({ "c", 8, .missed_ns = 400000000 }),
	  TAG("scaled") "ran 60.00% of the time; estimated from" },
	{ "so does its cell", .total = ROWS({ "c", 8, .missed_ns = 400000000 }), "[[0,8,3,60,\"\"]]" },
	{ "an unsupported event has no number", .total = ROWS({ "c", .state = COUNT_UNSUPPORTED }),
	  VALUE("<i>not supported</i>"), VALUE("0") },
	{ "an idle task is a true 0", .total = ROWS({ "c", .state = COUNT_IDLE }), VALUE("0"), "class=\"tag" },
	{ "a partial row stays partial", .total = ROWS({ "c", 8, .partial = true }), TAG("partial") "some of its" },
	{ "a metric says why it has no value",
	  { ROWS({ "c", 0, .metrics = { { &sample_bandwidth, .status = METRIC_DIVIDED_BY_ZERO } } }),
	    ROWS({ "c", 0, .metrics = { { &sample_bandwidth, .status = METRIC_NOT_A_NUMBER } } }),
	    ROWS({ "c", 0,
		   .metrics = { { &sample_bandwidth, .status = METRIC_INPUT_MISSING, .state = COUNT_INVALID } } }) },
	  .want = TAG("missing") "a reading failed or went backwards; a division by zero; the expression" },
	{ "a hidden row is nowhere", { ROWS({ "c", 4 }, { "d", 4, .hidden = true }) }, .want = VALUE("4"), ">d<" },
	{ "names are text in the table", .total = ROWS({ "<a&\"\033\xff>", 1, "<u>", "<i>" }),
	  "&lt;a&amp;&quot;\\x1b\\xff&gt; <span class=\"scope\">&lt;i&gt;</span>", "<u>" },
	{ "names cannot end the script",
	  { ROWS({ "</script><!--", 1 }) },
	  .want = "\"name\":\"\\u003c/script>\\u003c!--\"",
	  "<!--" },
	{ "names read the same in the data",
	  { ROWS({ "\"\\\033", 1 }) },
	  .want = "\"name\":\"\\u0022\\u005c\\u005cx1b\"" },
	{ "no report at all is still a page", .want = "a run that gave none", "(null)" },
};

static void shows_as_listed(void **state)
{
	const struct page_row *row = *state;
	struct html_page *page = new_page(HTML_TASKS, AGGR_GLOBAL);
	for (unsigned i = 0; i < ARRAY_LENGTH(row->intervals) && row->intervals[i]; i++) {
		struct report *report = sample_report(test_pool(), row->intervals[i]);
		sample_next_interval(report, i + 1, row->intervals[i]);
		add_report(page, report);
	}
	if (row->total)
		add_report(page, sample_report(test_pool(), row->total));
	const char *html = rendered(page, (struct html_about){ 0 });
	assert_contains(html, row->want);
	if (row->unwanted)
		assert_null(strstr(html, row->unwanted));
}

static const char machine[] =
	"pmulab: 1\n"
	"machine: {sockets: 2, cores: 3, date: '2031-02-03 04:05:06'}\n"
	"pmus:\n"
	"  cpu: {type: 4}\n"
	"  uncore_imc_0: &imc {type: 14, cpumask: '0,3', format: {event: 'config:0-7'}, events: {reads: event=1}}\n"
	"  uncore_imc_1: {<<: *imc, type: 15}\n"
	"metrics:\n"
	"- {name: traffic, expr: 64 * uncore_imc@reads@}\n"
	"- {name: stalls, expr: cycles, group: 'TopdownL1;tma_L1_group'}\n"
	"- {name: waits, expr: cycles / 2, group: 'TopdownL2;stalls_group;tma_L2_group'}\n"
	"tasks: [{pid: 100, comm: a}, {pid: 100, tid: 101, comm: b, starts: 0.5, exits: 1.5}]\n"
	"cgroups: [web, db]\n"
	"workload: {seconds: 3}\n"
	"timeline: [{at: 1, offline: 5}]\n"
	"counters:\n"
	"- {event: cycles, rate: 1000}\n"
	"- {event: cycles, cpu: 1, rate: 2000}\n"
	"- {event: uncore_imc_0/reads/, rate: 1}\n"
	"- {event: uncore_imc_1/reads/, cpu: 3, rate: 2}\n";

#define STAT "pmulab stat --fixture f.yaml --quiet "
#define RECORD "pmulab stat record --fixture f.yaml --quiet "
#define REPORT "&& pmulab stat report --quiet --html p"

/* Each command line writes the page `p`. */
static const struct run_row {
	const char *name, *line, *want, *unwanted;
} run_rows[] = {
	{ "plain -a gives a metric once, with its sockets", STAT "--html p -a -M traffic true",
	  "traffic</th>" VALUE("768.00") "<td class=\"unit\"></td><td class=\"units\"><span><b>S0</b> 192.00</span> "
					 "<span><b>S1</b> 576.00</span>",
	  "uncore_imc_1" },
	{ "-A keeps the PMUs apart", STAT "--html p -a -A -e uncore_imc/reads/ true",
	  "uncore_imc_1/reads/</th>" VALUE("6") },
	{ "many units give their extremes", STAT "--html p -a -A -e cycles true",
	  "<span>least <b>CPU5</b> 1,000</span> <span>most <b>CPU1</b> 6,000</span>" },
	{ "each cgroup has its own sockets", STAT "--html p -a --for-each-cgroup web,db -e cycles true",
	  "<span class=\"scope\">db</span></th>" VALUE(
		  "19,000") "<td class=\"unit\"></td><td class=\"units\"><span><b>S0</b> 12,000" },
	{ "a CPU that went offline is marked", STAT "--html p -a -e cycles true", "its CPU was offline" },
	{ "its intervals have no value", STAT "--html p -a -I 1000 -e cycles true", "\"grade\":\"missing\"" },
	{ "one socket is no aggregation", STAT "--html p -C 0,1 -e cycles,user_time true", "<b>CPU1</b> 6,000",
	  "offline" },
	{ "a thread that has gone keeps its total", STAT "--html p -p 100 --follow-threads -I 1000 -e cycles true",
	  "<b>b-101</b> " },
	{ "the mean of runs", STAT "--html p -r 2 -e cycles true", VALUE("3,000 <small>&plusmn;0.00%</small>") },
	{ "a page has its date", STAT "--html p -e cycles true", "<time>2031-02-03 04:05:06 UTC</time>" },
	{ "a capture is called one", STAT "--capture c -e cycles true && pmulab stat --fixture c --html p",
	  "from the capture c<" },
	{ "a recording keeps its date", RECORD "-e cycles true " REPORT, "<time>2031-02-03 04:05:06 UTC</time>" },
	{ "and its top-down tree", RECORD "-M stalls,waits true " REPORT,
	  "\"name\":\"waits\",\"unit\":\"\",\"parent\":\"stalls\"" },
	{ "it has totals without --summary", RECORD "-a -I 1000 -M traffic true " REPORT, VALUE("768.00"),
	  "mean of the" },
	{ "it can be drawn another way", RECORD "-a -e cycles true " REPORT " --per-core",
	  "most <b>S0-D0-C1</b> 6,000" },
	{ "one of the first release has no date",
	  "pmulab stat report -i $OLDPWD/tests/data/release/socket.data --html p", "<b>S1</b>", "<time>" },
};

static void runs_as_listed(void **state)
{
	const struct run_row *row = *state;
	const char *folder = test_folder();
	test_write(folder, "f.yaml", machine);
	struct shell_result result = test_shell("cd %s && %s && cat p", folder, row->line);
	assert_status(result, 0);
	const char *html = checked_body(result.out);
	assert_contains(html, row->want);
	if (row->unwanted)
		assert_null(strstr(html, row->unwanted));
}

static void a_comparison_is_drawn(void **state UNUSED)
{
	const char *folder = test_folder();
	test_write(
		folder, "f.yaml",
		"pmulab: 1\npmus: {cpu: {type: 4}}\nworkload: [{command: a, seconds: 1}, {command: b, seconds: 1.5}]\n"
		"counters: [{event: cycles, rate: 1000}, {event: branches, fail: {open: ENOENT}}]\n");
	struct shell_result result =
		test_shell("cd %s; pmulab compare --fixture f.yaml -r 3 -e cycles,branches --html p "
			   "--fail-above cycles=1%% a b >/dev/null; cat p",
			   folder);
	assert_contains(result.out, "+50.00% <small>+50.00% to +50.00%</small>");
	assert_contains(result.out, "higher <span class=\"tag failed\">gate failed</span>");
	assert_contains(result.out, "<b>B</b> 1,500.0 <small>mean of 3</small>");
	assert_contains(result.out, "<i>not supported</i>");
}

static void says_where_the_counts_are_from(void **state UNUSED)
{
	struct html_page *page = html_new(test_pool(), HTML_TASKS, &(struct aggregation){ .no_scale = true });
	add_report(page, sample_report(test_pool(), ROWS({ "c", 8, .missed_ns = 1 })));
	const char *html =
		rendered(page, (struct html_about){ "stat <x", "a&b.yaml", 0, { (const char *[]){ "<note>" }, 1 } });
	static const char *const parts[] = { "<code>stat &lt;x</code>", "replayed from a&amp;b.yaml",
					     "<li>&lt;note&gt;</li>", ">unscaled</span>" };
	array_each (wanted, parts)
		assert_contains(html, *wanted);
}

static void a_renamed_thread_is_one_thread(void **state UNUSED)
{
	struct html_page *page = new_page(HTML_TASKS, AGGR_THREAD);
	add_report(page, sample_report(test_pool(), ROWS({ "c", 1, AT_THREAD("sh", 7) })));
	add_report(page, sample_report(test_pool(), ROWS({ "c", 2, AT_THREAD("cc", 7) })));
	const char *html = rendered(page, (struct html_about){ 0 });
	assert_contains(html, "cc-7");
	assert_null(strstr(html, "sh-7"));
}

static void regions_keep_their_threads_apart(void **state UNUSED)
{
	static const struct aggr_id global = { .label = "" }, thread = { AGGR_THREAD, "t-7", .tid = 7 };
	struct html_page *page = new_page(HTML_TASKS, AGGR_THREAD);
	for (int by_thread = 0; by_thread < 2; by_thread++) {
		const struct aggr_id *within = by_thread ? &thread : &global;
		struct region_id outer = { "a", "a", 0, 1, within }, inner = { "a/b", "b", 1, 4, within };
		struct report *report =
			sample_report(test_pool(), ROWS({ "c", 5, .aggr = { within->kind, "a", .region = &outer } },
							{ "c", 3, .aggr = { within->kind, "a/b", .region = &inner } }));
		((struct row *)report->rows)->overhead = 2;
		add_report(page, report);
	}
	const char *html = rendered(page, (struct html_about){ 0 });
	assert_contains(html,
			"a/b</span></th>" VALUE("3") "<td class=\"unit\"></td><td class=\"units\"><span><b>t-7</b> 3");
	assert_contains(html, "About 40% is the overhead");
	assert_contains(html, "\"scope\":\"a/b\",\"region\":\"b\",\"calls\":4");
}

static void what_is_past_the_limits_is_noted(void **state UNUSED)
{
	struct html_page *page = new_page(HTML_TASKS, AGGR_THREAD);
	struct sample_row *events = pool_array(test_pool(), MOST_TRACKS + 2, struct sample_row);
	struct sample_row *threads = pool_array(test_pool(), MOST_UNITS + 2, struct sample_row);
	for (int i = 0; i <= MOST_TRACKS; i++)
		events[i] = (struct sample_row){ "c", .hidden = i > 0 };
	for (int i = 0; i <= MOST_UNITS; i++)
		threads[i] = (struct sample_row){ "c", .aggr = { AGGR_THREAD, "t", .tid = i }, .hidden = true };
	add_report(page, sample_report(test_pool(), events));
	add_report(page, sample_report(test_pool(), threads));
	const char *html = rendered(page, (struct html_about){ 0 });
	assert_contains(html, "Only the first 32768 events and metrics");
	assert_contains(html, "By thread, only the first 65536");
}

int main(void)
{
	ADD_TABLE(shows_as_listed, page_rows);
	ADD_TABLE(runs_as_listed, run_rows);
	ADD_TEST(a_comparison_is_drawn);
	ADD_TEST(says_where_the_counts_are_from);
	ADD_TEST(a_renamed_thread_is_one_thread);
	ADD_TEST(regions_keep_their_threads_apart);
	ADD_TEST(what_is_past_the_limits_is_noted);
	return run_added_tests("html");
}

/* What fixtures cannot say: locales, colours, odd separators, changing layouts. The wanted text follows perf 6.12. */
#include "output/writer.h"
#include "support/sample_report.h"
#include "support/test.h"

#include <float.h>
#include <json-c/json.h>
#include <limits.h>
#include <stdlib.h>

#define CSV(text) .format = OUTPUT_CSV, .separator = (text)
#define JSON .format = OUTPUT_JSON
#define JSON_TIMES "\"event-runtime\" : 1000000000, \"pcnt-running\" : 100.00, "
#define JSON_NO_FIGURE "\"metric-value\" : \"0.000000\", \"metric-unit\" : \"\"}\n"
#define HEADING "#           time             counts unit events\n"

static const struct metric_style retiring = { METRIC_EXPRESSION, "tma_retiring", "%", 1, "TopdownL1" };
static const struct metric_style bound = { METRIC_EXPRESSION, "tma_backend_bound", "%", 1, "TopdownL1" };
static const struct metric_style plain = { METRIC_EXPRESSION, "IPC", "", 2 };

#define TWO_RATIOS                                                                                            \
	{                                                                                                     \
		"instructions", 8, .metrics = { { &sample_ipc, 2 }, { &sample_stalls, 0.25 } }, .spread = 1.5 \
	}
#define DEFAULT_GROUP                                                   \
	{                                                               \
		"slots", 8, .metrics = {                                \
			{ &sample_rate, 3 },                            \
			{ &bound, -2.5 },                               \
			{ &retiring, .status = METRIC_DIVIDED_BY_ZERO } \
		}                                                       \
	}
#define NO_METRIC                                                                                      \
	{                                                                                              \
		"a", .state = COUNT_STARVED, .metrics = { { &plain, .status = METRIC_INPUT_MISSING } } \
	}

/* Each report is the first interval, or with `total` the whole run. `want` is a part of what is written. */
static const struct layout_row {
	const char *name;
	struct output_style style;
	const struct sample_row *rows;
	const char *want;
	bool total;
	uint32_t runs;
} layout_rows[] = {
	{ "text: a line ends in perf's spaces",
	  { 0 },
	  ROWS({ "cs", 64 }),
	  HEADING "     1.000000000                 64      cs                              "
		  "                                      \n" },
	{ "text: a ratio is padded too",
	  { 0 },
	  ROWS({ "cs", 52000, .metrics = { { &sample_rate, 52 } } }),
	  " cs                               #   52.000 K/sec                     \n" },
	{ "text: a long unit widens its column",
	  { 0 },
	  ROWS({ "cs", 1 }, { "e", 2, "Kilojoules" }),
	  "#           time             counts       unit events\n     1.000000000                  1            cs " },
	{ "text: the spread and the share follow the last figure",
	  { 0 },
	  ROWS({ "instructions", 8, .missed_ns = 250000000, .spread = 1.5,
		 .metrics = { { &sample_ipc, 2 }, { &sample_stalls, 0.25 } } }),
	  "#    2.00  insn per cycle            \n"
	  "                                                  #    0.25  stalled cycles per insn     ( +-  1.50% )  "
	  "(75.00%)\n",
	  true,
	  2 },
	{ "text: a metric with no value keeps its name",
	  { 0 },
	  ROWS(NO_METRIC),
	  "     <not counted>      a                                #          IPC                         (0.00%)\n" },
	{ "text: the Default group stands under its heading",
	  { 0 },
	  ROWS(DEFAULT_GROUP),
	  ":\n\n                        TopdownL1                 #     -2.5 %  tma_backend_bound      \n"
	  "                                                  #          %  tma_retiring           \n",
	  true },
	{ "text: groups of three",
	  { .numbers = { ".", ",", "\3" } },
	  ROWS({ "c", 1234567890 }),
	  "     1.000000000      1,234,567,890      c " },
	{ "text: a decimal comma, and a ratio is not grouped",
	  { .numbers = { ",", ".", "\3\3" } },
	  ROWS({ "c", 1234560000, "msec", .scale = 1e-6, .metrics = { { &sample_bandwidth, 1234.5 } } }),
	  "     1.000000000           1.234,56 msec c                                #   1234,5 MB/s" },
	{ "text: Indian groups",
	  { .numbers = { NULL, ",", "\3\2" } },
	  ROWS({ "c", 2469135, .scale = -5.5 }),
	  " -1,35,80,242.50 " },
	{ "text: grouping that stops",
	  { .numbers = { ".", ",", (const char[]){ 3, CHAR_MAX, 0 } } },
	  ROWS({ "c", 1234567890 }),
	  " 1234567,890 " },
	{ "text: a separator of three bytes is one column",
	  { .numbers = { ",", "\u202f", "\3" } },
	  ROWS({ "c", 1234567 }),
	  "     1.000000000          1\u202f234\u202f567      c " },
	{ "text: a bad metric is red",
	  { .colour = true },
	  ROWS({ "c", 1, .metrics = { { &plain, 0.5, .threshold = THRESHOLD_BAD } } }),
	  "# \033[31m    0.50\033[m IPC" },
	{ "text: a good column is green and stays aligned",
	  { .colour = true, .metric_only = true },
	  ROWS({ "c", 1, .metrics = { { &plain, 0.5, .threshold = THRESHOLD_GOOD } } }),
	  "#           time                  IPC \n     1.000000000             \033[32m    0.50\033[m \n" },
	{ "text: no colour unless asked",
	  { 0 },
	  ROWS({ "c", 1, .metrics = { { &plain, 0.5, .threshold = THRESHOLD_BAD } } }),
	  "#     0.50 IPC" },
	{ "text: clearing the screen", { .clear_screen = true }, ROWS({ "c", 1 }), "\033[H\033[2J\n" HEADING },
	{ "text: names cannot steer a terminal",
	  { 0 },
	  ROWS({ "e\033[2J", 1, "\a", "c\n\xff", AT_THREAD("t\r", 7) }),
	  "1.000000000            t\\x0d-7                        1 \\x07 e\\x1b[2J                         "
	  "c\\x0a\\xff        " },
	{ "text: names are padded by characters",
	  { 0 },
	  ROWS({ "c", 1, AT_THREAD("größe", 7) }),
	  "1.000000000            größe-7                        1 " },
	{ "text: a row for threads with no name",
	  { 0 },
	  ROWS({ "c", 1, .aggr = { AGGR_THREAD, "(others)" } }),
	  "1.000000000         (others)                          1 " },

	{ "CSV: a second ratio is in line with -r",
	  { CSV(",") },
	  ROWS(TWO_RATIOS),
	  "8,,instructions,1.50%,1000000000,100.00,2.00,insn per cycle\n,,,,,,0.25,stalled cycles per insn\n",
	  true,
	  2 },
	{ "CSV: a second ratio keeps its own line without the first",
	  { CSV(",") },
	  ROWS({ "i", 8, .metrics = { { &sample_ipc, .status = METRIC_NO_PARTNER }, { &sample_stalls, 0.25 } } }),
	  "8,,i,1000000000,100.00,,\n,,,,,0.25,stalled cycles per insn\n",
	  true },
	{ "CSV: a metric takes the place of a ratio that is not there",
	  { CSV(",") },
	  ROWS({ "i", 8, .metrics = { { &sample_ipc, .status = METRIC_NO_PARTNER }, { &plain, 2 } } }),
	  "8,,i,1000000000,100.00,2.00,IPC\n",
	  true },
	{ "CSV: a metric with no value", { CSV(",") }, ROWS(NO_METRIC), "1.000000000,<not counted>,,a,0,0.00,,IPC\n" },
	{ "CSV: the Default group",
	  { CSV(",") },
	  ROWS(DEFAULT_GROUP),
	  ",1000000000,100.00,,,,TopdownL1\n,,,,,-2.5,%  tma_backend_bound\n,,,,,,%  tma_retiring\n",
	  true },
	{ "CSV: only the separator in use needs quotes",
	  { CSV(";") },
	  ROWS({ "cpu/a=1,b=2/", 1, .cgroup = "a;b" }),
	  ";1;;cpu/a=1,b=2/;\"a;b\";1000000000;" },
	{ "CSV: quotes and line ends",
	  { CSV(",") },
	  ROWS({ "a\"b", 1, "x\ty", "c\r\nd" }),
	  ",1,x\ty,\"a\"\"b\",\"c\r\nd\",1000000000," },
	{ "CSV: no formulas",
	  { CSV(",") },
	  ROWS({ "=1+1", 1, "+u", "@a,b", AT_THREAD("-bash", 7) }),
	  ",'-bash-7,1,'+u,'=1+1,\"'@a,b\"," },
	{ "CSV: escapes and broken UTF-8", { CSV(",") }, ROWS({ "\033]0;\xc3(é", 1 }), ",1,,\\x1b]0;\\xc3(é," },
	{ "CSV: a long separator",
	  { CSV("::") },
	  ROWS({ "cycles:u", 1, "a::b", "c:" }),
	  "1.000000000::1::\"a::b\"::cycles:u::\"c:\"::1000000000::100.00::::\n" },
	{ "CSV: a separator that is in numbers",
	  { CSV(".") },
	  ROWS({ "c", 5, .metrics = { { &sample_rate, 1 } } }),
	  "\"1.000000000\".5..c.1000000000.\"100.00\".\"1.000\".K/sec\n" },
	{ "CSV: a separator that is in our words",
	  { CSV(" ") },
	  ROWS({ "c", .state = COUNT_UNSUPPORTED }),
	  "1.000000000 \"<not supported>\"  c 0 100.00  \n" },
	{ "CSV: no separator at all", { CSV("") }, ROWS({ "c", 5 }), "1.0000000005c1000000000100.00\n" },
	{ "CSV: no locale and no colour",
	  { CSV(";"), .numbers = { ",", ".", "\3" }, .colour = true },
	  ROWS({ "c", 1234, .metrics = { { &plain, 0.5, .threshold = THRESHOLD_BAD } } }),
	  ";1234;;c;1000000000;100.00;0.50;IPC\n" },

	{ "JSON: a metric with no value has the empty unit",
	  { JSON },
	  ROWS(NO_METRIC),
	  "\"pcnt-running\" : 0.00, " JSON_NO_FIGURE },
	{ "JSON: the Default group",
	  { JSON },
	  ROWS(DEFAULT_GROUP, { "c", 1 }),
	  "{" JSON_TIMES "\"metricgroup\" : \"TopdownL1\"}\n"
	  "{\"metric-value\" : \"-2.500000\", \"metric-unit\" : \"%  tma_backend_bound\"}\n{\"counter-value\"",
	  true },
	{ "JSON: a core among CPUs",
	  { JSON },
	  ROWS({ "c", 1, .percore = true, .aggr = { AGGR_CORE, "S0-D0-C1" } }),
	  "{\"core\" : \"S0-D0-C1\", \"counter-value\"",
	  true },

	{ "columns: CPUs come in order though their PMUs do not",
	  { CSV(","), .metric_only = true },
	  ROWS({ "atom/i/", 1, AT_CPU(2), .metrics = { { &sample_ipc, 0.5 } } },
	       { "core/i/", 1, AT_CPU(0), .metrics = { { &sample_ipc, 2 } } }),
	  "time,cpu,insn per cycle,insn per cycle,\n1.000000000,CPU0,,2.00,\n1.000000000,CPU2,0.50,,\n" },
	{ "columns: JSON's keys differ",
	  { JSON, .metric_only = true },
	  ROWS({ "i", 1, .metrics = { { &sample_ipc, 1 } } }, { "i", 1, .metrics = { { &sample_ipc, 2 } } },
	       { "i", 1, .metrics = { { &sample_ipc, 3 } } }),
	  "{\"insn per cycle\" : \"1.00\", \"insn per cycle (i)\" : \"2.00\", \"insn per cycle (i, 2)\" : \"3.00\"}\n",
	  true },
	{ "columns: JSON with nothing to show",
	  { JSON, .metric_only = true },
	  ROWS({ "cs", 1, AT_SOCKET(1),
		 .metrics = { { &sample_rate, 1 }, { &sample_ghz, .status = METRIC_NO_PARTNER } } }),
	  "{\"socket\" : \"S1\", \"aggregate-number\" : 2, \"metric-value\" : \"none\"}\n",
	  true },
	{ "columns: a line for each cgroup, none for a hidden place",
	  { CSV(","), .metric_only = true },
	  ROWS({ "m", 1, .cgroup = "web", AT_SOCKET(0), .metrics = { { &sample_misses, 1 } } },
	       { "m", 0, .cgroup = "web", AT_SOCKET(1), .hidden = true },
	       { "m", 1, .cgroup = "db", AT_SOCKET(0), .metrics = { { &sample_misses, 2 } } }),
	  "socket,cpus,cgroup,m of all branches,\nS0,2,web,1.00,\nS0,2,db,2.00,\n",
	  true },
};

static const char *written(struct writer *writer, const struct report *report)
{
	struct buffer out = { .pool = test_pool() };
	writer_put_report(writer, report, &out);
	return buffer_text(&out);
}

static void lays_out_as_listed(void **state)
{
	const struct layout_row *row = *state;
	struct report *report = sample_report(test_pool(), row->rows);
	report->kind = row->total ? REPORT_TOTAL : REPORT_INTERVAL;
	report->runs = row->runs ? row->runs : 1;
	assert_contains(written(writer_new(test_pool(), &row->style), report), row->want);
}

static const struct runs_row {
	const char *name;
	bool table;
	struct run_times times;
	const char *want;
} runs_rows[] = {
	{ "decimals follow the error",
	  false,
	  { NULL, 0.0012245, 0.0000505 },
	  "\n\n         0.0012245 +- 0.0000505 seconds time elapsed  ( +-  4.12% )\n\n" },
	{ "an error above a second",
	  false,
	  { NULL, 20, 2.5 },
	  "\n\n             20.00 +- 2.50 seconds time elapsed  ( +- 12.50% )\n\n" },
	{ "runs that took no time",
	  true,
	  { (const uint64_t[]){ 0, 0, 0 }, 0, 0 },
	  "0.00 (+0.00) #\n\n              # Final result:\n              0.00 +- 0.00 seconds time elapsed\n\n" },
	{ "a mark for every 5% off the mean",
	  true,
	  { (const uint64_t[]){ 800000000, 1000000000, 1230000000 }, 1.01, 0.124 },
	  "\n\n             # Table of individual measurements:\n"
	  "             0.800 (-0.210) ######\n"
	  "             1.000 (-0.010) #\n"
	  "             1.230 (+0.220) ####\n\n"
	  "             # Final result:\n" },
};

static void times_runs_as_listed(void **state)
{
	const struct runs_row *row = *state;
	struct report *report = sample_report(test_pool(), ROWS({ "c", 1 }));
	report->runs = 3;
	report->run_times = row->times;
	assert_contains(written(writer_new(test_pool(), &(struct output_style){ .run_table = row->table }), report),
			row->want);
}

static void json_gives_back_any_name(void **state UNUSED)
{
	const char *name = "a\"b\\c\n\033[0m,é\xff";
	struct report *report =
		sample_report(test_pool(), ROWS({ name, 1, name, name, .aggr = { AGGR_THREAD, name } }));
	struct json_object *row =
		json_tokener_parse(written(writer_new(test_pool(), &(struct output_style){ JSON }), report));
	static const char *const keys[] = { "thread", "event", "unit", "cgroup" };
	array_each (key, keys)
		assert_string_equal(json_object_get_string(json_object_object_get(row, *key)),
				    "a\"b\\c\n\033[0m,é\ufffd");
	json_object_put(row);
}

static void a_new_layout_gets_new_labels(void **state UNUSED)
{
	struct writer *writer = writer_new(test_pool(), &(struct output_style){ CSV(",") });
	written(writer, sample_report(test_pool(), ROWS({ "c", 1, AT_THREAD("old", 1) })));
	assert_string_equal(
		written(writer, sample_report(test_pool(), ROWS({ "c", 2, AT_THREAD("new", 2) },
								{ "c", 0, AT_THREAD("old", 1), .hidden = true }))),
		"new-2,2,,c,1000000000,100.00,,\n");
}

static void a_rate_changes_its_name_within_a_layout(void **state UNUSED)
{
	static const struct metric_style millions = { METRIC_RATE, "M/sec", "", 3 };
	struct writer *writer = writer_new(test_pool(), &(struct output_style){ CSV(",") });
	struct report *report = sample_report(test_pool(), ROWS({ "c", 1, .metrics = { { &sample_rate, 1 } } }));
	written(writer, report);
	sample_next_interval(report, 2, ROWS({ "c", 1, .metrics = { { &millions, 4 } } }));
	assert_string_equal(written(writer, report), "2.000000000,1,,c,1000000000,100.00,4.000,M/sec\n");
}

static void columns_are_named_again_only_if_they_change(void **state UNUSED)
{
	struct writer *writer = writer_new(test_pool(), &(struct output_style){ CSV(","), .metric_only = true });
	const struct sample_row *ipc = ROWS({ "c", 1, .metrics = { { &plain, 1 } } });
	const struct sample_row *ghz = ROWS({ "c", 1, .metrics = { { &sample_ghz, 2 } } });
	assert_string_equal(written(writer, sample_report(test_pool(), ipc)), "IPC,\n1.00,\n");
	assert_string_equal(written(writer, sample_report(test_pool(), ipc)), "1.00,\n");
	assert_string_equal(written(writer, sample_report(test_pool(), ghz)), "GHz,\n2.000,\n");
}

/* A line takes its room beforehand. Under valgrind or a sanitizer, this shows that the room is enough. */
static void the_longest_csv_fields_come_out_whole(void **state UNUSED)
{
	struct pool *pool = test_pool();
	for (int length = 2; length < 20000; length *= 3) {
		struct buffer quotes = { .pool = pool }, filler = { .pool = pool };
		buffer_fill(&quotes, '"', (size_t)length);
		buffer_fill(&filler, ';', (size_t)length);
		const char *name = buffer_text(&quotes), *gap = buffer_text(&filler);
		struct writer *writer = writer_new(pool, &(struct output_style){ CSV(gap) });
		const struct sample_row *rows =
			ROWS({ name, 1, .scale = -DBL_MAX, .metrics = { { &plain, -DBL_MAX } } });
		const char *fields[] = { pool_printf(pool, "%.0f", -DBL_MAX),
					 "",
					 pool_printf(pool, "\"%s%s\"", name, name),
					 "1000000000",
					 "100.00",
					 pool_printf(pool, "%.2f", -DBL_MAX),
					 "IPC\n" };
		assert_string_equal(written(writer, sample_report(pool, rows)),
				    text_join(pool, fields, ARRAY_LENGTH(fields), gap));
	}
}

static void a_file_begins_with_the_date_unless_json(void **state UNUSED)
{
	struct buffer out = { .pool = test_pool() };
	setenv("TZ", "UTC0", 1);
	tzset();
	writer_put_file_header(writer_new(test_pool(), &(struct output_style){ JSON }), 0, &out);
	writer_put_file_header(writer_new(test_pool(), &(struct output_style){ CSV(",") }), 0, &out);
	assert_string_equal(buffer_text(&out), "# started on Thu Jan  1 00:00:00 1970\n\n");
}

int main(void)
{
	ADD_TABLE(lays_out_as_listed, layout_rows);
	ADD_TABLE(times_runs_as_listed, runs_rows);
	ADD_TEST(json_gives_back_any_name);
	ADD_TEST(a_new_layout_gets_new_labels);
	ADD_TEST(a_rate_changes_its_name_within_a_layout);
	ADD_TEST(columns_are_named_again_only_if_they_change);
	ADD_TEST(the_longest_csv_fields_come_out_whole);
	ADD_TEST(a_file_begins_with_the_date_unless_json);
	return run_added_tests("writer");
}

#include "output/prometheus.h"
#include "support/sample_report.h"
#include "support/test.h"

/* The file without its comments. */
static const char *samples(struct prometheus *prometheus, const struct report *report)
{
	struct buffer file = { .pool = test_pool() }, kept = { .pool = test_pool() };
	assert_true(prometheus_put_report(prometheus, report, &file));
	string_vec lines = text_split(test_pool(), buffer_text(&file), '\n');
	assert_string_equal(*vec_last(&lines), "");
	vec_each (line, &lines)
		if (**line && **line != '#')
			buffer_printf(&kept, "%s\n", *line);
	return buffer_text(&kept);
}

#define RAN(labels) "pmulab_running_ratio{" labels "} 1\n"
#define C "event=\"c\""

static const struct aggr_id thread = { AGGR_THREAD, "t-1" };
static const struct region_id region = { "a/b", "b", 1, 1, &thread };

/* Each interval has a layout of its own. `want` is the last one's samples. */
static const struct history_row {
	const char *name;
	const struct sample_row *intervals[3];
	const char *want;
} history_rows[] = {
	{ "intervals add up",
	  { ROWS({ "c", 5 }), ROWS({ "c", 7, .missed_ns = 750000000 }) },
	  "pmulab_events_total{" C "} 12\npmulab_running_ratio{" C "} 0.25\n" },
	{ "a sum keeps every digit past 64 bits",
	  { ROWS({ "c", UINT64_MAX }), ROWS({ "c", 2 }) },
	  "pmulab_events_total{" C "} 18446744073709551617\n" RAN(C) },
	{ "a true zero is a zero", { ROWS({ "c", 0 }) }, "pmulab_events_total{" C "} 0\n" RAN(C) },
	{ "milliseconds are seconds",
	  { ROWS({ "c", 1500000001, "msec", .scale = 1e-6 }) },
	  "pmulab_event_seconds_total{" C "} 1.500000001\n" RAN(C) },
	{ "MiB are bytes",
	  { ROWS({ "c", 1000, "MiB", .scale = 6.103515625e-5 }) },
	  "pmulab_event_bytes_total{" C "} 64000\n" RAN(C) },
	{ "energy", { ROWS({ "c", 3, "Joules", .scale = 0.5 }) }, "pmulab_event_joules_total{" C "} 1.5\n" RAN(C) },
	{ "another unit is a label",
	  { ROWS({ "c", 3, "flits" }) },
	  "pmulab_events_total{" C ",unit=\"flits\"} 3\n" RAN(C ",unit=\"flits\"") },
	{ "a level is not added up",
	  { ROWS({ "c", 55, "C", .snapshot = true }), ROWS({ "c", 48, "C", .snapshot = true }) },
	  "pmulab_level_celsius{" C "} 48\n" RAN(C) },
	{ "what was never counted is left out",
	  { ROWS({ "a", .state = COUNT_UNSUPPORTED }, { "b", .state = COUNT_STARVED }, { "c", .state = COUNT_IDLE },
		 { "d", .hidden = true, .metrics = { { &sample_ipc, 1 } } },
		 { "e", .snapshot = true, .state = COUNT_INVALID }) },
	  "" },
	{ "a count that goes missing is left out",
	  { ROWS({ "c", 5 }), ROWS({ "c", .state = COUNT_STARVED }) },
	  "pmulab_gaps_total{" C "} 1\n" },
	{ "and goes on from where it was",
	  { ROWS({ "c", 5 }), ROWS({ "c", .state = COUNT_INVALID }), ROWS({ "c", 1, .partial = true }) },
	  "pmulab_events_total{" C "} 6\n" RAN(C) "pmulab_gaps_total{" C "} 2\n" },
	{ "a task that sleeps keeps its count",
	  { ROWS({ "c", 5 }), ROWS({ "c", .state = COUNT_IDLE }), ROWS({ "c", .hidden = true }) },
	  "pmulab_events_total{" C "} 5\n" },
	{ "a CPU that comes back keeps its count",
	  { ROWS({ "c", 5, AT_CPU(1) }), ROWS({ "c", 1, AT_CPU(0) }), ROWS({ "c", 2, AT_CPU(1) }) },
	  "pmulab_events_total{" C ",place=\"CPU1\"} 7\n" RAN(C ",place=\"CPU1\"") },
	{ "a thread that has gone is forgotten",
	  { ROWS({ "c", 5, AT_THREAD("a", 1) }), ROWS({ "c", 1, AT_THREAD("b", 2) }),
	    ROWS({ "c", 2, AT_THREAD("a", 1) }) },
	  "pmulab_events_total{" C ",place=\"a-1\"} 2\n" RAN(C ",place=\"a-1\"") },
	{ "a region has a label of its own",
	  { ROWS({ "c", 5, .aggr = { AGGR_THREAD, "a/b t-1", .region = &region } }) },
	  "pmulab_events_total{" C ",place=\"t-1\",region=\"a/b\"} 5\n" RAN(C ",place=\"t-1\",region=\"a/b\"") },
	{ "an event named twice",
	  { ROWS({ "c", 1 }, { "c", 2 }) },
	  "pmulab_events_total{" C "} 1\npmulab_events_total{" C ",copy=\"2\"} 2\n" RAN(C) RAN(C ",copy=\"2\"") },
	{ "names stay text",
	  { ROWS({ "a\"b\\\n\033\xffé", .cgroup = "w}", .state = COUNT_IDLE, .metrics = { { &sample_ipc, 1 } } }) },
	  "pmulab_metric{metric=\"insn per cycle\",event=\"a\\\"b\\\\\\n\\\\x1b\\\\xffé\",cgroup=\"w}\"} 1\n" },
	{ "figures are gauges, but not rates or those with no value",
	  { ROWS({ "c", .state = COUNT_IDLE,
		   .metrics = { { &sample_rate, 1 }, { &sample_bandwidth, 61.375 }, { &sample_misses, 2e-12 } } },
		 { "d", .state = COUNT_IDLE, .metrics = { { &sample_ipc, .status = METRIC_DIVIDED_BY_ZERO } } }) },
	  "pmulab_metric{metric=\"memory_bandwidth_total\"," C ",unit=\"MB/s\"} 61.375\n"
	  "pmulab_metric{metric=\"of all branches\"," C ",unit=\"%\"} 2e-12\n" },
};

static void exports_as_listed(void **state)
{
	const struct history_row *row = *state;
	struct prometheus *prometheus = prometheus_new(test_pool());
	const char *last = "no interval";
	array_each (interval, row->intervals)
		if (*interval)
			last = samples(prometheus, sample_report(test_pool(), *interval));
	assert_string_equal(last, row->want);
}

static void a_family_is_in_one_piece(void **state UNUSED)
{
	struct buffer file = { .pool = test_pool() };
	prometheus_put_report(prometheus_new(test_pool()),
			      sample_report(test_pool(), ROWS({ "a", 1 }, { "t", 1, "s" }, { "b", 2 })), &file);
	assert_contains(buffer_text(&file), "# TYPE pmulab_events_total counter\n"
					    "pmulab_events_total{event=\"a\"} 1\n"
					    "pmulab_events_total{event=\"b\"} 2\n"
					    "# HELP pmulab_event_seconds_total ");
}

static void a_summary_is_not_counted_again(void **state UNUSED)
{
	struct prometheus *prometheus = prometheus_new(test_pool());
	struct buffer file = { .pool = test_pool() };
	struct report *report = sample_report(test_pool(), ROWS({ "c", 5 }));
	samples(prometheus, report);
	report->kind = REPORT_SUMMARY;
	assert_false(prometheus_put_report(prometheus, report, &file));
	assert_int_equal(file.length, 0);
	sample_next_interval(report, 2, ROWS({ "c", 1 }));
	assert_contains(samples(prometheus, report), "pmulab_events_total{" C "} 6\n");
}

int main(void)
{
	ADD_TABLE(exports_as_listed, history_rows);
	ADD_TEST(a_family_is_in_one_piece);
	ADD_TEST(a_summary_is_not_counted_again);
	return run_added_tests("prometheus");
}

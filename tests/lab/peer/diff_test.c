#include "lab/check/check.h"
#include "lab/peer/peer.h"
#include "support/test.h"

static struct result result_of(const char *report, const char *args)
{
	struct result result = { .output = report, .messages = "" };
	peer_read_rows(test_pool(), text_split(test_pool(), args ?: "true", ' '), &result);
	return result;
}

#define JSON_ROW(value, metric, unit)                                                                          \
	"{\"counter-value\" : \"" value "\", \"unit\" : \"\", \"event\" : \"cycles\", \"event-runtime\" : 1, " \
	"\"pcnt-running\" : 100.00, \"metric-value\" : \"" metric "\", \"metric-unit\" : \"" unit "\"}\n"

static const struct reading_row {
	const char *name, *report, *rows, *args;
} reading_rows[] = {
	{ "text with a ratio and a share",
	  " Performance counter stats for 'system wide':\n\n"
	  "S1        2               4100      branch-misses   #    2.18% of all branches     (33.37%)\n",
	  "{at: S1, event: branch-misses, value: 4100, cpus: 2, running: 33.37}"
	  "{at: S1, metric: of all branches, value: 2.18}" },
	{ "CSV intervals and their summary",
	  "     1.000000000,26.65,MiB,imc/reads/,1000,100.00,61.4,MB/s  bandwidth\n"
	  "         summary,<not counted>,MiB,imc/reads/,0,0.00,,\n",
	  "{time: 1.000000000, event: imc/reads/, value: 26.65, running: 100.00}"
	  "{time: 1.000000000, metric: bandwidth, value: 61.4}"
	  "{time: summary, event: imc/reads/, value: not counted, running: 0.00}" },
	{ "JSON keeps a count above 2^53, and has no figure for (null)",
	  JSON_ROW("9007199254740993.000000", "0.000000", "(null)"),
	  "{event: cycles, value: 9007199254740993.000000, running: 100.00}" },
	{ "the software PMU's name is dropped", "CPU3,<not supported>,,cs [software],0,100.00,,\n",
	  "{at: CPU3, event: cs, value: not supported, running: 100.00}" },
	{ "--metric-only", "{\"insn per cycle\" : \"1.39\"}\n", "{metric: insn per cycle, value: 1.39}" },
	{ "--metric-only as text, with an empty column",
	  " Performance counter stats for 'system wide':\n\n"
	  "                        GHz       insn per cycle branch-misses of all branches \n"
	  "CPU1                                       0.61                           2.18% \n",
	  "{at: CPU1, metric: insn per cycle, value: 0.61}{at: CPU1, metric: of all branches, value: 2.18}",
	  "-a -A --metric-only" },
	{ "no report", "", "" },
};

static void reads_as_listed(void **state)
{
	const struct reading_row *row = *state;
	struct result result = result_of(row->report, row->args);
	struct buffer text = { .pool = test_pool() };
	vec_each (record, &result.rows)
		expectation_put_row(&text, record);
	assert_string_equal(buffer_text(&text), row->rows);
}

#define ROW(value, event) value ",," event ",1000,100.00,,\n"

static const struct diff_row {
	const char *name, *ours, *theirs, *shown;
} diff_table[] = {
	{ "the order does not matter", ROW("1", "cycles") ROW("2", "cs"), ROW("2", "cs") ROW("1", "cycles"), "" },
	{ "one event twice pairs off in order", ROW("161", "cycles") ROW("161", "cycles"),
	  ROW("295", "cycles") ROW("161", "cycles"), "cycles\n  perf:   295\n  pmulab: 161\n" },
	{ "a row that only one has", ROW("CPU0,1", "cs") ROW("CPU18,2", "cs"), ROW("CPU0,1", "cs") ROW("CPU1,2", "cs"),
	  "cs on CPU18\n  perf:   no such row\n  pmulab: 2\ncs on CPU1\n  perf:   2\n  pmulab: no such row\n" },
	{ "no count", ROW("5", "cycles,web"), ROW("<not counted>", "cycles,web"),
	  "cycles in cgroup web\n  perf:   not counted\n  pmulab: 5\n" },
	{ "cpus, share and spread", "S0,8,5,,cycles,1.50%,1000,33.37,,\n", "S0,4,5,,cycles,0.00%,1000,33.00,,\n",
	  "cycles on S0\n  perf:   5, cpus 4, running 33.00%, spread 0.00%\n"
	  "  pmulab: 5, cpus 8, running 33.37%, spread 1.50%\n" },
	{ "a late stamp does not part a pair", ROW("1.001000000,5", "cs") ROW("2.001000000,5", "cs"),
	  ROW("1.001000000,5", "cs") ROW("2.002000000,5", "cs"),
	  "cs, interval 2\n  perf:   5, at 2.002000000\n  pmulab: 5, at 2.001000000\n" },
	{ "the summary", ROW("1.000000000,5", "cs") ROW("summary,5", "cs"),
	  ROW("1.000000000,5", "cs") ROW("summary,6", "cs"), "cs, summary\n  perf:   6\n  pmulab: 5\n" },
	{ "a rate in another unit", "5,,cs,1000,100.00,2.000,K/sec\n", "5,,cs,1000,100.00,2.000,M/sec\n",
	  "K/sec beside cs\n  perf:   2.000 M/sec\n  pmulab: 2.000 K/sec\n" },
};

static void differs_as_listed(void **state)
{
	const struct diff_row *row = *state;
	struct result ours = result_of(row->ours, NULL), theirs = result_of(row->theirs, NULL);
	assert_true(ours.rows.n > 0);
	differences found = diff_rows(test_pool(), &ours, &theirs);
	struct buffer text = { .pool = test_pool() };
	vec_each (difference, &found)
		diff_put(&text, difference);
	assert_string_equal(buffer_text(&text), row->shown);
}

int main(void)
{
	ADD_TABLE(reads_as_listed, reading_rows);
	ADD_TABLE(differs_as_listed, diff_table);
	return run_added_tests("diff");
}

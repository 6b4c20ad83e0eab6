#include "lab/import/pasted/audit.h"
#include "support/test.h"

#include <inttypes.h>

static void put_number(struct buffer *out, const char *mark, const struct printed *number)
{
	if (number->text)
		buffer_printf(out, " %s%s", mark, printed_text(test_pool(), number));
}

/* t=time @label xCPUs count [unit] event in=cgroup run=time share=percent spread=percent #metric label */
static void put_row(struct buffer *out, const struct pasted_row *row)
{
	if (row->stamp_ns)
		buffer_printf(out, " t=%" PRIu64, row->stamp_ns);
	if (*row->aggr.label)
		buffer_printf(out, " @%s", row->aggr.label);
	if (row->has_cpus)
		buffer_printf(out, " x%u", row->cpus);
	put_number(out, "", &row->value);
	if (row->state != PASTED_COUNT)
		buffer_put(out, row->state == PASTED_NOT_COUNTED ? " uncounted" : " unsupported");
	buffer_printf(out, *row->unit ? " [%s]" : "%s", row->unit);
	buffer_printf(out, " %s", row->event);
	if (row->cgroup)
		buffer_printf(out, " in=%s", row->cgroup);
	put_number(out, "run=", &row->run_ns);
	put_number(out, "share=", &row->running_percent);
	put_number(out, "spread=", &row->std_error);
	vec_each (metric, &row->metrics) {
		put_number(out, "#", &metric->value);
		buffer_printf(out, " %s", metric->label);
	}
	buffer_put_char(out, ';');
}

struct outcome {
	bool ok;
	pasted_reports reports;
	const char *said; /* the notes, then the error */
};

static struct outcome read_text(const char *text, char point)
{
	struct notes notes = { .pool = test_pool() };
	struct outcome outcome = { 0 };
	struct error err = { 0 };
	outcome.ok = pasted_read(test_pool(), &(struct pasted_text){ "in", text, strlen(text), point },
				 &outcome.reports, &notes, &err);
	outcome.said = pool_printf(test_pool(), "%s%s%s", test_notes(&notes), err.what, err.hint);
	return outcome;
}

/* Reports are parted by a bar. */
static const char *rows_of(const pasted_reports *reports)
{
	struct buffer out = { .pool = test_pool() };
	vec_each (report, reports) {
		buffer_put(&out, out.length ? " |" : "");
		vec_each (row, &report->rows)
			put_row(&out, row);
		put_number(&out, "elapsed=", &report->elapsed);
	}
	return buffer_text(&out) + 1;
}

#define HEADING " Performance counter stats for 'x':\n\n"
#define IPC_ROW "6000 instructions share=66.67 #1.50 insn per cycle;"

static const struct read_row {
	const char *name, *text;
	const char *rows; /* NULL if it is refused */
	const char *said; /* NULL if nothing is */
	char point;
} read_rows[] = {
	{ "English", "1,234.56 msec task-clock", "1234.56 [msec] task-clock;" },
	{ "a table in Markdown", "| count | event |\n|--:|---|\n| 1,234,567 | cycles |\n|0|instructions|\n",
	  "1234567 cycles; 0 instructions;" },
	{ "the quote that guards a tab in CSV", "5,,'\tcs,9,100.00", "5 cs run=9 share=100.00;" },
	{ "German", "1.234,56 msec task-clock", "1234.56 [msec] task-clock;" },
	{ "French", "1\u202f234,56 msec task-clock", "1234.56 [msec] task-clock;" },
	{ "Latin-1 spaces",
	  "1\xa0"
	  "234\xa0"
	  "567  cycles",
	  "1234567 cycles;" },
	{ "Swiss", "1'234\u2019567  cycles", "1234567 cycles;" },
	{ "Indian", "1,23,45,678  cycles", "12345678 cycles;" },
	{ "groups of four", "1,2345,6789  cycles", "123456789 cycles;" },
	{ "above 2 to the 64", "36893488147419103232  cycles", "36893488147419103232 cycles;" },
	{ "spaces for thousands after the CPUs", "S0 2 400 000 cycles", "@S0 x2 400000 cycles;" },
	{ "a doubtful count is whole", "1.234  cycles\n5.678  faults", "1234 cycles; 5678 faults;",
	  "in:1: 1.234 is ambiguous" },
	{ "a doubtful amount is refused", "1,234 MiB  imc/reads/", NULL, "--decimal-point=. for the first" },
	{ "the user settles it as a fraction", "1,234 MiB  imc/reads/", "1.234 [MiB] imc/reads/;", NULL, ',' },
	{ "the user settles it as thousands", "1,234 MiB  imc/reads/", "1234 [MiB] imc/reads/;", NULL, '.' },
	{ "another count settles it", "1.234  faults\n1.234.567  cycles", "1234 faults; 1234567 cycles;" },
	{ "the elapsed time settles it", "1,234 msec task-clock\n 0,5 seconds time elapsed",
	  "1.234 [msec] task-clock; elapsed=0.5" },
	{ "a time stamp does not settle it", "1.000000001  1.234 MiB  imc/reads/", NULL, "could be read two ways" },

	{ "a mail in a mail", "> >  6000  instructions  # 1.50  insn per cycle  (66.67%)\r\n", IPC_ROW },
	{ "colours and a byte-order mark",
	  "\xef\xbb\xbf 6000  instructions  # \033[1;31m1.50\033[m insn per cycle (66.67%)", IPC_ROW },
	{ "tabs and carriage returns", "x\r6000\tinstructions\t#\t1.50\tinsn per cycle\t[66.67%]\r", IPC_ROW },
	{ "a build log", "2025-01-31T12:00:00.1234567Z 6000  instructions # 1.50 insn per cycle (66.67%) <-- look",
	  IPC_ROW },
	{ "a comment", "#" HEADING "#  6000  instructions  # 1.50 insn per cycle (66.67%)", IPC_ROW },
	{ "HTML", "<pre>&lt;not counted&gt;&nbsp;&nbsp;cycles</pre>", "uncounted cycles;" },
	{ "inline code", "`12 cycles`", "12 cycles;" },
	{ "quoted-printable",
	  "              6000=C2=A0 instructions                     #    1.50  insn p=\ner cycle  (66.67%)=20\n",
	  IPC_ROW },
	{ "an empty line after each", "6000  instructions\n\n# 1.50  insn per cycle (66.67%)\n\n5  a.b",
	  IPC_ROW " 5 a.b;" },
	{ "JSON wrapped by a terminal",
	  "{\"counter-value\" : \"5\", \"event\" : \"cycle\ns\", \"event-runtime\" : 1234567890, \"pcnt-\nrunning\" : "
	  "50.00}\n{\"counter-value\" : \"6\", \"event\" : \"fault\ns\"}",
	  "5 cycles run=1234567890 share=50.00; 6 faults;" },
	{ "wrapped in the label", "6000  instructions  # 1.50  insn\nper cycle  (66.67%)", IPC_ROW },
	{ "wrapped after the mark", "6000  instructions  #\n1.50  insn per cycle\n(66.67%)", IPC_ROW },
	{ "wrapped before the mark", "6000  instructions\n# 1.50  insn per cycle (66.67%)", IPC_ROW },
	{ "wrapped before the event", "6000\ninstructions # 1.50  insn per cycle (66.67%)", IPC_ROW },
	{ "wrapped in the spread", "12  cycles  ( +-\n0.50% )", "12 cycles spread=0.50;" },
	{ "wrapped before a metric's name", "12  slots  # 5.0 %\ntma_retiring", "12 slots #5.0 % tma_retiring;" },
	{ "wrapped by a terminal",
	  "      4000      cycles            #  2.0\n00 GHz\n      6000      instructions      #  1.5\n0 insn per "
	  "cycle (66.67%)",
	  "4000 cycles #2.000 GHz; " IPC_ROW },

	{ "an old clock and core", "S0-C1 2 8008.478891 cpu-clock (msec)",
	  "@S0-D0-C1 x2 8008.478891 [msec] cpu-clock;" },
	{ "an unknown socket", "S-1-D0-CLS4  2  5  cycles", "@S-1-D0-CLS4 x2 5 cycles;" },
	{ "a node in an interval", "2.500000000 N1 4 <not supported> cycles",
	  "t=2500000000 @N1 x4 unsupported cycles;" },
	{ "a percore row", "S0-D0-C1   5005   cpu/event=1,percore=1/", "@S0-D0-C1 5005 cpu/event=1,percore=1/;" },
	{ "a thread with spaces", "Web Content-12   5   cycles", "@Web Content-12 5 cycles;" },
	{ "a unit of its own", "55 RPM  fan/speed/", "55 [RPM] fan/speed/;" },
	{ "a cgroup", "55      cycles      web", "55 cycles in=web;" },
	{ "an unmerged PMU", "CPU1 5 MiB reads [imc_0]", "@CPU1 5 [MiB] reads [imc_0];" },
	{ "a name of the user's", HEADING "55      mine", "55 mine;" },
	{ "a second ratio by socket", "S0 2 5 instructions\nS0 2   # 0.30 stalled cycles per insn",
	  "@S0 x2 5 instructions #0.30 stalled cycles per insn;" },
	{ "a metric that is no number", "5  cycles  #  nan %  miss_rate  (50.00%)", "5 cycles share=50.00;" },
	{ "metrics under a heading", "5  cycles\n TopdownL1 (cpu_core) # 5.0 % tma_retiring\n # 6.0 % tma_x (9.00%)",
	  "5 cycles;" },

	{ "CSV with everything", "1.000000000,S0,2,5.25,MiB,imc/a=1,b=2/,web,0.50%,10,50.00,1.5,MB/s  rate",
	  "t=1000000000 @S0 x2 5.25 [MiB] imc/a=1,b=2/ in=web run=10 share=50.00 spread=0.50 #1.5 MB/s rate;" },
	{ "CSV with decimal commas", "S0,2,24,50,msec,cpu-clock,1,25%,10,100,00,0,965,CPUs utilized",
	  "@S0 x2 24.50 [msec] cpu-clock run=10 share=100.00 spread=1.25 #0.965 CPUs utilized;" },
	{ "CSV with a late spread", "5;;cycles;10;100,00;0,50%;;", "5 cycles run=10 share=100.00 spread=0.50;" },
	{ "CSV with tabs", "5\t\tcycles\t10\t50.00\t\t\n\t\t\t\t\t0.3\tGHz", "5 cycles run=10 share=50.00 #0.3 GHz;" },
	{ "CSV with spaces", "<not counted>  cycles 0 100.00  ", "uncounted cycles run=0 share=100.00;" },
	{ "CSV with colons", "5::cycles:u:10:100.00::", "5 cycles:u run=10 share=100.00;" },
	{ "CSV with a long separator", "CPU1<>5<><>cycles<>10<>100.00<><>", "@CPU1 5 cycles run=10 share=100.00;" },
	{ "CSV from a spreadsheet", "\"a,\"\"b-7\",\"5\",\"\",\"cycles\",\"10\",\"100\"",
	  "@a,\"b-7 5 cycles run=10 share=100;" },
	{ "CSV with grouped numbers", "\"2,400,000\",,cycles,1000.0,100.0", "2400000 cycles run=1000.0 share=100.0;" },
	{ "CSV with a comma in a thread", "a,b-7,5,,cycles,10,100.00,,", "@a,b-7 5 cycles run=10 share=100.00;" },
	{ "CSV cut short", "5,,cycles", "5 cycles;" },
	{ "CSV with a summary", "1.000000000,5,,cs,9,100.00\n  summary,5,,cs,9,100.00",
	  "t=1000000000 5 cs run=9 share=100.00; 5 cs run=9 share=100.00;" },
	{ "CSV with a heading's metric",
	  "5,,cs,9,100.00\n,,,,TopdownL1,20.1,%  tma_retiring\n,9,100.00,,,,TopdownL2\n,9,20.00,,,39.5,%  "
	  "tma_x\n,,,,,,",
	  "5 cs run=9 share=100.00;" },

	{ "JSON with escapes and a second ratio",
	  "{\"thread\" : \"a\\\"\\u00e9-7\", \"counter-value\" : \"5.000000\", \"event\" : \"cs\", \"cgroup\" : \"\", "
	  "\"variance\" : 0.50}\n"
	  "{\"metric-value\" : 0.3, \"metric-unit\" : \"GHz\"}",
	  "@a\"\xc3\xa9-7 5.000000 cs spread=0.50 #0.3 GHz;" },
	{ "JSON with a heading's metric",
	  "{\"counter-value\" : \"5\", \"event\" : \"cs\"}\n{\"event-runtime\" : 9, \"metricgroup\" : "
	  "\"TopdownL1\"}\n{\"metric-value\" : \"2.0\", \"metric-unit\" : \"%  tma_x\"}",
	  "5 cs;" },
	{ "JSON laid out by jq",
	  "{\n  \"cpu\": \"3\",\n  \"counter-value\": \"<not counted>\",\n  \"event\": \"cs\"\n}",
	  "@CPU3 uncounted cs;" },
	{ "JSON with metrics only", "{\"socket\" : \"S0\", \"aggregate-number\" : 2, \"insn per cycle\" : \"1.50\"}",
	  "@S0 x2 1.50 insn per cycle;" },
	{ "text with metrics only",
	  "#  time  insn per cycle branch-misses of all branches\n 1.000000000   1.39   2.18%\n",
	  "t=1000000000 1.39 insn per cycle; t=1000000000 2.18 branch-misses of all branches;" },
	{ "a column named after an event",
	  HEADING "   GHz   insn per cycle branch-misses of all branches \nCPU0            1.39                        "
		  " 2.18% \n",
	  "@CPU0 1.39 insn per cycle; @CPU0 2.18 branch-misses of all branches;" },
	{ "CSV metrics with no names", "core,cpus,\nS0-D0-C0,2,,1.50,", "@S0-D0-C0 x2 1.50 column 2;" },
	{ "JSON metrics with no names",
	  "{   }\n{\"cpu\" : \"1\", {\"metric-value\" : \"\"}{\"metric-value\" : \"1.50\"}", "@CPU1 1.50 column 2;" },
	{ "metrics with no names", HEADING "  1.39   2.18\n", "1.39 column 1; 2.18 column 2;" },

	{ "a heading starts a report", "1  cycles\n" HEADING "2  cycles", "1 cycles; | 2 cycles;" },
	{ "the time ends a report", "1  cycles\n1.5 +- 0.1 seconds time elapsed\n2  cycles",
	  "1 cycles; elapsed=1.5 | 2 cycles;" },
	{ "time going back starts a report", "2.000000000 1 cs\n1.000000000 2 cs",
	  "t=2000000000 1 cs; | t=1000000000 2 cs;" },
	{ "the first row again, after a gap", "1,,cs\n\n2,,cs", "1 cs; | 2 cs;" },
	{ "the first row again, at once", "1,,cs\n2,,cs", "1 cs; 2 cs;" },
	{ "another kind of place", "CPU0 1 cs\nS0 1 2 cs", "@CPU0 1 cs; | @S0 x1 2 cs;" },
	{ "prose is passed over", "2 sockets show 20 cycles less\n20 cycles later\n{\"ok\": 1}\n1  cycles",
	  "1 cycles;" },
	{ "a program's output is no report", "5 foo.txt\n" HEADING "1  cycles", "1 cycles;",
	  "in:1: this looks like a row" },
	{ "a vendor's event alone is", "5  inst_retired.any", "5 inst_retired.any;" },
	{ "a mangled count", HEADING "1  cycles\n12,34x  instructions", "1 cycles;", "in:4: this looks like a row" },
	{ "a spreadsheet's rounding", "1,,cs,9,100\n2.4E+09,,cycles,9,100", "1 cs run=9 share=100;",
	  "in:2: this looks like a row" },
	{ "a mangled interval after prose", "1.000000000 5 a.b\nhello\n2.000000000 5x a.b", "t=1000000000 5 a.b;",
	  "in:3: this looks like a row" },
	{ "a remark is no cgroup", HEADING "1  cycles\n2  faults  wrong", "1 cycles;", "in:4: this looks like a row" },
	{ "JSON cut short", "1  cycles\n\n{\"counter-value\" : \"5.0", "1 cycles;", "in:3: this looks like a row" },
	{ "only five such lines are named", HEADING "1  cs\n2x  cs\n3x  cs\n4x  cs\n5x  cs\n6x  cs\n7x  cs\n8x  cs",
	  "1 cs;", "in: 2 more lines were not understood" },
	{ "vendor events above the time", "5  a.b\n6  a.c\n\n0.5 seconds time elapsed", "5 a.b; 6 a.c; elapsed=0.5" },
	{ "a vendor event above a generic one", "5  a.b\n6  cycles", "5 a.b; 6 cycles;" },
	{ "the readings of -v",
	  "cs: 0: 5 100 100\n 1.000000000                 5      cs                    \ncs: 6 100 100\n 2.000000000   "
	  "              6      cs                    \ncs: 6 100 100",
	  "t=1000000000 5 cs; t=2000000000 6 cs;" },
	{ "rows of one width are not wrapped",
	  "CPU0;6000;;instructions;1000000000;100.00;1.50;insn per cycle\nCPU0;;;;;;0.3;GHz\n"
	  "CPU1;6000;;instructions;1000000000;100.00;1.50;insn per cycle\nCPU1;;;;;;0.4;GHz",
	  "@CPU0 6000 instructions run=1000000000 share=100.00 #1.50 insn per cycle #0.3 GHz; "
	  "@CPU1 6000 instructions run=1000000000 share=100.00 #1.50 insn per cycle #0.4 GHz;" },
	{ "terms with spaces", HEADING "5      cpu/event = 0x3c/u   (50.00%)", "5 cpu/event = 0x3c/u share=50.00;" },
	{ "squeezed cgroups", "Performance counter stats for 'system wide':\n5 cycles web\n6 cycles /",
	  "5 cycles in=web; 6 cycles in=/;" },
	{ "squeezed cgroups with no heading", "5 cycles a/b\n6 cycles user.slice",
	  "5 cycles in=a/b; 6 cycles in=user.slice;" },
	{ "other escape sequences", "\033]0;a title\a\033[?25l5  cycles\033(B\033[m\033=", "5 cycles;" },
	{ "intervals of --metric-only whose heading names no metric",
	  "#           time socket cpus \n     0.500000000 S0       36          1.50  \n",
	  "t=500000000 @S0 x36 1.50 column 1;" },
	{ "and no aggregation unit", "#           time \n     0.500000000          1.11  \n",
	  "t=500000000 1.11 column 1;" },
	{ "JSON of --metric-only after a prefix",
	  "+{\"interval\" : 0.500000000, \"own\" : \"1.50\"}\n+{\"interval\" : 1.000000000, \"own\" : \"0.80\"}",
	  "t=500000000 1.50 own; t=1000000000 0.80 own;" },
	{ "and with no time", "out:1: {\"insn per cycle\" : \"1.50\"}", "1.50 insn per cycle;" },
	{ "a program's own JSON is no row",
	  "{\"timestamp\": 1714557600.5, \"items\": \"42\"}\n{\"cpu\": 3, \"score\": 12.5}\n5  cycles", "5 cycles;" },
	{ "empty rows of --metric-only",
	  "$ perf stat --metric-only\n1.000000000 CPU0 1.5\n1.000000000\n1.000000000 CPU2 2.5",
	  "t=1000000000 @CPU0 1.5 column 1; t=1000000000 @CPU2 2.5 column 1;" },

	{ "a spreadsheet drops zeros", "50,msec,task-clock,50000000,100,1,CPUs utilized\n6,,cs,50000000,100,12,/sec",
	  "50 [msec] task-clock run=50000000 share=100 #1 CPUs utilized; 6 cs run=50000000 share=100 #12 /sec;" },
	{ "numbers that another program wrote anew", "S0,2.0,1.234E+03,,cs,9.0,1.0000E+02,1e-06,GHz",
	  "@S0 x2 1234 cs run=9.0 share=100.00 #0.000001 GHz;" },
	{ "an exponent that hides digits", "2.4E+09,,cycles,9,100", NULL, "a spreadsheet has rounded" },
	{ "and those of time stamps", "1,25,,cs,9,100,,\n2.0012,26,,cs,9,100,,",
	  "t=1000000000 25 cs run=9 share=100; t=2001200000 26 cs run=9 share=100;" },
	{ "a JSON array in one line",
	  "{\"rows\":[{\"counter-value\":\"5\",\"event\":\"a{\\\"\"},{\"counter-value\":\"6\",\"event\":\"cs\"}]}",
	  "5 a{\"; 6 cs;" },
	{ "text with no line breaks", "Performance counter stats for 'x': 5 cycles 0.5 seconds time elapsed", NULL,
	  "in:1: the line breaks are missing" },
	{ "rows with no line breaks", "6 instructions # 1.50 insn per cycle 4 cycles", NULL,
	  "the line breaks are missing" },
	{ "CSV with no line breaks", "1  cs\n5,,cs,9,100.00,, 6,,faults,9,100.00,,", "1 cs;",
	  "in:2: the line breaks are missing" },
	{ "a sentence with two counts", "I saw 5 cycles and 6 instructions\n1  cs", "1 cs;" },

	{ "perf 2.6",
	  "20.000000  task-clock-msecs  # 0.500 CPUs\n3  CPU-migrations  (scaled from 40.00%)\n7  raw 0x1a8",
	  "20.000000 [msec] task-clock #0.500 CPUs utilized; 3 cpu-migrations share=40.00; 7 r1a8;" },
	{ "the CSV of perf 3.2", "20.000000,task-clock\n5,cycles", "20.000000 [msec] task-clock; 5 cycles;" },
	{ "simpleperf",
	  "Performance counter statistics:\n 30.500000(ms)  task-clock  # 0.5 cpus used (100%)\nTotal test time: 0.061 "
	  "seconds.",
	  "30.500000 [msec] task-clock share=100 #0.5 CPUs utilized; elapsed=0.061" },

	{ "hosts whose lines are mixed", "ant: 1,,cs\nbee: 2,,cs\nant: 3,,faults\nbee: 4,,faults",
	  "1 cs; 3 faults; | 2 cs; 4 faults;" },
	{ "hosts in turn", "10:00:01 n1: 1,,cs\n10:00:02 n1: 3,,faults\n10:00:02 n2: 2,,cs\n10:00:03 n2: 4,,faults",
	  "1 cs; 3 faults; | 2 cs; 4 faults;" },
	{ "a prefix on one report of two", "ci: 1  cs\nci: 2  faults\n" HEADING "3  cs", "1 cs; 2 faults; | 3 cs;" },
	{ "a prefix before a thread", "10:00:01 Web Content-7,5,,cs\n10:00:01 GC-8,6,,cs",
	  "@Web Content-7 5 cs; @GC-8 6 cs;" },
	{ "a thread with a colon", HEADING "tmux: server-7  5  cs\ntmux: client-8  6  cs",
	  "@tmux: server-7 5 cs; @tmux: client-8 6 cs;" },
	{ "a sentence that ends like a row", "Before: 5 cycles\n" HEADING "1  cs", "1 cs;" },
	{ "a minus sign is no prefix", "1,,cs,9,100\n-5,,faults,9,100", "1 cs run=9 share=100;",
	  "in:2: this looks like a row" },
	{ "nothing", "", NULL, "holds no rows" },
};

static void reads_rows(void **state)
{
	const struct read_row *row = *state;
	struct outcome outcome = read_text(row->text, row->point);
	if (row->said)
		assert_contains(outcome.said, row->said);
	else
		assert_string_equal(outcome.said, "");
	assert_int_equal(outcome.ok, row->rows != NULL);
	if (row->rows)
		assert_string_equal(rows_of(&outcome.reports), row->rows);
}

static void reads_the_command(void **state UNUSED)
{
	struct outcome outcome = read_text("me@box:~$ sudo ./perf-6.1 stat -aAI250 -e a,b --cpu 1,3 \\\n --repeat=4 "
					   "--no-scale -p 7 -- ls -t 9\n5  cs",
					   0);
	const struct pasted_command *command = &outcome.reports.at->command;
	assert_true(command->all_cpus && command->no_scale);
	assert_int_equal(command->interval_ms, 250);
	assert_int_equal(command->runs, 4);
	assert_string_equal(command->cpus, "1,3");
	assert_string_equal(command->pids, "7");
	assert_null(command->tids);
}

static const struct interval_row {
	const char *name, *stamps;
	uint32_t interval_ms;
} interval_rows[] = {
	{ "late wake-ups", "1.001080840 2.002161680 3.003242520", 1000 },
	{ "a short last interval", "1.000100000 1.250000000", 1000 },
	{ "the start left out", "41.041000000 42.042000000", 1000 },
	{ "an early one after a late one", "0.101900000 0.200100000 0.300100000", 100 },
	{ "a few milliseconds", "0.007100000 0.014200000 0.021300000", 7 },
};

static void guesses_the_interval(void **state)
{
	const struct interval_row *row = *state;
	string_vec stamps = text_split(test_pool(), row->stamps, ' ');
	struct outcome outcome = read_text(
		pool_printf(test_pool(), "%s 1 cs", text_join(test_pool(), stamps.at, stamps.n, " 1 cs\n")), 0);
	period_vec periods = periods_of(test_pool(), outcome.reports.at);
	assert_int_equal(interval_ms_of(outcome.reports.at, &periods), row->interval_ms);
}

static const struct audit_row {
	const char *name, *text;
	const char *verdicts; /* for each metric that can be checked: "ok", or the value that it should have */
} audit_rows[] = {
	{ "a right ratio", "300  cycles\n200  instructions # 0.67 insn per cycle", "ok" },
	{ "one digit out", "300  cycles\n200  instructions # 0.66 insn per cycle", "0.67" },
	{ "at the report's own precision", "300,,cycles,1,100.00\n200,,instructions,1,100.00,0.666600,insn per cycle",
	  "0.666667" },
	{ "halfway may go either way", "800  cycles\n100  instructions # 0.12 insn per cycle", "ok" },
	{ "0.35 msec may be 0.345", "0.35 msec task-clock\n1035000  cycles # 3.000 GHz", "ok" },
	{ "but not 0.340", "0.35 msec task-clock\n1020000  cycles # 3.000 GHz", "2.914" },
	{ "a clock in nanoseconds", "2000000  task-clock\n5  faults # 2.500 K/sec", "ok" },
	{ "a clock of 0.00 allows any rate", "0.00 msec task-clock\n5  faults # 2.500 M/sec", "ok" },
	{ "CPUs utilized in a short interval",
	  "1.000000000 4000.00 msec cpu-clock # 4.000 CPUs utilized\n1.500000000 2000.00 msec cpu-clock # 2.000 CPUs "
	  "utilized",
	  "ok 4.000" },
	{ "the elapsed time or duration_time",
	  "2000.00 msec cpu-clock # 2.000 CPUs utilized\n1002000000 ns duration_time\n1.000000000 seconds time elapsed",
	  "ok" },
	{ "a rate of cache lines is not in bytes",
	  "1000.00 msec cpu-clock\n5  unc_m_cas_count.rd # 5.000 /sec\n1.00 MiB imc/cas_count_write/ # 1.000 /sec",
	  "ok" },
	{ "a rounded elapsed time", "1040.00 msec task-clock # 1.000 CPUs utilized\n1.0 +- 0.1 seconds time elapsed",
	  "ok" },
	{ "another socket's partner", "S0 1 100 cycles\nS1 1 200 cycles\nS1 1 100 instructions # 1.00 insn per cycle",
	  "0.50" },
	{ "another PMU's partner",
	  "100 cpu_core/cycles/\n200 cpu_atom/cycles/\n100 cpu_atom/instructions/ # 1.00 insn per cycle", "0.50" },
	{ "another mode's partner", "100 cycles:u\n200 cycles:k\n100 instructions:k # 1.00 insn per cycle", "0.50" },
	{ "either of two partners", "100 cycles\n200 cycles\n100 instructions # 0.50 insn per cycle", "ok" },
	{ "no partner", "100 instructions # 0.50 insn per cycle\n<not counted> cycles", "" },
	{ "an unknown metric", "100 cycles # 0.50 mystery", "" },
	{ "the larger stall count",
	  "100 instructions\n # 0.20 stalled cycles per insn\n20 stalled-cycles-frontend\n30 stalled-cycles-backend",
	  "0.30" },
	{ "a percentage", "400 branches\n10 branch-misses # 2.00% of all branches", "2.50" },
	{ "a multiplexed hidden divisor", "100 cycles (50.00%)\n100 instructions # 1.3 instructions insn_per_cycle",
	  "" },
	{ "a hidden divisor that ran all the time", "100 cycles\n100 instructions # 1.3 instructions insn_per_cycle",
	  "1.0" },
	{ "IPC and CPI", "300 INST_RETIRED.ANY # 1.5 IPC\n200 cpu_clk_unhalted.thread # 1.50 CPI", "ok 0.67" },
	{ "bandwidth in cache lines",
	  "2.000000000 S0 1 30000000 UNC_M_CAS_COUNT.RD # 0.00 DRAM_BW_Use\n2.000000000 S0 1 10000000 "
	  "UNC_M_CAS_COUNT.WR",
	  "1.28" },
	{ "bandwidth in MiB",
	  "1000.00 MiB imc/cas_count_read/ # 1000.0 MB/s memory_bandwidth_read\n1000000000 ns duration_time",
	  "1048.6" },
};

static void audits(void **state)
{
	const struct audit_row *row = *state;
	struct outcome outcome = read_text(row->text, 0);
	assert_string_equal(outcome.said, "");
	assert_int_equal(outcome.reports.n, 1);
	finding_vec findings = audit_report(test_pool(), outcome.reports.at, &(struct complaints){ test_pool(), "in" });
	string_vec verdicts = { 0 };
	vec_each (finding, &findings)
		vec_add(test_pool(), &verdicts, finding->follows ? "ok" : finding->right);
	assert_string_equal(text_join(test_pool(), verdicts.at, verdicts.n, " "), row->verdicts);
}

static const struct complaint_row {
	const char *name, *text, *said;
} complaint_rows[] = {
	{ "a fault in many rows is said once",
	  "CPU0 4 cycles\nCPU1 4 cycles\nCPU2 4 cycles\nCPU0 4 instructions # 2.00 insn per cycle\n"
	  "CPU1 4 instructions # 2.00 insn per cycle\nCPU2 4 instructions # 3.00 insn per cycle",
	  "in:4: \"insn per cycle\" of instructions on CPU0 does not follow from the counts: it should be 1.00, not "
	  "2.00; "
	  "likewise in 2 more rows, up to line 6" },
	{ "too many cycles", "1.00 msec task-clock\n50000000 cycles",
	  "in:2: cycles is impossible: no core runs at 50 GHz" },
	{ "a fast core", "1.00 msec task-clock\n6000000 cycles", "" },
	{ "too many misses", "7 branches\n8 branch-misses",
	  "in:2: branch-misses is impossible: misses cannot exceed branches, of which there are 7" },
	{ "every branch missed", "7 branches\n7 branch-misses", "" },
	{ "wrapped energy", "4294967295.99 Joules power/energy-pkg/",
	  "in:1: power/energy-pkg/ is 4294967295.99, a raw count just below 2^64: the counter went backwards, so the "
	  "case expects 'not counted' there" },
	{ "a count that is only large", "9223372036854775808 cycles", "" },
};

static void complains(void **state)
{
	const struct complaint_row *row = *state;
	struct pasted_report *report = read_text(row->text, 0).reports.at;
	struct complaints complaints = { test_pool(), "in" };
	audit_wrapped_counts(report, &complaints);
	audit_report(test_pool(), report, &complaints);
	string_vec lines = complaints_lines(&complaints);
	assert_string_equal(text_join(test_pool(), lines.at, lines.n, "\n"), row->said);
}

int main(void)
{
	ADD_TABLE(reads_rows, read_rows);
	ADD_TEST(reads_the_command);
	ADD_TABLE(guesses_the_interval, interval_rows);
	ADD_TABLE(audits, audit_rows);
	ADD_TABLE(complains, complaint_rows);
	return run_added_tests("pasted reports");
}

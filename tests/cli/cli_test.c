/* The built program, on fixtures: files, descriptors, variables and exit statuses. */
#include "support/run.h"

static const char fixture[] = "pmulab: 1\n"
			      "machine: {cores: 2, date: 2025-03-04 05:06:07}\n"
			      "pmus: {cpu: {type: 4}}\n"
			      "hooks: [{command: fails, exit: 4}, {command: dies, signal: KILL}]\n"
			      "workload: [{seconds: 1}, {command: long, seconds: 100000}]\n"
			      "counters: [{event: cycles, rate: 1000}, {event: branches, fail: {open: ENOENT}}]\n"
			      "cases:\n"
			      "  - {name: right, args: -e cycles true, expect: [{event: cycles, value: 1000}]}\n";

/* Each line runs in a new folder that holds that fixture as f.yaml, which $S counts on. */
static const struct scene {
	const char *name, *line;
	int status;
	const char *out, *err; /* a part of each; "" for none at all */
} rows[] = {
	{ "the variable chooses the fake", "PMULAB_FIXTURE=f.yaml pmulab stat -x, -e cycles true", 0, "",
	  "1000,,cycles," },
	{ "the option wins over it", "PMULAB_FIXTURE=none $S -x, -e cycles true", 0, "", "1000,,cycles," },
	{ "a ready machine", "pmulab stat --fixture vm-no-pmu -x, -e cycles true", 0, "", "<not supported>" },
	{ "a fixture that is not there", "pmulab stat --fixture skylake true", 255, "", "skylake-x" },
	{ "a terminal is told of the fixture", "script -qec \"$S -x, -e cycles true\" /dev/null", 0,
	  "this is the fixture f.yaml", "" },
	{ "a threshold has its colour on a terminal, live and from a recording",
	  "echo 'metrics: [{name: m, expr: cycles, threshold: m > 0}]' >>f.yaml; unset NO_COLOR; export TERM=xterm;"
	  "script -qec \"$S record -o r -M m true; pmulab stat report -i r\" /dev/null | grep -c '\\[31m'",
	  0, "2\n", "" },
	{ "notes follow the text", "$S -e branches true", 0, "", "sys\n\n\npmulab: branches: not supported" },
	{ "notes keep out of CSV", "$S -x, -e branches true 2>&1 | wc -l", 0, "1\n", "" },
	{ "unless they are asked for", "$S -v -x, -e branches true", 0, "", "pmulab: branches: not supported" },
	{ "or the CSV goes elsewhere", "$S -x, -o r -e branches true", 0, "", "pmulab: branches: not supported" },
	{ "errors always show", "$S --quiet -j -C 7 true", 255, "", "no CPU 7" },
	{ "--quiet", "$S --quiet -e branches true", 0, "", "" },
	{ "-o begins with the date", "TZ=UTC $S -x, -o r -e cycles true && cat r", 0,
	  "# started on Tue Mar  4 05:06:07 2025\n\n1000,", "" },
	{ "--append", "for i in 1 2; do $S -j -o r --append -e cycles true; done; wc -l <r", 0, "2\n", "" },
	{ "a usage error empties no file", "echo keep >r; $S -o r -e nonsense true; cat r", 0, "keep\n", "nonsense" },
	{ "-o in a missing folder", "$S -o no/r true", 255, "", "cannot create no/r" },
	{ "--log-fd", "$S -x, --log-fd 3 --append -e cycles true 3>&1", 0, "1000,,cycles,", "" },
	{ "--log-fd that is not open", "$S --log-fd 9 true", 255, "", "descriptor 9 is not open" },
	{ "-o with --log-fd", "$S -o r --log-fd 1 true", 129, "", "-o cannot be used with --log-fd" },
	{ "a full disk", "$S -j -o /dev/full -e cycles true", 255, "", "No space left on device" },
	{ "a full disk, at the header", "$S -o /dev/full true", 255, "", "No space left on device" },
	{ "a reader that leaves", "trap '' PIPE; $S -x, -I 10 --log-fd 1 long | head -1; exit ${PIPESTATUS[0]}", 141,
	  "0.010000000,", "" },
	{ "--pre fails", "$S --pre fails true", 255, "", "the --pre command 'fails' exited with status 4" },
	{ "--post fails, and the counts are kept", "$S -x, -e cycles --post dies true", 255, "",
	  "100.00,,\npmulab: the --post command 'dies' died of signal 9" },
	{ "--control is misspelt", "$S --control pipe:3 true", 129, "", "--control takes fd:IN[,OUT]" },
	{ "--strict", "$S --strict -e branches true", 255, "", "--strict: some counts are missing" },
	{ "perf's configuration",
	  "printf '[stat]\\nno-csv-summary=true' >.perfconfig; unset PERF_CONFIG;"
	  "HOME=. $S -x, -e cycles -I 1000 --summary true",
	  0, "", "\n1000,,cycles" },
	{ "a broken one", "printf '[stat]\\nbig-num=maybe' >c; PERF_CONFIG=c $S true", 255, "",
	  "c:2: stat.big-num must be" },
	{ "--metric-file", "echo '[{name: twice, expr: 2 * cycles}]' >m; $S -x, --metric-file m -M twice true", 0, "",
	  "2000.00,twice" },
	{ "--html", "$S -a -I 500 -x, -e cycles --html p.html true && grep -c '^</html>' p.html", 0, "1\n",
	  "1.000000000,1000" },
	{ "--html adds no summary", "$S -a -I 500 -x, -e cycles --html p.html true 2>&1 | wc -l", 0, "2\n", "" },
	{ "--html fails before the run", "$S --html no/p.html true", 255, "", "cannot write no/p.html" },
	{ "a thread that has gone leaves the Prometheus file, though none is born",
	  "echo '{pmulab: 1, machine: {cores: 1}, counters: [{event: cs, rate: 5}], tasks: [{pid: 9},"
	  "{pid: 9, tid: 10, exits: 1.5}]}' >t; pmulab stat --fixture t --quiet -p 9 --follow-threads -e cs -I 1000 "
	  "--interval-count 4 --summary --prometheus p; grep -o 'task-[0-9]*' p | sort -u | xargs echo has",
	  0, "has task-9\n", "" },
	{ "--prometheus", "$S --quiet -a -I 500 -e cycles --prometheus p.prom true && cat p.prom", 0, "} 2000\n", "" },
	{ "help begins with examples", "pmulab stat --help | head -2", 0, "Examples:\n  pmulab stat", "" },
	{ "help for a subcommand", "pmulab help check", 0, "--junit FILE", "" },
	{ "no subcommand", "pmulab", 129, "Usage: pmulab SUBCOMMAND", "" },
	{ "a misspelt subcommand", "pmulab stta", 129, "", "did you mean 'stat'?" },
	{ "half a subcommand", "pmulab tables", 129, "", "did you mean 'tables import'?" },
	{ "the dialect's version", "PMULAB_DIALECT=7.3 pmulab --version", 0, "pmulab version 7.3 ", "" },
	{ "an unknown dialect has none", "PMULAB_DIALECT=8 pmulab --version", 129, "", "unknown dialect '8'" },
	{ "nor does it count", "PMULAB_DIALECT=8 $S true", 129, "", "unknown dialect '8'" },
	{ "the option overrules the variable", "PMULAB_DIALECT=7.3 $S --dialect 6.12 -C 7 true", 255, "", "no CPU 7" },
	{ "a capture keeps the variable's dialect", "PMULAB_DIALECT=7.3 $S --quiet --capture c true; $S --fixture c", 0,
	  "", "cs_per_second" },
	{ "a recording in another dialect",
	  "$S record --quiet -o r -a --per-socket -e cycles,cpu-clock true; PMULAB_DIALECT=7.3 pmulab stat report -i r "
	  "-j",
	  0, "", "100.00}\n{\"socket\" : \"S0\", \"counters\" : " },
	{ "the version under perf's name", "ln -s $(command -v pmulab) perf; ./perf --version", 0, "perf version 6.12 ",
	  "" },
	{ "stat under perf's name", "ln -s $(command -v pmulab) perf; ./perf stat --fixture f.yaml -x, -e cycles true",
	  0, "", "1000,,cycles," },
	{ "the next perf gets what we lack",
	  "mkdir a b c; ln -s $(command -v pmulab) a/perf; cp a/perf b/perf;"
	  "printf '#!/bin/sh\\necho \"next $*\"' >c/perf; chmod +x c/perf; PATH=a:b:c perf top -z",
	  0, "next top -z\n", "" },
	{ "with none it is refused by name", "mkdir a; ln -s $(command -v pmulab) a/perf; PATH=a perf record true", 129,
	  "", "'record' needs perf itself" },
	{ "check passes", "pmulab check .", 0, "ok 1 - ./f.yaml: right\n1..1\n", "" },
	{ "check shows both rows", "sed -i 's/value: 1000/value: 999/' f.yaml; pmulab check f.yaml", 1,
	  "not ok 1 - f.yaml: right\n#   wanted: {event: cycles, value: 999} (line 8)\n#   actual: {event: cycles, "
	  "value: 1000,",
	  "" },
	{ "check writes JUnit",
	  "sed -i 's/name: right/name: \"a<b # SKIP\"/; s/1000}]}/9}]}/' f.yaml;"
	  "pmulab check --junit j f.yaml; cat j",
	  0, "a&lt;b # SKIP\"><failure message=", "" },
	{ "a limit on file size is a failed write",
	  "(ulimit -f 0; GCOV_PREFIX=/dev/null GCOV_ERROR_FILE=/dev/null "
	  "pmulab check --junit j f.yaml; echo $?) 2>&1 | cat; ls",
	  0, "File too large\n", "" },
	{ "check names a fault's place", "sed -i 's/rate:/rat:/' f.yaml; pmulab check f.yaml", 255, "not ok 1",
	  "f.yaml:6:28: " },
	{ "check goes on after a bad fixture", "echo '[' >a.yaml; pmulab check .", 255, "ok 2 - ./f.yaml", "a.yaml:" },
	{ "check walks folders in order, past hidden files and a loop",
	  "mkdir b a .h; for d in b a .h; do cp f.yaml $d/F.YML; done; ln -s .. a/up; mv f.yaml .f.yaml; pmulab check "
	  "./",
	  0, "ok 1 - ./a/F.YML: right\nok 2 - ./b/F.YML: right\n1..2\n", "" },
	{ "check with no case", "mkdir e; pmulab check e", 1, "1..0", "no case was found" },
	{ "check with no path", "pmulab check", 129, "", "needs a fixture" },
	{ "check of a missing path", "pmulab check none", 255, "", "cannot read none" },
	{ "a case writes no file",
	  "sed -i 's/args: /args: -o r /' f.yaml; pmulab check f.yaml; s=$?; [ ! -e r ] && exit $s", 255, "not ok",
	  "f.yaml:8:5: --output is refused" },
	{ "a case runs no program", "sed -i 's/args: /args: --pr=id /' f.yaml; pmulab check f.yaml", 255, "not ok",
	  "--pre is refused" },
	{ "a case has a limit", "sed -i 's/args: .* true/args: -n -I 1 --quiet long/' f.yaml; pmulab check f.yaml", 255,
	  "not ok", "passes the limit of 4000000" },
	{ "CRLF and a byte-order mark", "(printf '\\357\\273\\277'; sed 's/$/\\r/' f.yaml) >g; pmulab check g", 0,
	  "ok 1 - g", "" },
};

static void check_stream(const char *got, const char *wanted)
{
	if (*wanted)
		assert_contains(got, wanted);
	else
		assert_string_equal(got, "");
}

static void behaves(void **state)
{
	const struct scene *row = *state;
	const char *folder = test_folder();
	test_write(folder, "f.yaml", fixture);
	struct shell_result result = test_shell("cd %s; S='pmulab stat --fixture f.yaml'; %s", folder, row->line);
	assert_status(result, row->status);
	check_stream(result.out, row->out);
	check_stream(result.err, row->err);
}

int main(void)
{
	ADD_TABLE(behaves, rows);
	return run_added_tests("cli");
}

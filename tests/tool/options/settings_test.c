#include "base/words.h"
#include "support/run.h"
#include "tool/options/settings.h"

static const char machine[] =
	"machine: {sockets: 2, cores: 2}\n"
	"pmus: {cpu: {type: 4}}\n"
	"tasks: [{pid: 100, comm: server}]\n"
	"cgroups: [web]\n"
	"counters: [{event: cycles, rate: 1000, running: 0.5}, {event: cycles, mode: user, rate: 10}]\n";

static const struct refusal_row {
	const char *name, *message;
} refusals[] = {
	{ "--per-sockt true", "did you mean '--per-socket'?" },
	{ "-per-socket true", "-p takes ids" },
	{ "-Q true", "unknown option '-Q'" },
	{ "-fixture true", "did you mean '--fixture'?" },
	{ "--per-c true", "it could be --per-cluster, --per-cache, --per-core" },
	{ "--summary=yes true", "takes no value" },
	{ "-e", "needs a value: --event EVENTS" },
	{ "--timeout", "needs a value" },
	{ "-I fast true", "takes a whole number from 0" },
	{ "-I 1.5 true", "not '1.5'" },
	{ "-r -1 true", "takes a whole number from 0" },
	{ "-D -2 true", "takes a whole number from -1" },
	{ "-r 99999999999 true", "not '99999999999'" },
	{ "-e cylces true", "did you mean 'cycles'?" },
	{ "-C 1-x true", "-C: '1-x' is not a CPU list" },
	{ "-C '' true", "at least one CPU" },
	{ "-p , true", "at least one id" },
	{ "-t 0 true", "'0' is not one" },
	{ "-a --per-cache=L5 true", "from L1 to L4" },
	{ "-a --per-cache=3 true", "from L1 to L4" },
	{ "-A true", "only available in system-wide mode" },
	{ "-p 100 --per-socket true", "only available in system-wide mode" },
	{ "-e cycles -G web true", "cgroups are only available in system-wide mode" },
	{ "-a -G web -e cycles true", "must follow the events" },
	{ "--per-thread true", "--follow-threads" },
	{ "-C 0 --per-thread true", "--per-thread needs -p, -t or -a" },
	{ "-a -e cycles -G web --for-each-cgroup web true", "-G cannot be used with --for-each-cgroup" },
	{ "-a --per-thread --for-each-cgroup web true", "cannot be used with cgroups" },
	{ "--follow-threads -i true", "--follow-threads cannot be used" },
	{ "--follow-threads -r 2 true", "with -r on a command" },
	{ "--all-user --all-kernel true", "--all-user cannot be used with --all-kernel" },
	{ "-x, -B true", "-B cannot be used with -x" },
	{ "-x '' true", "not empty" },
	{ "--table true", "--table needs -r" },
	{ "--interval-count 2 true", "--interval-count needs -I" },
	{ "--timeout 9 true", "at least 10 ms" },
	{ "--timeout 100 -I 10 true", "--timeout cannot be used with -I" },
	{ "--metric-only -r 2 true", "--metric-only cannot be used with -r" },
	{ "--metric-only -p 100 --per-thread true", "--metric-only cannot be used with --per-thread" },
	{ "-b 7 true", "-b (--bpf-prog) is not supported" },
	{ "--record-tpebs true", "--record-tpebs is not supported" },
};

static void is_refused(void **state)
{
	const struct refusal_row *row = *state;
	struct result result = test_stat(machine, row->name);
	assert_contains(result.messages, row->message);
	assert_int_equal(result.status, EXIT_USAGE);
	assert_string_equal(result.output, "");
}

static const struct meaning_row {
	const char *name, *output, *note;
} meanings[] = {
	{ "-x '\\t' -e cycles true", "1000\t\tcycles\t500000000\t50.00\t\t\n" },
	{ "--field=, --ev=cycles --no-sca true", "500,,cycles," },
	{ "-x, -e cycles --no-scale --scale true", "1000,,cycles," },
	{ "-x, -e cycles -a --no-all-cpus true", "1000,,cycles," },
	{ "-x, -e cycles -aA --aggr true", "4000,,cycles," },
	{ "-x, -e cycles -r 3 --no-repeat -d --no-detailed -M IPC --no-metrics true",
	  "1000,,cycles,500000000,50.00,,\n" },
	{ "-x, -e cycles --all-user true", "10,,cycles," },
	{ "-x, -e cycles -a --time +500", "2000,,cycles," },
	/* --fi is a prefix of our --fixture too, and --fo of our --follow-threads. */
	{ "--fie , -a --fo web -e cycles true", "4000,,cycles,web," },
	{ "-e cycles -- ls -a --per-core", "for 'ls -a --per-core':" },
	{ "-e cycles -a -C 1 true", "for 'system wide':\n\n              1000 " },
	{ "-e cycles -t 100 true", "for thread id '100':" },
	{ "-x, -e cycles -a --per-core --per-socket true", "S0-D0-C0,1,1000,",
	  "--per-socket is ignored beside --per-core" },
	{ "-x, -e cycles -a --per-socket -A true", "CPU0,1000,", "--per-socket is ignored beside -A" },
	{ "-x, -e cycles -a -p 100 true", "1000,,cycles,", "-a is ignored beside -p" },
	{ "-x, -e cycles -C 0-1 -t 7 -p 100,100 true", "1000,,cycles,", "-t is ignored beside -p" },
	{ "-x, -j -e cycles true", "{\"counter-value\" : \"1000.000000\"", "-x is ignored beside -j" },
	{ "-x, -e cycles --bpf-counters true", "1000,,cycles,", "BPF is not used" },
	{ "-j -e cycles --summary --append true", "1000.000000", "--summary is ignored without -I" },
	{ "-x, -e cycles -aA --hybrid-merge true", "CPU0,", "--hybrid-merge is ignored" },
	{ "-x, -a -e cycles -G web,db true", "4000,,cycles,web,", "the cgroup db is ignored" },
	{ "-x, -vv -e cycles:u true", "10,", "open cycles:u: type 0, config 0," },
	{ "-e cycles --quiet --explain true", "" },
};

static void means_what_it_does_in_perf(void **state)
{
	const struct meaning_row *row = *state;
	struct result result = test_stat(machine, row->name);
	assert_contains(result.messages, row->note ?: "");
	assert_int_equal(result.status, 0);
	if (*row->output)
		assert_contains(result.output, row->output);
	else
		assert_string_equal(result.output, "");
}

static struct stat_settings settings_of(const char *line)
{
	struct stat_settings settings;
	struct error err;
	string_vec words = { 0 };
	assert_ok(words_split(test_pool(), line, &words, &err), &err);
	assert_ok(stat_settings_parse(test_pool(), words.at, words.n, &settings, &err), &err);
	return settings;
}

static void options_can_be_written_back(void **state UNUSED)
{
	struct stat_settings settings = settings_of("-ax, --per-cache=L2 --no-scale --inherit --time 20 --iostat");
	string_vec words = { 0 };
	vec_each (use, &settings.arguments.uses)
		option_put_words(test_pool(), use, &words);
	assert_string_equal(words_quote(test_pool(), words.at, words.n),
			    "-a -x , --per-cache=L2 --no-scale --inherit --timeout 20 --iostat");
}

static const struct config_row {
	const char *name, *text, *args;
	bool big_numbers, no_csv_summary;
} configs[] = {
	{ "both keys", "[stat]\n\tbig-num = false\n\tno-csv-summary = true\n", "", false, true },
	{ "as people save it", "\xef\xbb\xbf# mine\r\n[Stat] ; x\r\nBig-Num=\"NO\" # y\r\nno-csv-summary\r\n", "",
	  false, true },
	{ "numbers", "[stat] big-num = 0\nno-csv-summary = 2", "", false, true },
	{ "another section", "[report]\nbig-num = false\n", "", true, false },
	{ "the command line wins", "[stat]\nbig-num = off\nno-csv-summary = on\n", "-B --csv-summary", true, false },
};

static void reads_perfconfig(void **state)
{
	const struct config_row *row = *state;
	struct stat_settings settings = settings_of(row->args);
	struct error err;
	assert_ok(perfconfig_apply(pool_strdup(test_pool(), row->text), &settings, &err), &err);
	assert_int_equal(settings.big_numbers, row->big_numbers);
	assert_int_equal(settings.no_csv_summary, row->no_csv_summary);
}

int main(void)
{
	ADD_TABLE(is_refused, refusals);
	ADD_TABLE(means_what_it_does_in_perf, meanings);
	ADD_TEST(options_can_be_written_back);
	ADD_TABLE(reads_perfconfig, configs);
	return run_added_tests("settings");
}

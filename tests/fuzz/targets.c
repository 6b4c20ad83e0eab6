#include "fuzz/fuzz.h"

#include "base/file.h"
#include "base/words.h"
#include "engine/event/tables/tables.h"
#include "lab/check/check.h"
#include "lab/import/import.h"
#include "lab/replay/replay.h"
#include "tool/compare/baseline.h"
#include "tool/list/list.h"
#include "tool/record/playback.h"
#include "tool/stat/control.h"

#include <stdio.h>
#include <sys/stat.h>

static void demand(struct fuzz_run *run, bool holds, const char *promise)
{
	if (!holds && !run->broken)
		run->broken = promise;
}

/* Valid UTF-8, with no control characters but those of layout. */
static bool is_text(const char *text)
{
	for (size_t length; *text; text += length) {
		length = text_utf8_length(text);
		if (!length || *text == '\x7f' || ((unsigned char)*text < ' ' && !strchr("\n\t", *text)))
			return false;
	}
	return true;
}

static void out_of_memory(void *context UNUSED)
{
	abort();
}

/* Loaded once: it would take longer than most inputs do. */
static const struct fixture *small_machine(void)
{
	static struct pool *pool;
	static const struct fixture *fixture;
	if (!pool) {
		struct error err;
		pool = pool_new_root(out_of_memory, NULL);
		fixture = fixture_load(pool, "tests/fuzz/machine.yaml", &err);
		if (!fixture) {
			fprintf(stderr, "%s\n", err.what);
			abort();
		}
	}
	return fixture;
}

static string_vec sample_tables(struct fuzz_run *run)
{
	string_vec folders = { 0 };
	vec_add(run->pool, &folders, "tests/data/tables");
	return folders;
}

/* Runs one of the cases, since many short runs find more than a few long ones. */
static bool parse_fixture(struct fuzz_run *run, struct fuzz_input input)
{
	const struct fixture *fixture = fixture_parse(run->pool, "input", input.bytes, input.length, &run->err);
	if (!fixture || !fixture->cases.n)
		return fixture;
	const struct fixture_case *chosen = &fixture->cases.at[input.length % fixture->cases.n];
	struct verdict verdict = check_case(run->pool, fixture, chosen, sample_tables(run));
	struct check_log log = check_log_new(run->pool);
	struct buffer said = { .pool = run->pool };
	check_log_add(&log, &verdict, &said);
	check_log_put_junit(&log, &said);
	demand(run, is_text(buffer_text(&said)), "TAP and JUnit are text");
	return true;
}

static bool run_stat(struct fuzz_run *run, const struct fixture *fixture, string_vec args)
{
	struct replay_request request = { fixture, args, sample_tables(run) };
	struct result result;
	if (!replay(run->pool, &request, &result, &run->err))
		return false;
	demand(run, is_text(result.messages), "notes and errors are text");
	bool failed = result.status == EXIT_USAGE || result.status == EXIT_TROUBLE;
	return !failed || error_set(&run->err, 0, "%s", result.messages);
}

static bool parse_command_line(struct fuzz_run *run, struct fuzz_input input)
{
	string_vec words = { 0 }, again = { 0 };
	if (!words_split(run->pool, input.bytes, &words, &run->err))
		return false;
	bool same = words_split(run->pool, words_quote(run->pool, words.at, words.n), &again, &run->err) &&
		    again.n == words.n;
	for (size_t i = 0; same && i < words.n; i++)
		same = text_equal(words.at[i], again.at[i]);
	demand(run, same, "quoted words split into the same words");
	return run_stat(run, small_machine(), words);
}

static struct event_context *context_on(struct fuzz_run *run, const struct fixture *fixture, string_vec tables)
{
	struct notes *notes = pool_one(run->pool, struct notes);
	struct event_context *context = pool_one(run->pool, struct event_context);
	notes->pool = run->pool;
	context->machine = machine_new(run->pool, fake_backend_new(run->pool, fixture->model), notes);
	context->table_folders = tables.at;
	context->n_table_folders = tables.n;
	return context;
}

static bool parse_events(struct fuzz_run *run, struct fuzz_input input)
{
	struct event_list list = { .pool = run->pool };
	if (!events_parse(context_on(run, small_machine(), sample_tables(run)), input.bytes, &list, &run->err))
		return false;
	demand(run, list.events.n > 0, "an argument that is taken gives an event");
	return true;
}

static bool parse_cpu_list(struct fuzz_run *run, struct fuzz_input input)
{
	cpuset set, again;
	if (!cpuset_parse(run->pool, input.bytes, &set, &run->err))
		return false;
	for (size_t i = 0; i < set.n; i++)
		demand(run, set.at[i].number > (i ? set.at[i - 1].number : -1) && set.at[i].number < CPU_LIMIT,
		       "CPUs rise, and stay below the limit");
	demand(run,
	       cpuset_parse(run->pool, cpuset_text(run->pool, &set), &again, &run->err) && cpuset_equal(&set, &again),
	       "a set reads back as it was written");
	return true;
}

static bool parse_expression(struct fuzz_run *run, struct fuzz_input input)
{
	struct fixture fixture = *small_machine();
	fixture.metrics = (fixture_metrics){ 0 };
	vec_each (metric, &small_machine()->metrics)
		vec_add(run->pool, &fixture.metrics, *metric);
	vec_add(run->pool, &fixture.metrics,
		(struct fixture_metric){ .name = "m", .expression = input.bytes, .threshold = input.bytes });
	return run_stat(run, &fixture, text_split(run->pool, "-C0 -Mm --explain --timeout=10", ' '));
}

static bool parse_control(struct fuzz_run *run, struct fuzz_input input)
{
	enum { PIECE = 13 };
	struct control_reader reader = { .pending.pool = run->pool };
	size_t n_commands = 0;
	for (size_t at = 0; at < input.length; at += PIECE) {
		size_t left = input.length - at;
		control_feed(&reader, input.bytes + at, left < PIECE ? left : PIECE, left > PIECE);
		for (struct control_command command; n_commands <= input.length && control_next(&reader, &command);
		     n_commands++)
			demand(run, !command.argument || !strchr(command.argument, '\n'), "a command is one line");
	}
	demand(run, n_commands <= input.length, "each command uses up some of the input");
	return true;
}

static bool write_tables(struct fuzz_run *run, const char *arch, const char *const *texts)
{
	static const char *const names[] = { "mapfile.csv", "standard.json", "model/topic.json" };
	mkdir(pool_printf(run->pool, "%s/%s", run->folder, arch), 0777);
	mkdir(pool_printf(run->pool, "%s/%s/model", run->folder, arch), 0777);
	for (size_t i = 0; i < ARRAY_LENGTH(names); i++) {
		FILE *file = fopen(pool_printf(run->pool, "%s/%s/%s", run->folder, arch, names[i]), "w");
		if (!file)
			return false;
		fputs(texts[i], file);
		if (fclose(file) != 0)
			return false;
	}
	return true;
}

/* Finding one name takes a short cut through the text, which must lead where parsing all of it does. */
static bool find_each_event(struct fuzz_run *run, struct tables *whole, struct tables *fresh)
{
	const vendor_events *events;
	if (!tables_all_events(whole, &events, &run->err))
		return false;
	vec_each (event, events) {
		vendor_events found = { 0 };
		demand(run, tables_find_events(fresh, (*event)->name, &found, &run->err) && found.n,
		       "each event that is listed is found by its name");
	}
	return true;
}

static bool parse_tables(struct fuzz_run *run, struct fuzz_input input)
{
	static const struct cpu_model {
		const char *arch, *cpuid;
	} models[] = {
		{ "x86", "GenuineIntel-6-55-4" }, { "arm64", "0x00000000410fd0c1" }, { "riscv", "0x489-0x8007" },
		{ "powerpc", "0x004e1202" },      { "s390", "IBM,8561,703" },
	};
	string_vec parts = text_split(run->pool, input.bytes, TABLE_PART_END), folders = { 0 };
	const struct cpu_model *model = models;
	array_each (other, models)
		if (text_equal(other->arch, parts.at[0]))
			model = other;
	while (parts.n < 4)
		vec_add(run->pool, &parts, "[]");
	demand(run, write_tables(run, model->arch, parts.at + 1), "the tables can be written to the scratch folder");
	vec_add(run->pool, &folders, run->folder);

	struct event_context *context = context_on(run, small_machine(), folders);
	struct notes *notes = context->machine->notes;
	struct buffer listing = { .pool = run->pool };
	struct list_request request = { .long_descriptions = true, .details = true, .deprecated = true };
	context->tables = tables_of_kinds(run->pool, folders.at, 1, model->arch,
					  &(struct core_kind){ .cpuid = model->cpuid }, 1, notes);
	vec_add(run->pool, &request.filters, input.length % 2 ? "pmu" : "metricgroup");
	bool ok = find_each_event(run, context->tables,
				  tables_of_kinds(run->pool, folders.at, 1, model->arch,
						  &(struct core_kind){ .cpuid = model->cpuid }, 1, notes)) &&
		  list_write(context, &request, &listing, &run->err);
	demand(run, is_text(buffer_text(&listing)), "a listing is text");
	return ok;
}

static bool parse_import(struct fuzz_run *run, struct fuzz_input input)
{
	struct notes notes = { .pool = run->pool };
	struct import_request request = { run->pool, &notes, "input" };
	struct import_result result;
	if (!import_bytes(&request, input.bytes, input.length, &result, &run->err))
		return false;
	const char *text = buffer_text(&result.fixture);
	demand(run, is_text(text), "an imported fixture is text");
	demand(run, fixture_parse(run->pool, "output", text, result.fixture.length, &run->err),
	       "an imported fixture loads");
	return true;
}

struct printing_sink {
	struct report_sink sink;
	struct writer *writer;
	struct reading_lister lister;
	struct buffer text;
};

static bool print_report(struct report_sink *sink, const struct report *report, struct error *err UNUSED)
{
	struct printing_sink *printing = CONTAINER_OF(sink, struct printing_sink, sink);
	writer_put_report(printing->writer, report, &printing->text);
	listing_put_readings(&printing->lister, report, &printing->text);
	return true;
}

static bool parse_recording(struct fuzz_run *run, struct fuzz_input input)
{
	struct notes notes = { .pool = run->pool };
	struct output_style style = { .format = input.length % 16 ? OUTPUT_TEXT : OUTPUT_JSON };
	struct printing_sink printing = {
		{ print_report }, writer_new(run->pool, &style), { run->pool }, { .pool = run->pool }
	};
	struct perfdata_input file;
	struct playback_request request = { pool_one(run->pool, struct stat_settings), .notes = &notes,
					    .sink = &printing.sink };
	bool ok = perfdata_input_of_memory(run->pool, "the recording", input.bytes, input.length, &file, &run->err) &&
		  playback_run(recording_new(run->pool, &file), &request, &run->err);
	demand(run, is_text(buffer_text(&printing.text)), "what is printed of a recording is text");
	return ok;
}

static bool parse_baseline(struct fuzz_run *run, struct fuzz_input input)
{
	const char *path = text_concat(run->pool, run->folder, "/baseline.json");
	struct baseline baseline, again;
	demand(run, file_replace(path, input.bytes, input.length, &run->err), "the scratch folder can be written to");
	if (!baseline_load(run->pool, path, &baseline, &run->err))
		return false;
	demand(run,
	       baseline_save(run->pool, &baseline, path, &run->err) &&
		       baseline_load(run->pool, path, &again, &run->err),
	       "a baseline that is saved again loads");
	return true;
}

const struct fuzz_target fuzz_targets[] = {
	{ "fixture", parse_fixture, seed_fixtures, 8192 },
	{ "command-line", parse_command_line, seed_command_lines, 256 },
	{ "events", parse_events, seed_events, 256 },
	{ "cpu-list", parse_cpu_list, seed_cpu_lists, 64 },
	{ "expression", parse_expression, seed_expressions, 1024 },
	{ "control", parse_control, seed_control, 8192 },
	{ "tables", parse_tables, seed_tables, 4096 },
	{ "pasted", parse_import, seed_pasted, 4096 },
	{ "capture", parse_fixture, seed_captures, 8192 },
	{ "perf-data", parse_recording, seed_recordings, 8192 },
	{ "baseline", parse_baseline, seed_baselines, 4096 },
	{ 0 },
};

bool fuzz_one(const struct fuzz_target *target, const char *folder, struct fuzz_input input, const char **broken)
{
	struct fuzz_run run = { pool_new_root(out_of_memory, NULL), folder };
	/* A block of its own, so that a sanitizer sees a read past its end. */
	char *copy = pool_array(run.pool, input.length + 1, char);
	memcpy(copy, input.bytes, input.length);
	bool taken = target->parse(&run, (struct fuzz_input){ copy, input.length });
	demand(&run, taken || run.err.what[0], "a refusal gives its reason");
	pool_free(run.pool);
	*broken = run.broken;
	return taken;
}

#include "lab/import/perfdata.h"

#include "base/words.h"
#include "lab/import/import.h"
#include "lab/import/replica/trial.h"

enum { MOST_EXPECTED = 1000 };

struct importer {
	const struct import_request *request;
	struct pool *pool;
	struct excerpt excerpt;
	const struct recorded_run *run;
	struct spelled_events events;
	struct yaml_writer yaml;
};

static int known(int id)
{
	return id < 0 ? DRAFT_USUAL : id;
}

static struct machine_draft draft_machine(const struct importer *importer)
{
	struct recorded_machine *recorded = &importer->excerpt.recording->machine;
	struct machine_draft machine = { 0 };

	vec_each (pmu, &importer->events.pmus)
		vec_each (cpu, &pmu->cpus)
			recorded_machine_cpu(recorded, *cpu);
	if (!recorded->by_number.n)
		recorded_machine_cpu(recorded, (struct cpu){ 0 });
	bool has_topology =
		importer->run->counts_cpus && !(importer->excerpt.recording->unknown_aggrs & 1U << AGGR_CORE);
	vec_each (each, &recorded->by_number) {
		const struct recorded_cpu *cpu = *each;
		if (!cpu)
			continue;
		struct cpu_draft draft = { { cpu->number },
					   has_topology ? cpu->socket : 0,
					   cpu->die < 0 ? 0 : cpu->die,
					   known(cpu->cluster),
					   has_topology ? cpu->core : cpu->number,
					   known(cpu->node),
					   known(cpu->caches[1]),
					   known(cpu->caches[2]) };
		vec_add(importer->pool, &machine.cpus, draft);
	}
	return machine;
}

static void write_machine(struct importer *importer)
{
	struct yaml_writer *yaml = &importer->yaml;
	const struct excerpt *excerpt = &importer->excerpt;
	struct machine_draft machine = draft_machine(importer);
	yaml_u64(yaml, "pmulab", 1);
	yaml_printf(yaml, "about", "The readings of %s.", basename(importer->request->name));
	draft_open_machine(yaml, &machine, YAML_FLOW);
	if (importer->run->interval_ms) {
		yaml_open_list(yaml, "wakes", YAML_FLOW);
		vec_each (stamp_ns, &excerpt->stamps_ns)
			yaml_seconds(yaml, NULL, *stamp_ns);
		yaml_close(yaml);
	}
	yaml_close(yaml);
	draft_write_pmus(yaml, &importer->events.pmus);
}

static void write_tasks(struct importer *importer)
{
	struct yaml_writer *yaml = &importer->yaml;
	const struct excerpt *excerpt = &importer->excerpt;
	if (excerpt->threads.n) {
		yaml_open_list(yaml, "tasks", YAML_BLOCK);
		vec_each (thread, &excerpt->threads) {
			yaml_open_map(yaml, NULL, YAML_FLOW);
			yaml_printf(yaml, "pid", "%d", thread->tid);
			yaml_text(yaml, "comm", *thread->name ? thread->name : NULL);
			yaml_close(yaml);
		}
		yaml_close(yaml);
	}
	if (excerpt->cgroups.n) {
		yaml_open_list(yaml, "cgroups", YAML_FLOW);
		vec_each (cgroup, &excerpt->cgroups)
			yaml_text(yaml, NULL, text_equal(*cgroup, "/") ? NULL : *cgroup);
		yaml_close(yaml);
	}
	yaml_open_map(yaml, "workload", YAML_FLOW);
	yaml_seconds(yaml, "seconds", *vec_last(&excerpt->stamps_ns));
	if (excerpt->last.has_workload_times) {
		yaml_seconds(yaml, "user", excerpt->last.user_ns);
		yaml_seconds(yaml, "sys", excerpt->last.system_ns);
	}
	yaml_close(yaml);
}

static void write_readings(struct yaml_writer *yaml, const timed_readings *readings)
{
	yaml_open_list(yaml, "readings", YAML_BLOCK);
	vec_each (each, readings)
		reading_write(yaml, each->stamp_ns, each->reading);
	yaml_close(yaml);
}

static void write_counter(struct importer *importer, const struct excerpt_counter *counter)
{
	struct yaml_writer *yaml = &importer->yaml;
	const struct spelling *spelling = &importer->events.each[counter->event.pos];
	yaml_open_map(yaml, NULL, counter->readings.n > 1 && !counter->unsupported ? YAML_BLOCK : YAML_FLOW);
	yaml_text(yaml, "event", spelling->counter);
	yaml_text(yaml, "mode", spelling->mode);
	if (importer->run->counts_cpus)
		yaml_printf(yaml, "cpu", "%d", counter->cpu.number);
	else if (counter->tid)
		yaml_printf(yaml, "task", "%d", counter->tid);
	yaml_text(yaml, "cgroup", counter->cgroup);
	if (counter->unsupported || !counter->readings.n) {
		yaml_open_map(yaml, "fail", YAML_FLOW);
		yaml_text(yaml, counter->unsupported ? "open" : "read", counter->unsupported ? "ENOENT" : "EIO");
		yaml_close(yaml);
	} else {
		write_readings(yaml, &counter->readings);
	}
	yaml_close(yaml);
	if (!counter->dummy_readings.n)
		return;
	yaml_open_map(yaml, NULL, YAML_BLOCK);
	yaml_text(yaml, "event", "dummy");
	if (counter->tid)
		yaml_printf(yaml, "task", "%d", counter->tid);
	write_readings(yaml, &counter->dummy_readings);
	yaml_close(yaml);
}

/* The last matching entry applies, so entries for one mode or one cgroup are written after the general ones. */
static void write_counters(struct importer *importer)
{
	yaml_open_list(&importer->yaml, "counters", YAML_BLOCK);
	for (int narrowness = 0; narrowness <= 2; narrowness++) {
		vec_each (counter, &importer->excerpt.counters) {
			const struct spelling *spelling = &importer->events.each[counter->event.pos];
			if (spelling->counter && !!spelling->mode + !!counter->cgroup == narrowness)
				write_counter(importer, counter);
		}
	}
	yaml_close(&importer->yaml);
}

static void add_target(const struct importer *importer, string_vec *args)
{
	struct pool *pool = importer->pool;
	const struct excerpt *excerpt = &importer->excerpt;
	string_vec tids = { 0 };
	size_t n_online = vec_count(cpu, &excerpt->recording->machine.by_number, *cpu != NULL);
	vec_each (thread, &excerpt->threads)
		vec_add(pool, &tids, pool_printf(pool, "%d", thread->tid));
	args_add_if(pool, args, importer->run->counts_cpus && excerpt->cpus.n == n_online, "-a", NULL);
	args_add_if(pool, args, importer->run->counts_cpus && excerpt->cpus.n != n_online, "-C",
		    cpuset_text(pool, &excerpt->cpus));
	args_add_if(pool, args, tids.n, "-t", text_join(pool, tids.at, tids.n, ","));
}

static string_vec make_args(const struct importer *importer)
{
	struct pool *pool = importer->pool;
	const struct excerpt *excerpt = &importer->excerpt;
	const struct recorded_run *run = importer->run;
	const struct aggregation *how = &excerpt->aggregation;
	string_vec args = { 0 }, events = { 0 }, cgroups = { 0 };
	for (size_t i = 0; i < run->events.events.n; i++) {
		vec_add(pool, &cgroups, run->events.events.at[i].cgroup ?: "");
		if (importer->events.each[i].typed)
			vec_add(pool, &events, importer->events.each[i].typed);
	}
	if (excerpt->each_cgroup)
		cgroups = excerpt->cgroups;
	add_target(importer, &args);
	args_add_aggregation(pool, &args, how->kind, how->cache_level);
	args_add_if(pool, &args, how->hybrid_merge, "--hybrid-merge", NULL);
	args_add_if(pool, &args, how->percore_show_thread, "--percore-show-thread", NULL);
	args_add_if(pool, &args, run->aggregation.no_scale, "--no-scale", NULL);
	args_add_if(pool, &args, run->interval_ms, "-I", pool_printf(pool, "%u", run->interval_ms));
	args_add(pool, &args, events.n ? "-e" : "-n", events.n ? text_join(pool, events.at, events.n, ",") : NULL);
	args_add_if(pool, &args, excerpt->cgroups.n, excerpt->each_cgroup ? "--for-each-cgroup" : "-G",
		    text_join(pool, cgroups.at, cgroups.n, ","));
	vec_add(pool, &args, "true");
	return args;
}

static void write_expectation(struct importer *importer, const struct result_row *row)
{
	struct yaml_writer *yaml = &importer->yaml;
	struct buffer value = { .pool = importer->pool };
	result_put_value(&value, row, row->decimals);
	trial_open_expectation(yaml, trial_key_of(row), false, importer->excerpt.cgroups.n);
	yaml_text(yaml, "value", buffer_text(&value));
	yaml_close(yaml);
}

/* The case expects the recording's own rows, where the fixture reproduces them. Returns their number. */
static size_t write_expectations(struct importer *importer, struct trial *trial)
{
	size_t n_expected = 0, n_left_out = 0;
	const char *example = NULL;
	yaml_open_list(&importer->yaml, "expect", YAML_BLOCK);
	vec_each (row, &importer->excerpt.rows.rows) {
		if (row->kind != RESULT_EVENT)
			continue;
		const struct result_row *replayed = trial_find(trial, trial_key_of(row));
		if (!replayed || replayed->outcome != row->outcome || replayed->count != row->count ||
		    replayed->scale != row->scale) {
			example = example ?: row->name;
			n_left_out++;
		} else if (n_expected < MOST_EXPECTED) {
			write_expectation(importer, row);
			n_expected++;
		}
	}
	yaml_close(&importer->yaml);
	if (n_left_out)
		notes_add(importer->request->notes,
			  "the case leaves out %zu of the rows, such as those of %s: they replay otherwise, or share a "
			  "name with others",
			  n_left_out, example);
	return n_expected;
}

static bool write_case(struct importer *importer, struct import_result *result, struct error *err)
{
	struct pool *pool = importer->pool;
	struct yaml_writer *yaml = &importer->yaml;
	string_vec args = make_args(importer);
	struct trial trial;
	const struct fixture *fixture = fixture_parse(pool, "the fixture", yaml->out->data, yaml->out->length, err);
	if (!fixture || !trial_run(pool, fixture, &args, &trial, err)) {
		err->usage = false;
		return error_prefix(err, "%s cannot be replayed as a fixture: ", importer->request->name);
	}
	result->args = words_quote(pool, args.at, args.n);
	case_open(yaml, "as recorded", result->args);
	size_t n_rows = write_expectations(importer, &trial);
	if (!n_rows)
		yaml_lines(yaml, "output", trial.result.output);
	yaml_close(yaml);
	yaml_close(yaml);
	result->contents = pool_printf(pool, "%zu row%s of a recording", n_rows, n_rows == 1 ? "" : "s");
	return true;
}

bool import_perfdata(const struct import_request *request, const char *bytes, size_t length,
		     struct import_result *result, struct error *err)
{
	struct pool *pool = request->pool;
	struct importer importer = { request, pool, .yaml.out = &result->fixture };
	struct perfdata_input input;
	if (!perfdata_input_of_memory(pool, request->name, bytes, length, &input, err) ||
	    !excerpt_read(pool, &input, request->notes, &importer.excerpt, err))
		return false;
	if (!importer.excerpt.stamps_ns.n)
		return perfdata_input_damaged(&input, "a summary with no intervals", err);
	importer.run = &importer.excerpt.recording->run;
	importer.events = spell_events(pool, importer.run);
	write_machine(&importer);
	write_tasks(&importer);
	write_counters(&importer);
	return write_case(&importer, result, err);
}

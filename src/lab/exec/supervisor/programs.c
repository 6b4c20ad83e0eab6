/* Programs, each with its boot of the fixture and its clock, and the warnings about them at the end. */
#include "lab/exec/supervisor/state.h"

#include "lab/exec/supervisor/event_name.h"

static bool is_named_virtual(const struct supervision *settings, const char *name)
{
	return vec_any(listed, &settings->virtual_names, text_equal(basename(*listed), name)) ||
	       text_equal(name, "perf");
}

/* A script is not taken for the program of its name, since its first word is the interpreter. */
struct program *program_new(struct supervisor *supervisor, pid_t pid, uint64_t born_ns)
{
	struct pool *pool = pool_new(supervisor->pool);
	struct buffer line = task_file(pool, pid, "cmdline");
	string_vec words = { 0 };
	size_t command = 0;
	for (size_t at = 0; at < line.length; at += strlen(line.data + at) + 1) {
		if (!command && words.n > 1 && text_equal(*vec_last(&words), "--"))
			command = words.n;
		vec_add(pool, &words, line.data + at);
	}
	bool is_peer = supervisor->settings.peer, runs_stat = words.n > 1 && text_equal(words.at[1], "stat");
	vec_add(pool, &words, NULL);

	struct program *program = pool_make(
		pool, (struct program){ pool, 1, basename(line.data), words.at + command, .born_ns = born_ns });
	/* Until its exec, the first process has the command line of pmulab itself. */
	if (!supervisor->has_met_program) {
		supervisor->has_met_program = true;
		return program;
	}
	program->wants_virtual = is_named_virtual(&supervisor->settings, program->name) || (is_peer && runs_stat);
	program->is_sealed = is_peer && program->wants_virtual;
	if (program->wants_virtual)
		map_add_text(&supervisor->program_names, program->name);
	return program;
}

static void collect_uncovered(struct supervisor *supervisor, const struct program *program)
{
	if (!program->kernel)
		return;
	vec_each (event, fake_uncovered_events(program->kernel)) {
		SCRATCH_POOL(scratch, program->pool);
		const char *name = uncovered_event_name(scratch, event);
		if (map_add_text(&supervisor->uncovered_index, name))
			vec_add(supervisor->pool, &supervisor->uncovered, pool_strdup(supervisor->pool, name));
	}
}

void program_release(struct supervisor *supervisor, struct program *program)
{
	if (--program->n_users)
		return;
	collect_uncovered(supervisor, program);
	pool_free(program->pool);
}

struct backend *program_kernel(struct supervisor *supervisor, struct program *program)
{
	if (!program->kernel) {
		program->kernel = fake_backend_new(program->pool, supervisor->settings.fixture->model);
		/* The soft limit is the real one, which the program can raise itself. */
		processes_call(program->kernel, raise_descriptor_limit);
	}
	if (!program->is_virtual && !supervisor->settings.step_ns)
		fake_advance(program->kernel, real_time_ns() - program->born_ns);
	return program->kernel;
}

struct backend *call_kernel(struct call *call)
{
	return program_kernel(call->supervisor, call->process->program);
}

static void warn_of_uncovered(struct supervisor *supervisor)
{
	vec_each (entry, &supervisor->processes)
		collect_uncovered(supervisor, ((struct process *)entry->object)->program);
	vec_each (entry, &supervisor->stand_ins)
		collect_uncovered(supervisor, ((struct stand_in *)entry->object)->counter->program);
	if (!supervisor->uncovered.n)
		return;
	say(supervisor, "these events counted 0, since no entry of the fixture covers them: %s",
	    text_join(supervisor->pool, supervisor->uncovered.at, supervisor->uncovered.n, " "));
	say(supervisor, "add entries under `counters`; or, if the program chose events for the real processor, tell it "
			"the fixture's, as LIBPFM_FORCE_PMU=skx does for libpfm4 and PAPI");
}

void supervisor_put_warnings(struct supervisor *supervisor)
{
	vec_each (name, &supervisor->settings.virtual_names)
		if (map_find_text(&supervisor->program_names, basename(*name)) == MAP_ABSENT)
			say(supervisor, "--virtual %s matched no program; for a script, name its interpreter", *name);
	/* A case is judged by its rows. */
	if (!supervisor->settings.peer)
		warn_of_uncovered(supervisor);
}

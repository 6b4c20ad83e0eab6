#include "tool/stat/job.h"

#define FREEZE_ON_SMI "/sys/devices/cpu/freeze_on_smi"

enum { DEEPEST_CACHE = 4 };

static bool parse_cache_level(const char *text, int *level, struct error *err)
{
	bool spelled = (*text == 'L' || *text == 'l') && text_to_int(text + 1, level);
	if (!*text || (spelled && *level >= 1 && *level <= DEEPEST_CACHE))
		return true;
	return error_usage(err, "--per-cache takes a level from L1 to L%d, not '%s'", DEEPEST_CACHE, text);
}

static bool is_asked_for(const struct stat_settings *settings, enum aggr_mode mode)
{
	return settings->aggr[mode] || (mode == AGGR_PORT && settings->iostat) ||
	       (mode == AGGR_CACHE && settings->per_cache) || (mode == AGGR_THREAD && settings->follow_threads);
}

static const char *option_of(struct pool *pool, enum aggr_mode mode)
{
	return mode == AGGR_CPU ? "-A" : text_concat(pool, "--", aggr_specs[mode].option);
}

bool stat_aggregation_of(const struct stat_settings *settings, struct notes *notes, struct aggregation *aggregation,
			 struct error *err)
{
	enum aggr_mode chosen = AGGR_GLOBAL;
	for (enum aggr_mode mode = N_AGGR_MODES - 1; mode > AGGR_GLOBAL; mode--) {
		if (is_asked_for(settings, mode) && chosen)
			notes_add(notes, "%s is ignored beside %s", option_of(notes->pool, mode),
				  option_of(notes->pool, chosen));
		else if (is_asked_for(settings, mode))
			chosen = mode;
	}
	*aggregation = (struct aggregation){ .kind = chosen,
					     .hybrid_merge = settings->hybrid_merge,
					     .percore_show_thread = settings->percore_show_thread,
					     .no_ratios = settings->dialect->no_ratios,
					     .counts_counters = settings->dialect->counts_counters };
	if (settings->hybrid_merge && settings->aggr[AGGR_CPU])
		notes_add(notes, "--hybrid-merge is ignored beside -A");
	return !settings->per_cache || parse_cache_level(settings->per_cache, &aggregation->cache_level, err);
}

struct output_style stat_style_of(const struct stat_settings *settings, struct notes *notes)
{
	if (settings->json && settings->separator)
		notes_add(notes, "-x is ignored beside -j");
	if (settings->append && !settings->output && !settings->log_fd)
		notes_add(notes, "--append is ignored without -o");
	return (struct output_style){
		.format = settings->json        ? OUTPUT_JSON
			  : settings->separator ? OUTPUT_CSV
						: OUTPUT_TEXT,
		.dialect = settings->dialect,
		.separator = settings->separator,
		.metric_only = settings->metric_only,
		.no_csv_summary = settings->no_csv_summary,
		.run_table = settings->table,
		.clear_screen = settings->interval_clear,
	};
}

static bool parse_ids(struct pool *pool, const char *option, const char *text, id_list *ids, struct error *err)
{
	string_vec items = text_items(pool, text, ',');
	vec_each (item, &items) {
		int id;
		if (!text_to_int(*item, &id) || id <= 0)
			return error_usage(err, "%s takes ids with commas between, and '%s' is not one", option, *item);
		vec_add(pool, ids, id);
	}
	vec_sort(ids, compare_ints);
	return ids->n || error_usage(err, "%s needs at least one id", option);
}

static bool choose_tasks(struct stat_job *job, struct error *err)
{
	const struct stat_settings *settings = job->settings;
	struct target_spec *spec = &job->request.target;
	const char *option = settings->pids ? "-p" : "-t", *ids = settings->pids ?: settings->tids;
	if (settings->pids && settings->tids)
		notes_add(job->machine->notes, "-t is ignored beside -p");
	if (settings->all_cpus || settings->cpus)
		notes_add(job->machine->notes, "%s is ignored beside %s", settings->cpus ? "-C" : "-a", option);
	spec->kind = settings->pids ? TARGET_PROCESSES : TARGET_THREADS;
	job->request.target_name = pool_printf(job->pool, "%s id '%s'", settings->pids ? "process" : "thread", ids);
	return parse_ids(job->pool, option, ids, &spec->ids, err);
}

static void choose_all_cpus(struct stat_job *job)
{
	bool by_thread = job->request.aggregation.kind == AGGR_THREAD;
	job->request.target.kind = by_thread ? TARGET_EVERY_THREAD : TARGET_CPUS;
	job->request.target_name = "'system wide'";
}

static bool choose_some_cpus(struct stat_job *job, struct error *err)
{
	const struct stat_settings *settings = job->settings;
	cpuset *cpus = pool_one(job->pool, cpuset);
	if (!cpuset_parse(job->pool, settings->cpus, cpus, err)) {
		err->usage = true;
		return error_prefix(err, "-C: ");
	}
	job->request.target.kind = TARGET_CPUS;
	job->request.target.cpus = cpus;
	job->request.target_name =
		settings->all_cpus ? "'system wide'" : pool_printf(job->pool, "'CPU(s) %s'", settings->cpus);
	return cpus->n || error_usage(err, "-C needs at least one CPU");
}

static bool choose_target(struct stat_job *job, struct error *err)
{
	const struct stat_settings *settings = job->settings;
	const string_vec *words = &settings->arguments.operands;
	job->request.target = (struct target_spec){ .kind = TARGET_COMMAND,
						    .each_cgroup = settings->each_cgroup,
						    .no_inherit = settings->no_inherit,
						    .follow_threads = settings->follow_threads };
	if (settings->pids || settings->tids)
		return choose_tasks(job, err);
	if (settings->cpus)
		return choose_some_cpus(job, err);
	if (settings->all_cpus || !settings->command)
		choose_all_cpus(job);
	else
		job->request.target_name =
			text_concat(job->pool, "'", text_join(job->pool, words->at, words->n, " "), "'");
	return true;
}

static bool only_cpus_can_count(const struct event_list *events)
{
	bool only_levels = true;
	vec_each (event, &events->events) {
		if (!event_is_uncore(event) && !event_is_machine_wide(event))
			return false;
		only_levels &= event->source == SOURCE_LEVEL;
	}
	return !only_levels;
}

static bool check_rows_fit_target(const struct stat_job *job, struct error *err)
{
	const struct target_spec *spec = &job->request.target;
	enum aggr_mode aggrs = job->request.aggregation.kind;
	bool has_cgroups = spec->each_cgroup || stat_was_given(job->settings, "cgroup");
	if (aggrs == AGGR_THREAD) {
		if (spec->kind == TARGET_CPUS ||
		    (spec->kind == TARGET_COMMAND && !spec->follow_threads && !job->settings->regions)) {
			error_usage(err, "--per-thread needs -p, -t or -a, and no -C");
			return error_hint(err, "--follow-threads gives a command's threads their rows");
		}
	} else if (spec->kind != TARGET_CPUS && (aggrs != AGGR_GLOBAL || has_cgroups)) {
		error_usage(err, "%s only available in system-wide mode",
			    has_cgroups ? "cgroups are" : "rows by CPU, core, socket and the like are");
		return error_hint(err, "give -a or -C, and no -p or -t");
	}
	return true;
}

static bool parse_control(struct pool *pool, const char *text, struct control_channel *channel, struct error *err)
{
	const char *descriptors = text_after(text, "fd:"), *fifos = text_after(text, "fifo:");
	string_vec ends = text_split(pool, descriptors ?: fifos ?: "", ',');
	const char *reply = ends.n > 1 && *ends.at[1] ? ends.at[1] : NULL;
	*channel = (struct control_channel){ fifos ? CONTROL_FIFOS : CONTROL_DESCRIPTORS, -1, -1, ends.at[0], reply };
	if (ends.n <= 2 && *ends.at[0] &&
	    (fifos ||
	     (text_to_int(ends.at[0], &channel->command_fd) && (!reply || text_to_int(reply, &channel->reply_fd)))))
		return true;
	return error_usage(err, "--control takes fd:IN[,OUT] or fifo:IN[,OUT], not '%s'", text);
}

static void add_notes(const struct stat_job *job)
{
	const struct stat_settings *settings = job->settings;
	struct notes *notes = job->machine->notes;
	if (settings->bpf_counters || settings->bpf_attr_map)
		notes_add(notes,
			  "BPF is not used: the events are counted the ordinary way, which gives the same counts");
	if (settings->runs != job->request.runs)
		notes_add(notes, "-r is ignored beside -I");
	if (settings->summary && !settings->interval_ms && job->style.format != OUTPUT_CSV)
		notes_add(notes, "--summary is ignored without -I");
	if (job->request.aggregation.kind == AGGR_THREAD && !settings->follow_threads && !settings->no_inherit &&
	    !settings->regions)
		notes_add(notes,
			  "a thread born during the run is counted in its creator's row; --follow-threads gives it "
			  "its own");
}

bool stat_job_prepare(struct pool *pool, const struct stat_settings *settings, const struct stat_context *context,
		      struct stat_job *job, struct error *err)
{
	*job = (struct stat_job){
		.pool = pool,
		.settings = settings,
		.machine = machine_new(pool, context->backend, context->notes),
		.regions_backend = context->real_backend,
		.events.pool = pool,
		.request = { .command = settings->command,
			     .delay_ms = settings->delay_ms,
			     .interval_ms = settings->interval_ms,
			     .interval_count = settings->interval_count,
			     .timeout_ms = settings->timeout_ms,
			     .summary = settings->summary,
			     .runs = settings->interval_ms && settings->runs > 1 ? 1 : settings->runs,
			     .pre = settings->pre,
			     .pre_option = "--pre",
			     .post = settings->post,
			     .sync = settings->sync,
			     .timeout_gives_status = settings->dialect->timeout_gives_status,
			     .nothing_counted = settings->dialect->nothing_counted,
			     .listener = context->listener },
		.style = stat_style_of(settings, context->notes),
	};
	struct run_request *request = &job->request;
	if (settings->regions && !context->real_backend) {
		error_usage(err, "--regions has to run a command, which a fixture does not");
		return error_hint(err,
				  "set PMULAB_FIXTURE, and run the command itself or under `pmulab stat --regions`");
	}
	if (settings->exact)
		request->exact = pool_copy(pool, &(struct pass_plan){ pool }, 1, sizeof *request->exact);
	if (!stat_aggregation_of(settings, context->notes, &request->aggregation, err) || !choose_target(job, err) ||
	    (settings->control && !parse_control(pool, settings->control, &request->control, err)) ||
	    !stat_choose_events(job, context, err))
		return false;
	if (request->target.kind == TARGET_COMMAND && !settings->follow_threads && !settings->regions &&
	    only_cpus_can_count(&job->events))
		choose_all_cpus(job);
	request->aggregation.no_scale = !settings->scale;
	request->aggregation.hide_zeros = request->target.kind == TARGET_EVERY_THREAD;
	request->aggregation.hide_zero_events = job->settings->hide_zeros;
	if (check_rows_fit_target(job, err))
		return true;
	err->kind = ERROR_OPTIONS_CONFLICT;
	return false;
}

static void thaw_on_smi(void *backend)
{
	files_call((struct backend *)backend, write_file, FREEZE_ON_SMI, "0");
}

/* An SMI's cost is measured as the gap between APERF and the core's counters, so those must freeze during an SMI. */
static bool freeze_on_smi(struct machine *machine, struct pool *until, struct error *err)
{
	int frozen = 0;
	int rc = machine_read_int(machine, &frozen, FREEZE_ON_SMI);
	if (rc == 0 && !frozen)
		rc = files_call(machine->backend, write_file, FREEZE_ON_SMI, "1");
	if (rc < 0) {
		error_set(err, -rc, "--smi-cost cannot set " FREEZE_ON_SMI);
		return error_hint(err, "it needs an Intel core PMU, and root");
	}
	if (!frozen)
		pool_defer(until, thaw_on_smi, machine->backend);
	return true;
}

bool stat_check_strict(const struct stat_settings *settings, bool incomplete, struct error *err)
{
	if (!settings->strict || !incomplete)
		return true;
	error_set(err, 0, "--strict: some counts are missing or partial");
	return error_hint(err, "the notes say why; with CSV or JSON on standard error they need -v");
}

bool stat_job_run(struct stat_job *job, struct report_sink *sink, struct outcome *outcome, struct error *err)
{
	struct pool *while_running = pool_new(job->pool);
	*outcome = (struct outcome){ 0 };
	if (job->request.interval_ms)
		add_notes(job);
	bool ok = (!job->settings->smi_cost || freeze_on_smi(job->machine, while_running, err)) &&
		  (job->settings->regions
			   ? measure_regions(while_running, job, sink, outcome, err)
			   : measure(while_running, job->machine, &job->request, &job->events, sink, outcome, err));
	pool_free(while_running);
	if (!ok && err->kind == ERROR_NO_SUCH_CPU && job->request.nothing_counted)
		return error_prefix(err, "%s ", job->request.nothing_counted);
	if (!ok)
		return false;
	add_notes(job);
	return stat_check_strict(job->settings, outcome->incomplete, err);
}

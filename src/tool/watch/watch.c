#include "tool/watch/watch.h"

/* Without an aggregation option, a line is a thread, a cgroup or a core. New threads are followed where they can be. */
static void choose_lines(struct stat_settings *settings)
{
	bool has_mode = settings->per_cache || settings->iostat || settings->follow_threads;
	array_each (asked, settings->aggr)
		has_mode |= *asked;
	bool counts_tasks =
		settings->pids || settings->tids || (settings->command && !settings->all_cpus && !settings->cpus);
	bool has_cgroups = settings->each_cgroup || stat_was_given(settings, "cgroup");
	bool can_follow = !settings->no_inherit && (settings->pids || !settings->tids);
	if (!has_mode && counts_tasks)
		settings->aggr[AGGR_THREAD] = can_follow || settings->pids || settings->tids;
	else if (!has_mode && !has_cgroups)
		settings->aggr[AGGR_CORE] = true;
	settings->follow_threads |= settings->aggr[AGGR_THREAD] && !settings->aggr[AGGR_CPU] && can_follow;
}

bool watch_read_settings(struct pool *pool, const struct arguments *arguments, struct stat_settings *settings,
			 struct error *err)
{
	/* The user's own -I comes later, and wins. */
	struct arguments all = { 0 };
	if (!options_parse(pool, &watch_spec, (const char *[]){ "-I", "1000" }, 2, &all, err))
		return false;
	vec_append(pool, &all.uses, &arguments->uses);
	all.operands = arguments->operands;
	if (!stat_settings_read(pool, &all, settings, err))
		return false;
	if (!settings->interval_ms)
		return error_usage(err, "watch needs an interval of at least 1 ms");
	choose_lines(settings);
	return true;
}

/* Goes to the next column that is shown. The labels stand before the first. */
static void move_sorting(struct watch *watch, int by)
{
	const struct watch_table *table = &watch->table;
	ptrdiff_t column = watch->sort_column == BY_LABEL ? -1 : (ptrdiff_t)watch->sort_column;
	for (column += by; column >= 0 && (size_t)column < table->columns.n; column += by) {
		if (table->columns.at[column].shown) {
			watch->sort_column = (size_t)column;
			return;
		}
	}
	if (by < 0)
		watch->sort_column = BY_LABEL;
}

static bool receive(struct report_sink *sink, const struct report *report, struct error *err UNUSED)
{
	struct watch *watch = CONTAINER_OF(sink, struct watch, sink);
	if (watch->paused)
		return true;
	bool is_first = !watch->table.layout;
	watch_table_take(&watch->table, report);
	if (is_first)
		move_sorting(watch, 1);
	watch->is_stale = true;
	return true;
}

static bool can_switch_to(const struct run_request *request, enum aggr_mode mode)
{
	enum aggr_mode asked = request->aggregation.kind;
	if (mode == asked || asked == AGGR_PORT)
		return mode == asked;
	bool is_usual = mode == AGGR_SOCKET || mode == AGGR_CORE || mode == AGGR_CPU;
	return mode == AGGR_GLOBAL || (is_usual && request->target.kind == TARGET_CPUS);
}

void watch_init(struct watch *watch, struct stat_job *job)
{
	struct run_request *request = &job->request;
	*watch = (struct watch){
		.sink = { receive },
		.request = request,
		.notes = job->machine->notes,
		.table = watch_table_new(job->pool, request->target.kind != TARGET_CPUS, job->settings->metric_only),
		.sort_column = BY_LABEL,
		.is_stale = true,
		.text.pool = job->pool,
		.scratch.pool = job->pool,
	};
	for (enum aggr_mode mode = AGGR_GLOBAL; mode < N_AGGR_MODES; mode++)
		if (can_switch_to(request, mode))
			vec_add(job->pool, &watch->modes, mode);
	/* Merged PMUs give every aggregation the same columns. Only --hide-zero-events hides idle threads. */
	request->aggregation.pmu_rows = PMUS_MERGED;
	request->aggregation.hide_zeros = false;
	request->silent_command = true;
}

static enum watch_action switch_aggregation(struct watch *watch, size_t steps)
{
	enum aggr_mode *kind = &watch->request->aggregation.kind;
	size_t pos = 0;
	while (watch->modes.at[pos] != *kind)
		pos++;
	*kind = watch->modes.at[(pos + steps) % watch->modes.n];
	watch->first_line = watch->label_width = 0;
	watch->paused = false;
	return WATCH_READ_NOW;
}

enum watch_action watch_press(struct watch *watch, int key)
{
	watch->is_stale = true;
	if (key == 'q')
		return WATCH_QUIT;
	if (watch->shows_help) {
		watch->shows_help = false;
		return WATCH_GO_ON;
	}
	size_t lines = key == WATCH_KEY_UP || key == WATCH_KEY_DOWN ? 1 : watch->page_lines;
	switch (key) {
	case 'a':
		return switch_aggregation(watch, 1);
	case 'A':
		return switch_aggregation(watch, watch->modes.n - 1);
	case '<':
	case WATCH_KEY_LEFT:
		move_sorting(watch, -1);
		break;
	case '>':
	case WATCH_KEY_RIGHT:
		move_sorting(watch, 1);
		break;
	case WATCH_KEY_UP:
	case WATCH_KEY_PAGE_UP:
		watch->first_line -= MIN(lines, watch->first_line);
		break;
	case WATCH_KEY_DOWN:
	case WATCH_KEY_PAGE_DOWN:
		watch->first_line = MIN(watch->first_line + lines,
					watch->table.order.n - MIN(watch->table.order.n, watch->page_lines));
		break;
	case 'r':
		watch->reversed = !watch->reversed;
		break;
	case 'p':
	case ' ':
		watch->paused = !watch->paused;
		break;
	case 'h':
	case '?':
		watch->shows_help = true;
		break;
	default:
		break;
	}
	return WATCH_GO_ON;
}

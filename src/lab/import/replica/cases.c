/* The fixture's metrics and cases. A case expects the printed values, and for a wrong metric the right value. */
#include "base/words.h"
#include "lab/import/replica/replica.h"
#include "lab/import/replica/trial.h"
#include "output/number.h"

#include <math.h>
#include <strings.h>

enum { MOST_DECIMALS_SHOWN = 9, MOST_DIFFERENCES_NOTED = 10, MOST_EXPECTED = 5000 };

struct case_writer {
	const struct replica *replica;
	struct pool *pool;
	struct yaml_writer *yaml;
	struct trial trial;
	size_t n_expected, n_not_noted;
	struct map noted; /* each kind of difference is noted once for each event */
	bool has_cgroups;
};

/* The event as an expression spells it. */
static const char *input_name(struct pool *pool, const struct report_event *event)
{
	struct buffer name = { .pool = pool };
	for (const char *c = event->is_stand_in ? event->counter : event->typed; *c; c++)
		buffer_printf(&name, "%s%c", strchr("-,=", *c) ? "\\" : "", *c == '/' ? '@' : *c);
	return buffer_text(&name);
}

/* An expression takes a count before its scale. */
static const char *input_of(const struct replica *replica, const struct pasted_row *row)
{
	if (!row)
		return "duration_time";
	const struct report_event *event = replica_event_of(replica, row);
	const char *name = input_name(replica->pool, event);
	double factor = quantity_per_count(quantity_of(event->parts.body));
	if (event->parts.kind != NAME_CLOCK)
		factor = (double)event->scale * (text_equal(row->unit, "MiB") ? 1 << 20 : factor);
	return factor == 1 ? name : pool_printf(replica->pool, "%.12g * %s", factor, name);
}

static const char *expression_of(const struct replica *replica, const struct finding *finding)
{
	struct pool *pool = replica->pool;
	const char *sum = input_of(replica, finding->dividend), *divisor = input_of(replica, finding->divisor);
	if (finding->addend)
		sum = pool_printf(pool, "(%s + %s)", sum, input_of(replica, finding->addend));
	if (finding->formula->factor != 1)
		sum = pool_printf(pool, "%.12g * %s", finding->formula->factor, sum);
	return pool_printf(pool, strchr(divisor, ' ') ? "%s / (%s)" : "%s / %s", sum, divisor);
}

/* `label` is the metric's unit, if it has one, and its name. */
static void write_metric(struct case_writer *work, string_vec *names, const char *name, const char *label,
			 const char *expression, int decimals)
{
	const char *space = strrchr(label, ' ');
	if (!names->n)
		yaml_open_list(work->yaml, "metrics", YAML_BLOCK);
	vec_add(work->pool, names, name);
	yaml_open_map(work->yaml, NULL, YAML_FLOW);
	yaml_text(work->yaml, "name", name);
	yaml_text(work->yaml, "expr", expression);
	if (space && !strcasecmp(space + 1, name))
		yaml_printf(work->yaml, "unit", "%.*s", (int)(space - label), label);
	if (decimals >= 1 && decimals <= MOST_DECIMALS_SHOWN)
		yaml_u64(work->yaml, "decimals", (uint64_t)decimals);
	yaml_close(work->yaml);
}

static const char *metric_name(const struct finding *finding)
{
	const char *label = finding->metric->label, *space = strrchr(label, ' ');
	return finding->formula->is_metric && space ? space + 1 : label;
}

/* Each is defined on the report's own events, so that no vendor's table is needed. Returns their names. */
static string_vec write_metrics(struct case_writer *work, const finding_vec *findings)
{
	const struct replica *replica = work->replica;
	string_vec names = { 0 };
	struct map seen = { .pool = work->pool };
	vec_each (event, &replica->events)
		if (replica->report->metric_only)
			write_metric(
				work, &names, event->shown, event->first->event,
				pool_printf(work->pool, "%s / 1e%d", input_name(work->pool, event), event->decimals),
				event->decimals);
	vec_each (finding, findings) {
		const char *name = metric_name(finding);
		if (finding->formula->is_metric && !finding->row->cgroup && map_add_text(&seen, name))
			write_metric(work, &names, name, finding->metric->label, expression_of(replica, finding),
				     finding->metric->value.decimals);
	}
	if (names.n)
		yaml_close(work->yaml);
	return names;
}

static struct row_key key_of(const struct pasted_row *row, const char *name, bool is_metric)
{
	return (struct row_key){ row->stamp_ns, row->aggr.label, row->cgroup, name, .is_metric = is_metric };
}

static void open_expectation(struct case_writer *work, struct row_key key)
{
	trial_open_expectation(work->yaml, key, work->replica->interval_ms, work->has_cgroups);
	work->n_expected++;
}

/* Whether the two are the same. If not, that is noted. */
static bool agrees(struct case_writer *work, const struct pasted_row *row, const char *what, const char *printed,
		   const char *replayed)
{
	if (text_equal(printed, replayed))
		return true;
	const char *kind = text_concat(work->pool, what, " ", row->event);
	if (work->noted.n == MOST_DIFFERENCES_NOTED || !map_add_text(&work->noted, kind))
		work->n_not_noted++;
	else
		notes_add(work->replica->notes,
			  "%s:%u: the %s of %s replays as %s, not %s, and is left out of the case", work->replica->name,
			  row->line, what, row->event, replayed, printed);
	return false;
}

static void expect_number(struct case_writer *work, const struct pasted_row *row, const char *key, const char *what,
			  const struct printed *number, double replayed)
{
	if (!number->text)
		return;
	const char *printed = printed_text(work->pool, number);
	struct buffer text = { .pool = work->pool };
	number_put_fixed(&text, replayed, number->decimals);
	if (agrees(work, row, what, printed, buffer_text(&text)))
		yaml_text(work->yaml, key, printed);
}

/* The row's count in the unit of the replay, at the precision that it was printed in. */
static struct printed count_as_printed(const struct report_event *event, const struct pasted_row *row)
{
	struct printed count = row->value;
	if (event->parts.kind == NAME_CLOCK && !clock_decimals(row))
		return (struct printed){ count.text, count.digits / power_of_ten(count.decimals), 6 };
	if (!event->scale_text)
		return (struct printed){ count.text, count.digits / power_of_ten(count.decimals), 0 };
	return count;
}

static const char *value_as_replayed(struct pool *pool, const struct result_row *replayed, int decimals)
{
	struct buffer text = { .pool = pool };
	if (replayed)
		result_put_value(&text, replayed, decimals);
	return replayed ? buffer_text(&text) : "no row";
}

/* A summary replays as the sum of the printed intervals, each of which may have been rounded. */
static bool is_sum_of_rounded(const struct replica *replica, const struct pasted_row *row, const struct printed *count,
			      const struct result_row *replayed)
{
	return replica->interval_ms && !row->stamp_ns && count->decimals && replayed &&
	       fabsl((long double)replayed->count * replayed->scale - printed_value(count)) <=
		       replica->periods.n * printed_rounding(count);
}

static void expect_row(struct case_writer *work, const struct pasted_row *row)
{
	const struct report_event *event = replica_event_of(work->replica, row);
	struct row_key key = key_of(row, event->shown, false);
	const struct result_row *replayed = trial_find(&work->trial, key);
	struct printed count = count_as_printed(event, row);
	const char *no_count =
		outcome_words[row->state == PASTED_NOT_COUNTED ? EXPECT_NOT_COUNTED : EXPECT_NOT_SUPPORTED];
	const char *value = row->state == PASTED_COUNT ? printed_text(work->pool, &count) : no_count;
	/* Some versions print an empty row where a PMU has no CPU, and for duration_time after the first unit. */
	if (!replayed && !row->went_back_by && (row->state != PASTED_COUNT || !count.digits))
		return;
	const char *got = value_as_replayed(work->pool, replayed, count.decimals);
	if (!text_equal(value, got) && is_sum_of_rounded(work->replica, row, &count, replayed))
		return;
	if (!agrees(work, row, "count", value, got) || !replayed)
		return;
	open_expectation(work, key);
	yaml_text(work->yaml, "value", value);
	if (row->state == PASTED_COUNT && row->cpus && event->parts.kind != NAME_TIME)
		expect_number(work, row, "cpus", "number of CPUs", &(struct printed){ "", row->cpus }, replayed->cpus);
	if (row->state == PASTED_COUNT && printed_value(&row->running_percent) < 100)
		expect_number(work, row, "running", "share", &row->running_percent, replayed->running);
	if (row->std_error.digits && printed_matches(&row->std_error, replayed->spread))
		yaml_text(work->yaml, "spread", printed_text(work->pool, &row->std_error));
	else if (row->std_error.digits)
		notes_add(work->replica->notes,
			  "the spreads of small counts replay only roughly, so the case does not expect them");
	yaml_close(work->yaml);
}

/* A metric that the replay does not have, or has twice, is passed over: its counts are expected all the same. */
static void expect_metric(struct case_writer *work, struct row_key key, const char *value, int decimals)
{
	const struct result_row *replayed = trial_find(&work->trial, key);
	if (!text_equal(value, value_as_replayed(work->pool, replayed, decimals)))
		return;
	open_expectation(work, key);
	yaml_text(work->yaml, "value", value);
	yaml_close(work->yaml);
}

enum case_kind { CASE_COUNTS, CASE_METRICS, CASE_COLUMNS };

static void expect_all(struct case_writer *work, enum case_kind kind, const finding_vec *findings)
{
	const struct replica *replica = work->replica;
	const struct period *last = &replica->periods.at[replica->n_in_case - 1];
	for (const struct pasted_row *row = replica->report->rows.at; row < last->rows + last->n_rows; row++) {
		struct pool *lasting = work->pool;
		size_t length_before = work->yaml->out->length;
		work->pool = pool_new(lasting);
		if (kind == CASE_COUNTS)
			expect_row(work, row);
		else if (kind == CASE_COLUMNS && row->value.negative)
			agrees(work, row, "value", printed_text(work->pool, &row->value), "0");
		else if (kind == CASE_COLUMNS)
			expect_metric(work, key_of(row, replica_event_of(replica, row)->shown, true),
				      printed_text(work->pool, &row->value), row->value.decimals);
		pool_free(work->pool);
		work->pool = lasting;
		/* Every row is compared, but a case need not list them all. */
		if (work->n_expected > MOST_EXPECTED) {
			work->yaml->out->length = length_before;
			notes_add(replica->notes, "the case expects only the first %d rows", MOST_EXPECTED);
		}
	}
	vec_each (finding, findings)
		if (work->n_expected < MOST_EXPECTED &&
		    (finding->formula->is_metric ? kind == CASE_METRICS : kind == CASE_COUNTS && !finding->follows))
			expect_metric(work, key_of(finding->row, metric_name(finding), true), finding->right,
				      finding->metric->value.decimals);
}

static string_vec selection_of(const struct case_writer *work, enum case_kind kind, const string_vec *metrics)
{
	const struct replica *replica = work->replica;
	struct pool *pool = replica->pool;
	string_vec words = { 0 }, events = { 0 }, cgroups = { 0 };
	if (kind != CASE_COUNTS) {
		args_add(pool, &words, "-M", text_join(pool, metrics->at, metrics->n, ","));
		/* In a group every event would get the leader's running percentage. */
		bool is_multiplexed = vec_any(event, &replica->events, event->has_gaps);
		if (is_multiplexed || kind == CASE_COLUMNS)
			vec_add(pool, &words, kind == CASE_COLUMNS ? "--metric-only" : "--metric-no-group");
		return words;
	}
	vec_each (event, &replica->events) {
		/* Software events are read as one group, with one running percentage, unless they are in groups of
		 * their own. */
		bool is_software = event->parts.kind == NAME_SOFTWARE || event->parts.kind == NAME_CLOCK ||
				   event->parts.kind == NAME_TRACEPOINT;
		vec_add(pool, &events,
			is_software && event->has_gaps ? pool_printf(pool, "{%s}", event->typed) : event->typed);
		vec_add(pool, &cgroups, event->first->cgroup ?: "");
	}
	args_add(pool, &words, "-e", text_join(pool, events.at, events.n, ","));
	args_add_if(pool, &words, work->has_cgroups, "-G", text_join(pool, cgroups.at, cgroups.n, ","));
	return words;
}

/* Gives the args that replay the whole report, or NULL and *err if it would not run or would expect nothing. Then
 * nothing is written. */
static const char *write_case(struct case_writer *work, const struct fixture *fixture, enum case_kind kind,
			      const string_vec *metrics, const finding_vec *findings, struct error *err)
{
	struct yaml_writer *yaml = work->yaml, before = *yaml;
	size_t length_before = yaml->out->length;
	string_vec selection = selection_of(work, kind, metrics),
		   args = replica_args(work->replica, &selection, work->replica->n_in_case);
	const char *line = words_quote(work->pool, args.at, args.n);
	if (!trial_run(work->pool, fixture, &args, &work->trial, err))
		return NULL;
	yaml_open_map(yaml, NULL, YAML_BLOCK);
	yaml_text(yaml, "name",
		  kind == CASE_METRICS ? "the metrics follow from the counts" : "the report as it was pasted");
	yaml_text(yaml, "args", line);
	yaml_open_list(yaml, "expect", YAML_BLOCK);
	work->n_expected = 0;
	expect_all(work, kind, findings);
	yaml_close(yaml);
	yaml_close(yaml);
	if (work->n_expected) {
		args = replica_args(work->replica, &selection, work->replica->periods.n);
		return words_quote(work->pool, args.at, args.n);
	}
	*yaml = before;
	yaml->out->length = length_before;
	error_set(err, 0, "no row comes out as it was printed");
	return NULL;
}

bool replica_write_cases(const struct replica *replica, const finding_vec *findings, struct yaml_writer *yaml,
			 const char **args, struct error *err)
{
	struct case_writer work = {
		.replica = replica, .pool = replica->pool, .yaml = yaml, .noted.pool = replica->pool
	};
	work.has_cgroups = vec_any(event, &replica->events, event->first->cgroup);
	string_vec metrics = write_metrics(&work, findings);
	const struct fixture *fixture =
		fixture_parse(work.pool, "the fixture", yaml->out->data, yaml->out->length, err);
	bool metric_only = replica->report->metric_only;
	yaml_open_list(yaml, "cases", YAML_BLOCK);
	*args = fixture ? write_case(&work, fixture, metric_only ? CASE_COLUMNS : CASE_COUNTS, &metrics, findings, err)
			: NULL;
	if (!*args) {
		err->usage = false;
		return error_prefix(err, "%s:%u: this report cannot be replayed: ", replica->name,
				    replica->report->line);
	}
	if (metrics.n && !metric_only && !write_case(&work, fixture, CASE_METRICS, &metrics, findings, err))
		notes_add(replica->notes, "the report's metrics get no case: %s", err->what);
	yaml_close(yaml);
	if (work.n_not_noted)
		notes_add(replica->notes,
			  "%zu more numbers replay otherwise than they were printed, and are left out of the case",
			  work.n_not_noted);
	return true;
}

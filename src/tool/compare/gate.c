#include "tool/compare/gate.h"

#include "base/suggest.h"

#include <math.h>
#include <strings.h>

/* A change of exactly the limit passes, though doubles put 1.1 * 200 a little above 220. */
#define ROUNDING 1e-14

static const char *option_of(const struct gate *gate)
{
	return gate->fails_if == HIGHER ? "--fail-above" : "--fail-below";
}

bool gate_parse(struct pool *pool, enum direction fails_if, const char *text, gate_list *gates, struct error *err)
{
	struct gate *gate = vec_add(pool, gates, (struct gate){ fails_if });
	char *name = pool_strdup(pool, text), *equals = strrchr(name, '='), *end = NULL;
	if (equals) {
		*equals = '\0';
		gate->name = text_trim(name);
		gate->limit = strtod(equals + 1, &end);
		gate->is_percent = text_equal(text_trim(end), "%");
	}
	if (!equals || !*gate->name || end == equals + 1 || (*end && !gate->is_percent) || !isfinite(gate->limit)) {
		error_usage(err, "%s takes a name and a percentage or an amount, not '%s'", option_of(gate), text);
		return error_hint(err,
				  "as in instructions=2.5%% or page-faults=1000: an amount is in the row's unit, and "
				  "has no suffix or comma");
	}
	if (fails_if == LOWER && gate->limit < 0)
		return error_usage(err, "--fail-below takes the size of the drop, with no minus sign, not '%s'", text);
	return true;
}

/* How well a gate's name fits a quantity, from best to worst. */
enum match { SAME_NAME, SAME_EVENT, IN_USER_MODE, SHORT_NAME, NO_MATCH };

static enum match match_event(struct pool *pool, const char *wanted, const char *name)
{
	const char *rest = text_after(quantity_key(pool, name), quantity_key(pool, wanted));
	return text_same(rest, "") ? SAME_EVENT : text_same(rest, "u") ? IN_USER_MODE : NO_MATCH;
}

static enum match match_without_region(struct pool *pool, const char *wanted, const struct quantity *quantity)
{
	const char *name = name_within_region(quantity->name, quantity->region);
	if (text_equal(wanted, name))
		return SAME_NAME;
	enum match match = match_event(pool, wanted, name);
	if (match != NO_MATCH || !quantity->short_name)
		return match;
	bool is_ipc = !strcasecmp(wanted, "IPC") && text_equal(quantity->short_name, "insn per cycle");
	return is_ipc || match_event(pool, wanted, quantity->short_name) != NO_MATCH ? SHORT_NAME : NO_MATCH;
}

/* A name with no region's path before it is for every region. */
static enum match match_quantity(struct pool *pool, const char *wanted, const struct quantity *quantity)
{
	if (quantity->is_repeat)
		return NO_MATCH;
	enum match anywhere = match_without_region(pool, wanted, quantity);
	enum match here = match_without_region(pool, name_within_region(wanted, quantity->region) ?: wanted, quantity);
	return MIN(anywhere, here);
}

typedef VEC(size_t) positions;

static bool has_samples(const struct comparison *comparison, const struct quantity *quantity)
{
	for (size_t i = 0; i < comparison->commands.n; i++)
		if (quantity->of_command[i].spread.n < MIN(2U, comparison->commands.at[i].runs))
			return false;
	return true;
}

/* There are several for regions, and for a metric that each kind of core has but the machine as a whole has not. A
 * region or kind that some command did not use is left out, unless that leaves nothing to judge. */
static positions best_matches(struct pool *pool, const struct gate *gate, const struct comparison *comparison)
{
	SCRATCH_POOL(scratch, pool);
	positions found = { 0 };
	enum match best = SHORT_NAME;
	for (size_t i = 0; i < comparison->quantities.n; i++) {
		enum match match = match_quantity(scratch, gate->name, &comparison->quantities.at[i]);
		if (match < best) {
			best = match;
			found.n = 0;
		}
		if (match == best)
			vec_add(pool, &found, i);
	}
	positions counted = { 0 };
	vec_each (pos, &found)
		if (has_samples(comparison, &comparison->quantities.at[*pos]))
			vec_add(pool, &counted, *pos);
	return counted.n ? counted : found;
}

static bool refuse_unknown_name(const struct gate *gate, const struct comparison *comparison, struct error *err)
{
	struct suggestion suggestion = { .typed = gate->name };
	vec_each (quantity, &comparison->quantities)
		suggestion_offer(&suggestion, quantity->name);
	error_usage(err, "%s: '%s' is not being compared", option_of(gate), gate->name);
	error_hint(err, "add it with -e or -M; wall-time and peak-memory are always there");
	return suggestion_hint(&suggestion, "", err);
}

static bool check_is_stored(const struct gate *gate, const struct comparison *comparison,
			    const struct quantity *quantity, struct error *err)
{
	for (size_t i = 0; i < comparison->commands.n; i++) {
		const struct compared_command *command = &comparison->commands.at[i];
		if (!command->stored || quantity->unsupported || quantity->of_command[i].spread.n > 1)
			continue;
		error_set(err, 0, "%s cannot judge %s, which the baseline of '%s' lacks", option_of(gate),
			  quantity->name, command->name);
		return error_hint(err, "save the baseline again, with these events and the same permission to count");
	}
	return true;
}

bool gates_check_names(struct pool *pool, const gate_list *gates, const struct comparison *comparison,
		       struct error *err)
{
	vec_each (gate, gates) {
		positions found = best_matches(pool, gate, comparison);
		if (!found.n)
			return refuse_unknown_name(gate, comparison, err);
		vec_each (pos, &found)
			if (!check_is_stored(gate, comparison, &comparison->quantities.at[*pos], err))
				return false;
	}
	return true;
}

static enum gate_result result_of(const struct gate *gate, const struct spread *reference, const struct spread *other,
				  double confidence)
{
	double sign = gate->fails_if == HIGHER ? 1 : -1;
	struct interval excess = excess_over(reference, other, gate->is_percent ? sign * gate->limit : 0, confidence);
	double allowed = (gate->is_percent ? 0 : gate->limit) + ROUNDING * fabs(reference->mean);
	if (fmin(sign * excess.low, sign * excess.high) > allowed)
		return GATE_FAILED;
	return fmax(sign * excess.low, sign * excess.high) <= allowed ? GATE_PASSED : GATE_INCONCLUSIVE;
}

/* The interval that left the gate undecided, in the gate's unit. */
static const char *describe_interval(struct pool *pool, const struct gate *gate, const struct spread *reference,
				     const struct spread *other, double confidence)
{
	struct change change = change_between(reference, other, confidence);
	struct interval difference = excess_over(reference, other, 0, confidence);
	if (gate->is_percent && change.has_interval)
		return pool_printf(pool, "%+.2f%% to %+.2f%%", change.low, change.high);
	return pool_printf(pool, "%+g to %+g", difference.low, difference.high);
}

static struct judgement judge(struct pool *pool, const struct gate *gate, const struct comparison *comparison,
			      size_t quantity_pos, size_t command_pos)
{
	const struct quantity *quantity = &comparison->quantities.at[quantity_pos];
	const struct compared_command *command = &comparison->commands.at[command_pos];
	const struct compared_command *reference = &comparison->commands.at[command->reference];
	const struct spread *before = &quantity->of_command[command->reference].spread;
	const struct spread *after = &quantity->of_command[command_pos].spread;
	double confidence = comparison->gate_confidence;
	struct judgement judgement = { quantity_pos, command_pos, result_of(gate, before, after, confidence) };
	const char *unit = gate->is_percent ? "%" : *quantity->unit ? text_concat(pool, " ", quantity->unit) : "";
	const char *claim = pool_printf(
		pool, "more than %.15g%s %s in %s", gate->limit, unit, gate->fails_if == HIGHER ? "higher" : "lower",
		reference->stored ? pool_printf(pool, "'%s' than in its baseline", command->name)
				  : pool_printf(pool, "%s than in %s", command->label, reference->label));
	if (judgement.result == GATE_FAILED)
		judgement.reason = pool_printf(pool, "%s is %s", quantity->name, claim);
	else if (judgement.result == GATE_INCONCLUSIVE)
		judgement.reason =
			pool_printf(pool, "inconclusive: %s may be %s; the %.4g%% interval is %s", quantity->name,
				    claim, 100 * confidence, describe_interval(pool, gate, before, after, confidence));
	return judgement;
}

static bool judge_quantity(struct pool *pool, const struct gate *gate, struct comparison *comparison, size_t pos,
			   struct error *err)
{
	const struct quantity *quantity = &comparison->quantities.at[pos];
	if (comparison->failed_runs)
		return error_set(err, 0, "%s cannot judge runs that failed", option_of(gate));
	if (quantity->always_zero) {
		error_set(err, 0, "%s cannot judge %s, which is always 0", option_of(gate), quantity->name);
		return error_hint(err, "it happens only in kernel mode; `pmulab doctor` says how to count that");
	}
	for (size_t i = 0; i < comparison->commands.n; i++)
		if (quantity->of_command[i].spread.n < 2)
			return error_set(err, 0, "%s cannot judge %s, which was not counted", option_of(gate),
					 quantity->name);
	for (size_t i = 0; i < comparison->commands.n; i++)
		if (comparison->commands.at[i].reference != i)
			vec_add(pool, &comparison->judgements, judge(pool, gate, comparison, pos, i));
	return true;
}

bool gates_judge(struct pool *pool, const gate_list *gates, struct comparison *comparison, enum gate_result *worst,
		 struct error *err)
{
	comparison->judgements.n = 0;
	*worst = GATE_NONE;
	if (!gates_check_names(pool, gates, comparison, err))
		return false;
	vec_each (gate, gates) {
		positions found = best_matches(pool, gate, comparison);
		vec_each (pos, &found)
			if (!judge_quantity(pool, gate, comparison, *pos, err))
				return false;
	}
	vec_each (judgement, &comparison->judgements)
		*worst = MAX(*worst, judgement->result);
	return true;
}

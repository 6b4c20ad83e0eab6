#include "tool/compare/gate.h"

#include "base/suggest.h"
#include "tool/compare/table.h"

#include <math.h>

bool gate_parse(struct pool *pool, const char *text, struct gate *gate, struct error *err)
{
	const char *equals = strrchr(text, '=');
	char *end = NULL;
	if (equals && equals > text)
		*gate = (struct gate){ pool_strndup(pool, text, (size_t)(equals - text)), strtod(equals + 1, &end) };
	if (end && end > equals + 1 && text_equal(end, "%") && isfinite(gate->percent))
		return true;
	return error_usage(err, "--fail-above takes a name and a percentage, as in instructions=2.5%%, not '%s'", text);
}

bool gate_check_name(struct gate gate, const struct comparison *comparison, struct error *err)
{
	if (comparison_find(comparison, gate.name))
		return true;
	struct suggestion suggestion = { .typed = gate.name };
	vec_each (quantity, &comparison->quantities)
		suggestion_offer(&suggestion, quantity->name);
	error_usage(err, "--fail-above: '%s' is not being compared", gate.name);
	error_hint(err, "add it with -e or -M; wall-time and peak-memory are always there");
	return suggestion_hint(&suggestion, "", err);
}

bool gate_judge(struct gate gate, const struct comparison *comparison, struct notes *notes, bool *tripped,
		struct error *err)
{
	if (!gate_check_name(gate, comparison, err))
		return false;
	if (comparison->failed_runs)
		return error_set(err, 0, "--fail-above cannot judge runs that failed");
	const struct quantity *quantity = comparison_find(comparison, gate.name);
	if (quantity->is_blind) {
		error_set(err, 0, "--fail-above cannot judge %s, which is always 0", quantity->name);
		return error_hint(err, "it happens only in kernel mode; `pmulab doctor` says how to count that");
	}
	for (size_t i = 1; i < comparison->commands.n; i++) {
		struct change change;
		if (!quantity_change(quantity, i, &change))
			return error_set(err, 0, "--fail-above cannot judge %s, which was not counted", quantity->name);
		if ((!change.has_interval && change.direction != HIGHER) || change.low <= gate.percent)
			continue;
		notes_add(notes, "%s is more than %g%% higher in %c than in A", quantity->name, gate.percent,
			  command_label(i));
		*tripped = true;
	}
	return true;
}

#include "tool/compare/comparison.h"

#include "engine/event/generic.h"

#include <math.h>

enum { LETTERS = 26 };

void comparison_add_command(struct pool *pool, struct comparison *comparison, struct compared_command command)
{
	int pos = (int)comparison->commands.n;
	command.label = pos < LETTERS ? pool_printf(pool, "%c", 'A' + pos)
				      : pool_printf(pool, "%c%c", 'A' + pos / LETTERS - 1, 'A' + pos % LETTERS);
	vec_add(pool, &comparison->commands, command);
}

void quantity_add_sample(struct pool *pool, struct quantity *quantity, size_t command, double value)
{
	struct samples *samples = &quantity->of_command[command];
	quantity->may_be_negative |= value < 0;
	vec_add(pool, &samples->values, value);
	spread_add(&samples->spread, value);
}

bool quantity_change(const struct comparison *comparison, const struct quantity *quantity, size_t command,
		     double confidence, struct change *change)
{
	const struct spread *reference = &quantity->of_command[comparison->commands.at[command].reference].spread;
	const struct spread *other = &quantity->of_command[command].spread;
	if (reference == other || reference->n < 2 || other->n < 2)
		return false;
	*change = change_between(reference, other, confidence);
	if (!quantity->may_be_negative)
		change->low = fmax(change->low, -100);
	return true;
}

enum gate_result quantity_gate_result(const struct comparison *comparison, const struct quantity *quantity,
				      size_t command)
{
	enum gate_result worst = GATE_NONE;
	vec_each (judgement, &comparison->judgements)
		if (&comparison->quantities.at[judgement->quantity] == quantity && judgement->command == command)
			worst = MAX(worst, judgement->result);
	return worst;
}

const char *quantity_absence(const struct quantity *quantity, const struct compared_command *command)
{
	if (quantity->unsupported)
		return "not supported";
	return command->stored ? "not in baseline" : "not counted";
}

void put_json_after(struct buffer *out, const char *before, const char *text)
{
	buffer_put(out, before);
	text_put_json(out, text);
}

const char *name_within_region(const char *name, const char *region)
{
	if (!region)
		return name;
	const char *rest = text_after(name, region);
	return rest && *rest == ':' ? rest + 1 + strspn(rest + 1, " ") : NULL;
}

char *quantity_key(struct pool *pool, const char *name)
{
	struct buffer key = { .pool = pool };
	const char *slash = strchr(name, '/');
	if (slash && strchr(slash + 1, '/')) {
		if (!text_after(name, "cpu/"))
			buffer_add(&key, name, (size_t)(slash - name));
		name = slash + 1;
	}
	char *event = pool_strndup(pool, name, strcspn(name, ":/"));
	struct generic_event generic;
	bool is_generic = generic_find(event, &generic);
	text_lower(event);
	if (is_generic || generic_find(event, &generic))
		buffer_printf(&key, "/%d,%u,%llu/", generic.source, generic.type, (unsigned long long)generic.config);
	else
		buffer_printf(&key, "/%s/", event);
	/* cpu_atom/cycles:u/ and cpu_atom/cycles/u are one event. */
	for (const char *c = name + strlen(event); *c; c++)
		if (*c != ':' && *c != '/')
			buffer_put_char(&key, *c);
	pool_release(event);
	return buffer_text(&key);
}

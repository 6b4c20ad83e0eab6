#include "lab/check/check.h"

#include "output/number.h"

static struct expected_number number_if(struct pool *pool, bool wanted, double number, int decimals)
{
	return (struct expected_number){ wanted ? pool_printf(pool, "%.*f", decimals, number) : NULL, decimals };
}

struct expected_row expectation_of(struct pool *pool, const struct result_row *row, unsigned keys)
{
	static const int times[] = {
		[REPORT_INTERVAL] = AT_STAMP, [REPORT_SUMMARY] = AT_SUMMARY, [REPORT_TOTAL] = AT_ANY_TIME
	};
	static const int outcomes[] = { [RESULT_NUMBER] = EXPECT_NUMBER,
					[RESULT_NOT_COUNTED] = EXPECT_NOT_COUNTED,
					[RESULT_NOT_SUPPORTED] = EXPECT_NOT_SUPPORTED };
	struct expected_row wanted = {
		.when = (unsigned)times[row->when],
		.stamp_ns = row->stamp_ns,
		.at = *row->at ? pool_strdup(pool, row->at) : NULL,
		.cgroup = row->cgroup ? pool_strdup(pool, row->cgroup) : NULL,
		.event = row->kind == RESULT_EVENT ? pool_strdup(pool, row->name) : NULL,
		.metric = row->kind == RESULT_EVENT ? NULL : pool_strdup(pool, row->name),
		.beside = keys & KEY_BESIDE && row->beside ? pool_strdup(pool, row->beside) : NULL,
		.outcome = keys & KEY_ABSENT ? EXPECT_ABSENT : (unsigned)outcomes[row->outcome],
		.cpus = number_if(pool, keys & KEY_CPUS, row->cpus, 0),
		.running = number_if(pool, keys & KEY_RUNNING, row->running, 2),
		.spread = number_if(pool, keys & KEY_SPREAD, row->spread, 2),
		.state = keys & KEY_STATE ? row->state : NULL,
	};
	if (wanted.outcome == EXPECT_NUMBER) {
		struct buffer digits = { .pool = pool };
		result_put_value(&digits, row, row->decimals);
		wanted.value = (struct expected_number){ buffer_text(&digits), row->decimals };
	}
	return wanted;
}

/* In the order in which they are written, but for a `time` in seconds, which comes first. */
struct expectation_keys {
	struct expectation_key {
		const char *name, *value; /* NULL for a key that it lacks */
	} at[12];
};

static struct expectation_keys expectation_keys_of(const struct expected_row *wanted)
{
	return (struct expectation_keys){ {
		{ "time", wanted->when == AT_SUMMARY ? "summary" : NULL },
		{ "at", wanted->at },
		{ "cgroup", wanted->cgroup },
		{ "event", wanted->event },
		{ "metric", wanted->metric },
		{ "beside", wanted->beside },
		{ "value", wanted->outcome == EXPECT_NUMBER ? wanted->value.digits : outcome_words[wanted->outcome] },
		{ "within", wanted->within.digits },
		{ "cpus", wanted->cpus.digits },
		{ "running", wanted->running.digits },
		{ "spread", wanted->spread.digits },
		{ "state", wanted->state },
	} };
}

void expectation_write(struct yaml_writer *yaml, const struct expected_row *wanted)
{
	struct expectation_keys keys = expectation_keys_of(wanted);
	yaml_open_map(yaml, NULL, YAML_FLOW);
	if (wanted->when == AT_STAMP)
		yaml_seconds(yaml, "time", wanted->stamp_ns);
	array_each (key, keys.at)
		yaml_text(yaml, key->name, key->value);
	yaml_close(yaml);
}

static void put_value(struct buffer *out, const char *text)
{
	if (*text && !text[strspn(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./= ")])
		buffer_put(out, text);
	else
		text_put_json(out, text);
}

void expectation_put(struct buffer *out, const struct expected_row *wanted)
{
	struct expectation_keys keys = expectation_keys_of(wanted);
	const char *before = "{";
	if (wanted->when == AT_STAMP) {
		buffer_put(out, "{time: ");
		number_put_seconds(out, wanted->stamp_ns);
		before = ", ";
	}
	array_each (key, keys.at)
		if (key->value) {
			buffer_printf(out, "%s%s: ", before, key->name);
			put_value(out, key->value);
			before = ", ";
		}
	buffer_put_char(out, '}');
}

void expectation_put_row(struct buffer *out, const struct result_row *row)
{
	SCRATCH_POOL(scratch, out->pool);
	unsigned keys = KEY_STATE;
	if (row->kind == RESULT_EVENT)
		keys |= KEY_RUNNING | (row->cpus_unknown ? 0U : KEY_CPUS) | (row->spread != 0 ? KEY_SPREAD : 0U);
	struct expected_row entry = expectation_of(scratch, row, keys);
	expectation_put(out, &entry);
}

void reading_write(struct yaml_writer *yaml, uint64_t time_ns, struct reading reading)
{
	yaml_open_list(yaml, NULL, YAML_FLOW);
	yaml_seconds(yaml, NULL, time_ns);
	yaml_u64(yaml, NULL, reading.value);
	yaml_u64(yaml, NULL, reading.enabled_ns);
	yaml_u64(yaml, NULL, reading.running_ns);
	yaml_close(yaml);
}

void case_open(struct yaml_writer *yaml, const char *name, const char *args)
{
	yaml_open_list(yaml, "cases", YAML_BLOCK);
	yaml_open_map(yaml, NULL, YAML_BLOCK);
	yaml_text(yaml, "name", name);
	yaml_text(yaml, "args", args);
}

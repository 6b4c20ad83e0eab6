#include "lab/check/expectation.h"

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

struct expectation_keys expectation_keys_of(const struct expected_row *wanted)
{
	static const char *const outcomes[] = { [EXPECT_NOT_COUNTED] = "not counted",
						[EXPECT_NOT_SUPPORTED] = "not supported",
						[EXPECT_ABSENT] = "absent" };
	return (struct expectation_keys){ {
		{ "time", wanted->when == AT_SUMMARY ? "summary" : NULL },
		{ "at", wanted->at },
		{ "cgroup", wanted->cgroup },
		{ "event", wanted->event },
		{ "metric", wanted->metric },
		{ "beside", wanted->beside },
		{ "value", wanted->outcome == EXPECT_NUMBER ? wanted->value.digits : outcomes[wanted->outcome] },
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

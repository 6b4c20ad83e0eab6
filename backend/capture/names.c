#include "backend/capture/names.h"

#include "base/text.h"

#include <ctype.h>
#include <inttypes.h>

const char *const wakeup_words[] = {
	[WAKE_DEADLINE] = "deadline",         [WAKE_WORKLOAD_ENDED] = "exit",
	[WAKE_TASKS_GONE] = "tasks-gone",     [WAKE_SIGNAL] = "signal",
	[WAKE_CONTROL] = "control",           [WAKE_CPU_CHANGED] = "cpu",
	[WAKE_REPLAY_ENDED] = "replay-ended", [WAKE_CGROUP_CHANGED] = "cgroup",
};

void name_event(struct buffer *out, const union counter_attr *attr)
{
	const struct perf_event_attr *base = &attr->base;
	const struct {
		const char *name;
		uint64_t value;
		bool is_flag;
	} fields[] = {
		{ "config1", base->config1 },
		{ "config2", base->config2 },
		{ "config3", attr->config3 },
		{ "config4", attr->config4 },
		{ "bp_type", base->bp_type },
		{ "precise_ip", base->precise_ip },
		{ "inherit", base->inherit, true },
		{ "pinned", base->pinned, true },
		{ "exclusive", base->exclusive, true },
		{ "exclude_user", base->exclude_user, true },
		{ "exclude_kernel", base->exclude_kernel, true },
		{ "exclude_hv", base->exclude_hv, true },
		{ "exclude_idle", base->exclude_idle, true },
		{ "exclude_host", base->exclude_host, true },
		{ "exclude_guest", base->exclude_guest, true },
	};
	buffer_printf(out, "type=%u,config=%#llx", base->type, base->config);
	array_each (field, fields) {
		if (field->value)
			buffer_printf(out, ",%s", field->name);
		if (field->value && !field->is_flag)
			buffer_printf(out, "=%#" PRIx64, field->value);
	}
}

void name_target(struct buffer *out, pid_t tid, pid_t held, struct cpu cpu, const char *cgroup)
{
	if (tid == OWN_TASK || tid == held)
		buffer_put(out, "workload");
	else if (tid != ANY_TASK)
		buffer_printf(out, "task %d", tid);
	if (!cpu_is_any(cpu))
		buffer_printf(out, "%scpu %d", tid == ANY_TASK ? "" : " ", cpu.number);
	if (cgroup)
		buffer_printf(out, " cgroup %s", *cgroup ? cgroup : "/");
}

void name_time_owner(struct buffer *out, struct time_owner owner)
{
	if (owner.kind == TIMES_OF_CPU)
		name_target(out, ANY_TASK, 0, owner.cpu, NULL);
	else if (owner.kind == TIMES_OF_PROCESS)
		buffer_printf(out, "process %d", owner.tid);
	else
		name_target(out, owner.kind == TIMES_OF_THREAD ? owner.tid : OWN_TASK, 0, ANY_CPU, NULL);
}

bool path_is_live(const char *path)
{
	const char *rest = text_after(path, "/proc");
	return text_after(path, LOG_CGROUP_ROOT) || (rest && (!*rest || isdigit((unsigned char)rest[1])));
}

void pair_key(struct buffer *key, const char *first, const char *second)
{
	buffer_clear(key);
	buffer_add(key, first, strlen(first) + 1);
	buffer_put(key, second);
}

struct answer *answers_find(struct answers *answers, const char *call, const char *subject)
{
	pair_key(&answers->key, call, subject);
	size_t pos = map_find(&answers->index, answers->key.data, answers->key.length);
	return pos == MAP_ABSENT ? NULL : &answers->list.at[pos];
}

struct answer *answers_get(struct answers *answers, const char *call, const char *subject)
{
	pair_key(&answers->key, call, subject);
	size_t pos = map_index(&answers->index, answers->key.data, answers->key.length, answers->index.pool,
			       &answers->list, (struct answer){ 0 });
	return &answers->list.at[pos];
}

void answer_set(struct answers *answers, struct answer *answer, int cause, const char *text)
{
	size_t size = strlen(text) + 1;
	if (!answer->text || strlen(answer->text) + 1 < size)
		answer->text = pool_resize(answers->index.pool, answer->text, size, 1);
	memcpy(answer->text, text, size);
	answer->cause = cause;
}

int answer_times(const struct answer *answer, struct cpu_times *out)
{
	char *rest;
	out->user_ns = strtoull(answer->text, &rest, 10);
	out->system_ns = strtoull(rest, NULL, 10);
	return -answer->cause;
}

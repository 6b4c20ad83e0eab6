#include "lab/exec/exec.h"

#include "backend/fake/model.h"

struct driven {
	struct process_ops ops; /* the fake's table, with some of it replaced */
	const struct process_ops *fake_ops;
	struct backend *real;
	uint64_t woke_ns; /* on the real clock. The work since then counts towards the next wait */
};

static struct driven *driven_of(const struct backend *fake)
{
	return CONTAINER_OF(fake->processes, struct driven, ops);
}

static int reply(struct backend *fake, const void *bytes, size_t length)
{
	return processes_call(driven_of(fake)->real, reply, bytes, length);
}

/* The fixture's own events come at exactly their times, however late the real wait ends. */
static int wait_in_real_time(struct backend *fake, uint64_t deadline_ns, struct wakeup *out)
{
	struct driven *driven = driven_of(fake);
	for (;;) {
		uint64_t now_ns = counters_call(fake, now_ns), start_ns = driven->woke_ns;
		uint64_t limit_ns = earlier(deadline_ns, fake_next_event_ns(fake));
		uint64_t span_ns = limit_ns > now_ns ? limit_ns - now_ns : 0;
		int result = processes_call(driven->real, wait,
					    limit_ns == NEVER ? NO_DEADLINE : time_plus(start_ns, span_ns), out);
		driven->woke_ns = counters_call(driven->real, now_ns);
		if (result < 0 || out->cause != WAKE_DEADLINE) {
			fake_advance(fake, now_ns + earlier(span_ns, driven->woke_ns - start_ns));
			return result;
		}
		result = driven->fake_ops->wait(fake, limit_ns, out);
		if (result < 0 || out->cause != WAKE_DEADLINE || limit_ns == deadline_ns)
			return result;
	}
}

static int open_control(struct backend *fake, const struct control_channel *channel)
{
	struct driven *driven = driven_of(fake);
	int result = driven->fake_ops->open_control(fake, channel);
	if (result != 0 || channel->kind == CONTROL_NONE)
		return result;
	driven->woke_ns = counters_call(driven->real, now_ns);
	driven->ops.reply = reply;
	driven->ops.wait = wait_in_real_time;
	driven->ops.may_interrupt = backend_say_yes;
	return processes_call(driven->real, catch_signals) ?: processes_call(driven->real, open_control, channel);
}

void driven_attach(struct pool *pool, struct backend *fake, struct backend *real)
{
	struct driven *driven = pool_make(pool, (struct driven){ *fake->processes, fake->processes, real });
	driven->ops.open_control = open_control;
	fake->processes = &driven->ops;
}

#include "support/events.h"

#include "support/test.h"

struct event_context *test_context(struct sysfs *sysfs)
{
	static const char *const folders[] = { "tests/data/tables" };
	struct event_context *context = pool_one(test_pool(), struct event_context);
	*context = (struct event_context){ .machine = sysfs->machine, .table_folders = folders, .n_table_folders = 1 };
	return context;
}

struct event_list test_events(struct event_context *context, const char *text)
{
	struct event_list list = { .pool = test_pool() };
	struct error err;
	assert_ok(events_parse(context, text, &list, &err), &err);
	return list;
}

static void put_if(struct buffer *out, const char *format, unsigned long long value)
{
	if (value)
		buffer_printf(out, format, value);
}

static void put_event(struct buffer *out, const struct event *event, size_t aggr)
{
	const struct perf_event_attr *attr = &event->attr.base;
	buffer_put(out, event->unique_name);
	if (event->source == SOURCE_COUNTER)
		buffer_printf(out, "=%u:%llx", attr->type, attr->config);
	else
		buffer_printf(out, "=time%d", event->source);
	if (event->cpus)
		buffer_printf(out, " cpus:%s", cpuset_text(test_pool(), event->cpus));
	put_if(out, " c1:%llx", attr->config1);
	put_if(out, " c2:%llx", attr->config2);
	put_if(out, " c3:%llx", event->attr.config3);
	put_if(out, " c4:%llx", event->attr.config4);
	put_if(out, " access:%llx", attr->bp_type);
	put_if(out, " -u", attr->exclude_user);
	put_if(out, " -k", attr->exclude_kernel);
	put_if(out, " -h", attr->exclude_hv);
	put_if(out, " -I", attr->exclude_idle);
	put_if(out, " -G", attr->exclude_guest);
	put_if(out, " -H", attr->exclude_host);
	put_if(out, " p%llu", attr->precise_ip);
	put_if(out, " D", attr->pinned);
	put_if(out, " e", attr->exclusive);
	put_if(out, " g%llu", event->group.id);
	put_if(out, " W", event->weak);
	if (event->origin.id != aggr)
		buffer_printf(out, " o%u", event->origin.id);
	if (event->scale != 1 || *event->unit)
		buffer_printf(out, " *%g%s", event->scale, event->unit);
	put_if(out, " per-pkg", event->per_package);
	put_if(out, " snapshot", event->snapshot);
	put_if(out, " percore", event->percore);
	if (event->filter)
		buffer_printf(out, " if %s", event->filter);
}

const char *describe_events(const struct event_list *list)
{
	struct buffer out = { .pool = test_pool() };
	for (size_t i = 0; i < list->events.n; i++) {
		buffer_put(&out, i ? " | " : "");
		put_event(&out, &list->events.at[i], i);
	}
	return buffer_text(&out);
}

const char *describe_error(const struct error *err)
{
	struct buffer out = { .pool = test_pool() };
	error_describe(err, &out);
	return buffer_text(&out);
}

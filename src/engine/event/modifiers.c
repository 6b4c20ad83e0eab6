/* modifiers.c: the letters after an event or a group, and the privilege levels that an event counts in. */
#include "base/text.h"
#include "engine/event/resolver.h"

#define LETTERS "ukhIGHpPSDWebRX"

enum { MOST_PRECISE = 3 };

bool modifiers_spelled(const char *text)
{
	return !text[strspn(text, LETTERS)];
}

static bool *flag_of(struct modifiers *modifiers, char letter)
{
	const struct {
		char letter;
		bool *flag;
	} flags[] = {
		{ 'u', &modifiers->user },           { 'k', &modifiers->kernel },
		{ 'h', &modifiers->hypervisor },     { 'I', &modifiers->non_idle },
		{ 'G', &modifiers->guest },          { 'H', &modifiers->host },
		{ 'P', &modifiers->most_precise },   { 'S', &modifiers->sample_read },
		{ 'D', &modifiers->pinned },         { 'W', &modifiers->weak },
		{ 'e', &modifiers->exclusive },      { 'b', &modifiers->bpf },
		{ 'R', &modifiers->retire_latency }, { 'X', &modifiers->stays_in_group },
	};
	array_each (entry, flags)
		if (entry->letter == letter)
			return entry->flag;
	return NULL;
}

bool modifiers_parse(const char *text, struct modifiers *modifiers, struct error *err)
{
	*modifiers = (struct modifiers){ .any = *text != '\0' };
	for (const char *letter = text; *letter; letter++) {
		bool *flag = flag_of(modifiers, *letter);
		if (*letter == 'p') {
			if (++modifiers->precise > MOST_PRECISE)
				return error_usage(err, "the modifier 'p' may be given at most %d times", MOST_PRECISE);
		} else if (!flag) {
			error_usage(err, "unknown modifier '%.40s'", letter);
			return error_hint(err,
					  "the modifiers are the letters " LETTERS "; a comma separates two events");
		} else if (*flag) {
			return error_usage(err, "the modifier '%c' is given twice", *letter);
		} else {
			*flag = true;
		}
	}
	return true;
}

static void set_modes(struct event *event, bool user, bool kernel, bool hypervisor)
{
	event->attr.base.exclude_user = !user;
	event->attr.base.exclude_kernel = !kernel;
	event->attr.base.exclude_hv = !hypervisor;
	event->modes_chosen = true;
}

/* As in perf, an event with modifiers of its own counts in guests too, unless it is precise or for user mode. */
static bool leaves_guests_out(const struct modifiers *own, const struct modifiers *group)
{
	return !own->any || own->user || own->precise || group->user || group->precise;
}

void modifiers_apply(const struct modifiers *own, const struct modifiers *group, struct event *event)
{
	struct perf_event_attr *attr = &event->attr.base;
	bool user = own->user || group->user, kernel = own->kernel || group->kernel;
	bool hypervisor = own->hypervisor || group->hypervisor;
	if (user || kernel || hypervisor)
		set_modes(event, user, kernel, hypervisor);

	bool guest = own->guest || group->guest, host = own->host || group->host;
	event->guest_chosen = guest || host;
	attr->exclude_host = guest && !host;
	attr->exclude_guest = event->guest_chosen ? !guest : event_is_core(event) && leaves_guests_out(own, group);

	unsigned precise = own->precise + group->precise;
	event->most_precise = own->most_precise || group->most_precise;
	attr->precise_ip = (event->most_precise || precise > MOST_PRECISE ? MOST_PRECISE : precise) & 3U;
	attr->exclude_idle = own->non_idle || group->non_idle;
	event->stays_in_group = own->stays_in_group || group->stays_in_group;
	attr->pinned = own->pinned;
	attr->exclusive = own->exclusive;
}

void events_keep_to_mode(struct event_list *list, enum privilege_level mode)
{
	vec_each (event, &list->events) {
		event->attr.base.exclude_user = mode != USER_MODE;
		event->attr.base.exclude_kernel = mode != KERNEL_MODE;
		event->modes_chosen = true;
	}
}

static const char *name_for_user_mode(struct pool *pool, const char *name)
{
	const char *box = strstr(name, " [");
	char *head = pool_strndup(pool, name, box ? (size_t)(box - name) : strlen(name));
	const char *end = head + strlen(head);
	while (end > head && strchr(LETTERS, end[-1]))
		end--;
	bool takes_letters = end > head && (end[-1] == ':' || end[-1] == '/');
	return pool_printf(pool, "%s%su%s", head, takes_letters ? "" : ":", box ? box : "");
}

void event_fall_back_to_user(struct pool *pool, struct event *event)
{
	set_modes(event, true, false, false);
	event->name = name_for_user_mode(pool, event->name);
	/* perf shows cpu_atom/cycles:u/ for a name that the user typed, and cpu_atom/cycles/u for a default event. */
	if (event_is_hybrid(event) && !event->optional && !event->modifiers_after_slash && !strchr(event->name, '/'))
		event->unique_name = pool_printf(pool, "%s/%s/", event->pmu->name, event->name);
	else
		event->unique_name = name_for_user_mode(pool, event->unique_name);
}

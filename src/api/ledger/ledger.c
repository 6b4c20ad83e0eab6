#include "api/ledger/ledger.h"

#include "base/file.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#define LEDGER_BYTES ((size_t)LEDGER_MIB << 20)
#define LEDGER_MARK UINT64_C(0x3162616c756d70) /* "pmulab1" */

enum { CACHE_LINE = 64, LONGEST_TEXT = 1 << 16 };

_Static_assert(sizeof(union counter_attr) <= sizeof((struct ledger_event){ 0 }.attr), "an attr must fit");

/* Positions in these lists are stored. */
static const enum event_source sources[] = { SOURCE_COUNTER, SOURCE_DURATION_TIME, SOURCE_USER_TIME,
					     SOURCE_SYSTEM_TIME };
static const enum topdown_role topdown_roles[] = { NOT_TOPDOWN, TOPDOWN_SLOTS, TOPDOWN_METRIC };

/* Whole cache lines, so that no two threads write to the same one. */
static size_t rounded(size_t size)
{
	return (size + CACHE_LINE - 1) / CACHE_LINE * CACHE_LINE;
}

void *ledger_alloc(struct ledger *ledger, size_t size)
{
	uint32_t start = ledger->used;
	do {
		if (start + rounded(size) > LEDGER_BYTES) {
			ledger->is_full = true;
			return NULL;
		}
	} while (!atomic_compare_exchange_weak(&ledger->used, &start, start + (uint32_t)rounded(size)));
	return memset((char *)ledger + start, 0, size);
}

ledger_offset ledger_put_text(struct ledger *ledger, const char *text)
{
	char *copy = text ? ledger_alloc(ledger, strlen(text) + 1) : NULL;
	return copy ? ledger_offset_of(ledger, memcpy(copy, text, strlen(text) + 1)) : 0;
}

void ledger_publish(struct ledger *ledger, _Atomic ledger_offset *list, ledger_offset *next)
{
	ledger_offset newest = *list;
	do
		*next = newest;
	while (!atomic_compare_exchange_weak(list, &newest, ledger_offset_of(ledger, next)));
}

void ledger_note(struct ledger *ledger, bool is_loss, const char *text)
{
	struct ledger_note *note = ledger_alloc(ledger, sizeof *note + strlen(text) + 1);
	if (!note)
		return;
	note->is_loss = is_loss;
	memcpy(note->text, text, strlen(text) + 1);
	ledger_publish(ledger, &ledger->notes, &note->next);
}

const void *ledger_at(const struct ledger *ledger, ledger_offset offset, size_t size)
{
	bool fits = offset && offset % CACHE_LINE == 0 && offset + size <= MIN(ledger->used, LEDGER_BYTES);
	return fits ? (const char *)ledger + offset : NULL;
}

const char *ledger_text(const struct ledger *ledger, ledger_offset offset)
{
	const char *text = (const char *)ledger + offset;
	return offset && offset < LEDGER_BYTES && memchr(text, 0, MIN(LEDGER_BYTES - offset, LONGEST_TEXT)) ? text
													    : NULL;
}

static void put_event(struct pool *pool, struct ledger *ledger, const struct event *event, struct ledger_event *stored)
{
	*stored = (struct ledger_event){
		.name = ledger_put_text(ledger, event->unique_name),
		.pmu = ledger_put_text(ledger, event->pmu ? event->pmu->name : NULL),
		.filter = ledger_put_text(ledger, event->filter),
		.cpus = ledger_put_text(ledger, event->cpus ? cpuset_text(pool, event->cpus) : NULL),
		.origin = event->origin.id,
		.group = event->group.id,
		.flags = (uint32_t)(event->modes_chosen * LEDGER_MODES_CHOSEN |
				    event->guest_chosen * LEDGER_GUEST_CHOSEN |
				    event->most_precise * LEDGER_MOST_PRECISE | event->optional * LEDGER_OPTIONAL |
				    event->weak * LEDGER_WEAK | event->stays_in_group * LEDGER_STAYS_IN_GROUP |
				    event->for_metric * LEDGER_FOR_METRIC |
				    (event->uncountable || event->source == SOURCE_LEVEL) * LEDGER_UNCOUNTABLE),
	};
	memcpy(stored->attr, &event->attr, sizeof event->attr);
	for (uint32_t i = 0; i < ARRAY_LENGTH(sources); i++)
		stored->source = sources[i] == event->source ? i : stored->source;
	for (uint32_t i = 0; i < ARRAY_LENGTH(topdown_roles); i++)
		stored->topdown = topdown_roles[i] == event->topdown ? i : stored->topdown;
}

bool ledger_events(const struct ledger *ledger, struct machine *machine, struct event_list *events, struct error *err)
{
	const struct ledger_event *all = ledger_at(ledger, ledger->events, ledger->n_events * sizeof *all);
	for (uint32_t i = 0; i < ledger->n_events; i++) {
		const struct ledger_event *stored = all ? &all[i] : NULL;
		if (!stored || stored->source >= ARRAY_LENGTH(sources) ||
		    stored->topdown >= ARRAY_LENGTH(topdown_roles))
			return error_set(err, EPROTO,
					 "this program's libpmulab does not know the events that pmulab asks for");
		const char *name = ledger_text(ledger, stored->name) ?: "", *pmu = ledger_text(ledger, stored->pmu);
		struct event event = {
			.name = name,
			.unique_name = name,
			.unit = "",
			.scale = 1,
			.filter = ledger_text(ledger, stored->filter),
			.origin = { stored->origin },
			.group = { stored->group },
			.source = sources[stored->source],
			.topdown = topdown_roles[stored->topdown],
			.modes_chosen = stored->flags & LEDGER_MODES_CHOSEN,
			.guest_chosen = stored->flags & LEDGER_GUEST_CHOSEN,
			.most_precise = stored->flags & LEDGER_MOST_PRECISE,
			.optional = stored->flags & LEDGER_OPTIONAL,
			.weak = stored->flags & LEDGER_WEAK,
			.stays_in_group = stored->flags & LEDGER_STAYS_IN_GROUP,
			.for_metric = stored->flags & LEDGER_FOR_METRIC,
			.uncountable = stored->flags & LEDGER_UNCOUNTABLE,
		};
		memcpy(&event.attr, stored->attr, sizeof event.attr);
		const char *cpu_list = ledger_text(ledger, stored->cpus);
		cpuset *cpus = cpu_list ? pool_one(events->pool, cpuset) : NULL;
		event.cpus = cpus;
		if ((pmu && !pmu_find(machine, pmu, &event.pmu, err)) ||
		    (cpus && !cpuset_parse(events->pool, cpu_list, cpus, err)))
			return false;
		vec_add(events->pool, &events->events, event);
		events->n_origins = MAX(events->n_origins, event.origin.id + 1);
		events->n_groups = MAX(events->n_groups, event.group.id);
	}
	return true;
}

static void unmap(void *ledger)
{
	munmap(ledger, LEDGER_BYTES);
}

/* Only the pages that are written take memory. With an `fd` of -1 it is private. */
static struct ledger *map(struct pool *pool, int fd)
{
	int flags = (fd < 0 ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED) | MAP_NORESERVE;
	void *ledger = mmap(NULL, LEDGER_BYTES, PROT_READ | PROT_WRITE, flags, fd, 0);
	if (ledger == MAP_FAILED)
		return NULL;
	madvise(ledger, LEDGER_BYTES, MADV_DONTDUMP);
	madvise(ledger, LEDGER_BYTES, MADV_NOHUGEPAGE);
	pool_defer(pool, unmap, ledger);
	return ledger;
}

static void close_descriptor(void *fd)
{
	close(*(int *)fd);
}

/* A memfd leaves nothing behind. Through /proc, even a child that has closed its descriptors can reach it. */
static struct ledger *map_shared(struct pool *pool, const char **address)
{
	int *fd = pool_one(pool, int);
	*fd = memfd_create("pmulab-regions", MFD_CLOEXEC);
	if (*fd < 0)
		return NULL;
	pool_defer(pool, close_descriptor, fd);
	struct ledger *ledger = ftruncate(*fd, (off_t)LEDGER_BYTES) == 0 ? map(pool, *fd) : NULL;
	if (!ledger || getrandom(&ledger->token, sizeof ledger->token, 0) < 0)
		return NULL;
	*address = pool_printf(pool, "%" PRIu64 ":/proc/%d/fd/%d", ledger->token, getpid(), *fd);
	return ledger;
}

struct ledger *ledger_new(struct pool *pool, const struct event_list *events, bool per_thread, const char **address,
			  struct error *err)
{
	struct ledger *ledger = address ? map_shared(pool, address) : map(pool, -1);
	if (!ledger) {
		error_set(err, errno, "cannot reserve %d MiB of address space for the regions", LEDGER_MIB);
		return NULL;
	}
	ledger->mark = LEDGER_MARK;
	ledger->used = (uint32_t)rounded(sizeof *ledger);
	ledger->per_thread = per_thread;
	ledger->n_events = (uint32_t)events->events.n;
	struct ledger_event *stored = ledger_alloc(ledger, events->events.n * sizeof *stored);
	ledger->events = ledger_offset_of(ledger, stored);
	vec_each (event, &events->events)
		put_event(pool, ledger, event, stored++);
	return ledger;
}

/* The token guards against a process id that has been given out again. */
struct ledger *ledger_attach(struct pool *pool, const char *address)
{
	SCRATCH_POOL(scratch, pool);
	string_vec parts = text_split(scratch, address, ':');
	struct stat file;
	uint64_t token, head[2];
	if (parts.n != 2 || !text_to_u64(parts.at[0], 10, &token) || stat(parts.at[1], &file) != 0 ||
	    !S_ISREG(file.st_mode) || (size_t)file.st_size != LEDGER_BYTES)
		return NULL;
	int fd = file_open(scratch, parts.at[1], O_RDWR);
	bool is_ours = fd >= 0 && pread(fd, head, sizeof head, 0) == sizeof head && head[0] == LEDGER_MARK;
	return is_ours && head[1] == token ? map(pool, fd) : NULL;
}

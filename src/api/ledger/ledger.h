/* ledger.h: the memory in which a program's threads add up their regions.
 *
 * `pmulab stat --regions` shares it with the command and its children, so what they counted survives any end of theirs.
 * Without the tool, each process has one of its own. Records are only added, and only their own thread changes them.
 *
 * A program may be linked with an older library than the tool that runs it, so this layout must not change. */
#pragma once

#include "engine/session/self_reader.h"

#include <stdatomic.h>

/* Tells a command where the tool's ledger is. */
#define LEDGER_VARIABLE "PMULAB_LEDGER"

enum { LEDGER_MIB = 256, REGION_NAME_LIMIT = 255, REGION_DEPTH_LIMIT = 256, THREAD_NAME_SIZE = 16 };

/* From the start of the ledger; 0 for none. */
typedef uint32_t ledger_offset;

struct ledger {
	uint64_t mark, token;
	uint32_t per_thread; /* each thread needs records of its own */
	uint32_t n_events;
	ledger_offset events;
	_Atomic uint32_t used;
	_Atomic ledger_offset regions, notes; /* the newest of each list */
	_Atomic uint32_t is_full;
};

/* What it takes to open an event. */
struct ledger_event {
	uint64_t attr[32];
	ledger_offset name, pmu, filter, cpus; /* texts */
	uint32_t origin, group, source, topdown, flags;
};

enum {
	LEDGER_MODES_CHOSEN = 1,
	LEDGER_GUEST_CHOSEN = 2,
	LEDGER_MOST_PRECISE = 4,
	LEDGER_OPTIONAL = 8,
	LEDGER_WEAK = 16,
	LEDGER_STAYS_IN_GROUP = 32,
	LEDGER_FOR_METRIC = 64,
	LEDGER_UNCOUNTABLE = 128
};

/* What became of an event in one thread. */
struct ledger_counter {
	struct frame_place place;
	uint32_t group, user_only;
	int32_t open_errno;
	_Atomic int32_t read_errno;
};

struct ledger_thread {
	int32_t pid, tid;
	_Atomic uint64_t name[THREAD_NAME_SIZE / sizeof(uint64_t)];
	uint32_t n_words;       /* in a frame */
	ledger_offset overhead; /* the difference of the frames of an empty region */
	struct ledger_counter counters[];
};

/* One path of regions in one thread. */
struct ledger_region {
	ledger_offset next, thread, parent, name;
	_Atomic uint64_t begun, calls;
	/* Two sums of differences of frames. That of `calls` % 2 is whole, even if the thread is killed while it adds.
	 */
	_Atomic uint64_t sums[];
};

struct ledger_note {
	ledger_offset next;
	uint32_t is_loss; /* some calls were not counted */
	char text[];
};

/* Makes one for these events, which `pool` unmaps. With `address`, other processes can attach to it by that text. */
struct ledger *ledger_new(struct pool *pool, const struct event_list *events, bool per_thread, const char **address,
			  struct error *err);
/* Returns NULL if the address is stale, or the ledger may not be opened. */
struct ledger *ledger_attach(struct pool *pool, const char *address);
/* The events to open, on this machine's PMUs. */
bool ledger_events(const struct ledger *ledger, struct machine *machine, struct event_list *events, struct error *err);

/* Zeroed memory, or NULL if the ledger is full. Its pages are touched now, so that they do not fault within a region.
 */
void *ledger_alloc(struct ledger *ledger, size_t size);
/* A copy of the text; 0 if the ledger is full. */
ledger_offset ledger_put_text(struct ledger *ledger, const char *text);
/* Adds a record, whose first field is its `next`, to one of the lists. */
void ledger_publish(struct ledger *ledger, _Atomic ledger_offset *list, ledger_offset *next);
void ledger_note(struct ledger *ledger, bool is_loss, const char *text);

/* Another process may have written anything, so these give NULL for what lies outside the ledger. */
const void *ledger_at(const struct ledger *ledger, ledger_offset offset, size_t size);
const char *ledger_text(const struct ledger *ledger, ledger_offset offset);

static inline ledger_offset ledger_offset_of(const struct ledger *ledger, const void *record)
{
	return record ? (ledger_offset)((const char *)record - (const char *)ledger) : 0;
}

/* report.c */

/* Fills in the rows of *report with the regions, each below its parent, and adds to the machine's notes. `events` are
 * those that the ledger was made for, and may be changed as by opening. Sets *incomplete if some count is missing or
 * partial. */
bool ledger_report(struct pool *pool, const struct ledger *ledger, struct machine *machine, struct event_list *events,
		   const struct aggregation *aggregation, struct report *report, bool *incomplete, struct error *err);

/* user_page.h: reads a counter of the calling thread without a system call, as perf_event_open(2) describes.
 *
 * The kernel's page has the counter's value and times as of its last change. The hardware counter and the time stamp
 * counter tell what has happened since. */
#pragma once

#include "backend/counters.h"
#include "engine/count/count.h"

static inline bool user_page_is_usable(const volatile struct perf_event_mmap_page *page)
{
	/* Without the time since the page was written, a count could not be scaled. */
	return page->cap_user_rdpmc && page->cap_user_time;
}

static inline uint64_t user_page_age_ns(struct backend *backend, const volatile struct perf_event_mmap_page *page)
{
	uint64_t ticks = counters_call(backend, read_time_stamp);
	if (page->cap_user_time_short)
		ticks = page->time_cycles + ((ticks - page->time_cycles) & page->time_mask);
	return page->time_offset + (uint64_t)((uint128)ticks * page->time_mult >> page->time_shift);
}

/* False if the kernel no longer allows it. */
static inline bool user_page_read(struct backend *backend, const volatile struct perf_event_mmap_page *page,
				  struct reading *reading)
{
	uint32_t sequence;
	do {
		sequence = page->lock;
		if (!user_page_is_usable(page))
			return false;
		uint64_t age_ns = user_page_age_ns(backend, page);
		uint32_t index = page->index;
		*reading = (struct reading){ (uint64_t)page->offset, page->time_enabled + age_ns, page->time_running };
		/* An index of 0 means that the event is rotated out: only its enabled time goes on. */
		if (index) {
			unsigned unused_bits = (64U - page->pmc_width) & 63;
			uint64_t raw = counters_call(backend, read_pmc, index - 1);
			reading->value += (uint64_t)((int64_t)(raw << unused_bits) >> unused_bits);
			reading->running_ns += age_ns;
		}
	} while (page->lock != sequence); /* the thread was preempted, and the page has changed */
	return true;
}

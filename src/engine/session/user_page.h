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

/* Gives the value, and the times too if `wants_times`. False if only a system call can tell them. That is so while the
 * event has no register, since the kernel then leaves the page as it is while the thread sleeps and wakes. */
static inline bool user_page_read(struct backend *backend, const volatile struct perf_event_mmap_page *page,
				  bool wants_times, struct reading *reading)
{
	uint32_t sequence;
	do {
		sequence = page->lock;
		uint32_t index = page->index;
		if (!index || !user_page_is_usable(page))
			return false;
		uint64_t raw = counters_call(backend, read_pmc, index - 1);
		unsigned unused_bits = (64U - page->pmc_width) & 63;
		reading->value = (uint64_t)page->offset + (uint64_t)((int64_t)(raw << unused_bits) >> unused_bits);
		if (wants_times) {
			uint64_t age_ns = user_page_age_ns(backend, page);
			reading->enabled_ns = page->time_enabled + age_ns;
			reading->running_ns = page->time_running + age_ns;
		}
	} while (page->lock != sequence); /* the thread was preempted, and the page has changed */
	return true;
}

/* The page that mmap gives for a counter, and the registers that go with it.
 *
 * The fake picks the hardest state that a real kernel could be in: the page is old, the register is narrow and
 * negative, the time stamp counter has wrapped, a multiplexed event is rotated out, and the thread is preempted now and
 * then. */
#include "backend/fake/kernel.h"

#include <errno.h>

enum {
	COUNTER_WIDTH = 48,
	STAMP_WIDTH = 56,
	TICKS_PER_NS_SHIFT = 1,
	READS_PER_PREEMPTION = 3,
	OLDEST_PAGE_NS = 1234567
};

#define LOW_BITS(n) ((UINT64_C(1) << (n)) - 1)

struct user_page {
	struct perf_event_mmap_page page;
	struct counter *counter; /* NULL once it is closed */
	uint64_t raw;            /* in its register */
	uint64_t missed_ns;      /* enabled less running, at the last update */
};

/* It ticks twice a nanosecond, and has wrapped by the first millisecond. */
static uint64_t ticks_at(uint64_t ns)
{
	return (ns << TICKS_PER_NS_SHIFT) + LOW_BITS(STAMP_WIDTH) + 1 - NS_PER_MS;
}

static void update(struct kernel *kernel, struct user_page *own, uint32_t index)
{
	struct perf_event_mmap_page *page = &own->page;
	struct counter_reading reading = counter_reading_now(kernel, own->counter);
	uint64_t missed_ns = reading.enabled - reading.running;
	bool is_placed = missed_ns == own->missed_ns;
	uint64_t age_ns = earlier(OLDEST_PAGE_NS, is_placed ? reading.running : missed_ns);
	/* The kernel starts a register below 0, so that it interrupts when it overflows. */
	int64_t below_zero = -(int64_t)(LOW_BITS(COUNTER_WIDTH - 1) - page->lock - reading.value % NS_PER_SECOND);
	own->missed_ns = missed_ns;
	own->raw = (uint64_t)below_zero & LOW_BITS(COUNTER_WIDTH);
	page->lock += 2;
	page->index = is_placed ? index : 0;
	page->offset = (int64_t)(reading.value - (is_placed ? (uint64_t)below_zero : 0));
	/* The page of an event that is not running may date from before a sleep, which is no enabled time. */
	page->time_enabled = reading.enabled - (is_placed ? age_ns : 0);
	page->time_running = reading.running - (is_placed ? age_ns : 0);
	page->time_cycles = ticks_at(kernel->now - age_ns);
	page->time_offset = -(page->time_cycles >> TICKS_PER_NS_SHIFT);
}

void update_user_pages(struct kernel *kernel)
{
	for (size_t i = 0; i < kernel->user_pages.n; i++)
		if (kernel->user_pages.at[i]->counter)
			update(kernel, kernel->user_pages.at[i], (uint32_t)i + 1);
}

void forget_user_page(struct kernel *kernel, const struct counter *counter)
{
	vec_each (own, &kernel->user_pages)
		if ((*own)->counter == counter)
			(*own)->counter = NULL;
}

int fake_map_counter(struct backend *backend, struct handle handle, const volatile struct perf_event_mmap_page **page)
{
	struct kernel *kernel = kernel_of(backend);
	const struct descriptor *descriptor = find_descriptor(kernel, handle.fd);
	if (!descriptor || !descriptor->counter)
		return -EBADF;
	struct counter *counter = descriptor->counter;
	if (counter->attr.base.inherit && cpu_is_any(counter->cpu))
		return -EINVAL;
	struct user_page *own = *vec_add(kernel->pool, &kernel->user_pages, pool_one(kernel->pool, struct user_page));
	own->counter = counter;
	own->page = (struct perf_event_mmap_page){ .pmc_width = COUNTER_WIDTH,
						   .time_mult = 1,
						   .time_shift = TICKS_PER_NS_SHIFT,
						   .time_mask = LOW_BITS(STAMP_WIDTH) };
	own->page.cap_bit0_is_deprecated = own->page.cap_user_time = own->page.cap_user_time_short = true;
	own->page.cap_user_rdpmc = counter->on_caller && counter->pmu->is_core &&
				   !counter_has_scripted_reads(counter) && counter->pmu->driver != DRIVER_APPLE &&
				   (counter->pmu->driver != DRIVER_ARM || counter->attr.base.config1 & ARM_USER_ACCESS);
	update(kernel, own, (uint32_t)kernel->user_pages.n);
	*page = &own->page;
	return 0;
}

uint64_t fake_read_pmc(struct backend *backend, uint32_t index)
{
	struct kernel *kernel = kernel_of(backend);
	struct user_page *own = index < kernel->user_pages.n ? kernel->user_pages.at[index] : NULL;
	if (!own || !own->counter)
		return 0;
	if (++kernel->pmc_reads % READS_PER_PREEMPTION == 0)
		update(kernel, own, index + 1);
	return own->raw;
}

uint64_t fake_read_time_stamp(struct backend *backend)
{
	return ticks_at(kernel_of(backend)->now) & LOW_BITS(STAMP_WIDTH);
}

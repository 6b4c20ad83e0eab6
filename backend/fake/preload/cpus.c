#include "backend/fake/preload/cpus.h"

#include "base/text.h"

#include <errno.h>

enum { MASK_BYTES = CPU_LIMIT / CHAR_BIT };

static THREAD_LOCAL struct {
	size_t size; /* 0 until it is set */
	cpu_set_t mask[MASK_BYTES / sizeof(cpu_set_t)];
} own_affinity;

static cpuset read_cpus(struct pool *pool, const char *path)
{
	struct buffer text = { .pool = pool };
	struct error err;
	cpuset set = { 0 };
	files_call(guest_kernel(), read_file, path, &text);
	cpuset_parse(pool, buffer_text(&text), &set, &err);
	return set;
}

static cpuset read_online(struct pool *pool)
{
	return read_cpus(pool, "/sys/devices/system/cpu/online");
}

long cpus_online(void)
{
	struct pool *scratch = pool_new(guest_pool());
	size_t n = read_online(scratch).n;
	pool_free(scratch);
	return (long)n;
}

long cpus_possible(void)
{
	struct pool *scratch = pool_new(guest_pool());
	size_t n = read_cpus(scratch, "/sys/devices/system/cpu/possible").n;
	pool_free(scratch);
	return (long)n;
}

/* The online CPUs that are in the mask. An empty size stands for all. */
static cpuset online_within(struct pool *pool, size_t size, const cpu_set_t *mask)
{
	cpuset set = read_online(pool);
	size_t n = 0;
	vec_each (cpu, &set)
		if (size == 0 || CPU_ISSET_S((size_t)cpu->number, size, mask))
			set.at[n++] = *cpu;
	set.n = n;
	return set;
}

long affinity_set(bool own, size_t size, const cpu_set_t *mask)
{
	struct pool *scratch = pool_new(guest_pool());
	bool usable = size > 0 && online_within(scratch, size, mask).n > 0;
	pool_free(scratch);
	if (usable && own) {
		own_affinity.size = size < MASK_BYTES ? size : MASK_BYTES;
		memcpy(own_affinity.mask, mask, own_affinity.size);
	}
	return usable ? 0 : -EINVAL;
}

long affinity_get(bool own, size_t size, cpu_set_t *mask)
{
	struct pool *scratch = pool_new(guest_pool());
	cpuset set = online_within(scratch, own ? own_affinity.size : 0, own_affinity.mask);
	bool fits = set.n == 0 || (size_t)vec_last(&set)->number < size * CHAR_BIT;
	memset(mask, 0, size);
	vec_each (cpu, &set)
		CPU_SET_S((size_t)cpu->number, size, mask);
	pool_free(scratch);
	return fits ? 0 : -EINVAL;
}

static unsigned node_of(struct pool *pool, int cpu)
{
	folder_listing entries = { 0 };
	uint64_t node = 0;
	files_call(guest_kernel(), list_folder, pool_printf(pool, "/sys/devices/system/cpu/cpu%d", cpu), pool,
		   &entries);
	vec_each (entry, &entries)
		if (text_after(entry->name, "node"))
			text_to_u64(text_after(entry->name, "node"), 10, &node);
	return (unsigned)node;
}

long affinity_cpu(unsigned *node)
{
	struct pool *scratch = pool_new(guest_pool());
	cpuset set = online_within(scratch, own_affinity.size, own_affinity.mask);
	int cpu = set.n > 0 ? set.at[0].number : 0;
	if (node)
		*node = node_of(scratch, cpu);
	pool_free(scratch);
	return cpu;
}

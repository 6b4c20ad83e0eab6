#include "tool/stat/detachment.h"

/* No counter sees what comes before the exec, or the freeing of memory at the exit, and the times hold both. So only a
 * wide gap is a sign: under 50 us, in which no program starts and ends, or under a quarter of a longer time. */
#define SHORTEST_PROGRAM_NS (50 * NS_PER_US)
#define START_AND_EXIT_NS (5 * NS_PER_MS)
enum { GAP_AT_START = 20, GAP_LATER = 4 };

/* 0 if it is not known. */
static uint64_t longest_enabled_ns(const struct counters *counters)
{
	uint64_t longest = 0;
	vec_each (slot, &counters->slots) {
		if (slot_event(counters, slot)->source != SOURCE_COUNTER || slot->after_unknown)
			continue;
		if (slot->after.enabled_ns > longest)
			longest = slot->after.enabled_ns;
	}
	return longest;
}

bool detachment_noted(const struct counters *counters, enum coverage coverage, struct cpu_times times)
{
	uint64_t seen_ns = longest_enabled_ns(counters), used_ns = times.user_ns + times.system_ns;
	bool at_start = coverage != COVERS_PART && seen_ns < SHORTEST_PROGRAM_NS && used_ns / GAP_AT_START > seen_ns;
	bool later = coverage == COVERS_ALL && !counters->request->target.no_inherit && used_ns > START_AND_EXIT_NS &&
		     (used_ns - START_AND_EXIT_NS) / GAP_LATER > seen_ns;
	if (!seen_ns || !(at_start || later))
		return false;
	listener_say(counters->request->listener, 1, "the counters saw %.3f ms of the command's %.3f ms of CPU time",
		     (double)seen_ns / NS_PER_MS, (double)used_ns / NS_PER_MS);
	notes_add(counters->machine->notes,
		  "the counts are partial: they miss most of the command's CPU time; the kernel stops counting a task "
		  "that starts a program which is setuid, setgid or unreadable, or has file capabilities; count it as "
		  "the user and group that it runs as, or with -a");
	return true;
}

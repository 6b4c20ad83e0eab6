#include "tool/stat/detachment.h"

/* A command's CPU time includes some that no counter sees: the time before its exec, and the freeing of its memory at
 * exit. So only a wide gap counts. Either the counters saw under 50 us, which is too short for any program, or they saw
 * under a quarter of a longer time. */
#define SHORTEST_PROGRAM_NS (50 * NS_PER_US)
#define START_AND_EXIT_NS (5 * NS_PER_MS)
enum { GAP_AT_START = 20, GAP_LATER = 4 };

/* 0 if it is not known. An event with cpu= is no guide, since it leaves out the time on other CPUs. */
static uint64_t longest_enabled_ns(const struct session *session)
{
	uint64_t longest = 0;
	const struct counter_set *set = session_set(session);
	for (size_t i = 0; i < set->counters.n; i++) {
		const struct counter_state *state = &session_snapshot(session)->states.at[i];
		const struct event *event = counter_event(set, &set->counters.at[i]);
		if (event->source == SOURCE_COUNTER && !event->cpus && !state->unknown)
			longest = MAX(longest, state->reading.enabled_ns);
	}
	return longest;
}

bool detachment_noted(const struct session *session, const struct run_request *request, struct notes *notes,
		      enum coverage coverage, struct cpu_times times)
{
	uint64_t seen_ns = longest_enabled_ns(session), used_ns = times.user_ns + times.system_ns;
	bool at_start = coverage != COVERS_PART && seen_ns < SHORTEST_PROGRAM_NS && used_ns / GAP_AT_START > seen_ns;
	bool later = coverage == COVERS_ALL && !request->target.no_inherit && used_ns > START_AND_EXIT_NS &&
		     (used_ns - START_AND_EXIT_NS) / GAP_LATER > seen_ns;
	if (!seen_ns || !(at_start || later))
		return false;
	listener_say(request->listener, 1, "the counters saw %.3f ms of the command's %.3f ms of CPU time",
		     (double)seen_ns / NS_PER_MS, (double)used_ns / NS_PER_MS);
	notes_add(notes,
		  "the counts are partial: they miss most of the command's CPU time; the kernel stops counting a task "
		  "that starts a program which is setuid, setgid or unreadable, or has file capabilities; count it as "
		  "the user and group that it runs as, or with -a");
	return true;
}

/* Finds the threads to count: at the start of a run, and as they come and go. */
#include "engine/session/internal.h"

#include "base/text.h"

#include <errno.h>

enum { COMM_LENGTH = 15 };

/* One look at the threads that there are. */
struct listing {
	struct session *session;
	struct pool *scratch;
	struct map living;
	bool at_start;
	bool process_has_times; /* the one whose threads are being counted */
};

bool session_add_thread_counters(struct session *session, struct target *thread, bool with_family, bool with_times,
				 struct error *err)
{
	vec_each (group, &session->groups) {
		bool is_counter = group->anchor->source == SOURCE_COUNTER;
		if (with_family && is_counter && !session_add(session, group, thread, ANY_CPU, true, err))
			return false;
		if ((is_counter || (with_times && !group_is_machine_wide(group))) &&
		    !session_add(session, group, thread, ANY_CPU, false, err))
			return false;
	}
	return true;
}

static bool count_thread(struct listing *listing, pid_t pid, pid_t tid, const char *name, struct error *err)
{
	struct session *session = listing->session;
	size_t pos = map_intern(&listing->living, &tid, sizeof tid, session->set.targets.n);
	if (pos < session->set.targets.n) {
		session->set.targets.at[pos]->seen = true;
		return true;
	}
	bool reads_name = !name && (session->config.by_thread || session->config.names_threads);
	int rc = reads_name ? task_name(session->machine, tid, &name) : 0;
	if (rc < 0 && rc != -ESRCH)
		return error_set(err, -rc, "cannot read the name of thread %d", tid);
	struct target *thread = session_add_target(session, (struct target){ THREAD_TARGET, rc ? "" : name, pid, tid });
	thread->seen = rc == 0;
	thread->name_age = reads_name;
	bool with_times = !session_times_whole_processes(session) || !listing->process_has_times;
	listing->process_has_times = true;
	return session_add_thread_counters(session, thread, listing->at_start && session->config.target.follow_threads,
					   with_times, err);
}

/* Only the first listing is checked in advance, since only then is every thread known to be new. */
static bool have_room_for_threads(const struct session *session, size_t n_threads, struct error *err)
{
	size_t n_events = 0;
	vec_each (group, &session->groups)
		n_events += group->anchor->source == SOURCE_COUNTER ? group->events.n : 0;
	return session->has_targets || session_has_room(session, n_threads * n_events, err);
}

static bool refuse_task(const char *kind, pid_t id, int rc, struct error *err)
{
	if (rc != -ESRCH)
		return error_set(err, -rc, "cannot look up %s %d", kind, id);
	error_set(err, 0, "there is no %s %d", kind, id);
	err->kind = ERROR_NO_SUCH_TASK;
	return error_hint(err, "it may have exited; `ps -eL` lists the processes and their threads");
}

static bool count_process(struct listing *listing, pid_t pid, bool must_exist, struct error *err)
{
	id_list tids = { 0 };
	int rc = task_list_threads(listing->session->machine, pid, listing->scratch, &tids);
	if (rc < 0)
		return (!must_exist && (rc == -ESRCH || rc == -EACCES)) || refuse_task("process", pid, rc, err);
	if (!listing->session->set.targets.n && !have_room_for_threads(listing->session, tids.n, err))
		return false;
	listing->process_has_times = listing->session->has_targets;
	vec_each (tid, &tids)
		if (!count_thread(listing, pid, *tid, NULL, err))
			return false;
	return true;
}

/* Until its exec the command's process has our name, so it gets the one that the kernel will give it. */
static bool count_command(struct listing *listing, struct error *err)
{
	struct session *session = listing->session;
	if (!listing->at_start)
		return count_process(listing, session->workload, false, err);
	const char *name = pool_strndup(listing->scratch, basename(session->config.command_name), COMM_LENGTH);
	return count_thread(listing, session->workload, session->workload, name, err);
}

static bool list_threads(struct listing *listing, struct error *err)
{
	struct machine *machine = listing->session->machine;
	const struct target_spec *spec = &listing->session->config.target;
	if (spec->kind == TARGET_COMMAND)
		return count_command(listing, err);
	bool first_run = !listing->session->has_targets;
	id_list ids = spec->ids;
	if (spec->kind == TARGET_EVERY_THREAD) {
		int rc = task_list_processes(machine, listing->scratch, &ids);
		if (rc < 0)
			return error_set(err, -rc, "cannot list the processes");
		if (!have_room_for_threads(listing->session, ids.n, err))
			return false;
	}
	vec_each (id, &ids) {
		const char *unused;
		if (spec->kind != TARGET_THREADS) {
			if (!count_process(listing, *id, first_run && spec->kind == TARGET_PROCESSES, err))
				return false;
			continue;
		}
		int rc = task_name(machine, *id, &unused);
		if (rc < 0 && (first_run || rc != -ESRCH))
			return refuse_task("thread", *id, rc, err);
		if (rc == 0 && !count_thread(listing, *id, *id, NULL, err))
			return false;
	}
	return true;
}

bool session_find_threads(struct session *session, bool at_start, struct pool *scratch, struct error *err)
{
	struct listing listing = { session, scratch, session_begin_listing(session, scratch), at_start };
	if (!list_threads(&listing, err))
		return false;
	session_retire_unseen(session);
	return true;
}

/* A thread is born with its creator's name, and most that take another do so at once. Reading every name at every
 * rescan would cost more than the counters do, so the time between two reads of a name doubles. */
void session_refresh_names(struct session *session)
{
	vec_each (each, &session->set.targets) {
		struct target *thread = *each;
		const char *name;
		if (!thread->name_age || thread->gone)
			continue;
		uint32_t age = thread->name_age++;
		if (age & (age - 1) || task_name(session->machine, thread->tid, &name) < 0 ||
		    text_equal(name, thread->name))
			continue;
		thread->name = pool_strdup(session->pool, name);
		session->set.version++;
	}
}

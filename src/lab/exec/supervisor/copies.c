/* Reads of a counter that has been copied to a low descriptor, which the filter lets pass.
 *
 * Such a read waits on the counter's socket. Nothing announces it, so the supervisor looks in /proc for tasks that wait
 * so, and sends each its reading. It looks often after a dup of a counter, and else seldom: a descriptor can also be
 * passed on through a Unix socket. */
#include "lab/exec/supervisor/state.h"

#include <dirent.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/uio.h>

#define SHORTEST_INTERVAL_NS (50 * NS_PER_US)
#define INTERVAL_WITH_COPIES_NS (10 * NS_PER_MS)
#define INTERVAL_WITHOUT_COPIES_NS (500 * NS_PER_MS)

enum { MOST_SCANNED = 100000 };

static void look_again_in(struct supervisor *supervisor, uint64_t interval_ns)
{
	supervisor->scan_interval_ns = interval_ns;
	supervisor->next_scan_ns = real_time_ns() + interval_ns;
}

void note_copy(struct supervisor *supervisor, struct counter *counter)
{
	supervisor->n_copied += !counter->was_copied;
	counter->was_copied = true;
	look_again_in(supervisor, SHORTEST_INTERVAL_NS);
}

/* A forked child may have made no call that stops. A pid that is used again has another inode. */
static void find_new_processes(struct supervisor *supervisor, struct pool *scratch)
{
	if (supervisor->scanned.n > MOST_SCANNED) {
		pool_release(supervisor->scanned.entries);
		pool_release(supervisor->scanned.keys.data);
		supervisor->scanned = (struct map){ .pool = supervisor->pool };
	}
	DIR *folder = opendir("/proc");
	if (!folder)
		return;
	pid_t pid;
	for (const struct dirent *entry; (entry = readdir(folder));)
		if (text_to_int(entry->d_name, &pid) && pid != supervisor->pid &&
		    map_add(&supervisor->scanned, (uint64_t[]){ (uint64_t)pid, entry->d_ino }, 2 * sizeof(uint64_t)) &&
		    descends_from(scratch, pid, supervisor->pid))
			process_of(supervisor, pid);
	closedir(folder);
}

/* The file holds the number of the call in which the task sleeps, and its arguments. */
static bool serve_task(struct supervisor *supervisor, struct pool *scratch, pid_t tid)
{
	string_vec words = text_split(scratch, task_file(scratch, tid, "syscall").data, ' ');
	uint64_t number, fd, address, size;
	if (words.n < 4 || !text_to_u64(words.at[0], 10, &number) || (number != SYS_read && number != SYS_readv) ||
	    !text_to_u64(words.at[1], 16, &fd) || (uint32_t)fd >= FIRST_COUNTER_FD ||
	    !text_to_u64(words.at[2], 16, &address) || !text_to_u64(words.at[3], 16, &size))
		return false;
	const struct stand_in *stand_in = stand_in_at(supervisor, scratch, tid, (int)fd);
	struct iovec first = { .iov_len = size };
	if (!stand_in || stand_in->peer.fd < 0 ||
	    (number == SYS_readv && memory_read(tid, address, &first, sizeof first) < 0))
		return false;
	void *bytes;
	ssize_t length = counter_read(supervisor, stand_in->counter, scratch, first.iov_len, &bytes);
	if (length < 0)
		say_once(supervisor, "a read of a copied counter gives 0 bytes in place of %s",
			 strerrorname_np((int)-length));
	send(stand_in->peer.fd, bytes, length < 0 ? 0 : (size_t)length, MSG_DONTWAIT | MSG_NOSIGNAL);
	note_copy(supervisor, stand_in->counter);
	return true;
}

void serve_copies(struct supervisor *supervisor)
{
	if (!supervisor->stand_ins.n)
		look_again_in(supervisor, INTERVAL_WITHOUT_COPIES_NS);
	if (real_time_ns() < supervisor->next_scan_ns)
		return;
	SCRATCH_POOL(scratch, supervisor->pool);
	bool served = false;
	vec_each (entry, &supervisor->processes) {
		pid_vec tids = threads_of(scratch, (pid_t)entry->key);
		vec_each (tid, &tids)
			served |= serve_task(supervisor, scratch, *tid);
	}
	if (!served) {
		uint64_t longest_ns = supervisor->n_copied ? INTERVAL_WITH_COPIES_NS : INTERVAL_WITHOUT_COPIES_NS;
		uint64_t doubled_ns = 2 * supervisor->scan_interval_ns;
		find_new_processes(supervisor, scratch);
		look_again_in(supervisor, doubled_ns < longest_ns ? doubled_ns : longest_ns);
	}
}

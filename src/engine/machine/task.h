/* task.h: the processes and threads of /proc. */
#pragma once

#include "engine/machine/machine.h"

typedef VEC(pid_t) id_list;

/* Each appends ids in rising order, to a list in `pool`. Returns 0 or -errno; -ESRCH if the process is gone. */
int task_list_processes(struct machine *machine, struct pool *pool, id_list *pids);
int task_list_threads(struct machine *machine, pid_t pid, struct pool *pool, id_list *tids);

/* The thread's name, valid until the machine's next read. Returns 0 or -errno; -ESRCH if it is gone. */
int task_name(struct machine *machine, pid_t tid, const char **name);
/* The process that a thread belongs to. Returns 0 or -errno; -ESRCH if it is gone. */
int task_process(struct machine *machine, pid_t tid, pid_t *pid);
/* The id most recently given to any task: while it stays the same, no task has been created. Returns 0 or -errno. */
int task_newest_id(struct machine *machine, pid_t *id);

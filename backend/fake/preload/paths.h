/* paths.h: which paths the fake answers for: the parts of /sys and /proc that describe the machine. */
#pragma once

#include "backend/fake/preload/guest.h"

/* Where a path leads. */
struct place {
	bool faked;
	int folder_fd; /* with `name`, what to ask the real kernel if it is not faked */
	const char *name;
	char path[PATH_MAX]; /* if faked: absolute, with no ".", ".." or spare slash */
};

/* Takes a path as openat does, and returns place->faked. Call it without the lock. */
bool place_find(struct place *place, int folder_fd, const char *name);

/* The fake's answer to `call` if the path is faked, else NOT_OURS. */
#define PLACE_CALL(place, folder_fd, name, call) (place_find(place, folder_fd, name) ? GUEST_CALL(call) : NOT_OURS)

/* For a path in the form of place->path. It and the rest need the lock. */
bool path_is_faked(const char *path);
/* Whether it is this process, this thread or a real child: an id that the program did not get from the fixture. */
bool task_is_own(pid_t id);
/* Whether the id is a made-up task's, and not a real one's. */
bool task_is_faked(pid_t id);
/* Whether the fake's /proc has it now. */
bool task_is_alive(pid_t id);
/* Whether what the real kernel has in this faked folder may show beside the fake's. */
bool path_is_shared(const char *path);

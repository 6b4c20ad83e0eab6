/* guest.h: the process that the library is loaded into, and the fake kernel that it has to itself.
 *
 * The kernel boots when the process first needs it, so a program that never looks at the machine pays nothing.
 * One lock guards all state. While a thread holds it, its own calls of libc go straight to the real ones. */
#pragma once

#include "backend/fake/fake.h"

#include <limits.h>

/* In place of a result: the real kernel is to answer this call. */
#define NOT_OURS LONG_MIN

#define THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))

/* Takes the lock. False if this thread has it already, or the process has no fixture: the call is then not ours. */
bool guest_enter(void);
/* Gives back the lock, and the errno of before. */
void guest_leave(void);

/* The value of `call`, made under the lock, or NOT_OURS. */
#define GUEST_CALL(call)                 \
	({                               \
		long value_ = NOT_OURS;  \
		if (guest_enter()) {     \
			value_ = (call); \
			guest_leave();   \
		}                        \
		value_;                  \
	})

/* Whether the clock and the workload are faked too. */
bool guest_is_virtual(void);
/* Whether it must not write files or run programs. */
bool guest_is_sealed(void);
/* The launcher's variable as it was at the start, or NULL. */
const char *guest_setting(const char *name);
/* All of them, as NAME=VALUE, and PERF_CPUID with them. The last is NULL. */
const char *const *guest_settings(void);
enum { SETTINGS_MOST = 8 };
/* True between vfork and exec, when the memory is the parent's but the descriptors are not. */
bool guest_is_borrowed(void);

/* The words after "--" on its command line, or all of them: the best guess at the command that it will start. */
const char *const *guest_command(void);

/* These need the lock. The kernel's clock is up to date. A fixture that does not load ends the process. */
struct pool *guest_pool(void);
struct backend *guest_kernel(void);
/* Whether the fixture's `tasks` has this id, at any time. */
bool guest_has_task(pid_t id);
/* What the fake has at a path, links followed. */
enum fake_path_kind guest_path_kind(const char *path);

/* Writes one line to standard error. Allocates nothing. */
PRINTF_LIKE(1) void guest_say(const char *format, ...);

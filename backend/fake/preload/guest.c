#include "backend/fake/preload/guest.h"

#include "backend/fake/fixture/fixture.h"
#include "backend/fake/model.h"
#include "backend/fake/preload/settings.h"
#include "base/file.h"

#include <errno.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

static struct {
	pthread_mutex_t lock;
	int cancel_state, saved_errno; /* the lock holder's */
	const char *settings[SETTINGS_MOST + 1];
	char settings_text[4 * PATH_MAX];
	bool is_virtual, is_sealed;
	pid_t pid;
	uint64_t born_ns;
	struct pool *pool;
	const char *const *command;
	const struct fake_model *model;
	struct backend *kernel;
} guest = { .lock = PTHREAD_MUTEX_INITIALIZER };

static THREAD_LOCAL bool inside;

static uint64_t real_now_ns(void)
{
	struct timespec now;
	clock_gettime(CLOCK_MONOTONIC, &now);
	return (uint64_t)now.tv_sec * NS_PER_SECOND + (uint64_t)now.tv_nsec;
}

/* Copies them, since a program may clear its environment or write its title over it. */
static void keep_settings(void)
{
	size_t n = 0, used = 0;
	for (char **entry = environ; entry && *entry && n < SETTINGS_MOST; entry++) {
		size_t size = strlen(*entry) + 1;
		bool ours = text_after(*entry, SETTING_PREFIX) || text_after(*entry, "PERF_CPUID=");
		if (ours && size <= sizeof guest.settings_text - used) {
			guest.settings[n++] = memcpy(guest.settings_text + used, *entry, size);
			used += size;
		}
	}
}

const char *guest_setting(const char *name)
{
	for (const char **entry = guest.settings; *entry; entry++) {
		const char *rest = text_after(*entry, name);
		if (rest && *rest == '=')
			return rest + 1;
	}
	return NULL;
}

const char *const *guest_settings(void)
{
	return guest.settings;
}

bool guest_enter(void)
{
	if (inside)
		return false;
	inside = true;
	int saved_errno = errno, cancel_state;
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
	pthread_mutex_lock(&guest.lock);
	guest.cancel_state = cancel_state;
	guest.saved_errno = saved_errno;
	/* Not left to the constructor: those of other libraries run before it, and some read /sys. */
	if (!guest.pid && environ) {
		guest.pid = getpid();
		guest.born_ns = real_now_ns();
		keep_settings();
	}
	if (guest_setting(SETTING_FIXTURE))
		return true;
	guest_leave();
	return false;
}

void guest_leave(void)
{
	int saved_errno = guest.saved_errno, cancel_state = guest.cancel_state;
	pthread_mutex_unlock(&guest.lock);
	pthread_setcancelstate(cancel_state, NULL);
	errno = saved_errno;
	inside = false;
}

bool guest_is_virtual(void)
{
	return guest.is_virtual;
}

bool guest_is_sealed(void)
{
	return guest.is_sealed && !inside;
}

const char *const *guest_command(void)
{
	return guest.command;
}

bool guest_is_borrowed(void)
{
	return getpid() != guest.pid;
}

void guest_say(const char *format, ...)
{
	char line[2048] = PRELOAD_SIGNATURE;
	size_t length = strlen(line);
	va_list args;
	va_start(args, format);
	vsnprintf(line + length, sizeof line - length - 1, format, args);
	va_end(args);
	for (; line[length]; length++)
		if ((unsigned char)line[length] < ' ')
			line[length] = '?';
	line[length++] = '\n';
	file_write_fd(STDERR_FILENO, line, length);
}

static _Noreturn void out_of_memory(void *context UNUSED)
{
	guest_say("out of memory");
	_exit(EXIT_TROUBLE);
}

struct pool *guest_pool(void)
{
	if (!guest.pool)
		guest.pool = pool_new_root(out_of_memory, NULL);
	return guest.pool;
}

static struct backend *boot(void)
{
	struct error err;
	const struct fixture *fixture = fixture_load(guest_pool(), guest_setting(SETTING_FIXTURE), &err);
	if (!fixture) {
		struct buffer text = { .pool = guest_pool() };
		error_describe(&err, &text);
		guest_say("%s", buffer_text(&text));
		_exit(EXIT_TROUBLE);
	}
	guest.model = fixture->model;
	struct backend *kernel = fake_backend_new(guest_pool(), guest.model);
	/* The soft limit is the real one, which the program can raise itself. */
	processes_call(kernel, raise_descriptor_limit);
	processes_call(kernel, catch_signals);
	return kernel;
}

struct backend *guest_kernel(void)
{
	if (!guest.kernel)
		guest.kernel = boot();
	if (!guest.is_virtual)
		fake_advance(guest.kernel, real_now_ns() - guest.born_ns);
	return guest.kernel;
}

bool guest_has_task(pid_t id)
{
	guest_kernel();
	return model_task(guest.model, id) || model_process(guest.model, id);
}

enum fake_path_kind guest_path_kind(const char *path)
{
	struct pool *scratch = pool_new(guest_pool());
	enum fake_path_kind kind = fake_describe_path(guest_kernel(), path, true, scratch).kind;
	pool_free(scratch);
	return kind;
}

/* The lock is held across fork, so that the child gets a kernel that no other thread was in the middle of changing. */
static THREAD_LOCAL bool locked_for_fork;

static void before_fork(void)
{
	locked_for_fork = guest_enter();
}

static void after_fork(void)
{
	if (locked_for_fork)
		guest_leave();
}

static void after_fork_in_child(void)
{
	guest.pid = getpid();
	after_fork();
}

static bool is_listed(const char *path, const char *names)
{
	char wanted[NAME_MAX + 3];
	snprintf(wanted, sizeof wanted, "/%s/", basename(path));
	return text_equal(wanted, "/perf/") || (names && strstr(names, wanted));
}

/* A script is not taken for the program of its name, since its argv[0] is the interpreter. */
__attribute__((constructor)) static void arrive(int argc, char **argv)
{
	if (!guest_enter())
		return;
	bool is_peer = guest_setting(SETTING_PEER) != NULL;
	guest.is_virtual = (argc > 0 && is_listed(argv[0], guest_setting(SETTING_VIRTUAL))) ||
			   (is_peer && argc > 1 && text_equal(argv[1], "stat"));
	guest.is_sealed = is_peer && guest.is_virtual;
	guest.command = (const char *const *)argv;
	for (int i = argc - 2; i > 0; i--)
		if (text_equal(argv[i], "--"))
			guest.command = (const char *const *)argv + i + 1;
	/* Drops a kernel whose clock has moved with the real one. */
	if (guest.is_virtual)
		guest.kernel = NULL;
	pthread_atfork(before_fork, after_fork, after_fork_in_child);
	guest_leave();
}

/* What runs later is the runtime's own business, such as writing coverage data. */
__attribute__((destructor)) static void depart(void)
{
	guest.is_sealed = false;
}

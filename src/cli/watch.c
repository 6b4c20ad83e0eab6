/* watch: a stat run whose reports go to the screen, and that waits for keys as well as for its deadlines. */
#include "cli/cli.h"

#include "api/setup/own_metrics.h"
#include "cli/screen.h"
#include "engine/event/tables/tables.h"
#include "lab/replay/capture_playback.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <unistd.h>

enum { SIGNAL_STATUS = 128 };

enum source { FROM_KEYS, FROM_SIGNALS, FROM_CHILD, N_SOURCES };

struct console {
	struct viewer viewer;
	struct watch watch;
	struct screen *screen;
	struct backend *backend;
	struct pollfd sources[N_SOURCES];
	sigset_t given_mask;
	bool has_quit;
	int signal; /* that ended the watch, or 0 */
};

static uint64_t wall_clock_ns(void)
{
	struct timespec now;
	clock_gettime(CLOCK_MONOTONIC, &now);
	return (uint64_t)now.tv_sec * NS_PER_SECOND + (uint64_t)now.tv_nsec;
}

static void redraw(struct console *console)
{
	if (!console->watch.is_stale)
		return;
	watch_draw(&console->watch, screen_blank(console->screen));
	screen_show(console->screen);
}

static enum watch_action take_signal(struct console *console)
{
	struct signalfd_siginfo info;
	if (read(console->sources[FROM_SIGNALS].fd, &info, sizeof info) != sizeof info)
		return WATCH_GO_ON;
	if (info.ssi_signo != SIGWINCH) {
		console->signal = (int)info.ssi_signo;
		return WATCH_QUIT;
	}
	screen_resize(console->screen);
	console->watch.is_stale = true;
	return WATCH_GO_ON;
}

static enum watch_action take_input(struct console *console)
{
	if (console->sources[FROM_KEYS].revents & ~POLLIN) {
		console->signal = SIGHUP;
		return WATCH_QUIT;
	}
	enum watch_action action = console->sources[FROM_SIGNALS].revents ? take_signal(console) : WATCH_GO_ON;
	for (int key; console->sources[FROM_KEYS].revents && (key = screen_next_key(console->screen)) != NO_KEY;) {
		enum watch_action wanted = watch_press(&console->watch, key);
		action = MAX(action, wanted);
	}
	return action;
}

/* The wait takes real time even on a fixture, whose own clock would jump to the deadline. */
static bool wait_for_keys(struct viewer *viewer, uint64_t *deadline_ns)
{
	struct console *console = CONTAINER_OF(viewer, struct console, viewer);
	uint64_t start_ns = counters_call(console->backend, now_ns), wall_start_ns = wall_clock_ns();
	for (enum watch_action action = WATCH_GO_ON; action != WATCH_QUIT; action = take_input(console)) {
		redraw(console);
		uint64_t now_ns = MIN(start_ns + wall_clock_ns() - wall_start_ns, *deadline_ns);
		if (action == WATCH_READ_NOW) {
			*deadline_ns = now_ns;
			return true;
		}
		uint64_t left_ns = *deadline_ns - now_ns;
		struct timespec left = { (time_t)(left_ns / NS_PER_SECOND), (long)(left_ns % NS_PER_SECOND) };
		int ready = ppoll(console->sources, N_SOURCES, &left, NULL);
		if (ready == 0 || (ready < 0 && errno != EINTR) || console->sources[FROM_CHILD].revents)
			return true;
	}
	/* The command may take its time to end, and the terminal should not wait for that. */
	screen_close(console->screen);
	console->has_quit = true;
	return false;
}

static void release_signals(void *resource)
{
	struct console *console = resource;
	close(console->sources[FROM_SIGNALS].fd);
	close(console->sources[FROM_CHILD].fd);
	sigprocmask(SIG_SETMASK, &console->given_mask, NULL);
}

/* Every signal that would end us with the terminal in disorder is read instead. SIGCHLD is only waited for: it is the
 * backend's to take. That must catch its signals first, so that a command does not inherit our mask. */
static bool catch_signals(struct pool *pool, struct console *console, struct error *err)
{
	static const int signals[] = { SIGWINCH, SIGINT,  SIGTERM, SIGHUP,  SIGQUIT,
				       SIGALRM,  SIGUSR1, SIGUSR2, SIGXCPU, SIGPIPE };
	sigset_t ours, child;
	sigemptyset(&ours);
	array_each (number, signals)
		sigaddset(&ours, *number);
	sigemptyset(&child);
	sigaddset(&child, SIGCHLD);
	int rc = processes_call(console->backend, catch_signals);
	if (rc < 0)
		return error_set(err, -rc, "cannot catch signals");
	sigprocmask(SIG_BLOCK, &ours, &console->given_mask);
	console->sources[FROM_KEYS] = (struct pollfd){ STDIN_FILENO, POLLIN };
	console->sources[FROM_SIGNALS] = (struct pollfd){ signalfd(-1, &ours, SFD_CLOEXEC | SFD_NONBLOCK), POLLIN };
	console->sources[FROM_CHILD] = (struct pollfd){ signalfd(-1, &child, SFD_CLOEXEC), POLLIN };
	pool_defer(pool, release_signals, console);
	return (console->sources[FROM_SIGNALS].fd >= 0 && console->sources[FROM_CHILD].fd >= 0) ||
	       error_set(err, errno, "cannot catch signals");
}

static bool prepare_job(struct invocation *invocation, struct stat_job *job, struct error *err)
{
	struct pool *pool = invocation->pool;
	struct stat_settings *settings = pool_one(pool, struct stat_settings);
	struct chosen_backend chosen;
	if (!watch_read_settings(pool, &invocation->arguments, settings, err))
		return false;
	if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO)) {
		error_set(err, 0, "watch needs a terminal");
		return error_hint(err, "for a pipe or a file, use `pmulab stat -I %d` with the same options",
				  settings->interval_ms);
	}
	if (!cli_choose_backend(invocation, settings->fixture, &chosen, err) ||
	    !fixture_has_model(chosen.fixture, "pmulab watch", err))
		return false;
	struct stat_context context = { chosen.backend, &invocation->notes, .table_folders = tables_folders(pool) };
	return own_metrics_load(pool, chosen.fixture, &settings->metric_files, &context.own_metrics, err) &&
	       stat_job_prepare(pool, settings, &context, job, err);
}

static bool run(struct invocation *invocation, struct error *err)
{
	struct pool *pool = invocation->pool;
	struct console *console = pool_one(pool, struct console);
	struct buffer last_screen = { pool };
	struct stat_job job;
	struct outcome outcome;
	if (!prepare_job(invocation, &job, err))
		return false;
	*console = (struct console){ { wait_for_keys }, .backend = job.machine->backend };
	watch_init(&console->watch, &job);
	job.request.viewer = &console->viewer;
	if (!catch_signals(pool, console, err) || !(console->screen = screen_open(pool, err)))
		return false;

	bool ok = stat_job_run(&job, &console->watch.sink, &outcome, err);
	/* A watch that ends by itself leaves its last table behind, since nobody has had the time to read it. */
	if (ok && !console->has_quit) {
		console->watch.shows_help = false;
		watch_draw(&console->watch, screen_blank(console->screen));
		screen_put_text(console->screen, &last_screen);
	}
	screen_close(console->screen);
	invocation->status = !ok ? 0 : console->signal ? SIGNAL_STATUS + console->signal : outcome.status;
	return ok && cli_print(&last_screen, err);
}

const struct subcommand watch_subcommand = { &watch_spec, run };

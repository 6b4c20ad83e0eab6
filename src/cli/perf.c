/* Standing in for perf, under its name or ours. */
#include "cli/cli.h"

#include "output/dialect.h"

#include <sys/stat.h>
#include <unistd.h>

#define VERSION "0.1.0"

/* Holds our pid and the perfs tried so far. Without it, two copies of pmulab could hand over to each other forever. */
#define HANDED_OVER "PMULAB_HANDED_OVER"

static const char *const perf_subcommands[] = {
	"annotate", "archive", "bench",  "buildid-cache", "buildid-list", "c2c",       "config", "daemon", "data",
	"evlist",   "ftrace",  "inject", "iostat",        "kallsyms",     "kmem",      "kvm",    "kwork",  "lock",
	"mem",      "probe",   "record", "sched",         "test",         "timechart", "top",    "trace",
};

bool perf_put_version(const char *program_name, struct buffer *out, struct error *err)
{
	const struct dialect *dialect = dialect_named(getenv("PMULAB_DIALECT"), err);
	bool as_perf = text_equal(program_name, "perf");
	if (dialect)
		buffer_printf(out, "%s version %s (pmulab " VERSION ")\n", as_perf ? "perf" : "pmulab",
			      dialect->version);
	return dialect;
}

bool perf_has_subcommand(const char *subcommand)
{
	return array_any(name, perf_subcommands, text_equal(*name, subcommand));
}

static bool is_another_program(const char *path)
{
	struct stat other, self;
	if (access(path, X_OK) || stat(path, &other) || !S_ISREG(other.st_mode))
		return false;
	return stat("/proc/self/exe", &self) || other.st_dev != self.st_dev || other.st_ino != self.st_ino;
}

bool perf_hand_over(const struct invocation *invocation, struct error *err)
{
	struct pool *pool = invocation->pool;
	const char **argv = pool_array(pool, invocation->words.n + 2, const char *);
	memcpy(argv + 1, invocation->words.at, invocation->words.n * sizeof *argv);
	const char *pid = pool_printf(pool, "%d:", getpid());
	const char *tried = text_after(getenv(HANDED_OVER) ?: "", pid) ?: "";
	string_vec folders = text_split(pool, getenv("PATH") ?: "", ':');
	vec_each (folder, &folders) {
		argv[0] = pool_printf(pool, "%s/perf", **folder ? *folder : ".");
		const char *entry = pool_printf(pool, "[%s]", argv[0]);
		if (strstr(tried, entry) || !is_another_program(argv[0]))
			continue;
		setenv(HANDED_OVER, pool_printf(pool, "%s%s%s", pid, tried, entry), true);
		execv(argv[0], (char *const *)argv);
	}
	error_usage(err, "this use of '%s' needs perf itself, and there is no other perf on PATH", argv[1]);
	return error_hint(err, "pmulab only counts; on Debian, the package linux-perf has the rest");
}

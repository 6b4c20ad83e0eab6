/* libFuzzer's entry points. `fuzzer --target=NAME --folder=FOLDER [--seconds=N] [OPTION...] [INPUT...]` keeps its
 * scratch files in FOLDER and its seeds in FOLDER/corpus; `fuzzer --list` prints each target's name and longest input.
 * Times are CPU times: libFuzzer's own limits are in wall time, which says little on a busy machine. */
#include "fuzz/fuzz.h"

#include "base/file.h"

#include <signal.h>
#include <stdio.h>
#include <sys/time.h>
#include <time.h>

enum { MOST_SECONDS_OF_AN_INPUT = 60 };

static const struct fuzz_target *target;
static const char *folder;
static long run_seconds;

static bool write_seeds(struct pool *pool, void *context UNUSED, struct error *err)
{
	fuzz_inputs seeds = { 0 };
	target->add_seeds(pool, &seeds);
	for (size_t i = 0; i < seeds.n; i++)
		if (!file_replace(pool_printf(pool, "%s/corpus/seed-%zu", folder, i), seeds.at[i].bytes,
				  seeds.at[i].length, err))
			return false;
	return true;
}

static void give_up(int number UNUSED)
{
	abort();
}

int LLVMFuzzerInitialize(const int *argc, char ***argv)
{
	bool wants_seeds = false;
	for (int i = 1; i < *argc; i++) {
		const char *word = (*argv)[i];
		bool wants_list = text_equal(word, "--list");
		folder = text_after(word, "--folder=") ?: folder;
		if (text_after(word, "--seconds="))
			run_seconds = strtol(text_after(word, "--seconds="), NULL, 10);
		wants_seeds |= text_equal(word, "--seed");
		for (const struct fuzz_target *each = fuzz_targets; each->name; each++) {
			if (wants_list)
				printf("%s %zu\n", each->name, each->longest);
			if (text_same(text_after(word, "--target="), each->name))
				target = each;
		}
		if (wants_list)
			exit(0);
	}
	struct error err = { .what = "give --target=NAME and --folder=FOLDER; --list shows the names" };
	if (!target || !folder || (wants_seeds && !pool_run(write_seeds, NULL, &err))) {
		fprintf(stderr, "%s\n", err.what);
		exit(EXIT_USAGE);
	}
	signal(SIGPROF, give_up);
	return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
	const char *broken;
	setitimer(ITIMER_PROF, &(struct itimerval){ .it_value.tv_sec = MOST_SECONDS_OF_AN_INPUT }, NULL);
	fuzz_one(target, folder, (struct fuzz_input){ (const char *)bytes, length }, &broken);
	if (broken) {
		fprintf(stderr, "SUMMARY: a promise is broken: %s\n", broken);
		abort();
	}
	if (run_seconds && clock() / CLOCKS_PER_SEC >= run_seconds)
		raise(SIGUSR1); /* libFuzzer prints its figures, and ends */
	return 0;
}

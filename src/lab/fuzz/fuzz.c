#include "lab/fuzz/fuzz.h"

#include "base/file.h"
#include "lab/check/check.h"
#include "lab/fuzz/finding.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LARGEST_FINDING = 1 << 20 };

struct known {
	struct signature signature;
	const char *path;
};

typedef VEC(struct known) known_list;

struct fuzzer {
	struct pool *pool;
	const struct fuzz_request *request;
	struct bench bench;
	/* Only those met in this search spare a run its shrinking. So a search goes the same way whatever the folder
	 * holds, and adds nothing to it when it is repeated. */
	known_list met, in_folder;
	uint64_t run;
};

static bool make_folder(struct pool *pool, const char *folder, struct error *err)
{
	char *path = pool_printf(pool, "%s/", folder);
	for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
		*slash = '\0';
		if (mkdir(path, 0777) < 0 && errno != EEXIST)
			return error_set(err, errno, "cannot make the folder %s", path);
		*slash = '/';
	}
	return access(path, W_OK) == 0 || error_set(err, errno, "cannot write findings to %s", folder);
}

static bool read_folder(struct fuzzer *fuzzer, struct error *err)
{
	string_vec paths = { 0 };
	if (!check_find_fixtures(fuzzer->pool, fuzzer->request->folder, &paths, err))
		return false;
	vec_each (path, &paths) {
		struct buffer text = { .pool = pool_new(fuzzer->pool) };
		struct known known = { .path = *path };
		struct error not_a_finding;
		if (file_read(*path, LARGEST_FINDING, &text, &not_a_finding) &&
		    signature_read(text.pool, buffer_text(&text), &known.signature))
			vec_add(fuzzer->pool, &fuzzer->in_folder, known);
		pool_free(text.pool);
	}
	return true;
}

static struct signature signature_of(const struct breach *breach, const struct scenario *scenario)
{
	return (struct signature){ breach_failure(breach), traits_of(scenario) };
}

/* One with just these traits, or else the first that has fewer. */
static const struct known *find_known(const known_list *list, struct signature seen)
{
	const struct known *found = NULL;
	vec_each (known, list)
		if (signature_explains(known->signature, seen) && (!found || known->signature.traits == seen.traits))
			found = known;
	return found;
}

static const char *free_path(struct fuzzer *fuzzer, struct signature signature)
{
	const char *folder = fuzzer->request->folder;
	const char *stem = pool_printf(fuzzer->pool, "%s%s%.200s", folder, text_ends_with(folder, "/") ? "" : "/",
				       signature_name(fuzzer->pool, signature));
	const char *path = pool_printf(fuzzer->pool, "%s.yaml", stem);
	for (int copy = 2; access(path, F_OK) == 0; copy++)
		path = pool_printf(fuzzer->pool, "%s-%d.yaml", stem, copy);
	return path;
}

static bool keep(struct fuzzer *fuzzer, struct pool *pool, const struct breach *breach, struct signature signature,
		 struct error *err)
{
	const struct fuzz_request *request = fuzzer->request;
	const struct known *before = find_known(&fuzzer->in_folder, signature);
	struct fuzz_finding finding = { before ? before->path : free_path(fuzzer, signature), NULL, fuzzer->run,
					signature_in_words(pool, signature),
					signature_known_difference(pool, signature) };
	vec_add(fuzzer->pool, &fuzzer->met, before ? *before : (struct known){ signature, finding.path });
	if (!before) {
		struct buffer text = { .pool = pool };
		breach_put_fixture(&text, breach, signature,
				   pool_printf(pool, "seed %" PRIu64 ", run %" PRIu64, request->seed, fuzzer->run));
		if (!file_replace(finding.path, text.data, text.length, err))
			return false;
		finding.description = breach_describe(pool, breach);
	}
	return request->listener->found(request->listener, &finding, err);
}

/* Shrinks a breach, and keeps it if it is a new one. *needed gets the traits that are left. */
static bool look_into(struct fuzzer *fuzzer, struct pool *pool, struct scenario scenario, struct breach *breach,
		      trait_set *needed, struct error *err)
{
	fuzzer->request->listener->progress(fuzzer->request->listener, fuzzer->run, true);
	if (!shrink(pool, &fuzzer->bench, &scenario, breach_failure(breach), err) ||
	    !laws_try(pool, &fuzzer->bench, &scenario, breach, err))
		return false;
	if (breach->mismatch.symptom == NO_SYMPTOM)
		return error_set(err, 0, "the same fixture and options gave two different results");
	struct signature signature = signature_of(breach, &scenario);
	*needed = signature.traits;
	return find_known(&fuzzer->met, signature) || keep(fuzzer, pool, breach, signature, err);
}

/* Takes away one thing that a known fault needs, since it may hide another. Which one changes from run to run. */
static bool avoid(struct scenario *scenario, trait_set needed, uint64_t run)
{
	size_t n = traits_count(), first = scenario_mix(run, (uint64_t)needed) % n;
	for (size_t i = 0; i < n; i++)
		if (needed >> (first + i) % n & 1 && trait_remove(scenario, (first + i) % n))
			return true;
	return false;
}

static bool try_one(struct fuzzer *fuzzer, struct pool *pool, struct error *err)
{
	struct scenario scenario = scenario_generate(fuzzer->request->seed, fuzzer->run);
	for (;;) {
		struct breach breach;
		if (!laws_try(pool, &fuzzer->bench, &scenario, &breach, err))
			return false;
		if (breach.mismatch.symptom == NO_SYMPTOM)
			return true;
		const struct known *known = find_known(&fuzzer->met, signature_of(&breach, &scenario));
		trait_set needed = known ? known->signature.traits : 0;
		if (!known && !look_into(fuzzer, pool, scenario, &breach, &needed, err))
			return false;
		if (!avoid(&scenario, needed, fuzzer->run))
			return true;
	}
}

bool fuzz(struct pool *pool, const struct fuzz_request *request, struct error *err)
{
	struct fuzzer fuzzer = { pool, request, request->bench };
	if (!make_folder(pool, request->folder, err) || !read_folder(&fuzzer, err))
		return false;
	if (fuzzer.bench.peer && !file_make_scratch(pool, &fuzzer.bench.peer_file, err))
		return false;
	for (fuzzer.run = 1; fuzzer.run <= request->runs; fuzzer.run++) {
		SCRATCH_POOL(scratch, pool);
		request->listener->progress(request->listener, fuzzer.run, false);
		if (!try_one(&fuzzer, scratch, err))
			return error_prefix(err, "run %" PRIu64 ": ", fuzzer.run);
	}
	return true;
}

#include "lab/capture/capture.h"

#include "backend/capture/player.h"
#include "backend/capture/recorder.h"
#include "base/file.h"
#include "lab/capture/internal.h"

struct verification_capture {
	struct recorder_client client;
	struct backend *recorder;
	struct buffer text;
};

static void write_steps(struct recorder_client *client, const char *lines, size_t length)
{
	buffer_add(&CONTAINER_OF(client, struct verification_capture, client)->text, lines, length);
}

static const char *no_cgroup(struct recorder_client *client UNUSED, struct pool *pool UNUSED, const char *path UNUSED)
{
	return NULL;
}

struct verification_capture *verification_capture_new(struct pool *pool, struct verification *verification)
{
	struct verification_capture *capture =
		pool_make(pool, (struct verification_capture){ { write_steps, no_cgroup }, .text.pool = pool });
	struct backend *twin = capture_head_put_machine(
		&capture->text, verification->backend,
		"A run of pmulab doctor --verify, captured. `pmulab doctor --verify --fixture FILE` replays it.");
	buffer_put(&capture->text, LOG_KEY ": |\n");
	verification->backend = capture->recorder =
		log_recorder_new(pool, verification->backend, twin, &capture->client);
	const struct loop_runner *runner = verification->runner;
	const char *words[] = { "verify", cpuset_text(pool, &runner->cpus),
				runner->has_instruction_loop ? "yes" : "no" };
	log_recorder_give(capture->recorder, &(string_vec){ words, ARRAY_LENGTH(words) });
	return capture;
}

bool verification_capture_write(struct verification_capture *capture, const char *report, const char *path,
				struct error *err)
{
	struct buffer file = { .pool = capture->text.pool };
	string_vec lines = text_split(file.pool, report, '\n');
	vec_each (line, &lines)
		if (**line)
			buffer_printf(&file, "# %s\n", *line);
	log_recorder_end(capture->recorder);
	buffer_add(&file, capture->text.data, capture->text.length);
	return file_replace(path, file.data, file.length, err);
}

static const char *event_name(struct player_guide *guide UNUSED, const union counter_attr *attr UNUSED)
{
	return "an event";
}

static bool same_counter(struct player_guide *guide UNUSED, const union counter_attr *attr UNUSED, struct cpu a UNUSED,
			 struct cpu b UNUSED)
{
	return false;
}

static int stay(struct loop_runner *runner UNUSED, struct cpu cpu UNUSED)
{
	return 0;
}

static int skip(struct loop_runner *runner UNUSED, enum loop_kind kind UNUSED)
{
	return 0;
}

bool verification_replay(struct pool *pool, const struct fixture *fixture, struct notes *notes,
			 struct verification *verification, struct error *err)
{
	struct player_guide *guide = pool_make(pool, (struct player_guide){ event_name, same_counter });
	struct loop_runner *runner = verification->runner = pool_one(pool, struct loop_runner);
	verification->backend = player_new(pool, fixture->log, verification->backend, guide, notes, err);
	if (!verification->backend)
		return false;
	vec_each (words, player_given(verification->backend)) {
		if (words->n != 3 || !text_equal(words->at[0], "verify"))
			continue;
		*runner = (struct loop_runner){ .has_instruction_loop = text_equal(words->at[2], "yes"),
						.move = stay,
						.run = skip };
		if (cpuset_parse(pool, words->at[1], &runner->cpus, err) && runner->cpus.n)
			return true;
	}
	error_set(err, 0, "%s is not a capture of doctor --verify", fixture->path);
	return error_hint(err, "`pmulab stat --fixture` replays a capture of stat");
}

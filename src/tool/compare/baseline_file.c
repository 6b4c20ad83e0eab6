/* Reads and writes the JSON of a baseline. */
#include "tool/compare/baseline.h"

#include "base/file.h"
#include "engine/event/tables/source.h"

#include <malloc.h>
#include <math.h>
#include <stdio.h>

#define VERSION_KEY "pmulab_baseline"
/* Past any count, and small enough that the statistics cannot overflow. */
#define LARGEST_SAMPLE 1e60

enum { VERSION = 1, SAMPLES_PER_LINE = 5 };
/* What is written must stay within the JSON reader's limits. */
enum { MOST_SAMPLES = 2000000 };

struct reader {
	struct pool *pool;
	const char *path;
	struct error *err;
};

static bool damaged(const struct reader *reader, const char *key, const char *wanted)
{
	error_set(reader->err, 0, "%s: the baseline is damaged: \"%s\" must be %s", reader->path, key, wanted);
	return error_hint(reader->err, "make it again with --save-baseline");
}

/* NULL unless `object` is one, and has a member of that name and type. */
static json_object *member(json_object *object, const char *key, json_type type)
{
	json_object *value;
	return json_object_object_get_ex(object, key, &value) && json_object_is_type(value, type) ? value : NULL;
}

static bool read_text(const struct reader *reader, json_object *object, const char *key, const char **text)
{
	json_object *value = member(object, key, json_type_string);
	*text = value ? pool_strdup(reader->pool, json_object_get_string(value)) : "";
	return value || damaged(reader, key, "a string");
}

/* One that is absent is false. */
static bool read_flag(const struct reader *reader, json_object *object, const char *key, bool *flag)
{
	json_object *value = member(object, key, json_type_boolean);
	*flag = value && json_object_get_boolean(value);
	return value || !json_object_object_get_ex(object, key, NULL) || damaged(reader, key, "true or false");
}

static bool read_texts(const struct reader *reader, json_object *object, const char *key, string_vec *texts)
{
	json_object *list = member(object, key, json_type_array);
	for (size_t i = 0; list && i < json_object_array_length(list); i++) {
		json_object *item = json_object_array_get_idx(list, i);
		if (!json_object_is_type(item, json_type_string))
			return damaged(reader, key, "a list of strings");
		vec_add(reader->pool, texts, pool_strdup(reader->pool, json_object_get_string(item)));
	}
	return list || damaged(reader, key, "a list of strings");
}

static bool read_quantity(const struct reader *reader, json_object *object, struct stored_quantity *quantity)
{
	json_object *runs = member(object, "runs", json_type_array);
	for (size_t i = 0; runs && i < json_object_array_length(runs); i++) {
		json_object *run = json_object_array_get_idx(runs, i);
		bool is_number = json_object_is_type(run, json_type_int) || json_object_is_type(run, json_type_double);
		if (!is_number || !(fabs(json_object_get_double(run)) < LARGEST_SAMPLE))
			return damaged(reader, "runs", "a list of numbers");
		vec_add(reader->pool, &quantity->samples.values, json_object_get_double(run));
	}
	return (runs || damaged(reader, "runs", "a list of numbers")) &&
	       read_text(reader, object, "name", &quantity->name) &&
	       read_text(reader, object, "unit", &quantity->unit) &&
	       read_flag(reader, object, "multiplexed", &quantity->samples.multiplexed);
}

static bool read_command(const struct reader *reader, json_object *object, struct stored_command *command)
{
	json_object *results = member(object, "results", json_type_array);
	for (size_t i = 0; results && i < json_object_array_length(results); i++)
		if (!read_quantity(reader, json_object_array_get_idx(results, i),
				   vec_add(reader->pool, &command->quantities, { 0 })))
			return false;
	return (command->quantities.n || damaged(reader, "results", "a list that is not empty")) &&
	       read_text(reader, object, "name", &command->name) &&
	       read_text(reader, object, "command", &command->line) &&
	       read_flag(reader, object, "shell", &command->through_shell);
}

static bool read_commands(const struct reader *reader, json_object *top, struct baseline *baseline)
{
	json_object *commands = member(top, "commands", json_type_array);
	struct map names = { .pool = reader->pool };
	for (size_t i = 0; commands && i < json_object_array_length(commands); i++) {
		struct stored_command *command = vec_add(reader->pool, &baseline->commands, { 0 });
		if (!read_command(reader, json_object_array_get_idx(commands, i), command))
			return false;
		if (map_intern_text(&names, command->name, i) != i)
			return damaged(reader, "name", "different for each command");
	}
	return baseline->commands.n || damaged(reader, "commands", "a list that is not empty");
}

static bool read_baseline(const struct reader *reader, json_object *top, struct baseline *baseline)
{
	json_object *version = member(top, VERSION_KEY, json_type_int) ?: member(top, VERSION_KEY, json_type_double);
	json_object *machine = member(top, "machine", json_type_object);
	if (!version) {
		error_set(reader->err, 0, "%s is not a baseline: it has no \"" VERSION_KEY "\" number", reader->path);
		return error_hint(reader->err, "`pmulab compare --save-baseline` makes one");
	}
	if (json_object_get_int(version) != VERSION)
		return error_set(reader->err, 0, "%s is a baseline of version %d, and this pmulab reads version %d",
				 reader->path, json_object_get_int(version), VERSION);
	return (machine || damaged(reader, "machine", "an object")) &&
	       read_text(reader, machine, "arch", &baseline->machine.arch) &&
	       read_text(reader, machine, "cpu", &baseline->machine.cpu) &&
	       read_text(reader, machine, "kernel", &baseline->machine.kernel) &&
	       read_texts(reader, machine, "pmus", &baseline->machine.pmus) &&
	       read_texts(reader, top, "events", &baseline->choice.events) &&
	       read_texts(reader, top, "metrics", &baseline->choice.metrics) &&
	       read_flag(reader, top, "exact", &baseline->choice.exact) &&
	       read_flag(reader, top, "regions", &baseline->choice.regions) && read_commands(reader, top, baseline);
}

bool baseline_load(struct pool *pool, const char *path, struct baseline *baseline, struct error *err)
{
	struct pool *scratch = pool_new(pool);
	const char *text;
	json_object *top;
	*baseline = (struct baseline){ .path = path };
	bool ok = source_read(scratch, path, &text, err) &&
		  source_parse(scratch, path, text, json_type_object, &top, err) &&
		  read_baseline(&(struct reader){ pool, path, err }, top, baseline);
	pool_free(scratch);
	/* A command's peak memory is never below our heap at the fork, so the parser's share must not stay in it. */
	malloc_trim(0);
	return ok;
}

static void put_texts(struct buffer *out, const char *before, const string_vec *texts)
{
	buffer_printf(out, "%s[", before);
	vec_each (text, texts)
		put_json_after(out, text == texts->at ? "" : ", ", *text);
	buffer_put_char(out, ']');
}

/* With as many digits as it takes to read back the same double. */
static void put_number(struct buffer *out, double number)
{
	char digits[32];
	snprintf(digits, sizeof digits, "%.15g", number);
	buffer_printf(out, "%.*g", strtod(digits, NULL) == number ? 15 : 17, number);
}

static void put_quantity(struct buffer *out, const struct stored_quantity *quantity)
{
	const struct samples *samples = &quantity->samples;
	put_json_after(out, "\n        {\"name\": ", quantity->name);
	put_json_after(out, ", \"unit\": ", quantity->unit);
	buffer_printf(out, "%s, \"runs\": [", samples->multiplexed ? ", \"multiplexed\": true" : "");
	for (size_t i = 0; i < samples->values.n; i++) {
		buffer_printf(out, "%s%s", i ? "," : "", i % SAMPLES_PER_LINE ? " " : "\n          ");
		put_number(out, samples->values.at[i]);
	}
	buffer_put(out, samples->values.n ? "\n        ]}" : "]}");
}

static void put_command(struct buffer *out, const struct stored_command *command)
{
	put_json_after(out, "\n    {\n      \"name\": ", command->name);
	put_json_after(out, ",\n      \"command\": ", command->line);
	buffer_printf(out, ",\n      \"shell\": %s,\n      \"results\": [", command->through_shell ? "true" : "false");
	vec_each (quantity, &command->quantities) {
		buffer_put(out, quantity == command->quantities.at ? "" : ",");
		put_quantity(out, quantity);
	}
	buffer_put(out, "\n      ]\n    }");
}

bool baseline_save(struct pool *pool, const struct baseline *baseline, const char *path, struct error *err)
{
	size_t n_samples = 0;
	vec_each (command, &baseline->commands)
		vec_each (quantity, &command->quantities)
			n_samples += quantity->samples.values.n;
	if (n_samples > MOST_SAMPLES)
		return error_limit(err, "%s: %zu values are more than a baseline's limit of %d", path, n_samples,
				   MOST_SAMPLES);

	struct buffer out = { .pool = pool };
	buffer_printf(&out, "{\n  \"" VERSION_KEY "\": %d,\n  \"machine\": {", VERSION);
	put_json_after(&out, "\n    \"arch\": ", baseline->machine.arch);
	put_json_after(&out, ",\n    \"cpu\": ", baseline->machine.cpu);
	put_json_after(&out, ",\n    \"kernel\": ", baseline->machine.kernel);
	put_texts(&out, ",\n    \"pmus\": ", &baseline->machine.pmus);
	put_texts(&out, "\n  },\n  \"events\": ", &baseline->choice.events);
	put_texts(&out, ",\n  \"metrics\": ", &baseline->choice.metrics);
	buffer_printf(&out, ",\n  \"exact\": %s,\n  \"regions\": %s,\n  \"commands\": [",
		      baseline->choice.exact ? "true" : "false", baseline->choice.regions ? "true" : "false");
	vec_each (command, &baseline->commands) {
		buffer_put(&out, command == baseline->commands.at ? "" : ",");
		put_command(&out, command);
	}
	buffer_put(&out, "\n  ]\n}\n");
	return file_replace(path, out.data, out.length, err);
}

#include "engine/machine/machine.h"

#include "base/text.h"

#include <errno.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>

struct machine *machine_new(struct pool *pool, struct backend *backend, struct notes *notes)
{
	struct machine *machine = pool_one(pool, struct machine);
	*machine = (struct machine){
		.pool = pool, .backend = backend, .notes = notes, .scratch.pool = pool, .path.pool = pool
	};
	return machine;
}

static int set_path(struct machine *machine, const char *format, va_list args)
{
	buffer_clear(&machine->path);
	int length = vsnprintf(buffer_reserve(&machine->path, PATH_MAX), PATH_MAX, format, args);
	machine->path.length = strlen(machine->path.data);
	return length < PATH_MAX ? 0 : -ENAMETOOLONG;
}

static int read_path(struct machine *machine, char **text, const char *format, va_list args)
{
	*text = NULL;
	buffer_clear(&machine->scratch);
	int rc = set_path(machine, format, args);
	if (rc == 0)
		rc = files_call(machine->backend, read_file, machine->path.data, &machine->scratch);
	if (rc < 0)
		return rc;
	*text = buffer_text(&machine->scratch);
	/* Some kernels put a NUL after the newline. */
	size_t length = strlen(*text);
	if (length && (*text)[length - 1] == '\n')
		(*text)[length - 1] = '\0';
	return 0;
}

int machine_read(struct machine *machine, char **text, const char *path_format, ...)
{
	va_list args;
	va_start(args, path_format);
	int rc = read_path(machine, text, path_format, args);
	va_end(args);
	return rc;
}

int machine_read_int(struct machine *machine, int *number, const char *path_format, ...)
{
	char *text;
	va_list args;
	va_start(args, path_format);
	int rc = read_path(machine, &text, path_format, args);
	va_end(args);
	if (rc < 0)
		return rc;
	return text_to_int(text_trim(text), number) ? 0 : -EINVAL;
}

bool machine_read_optional(struct machine *machine, char **text, struct error *err, const char *path_format, ...)
{
	va_list args;
	va_start(args, path_format);
	int rc = read_path(machine, text, path_format, args);
	va_end(args);
	return rc == 0 || rc == -ENOENT || error_set(err, -rc, "cannot read %s", machine->path.data);
}

bool machine_list(struct machine *machine, struct pool *pool, folder_listing *entries, struct error *err,
		  const char *path_format, ...)
{
	va_list args;
	va_start(args, path_format);
	int rc = set_path(machine, path_format, args);
	va_end(args);
	*entries = (folder_listing){ 0 };
	if (rc == 0)
		rc = files_call(machine->backend, list_folder, machine->path.data, pool, entries);
	return rc >= 0 || rc == -ENOENT || error_set(err, -rc, "cannot list %s", machine->path.data);
}

bool machine_parse_cpus(struct machine *machine, struct pool *pool, const char *text, cpuset *cpus, struct error *err)
{
	return cpuset_parse(pool, text, cpus, err) || error_prefix(err, "%s: ", machine->path.data);
}

bool machine_bad_file(struct machine *machine, const char *text, const char *wanted, struct error *err)
{
	return error_set(err, 0, "%s holds '%.80s', which is not %s", machine->path.data, text, wanted);
}

/* /proc/mounts writes a space as \040. */
static char *unescape_mount_point(struct pool *pool, const char *text)
{
	struct buffer point = { .pool = pool };
	for (; *text; text++) {
		if (*text == '\\' && strspn(text + 1, "01234567") >= 3) {
			buffer_put_char(&point, (char)((text[1] - '0') * 64 + (text[2] - '0') * 8 + text[3] - '0'));
			text += 3;
		} else {
			buffer_put_char(&point, *text);
		}
	}
	return buffer_text(&point);
}

static bool has_option(char *options, const char *wanted)
{
	while (options)
		if (text_equal(strsep(&options, ","), wanted))
			return true;
	return false;
}

bool machine_find_mount(struct machine *machine, const char *type, const char *option, const char **point,
			struct error *err)
{
	enum { DEVICE, POINT, TYPE, OPTIONS, N_FIELDS };
	char *lines;
	*point = NULL;
	if (!machine_read_optional(machine, &lines, err, "/proc/mounts"))
		return false;
	while (lines && !*point) {
		char *line = strsep(&lines, "\n"), *fields[N_FIELDS];
		array_each (field, fields)
			*field = strsep(&line, " ");
		if (text_same(fields[TYPE], type) && (!option || has_option(fields[OPTIONS], option)))
			*point = unescape_mount_point(machine->pool, fields[POINT]);
	}
	return true;
}

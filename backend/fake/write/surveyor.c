#include "backend/fake/write/surveyor.h"

#include "base/text.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

/* False if it is not there. */
static bool take_status(struct surveyor *surveyor, int rc, const char *path)
{
	bool absent =
		rc == -ENOENT || rc == -ENOTDIR || rc == -EISDIR || rc == -EACCES || rc == -ENODEV || rc == -EINVAL;
	if (rc < 0 && !absent)
		surveyor->failed = !error_set(surveyor->err, -rc, "cannot read %s", path);
	return rc >= 0;
}

const char *survey_text(struct surveyor *surveyor, const char *path_format, ...)
{
	if (!surveyor->path)
		surveyor->path = pool_alloc(surveyor->pool, PATH_MAX, 1);
	va_list args;
	va_start(args, path_format);
	vsnprintf(surveyor->path, PATH_MAX, path_format, args);
	va_end(args);
	struct buffer file = { .pool = surveyor->pool };
	const char *text = NULL;
	if (!surveyor->failed &&
	    take_status(surveyor, backend_call(surveyor->backend, read_file, surveyor->path, &file), surveyor->path))
		text = pool_strdup(surveyor->pool, text_trim(buffer_text(&file)));
	pool_release(file.data);
	return text;
}

folder_listing survey_folder(struct surveyor *surveyor, const char *path)
{
	folder_listing entries = { 0 };
	if (surveyor->failed ||
	    !take_status(surveyor, backend_call(surveyor->backend, list_folder, path, surveyor->pool, &entries), path))
		entries.n = 0;
	return entries;
}

int survey_id(struct surveyor *surveyor, const char *text)
{
	int id = DRAFT_ABSENT;
	if (text && (!text_to_int(text, &id) || id < -1))
		surveyor->failed =
			!error_set(surveyor->err, 0, "%s holds '%.40s' where a number belongs", surveyor->path, text);
	return id;
}

cpuset survey_cpus(struct surveyor *surveyor, const char *text)
{
	cpuset cpus = { 0 };
	if (text && !cpuset_parse(surveyor->pool, text, &cpus, surveyor->err)) {
		surveyor->failed = !error_prefix(surveyor->err, "%s: ", surveyor->path);
		cpus.n = 0;
	}
	return cpus;
}

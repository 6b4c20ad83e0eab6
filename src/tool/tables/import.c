/* The new tables are written beside the old, loaded to see that they are sound, and then change places with them. */
#include "base/file.h"
#include "engine/event/tables/tables.h"
#include "tool/tables/import_sources.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum { OPEN_FOLDERS = 16 };

static int remove_one(const char *path, const struct stat *status UNUSED, int kind UNUSED, struct FTW *walk UNUSED)
{
	return remove(path);
}

/* Follows no link. */
static void remove_tree(void *path)
{
	nftw(path, remove_one, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

static bool make_folders_above(struct pool *pool, const char *path, struct error *err)
{
	char *folder = pool_strdup(pool, path);
	for (char *slash = folder; (slash = strchr(slash + 1, '/')); *slash = '/') {
		*slash = '\0';
		if (mkdir(folder, 0777) != 0 && errno != EEXIST)
			return error_set(err, errno, "cannot create %s", folder);
	}
	return true;
}

/* Makes an empty folder beside the destination, which the pool removes. It replaces one that a killed import left. */
static bool make_work_folder(struct pool *pool, const char *destination, const char **work, struct error *err)
{
	if (!make_folders_above(pool, destination, err))
		return false;
	const char *lock_path = pool_printf(pool, "%s.lock", destination);
	int lock = file_open(pool, lock_path, O_WRONLY | O_CREAT);
	if (lock < 0)
		return error_set(err, -lock, "cannot create %s", lock_path);
	if (flock(lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
		error_set(err, 0, "another import into %s is running", destination);
		return error_hint(err, "try again when it has ended");
	}
	char *folder = pool_printf(pool, "%s.import", destination);
	remove_tree(folder);
	if (mkdir(folder, 0777) != 0)
		return error_set(err, errno, "cannot create %s", folder);
	pool_defer(pool, remove_tree, folder);
	*work = folder;
	return true;
}

static bool gather(const struct tables_import *import, const char *work, struct table_files *files, struct error *err)
{
	struct stat status;
	if (stat(import->source, &status) != 0 && !strchr(import->source, '/') && text_after(import->source, "perf"))
		return tables_from_perf(import, files, err);
	int fd = file_open(files->pool, import->source, O_RDONLY | O_NONBLOCK);
	if (fd < 0 || fstat(fd, &status) != 0) {
		error_set(err, fd < 0 ? -fd : errno, "cannot read %s", import->source);
		return tables_hint_sources(err);
	}
	if (S_ISDIR(status.st_mode))
		return tables_from_folder(import, files, err);
	char magic[8] = "";
	if (!S_ISREG(status.st_mode) || pread(fd, magic, sizeof magic - 1, 0) <= 0) {
		error_set(err, 0, "%s is empty, or neither a file nor a folder", import->source);
		return tables_hint_sources(err);
	}
	if (text_after(magic, "!<arch>")) {
		error_set(err, 0, "%s is a package, not the tarball that it holds", import->source);
		return error_hint(err,
				  "install it or unpack it with `dpkg-deb -x`, then import the tarball in its usr/src");
	}
	if (!text_after(magic, ELFMAG) && !text_after(magic, "#!"))
		return tables_from_tarball(import, work, files, err);
	if (access(import->source, X_OK) != 0)
		return error_set(err, errno, "cannot run %s", import->source);
	struct tables_import by_path = *import;
	if (!strchr(import->source, '/'))
		by_path.source = pool_printf(files->pool, "./%s", import->source);
	return tables_from_perf(&by_path, files, err);
}

/* Whether a relative path stays below its folder, and is none of the hidden files that the loader passes over. */
static bool is_plain(const char *name)
{
	return *name != '/' && *name != '.' && !strstr(name, "/.") && !strchr(name, '\\');
}

static bool write_files(const struct tables_import *import, const struct table_files *files, const char *folder,
			struct error *err)
{
	vec_each (file, &files->list) {
		if (!is_plain(file->name)) {
			notes_add(import->notes, "%s/%s is left out for its name", files->origin, file->name);
			continue;
		}
		const char *path = pool_printf(files->pool, "%s/%s", folder, file->name);
		if (!make_folders_above(files->pool, path, err) || !file_replace(path, file->bytes, file->size, err))
			return false;
	}
	return true;
}

static bool load_model(struct tables *tables, struct tables_import *import, struct error *err)
{
	const vendor_events *events;
	const metric_definitions *metrics;
	const char *description;
	if (!tables_all_events(tables, &events, err) || !tables_all_metrics(tables, &metrics, err) ||
	    !tables_group_description(tables, "", &description, err))
		return false;
	import->n_models++;
	/* Those of system PMUs and the common metrics come with every model. */
	vec_each (event, events)
		import->n_events += !(*event)->compat;
	vec_each (metric, metrics)
		import->n_metrics += !metric->compat && !metric->common;
	return true;
}

static bool load_architecture(struct pool *pool, struct tables_import *import, const char *folder, const char *arch,
			      struct notes *notes, struct error *err)
{
	string_vec models = { 0 };
	if (!tables_models(pool, folder, arch, notes, &models, err))
		return false;
	vec_each (model, &models) {
		if (!is_plain(*model))
			return error_set(err, 0, "%s/%s/" MAPFILE_NAME ": %s is not a folder below it", folder, arch,
					 *model);
		SCRATCH_POOL(scratch, pool);
		if (!load_model(tables_of_model(scratch, folder, arch, *model, notes), import, err))
			return false;
	}
	return true;
}

/* A message about the copy, reworded to name the original. */
static const char *about_origin(const struct table_files *files, const char *copy, const char *message)
{
	struct buffer out = { .pool = files->pool };
	for (const char *at; (at = strstr(message, copy)); message = at + strlen(copy))
		buffer_printf(&out, "%.*s%s", (int)(at - message), message, files->origin);
	buffer_put(&out, message);
	return buffer_text(&out);
}

static bool load_all(struct tables_import *import, const struct table_files *files, const char *folder,
		     struct error *err)
{
	struct notes notes = { .pool = files->pool };
	struct map seen = { .pool = files->pool };
	map_add_text(&seen, TABLES_COMMON); /* it is loaded with each model */
	vec_each (file, &files->list) {
		size_t length = strcspn(file->name, "/");
		if (is_plain(file->name) && map_add(&seen, file->name, length) &&
		    !load_architecture(files->pool, import, folder, pool_strndup(files->pool, file->name, length),
				       &notes, err)) {
			snprintf(err->what, sizeof err->what, "%s", about_origin(files, folder, err->what));
			return false;
		}
	}
	vec_each (line, &notes.lines)
		notes_add(import->notes, "%s", about_origin(files, folder, *line));
	return import->n_events || import->n_metrics || error_set(err, 0, "%s holds no event or metric", files->origin);
}

/* The old tables end up in the work folder. */
static bool put_in_place(struct pool *pool, struct tables_import *import, const char *folder, struct error *err)
{
	const char *destination = import->destination;
	import->replaced = renameat2(AT_FDCWD, folder, AT_FDCWD, destination, RENAME_EXCHANGE) == 0;
	if (import->replaced)
		return true;
	/* There are none yet, or the file system cannot exchange, as NFS cannot. */
	const char *aside = pool_printf(pool, "%s.old", folder);
	import->replaced = rename(destination, aside) == 0;
	if (rename(folder, destination) == 0)
		return true;
	error_set(err, errno, "cannot replace %s", destination);
	if (import->replaced)
		rename(aside, destination);
	return false;
}

bool tables_import(struct pool *pool, struct tables_import *import, struct error *err)
{
	SCRATCH_POOL(scratch, pool);
	const char *work = NULL;
	struct table_files files = { .pool = scratch };
	import->n_models = import->n_events = import->n_metrics = 0;
	if (!make_work_folder(scratch, import->destination, &work, err) || !gather(import, work, &files, err))
		return false;
	const char *folder = pool_printf(scratch, "%s/tables", work);
	return write_files(import, &files, folder, err) && load_all(import, &files, folder, err) &&
	       put_in_place(scratch, import, folder, err);
}

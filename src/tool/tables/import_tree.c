/* Tables from the kernel's source, as a folder or as a tarball. */
#include "base/child.h"
#include "base/file.h"
#include "base/folder.h"
#include "engine/event/tables/source.h"
#include "engine/event/tables/tables.h"
#include "tool/tables/import_sources.h"

#include <stdio.h>

#define USUAL_ROOT "pmu-events/arch/"

bool tables_hint_sources(struct error *err)
{
	return error_hint(err, "give a kernel source folder, its tarball (Debian's linux-source package puts one in "
			       "/usr/src), the folder that perf was built in, or a perf of version 6.2 or later");
}

static bool add_architecture(const char *folder, struct table_files *files, size_t *total, struct error *err)
{
	static const char *const patterns[] = { MAPFILE_NAME, "*.json", "*/*.json", "*/*/*.json", "*/*/*/*.json" };
	string_vec paths = { 0 };
	array_each (pattern, patterns)
		folder_find(files->pool, folder, *pattern, &paths);
	vec_each (path, &paths) {
		const char *text;
		if (!source_read(files->pool, *path, &text, err))
			return false;
		struct table_file file = { *path + strlen(files->origin) + 1, text, strlen(text) };
		vec_add(files->pool, &files->list, file);
		*total += file.size;
		if (*total > IMPORT_LIMIT)
			return error_set(err, 0, "%s: larger than the limit of %d MiB", files->origin,
					 IMPORT_LIMIT >> 20);
	}
	return true;
}

bool tables_from_folder(const struct tables_import *import, struct table_files *files, struct error *err)
{
	static const char *const levels[] = { "/tools/perf/pmu-events/arch", "/perf/pmu-events/arch",
					      "/pmu-events/arch", "/arch", "" };
	size_t length = strlen(import->source);
	while (length > 1 && import->source[length - 1] == '/')
		length--;
	string_vec mapfiles = { 0 };
	for (size_t i = 0; i < ARRAY_LENGTH(levels) && !mapfiles.n; i++) {
		files->origin = pool_printf(files->pool, "%.*s%s", (int)length, import->source, levels[i]);
		folder_find(files->pool, files->origin, "*/" MAPFILE_NAME, &mapfiles);
	}
	if (!mapfiles.n) {
		error_set(err, 0, "%s is not tools/perf/pmu-events/arch or a folder above it", import->source);
		return tables_hint_sources(err);
	}
	size_t total = 0;
	vec_each (mapfile, &mapfiles) {
		const char *folder = pool_strndup(files->pool, *mapfile, strlen(*mapfile) - strlen("/" MAPFILE_NAME));
		if (!add_architecture(folder, files, &total, err))
			return false;
	}
	return add_architecture(text_concat(files->pool, files->origin, "/" TABLES_COMMON), files, &total, err);
}

/* tar prints the members one after the other and writes none, so their names, links and modes can do no harm. Its
 * listing says where each ends: -rw-r--r-- 0/0 1234 2024-12-14 10:14 "name" */
static bool split_members(const char *listing, const struct buffer *contents, struct table_files *members)
{
	size_t offset = 0;
	string_vec lines = text_split(members->pool, listing, '\n');
	vec_each (line, &lines) {
		if (**line != '-' && **line != 'C')
			continue;
		const char *quote = strchr(*line, '"');
		char digits[24];
		uint64_t size;
		if (!quote || sscanf(*line, "%*s %*s %23s", digits) != 1 || !text_to_u64(digits, 10, &size) ||
		    size > contents->length - offset)
			return false;
		const char *name = pool_strndup(members->pool, quote + 1, strlen(quote + 1) - 1);
		vec_add(members->pool, &members->list, (struct table_file){ name, contents->data + offset, size });
		offset += size;
	}
	return offset == contents->length;
}

/* What stands before "ARCH/mapfile.csv" in the members' names, or NULL. */
static const char *find_root(const struct table_files *members)
{
	const char *root = NULL;
	vec_each (member, &members->list) {
		if (!text_ends_with(member->name, "/" MAPFILE_NAME))
			continue;
		const char *slash = memrchr(member->name, '/', strlen(member->name) - strlen("/" MAPFILE_NAME));
		const char *above =
			pool_strndup(members->pool, member->name, slash ? (size_t)(slash + 1 - member->name) : 0);
		if (text_ends_with(above, USUAL_ROOT))
			return above;
		root = root ? root : above;
	}
	return root;
}

static void take_architectures(const struct table_files *members, const char *root, struct table_files *files)
{
	struct map architectures = { .pool = files->pool };
	map_add_text(&architectures, TABLES_COMMON);
	vec_each (member, &members->list) {
		const char *name = text_after(member->name, root);
		if (name && text_equal(strchrnul(name, '/'), "/" MAPFILE_NAME))
			map_add(&architectures, name, strcspn(name, "/"));
	}
	vec_each (member, &members->list) {
		const char *name = text_after(member->name, root);
		if (name && map_find(&architectures, name, strcspn(name, "/")) != MAP_ABSENT)
			vec_add(files->pool, &files->list, (struct table_file){ name, member->bytes, member->size });
	}
}

bool tables_from_tarball(const struct tables_import *import, const char *scratch_folder, struct table_files *files,
			 struct error *err)
{
	struct pool *pool = files->pool;
	const char *listing_path = pool_printf(pool, "%s/members", scratch_folder), *path = getenv("PATH");
	const char *const argv[] = { "tar",
				     "--extract",
				     "--to-stdout",
				     "-vv",
				     "--index-file",
				     listing_path,
				     "--quoting-style=c",
				     "--numeric-owner",
				     "--absolute-names",
				     "--force-local",
				     "--file",
				     text_equal(import->source, "-") ? "./-" : import->source,
				     "--wildcards",
				     "*.json",
				     ("*/" MAPFILE_NAME),
				     NULL };
	/* Without the user's language and TAR_OPTIONS, which would change the listing. */
	const char *const environment[] = { path ? pool_printf(pool, "PATH=%s", path) : NULL, NULL };
	struct child_result tar;
	if (!child_run_program(pool, argv, environment, IMPORT_LIMIT, &tar, err))
		return error_prefix(err, "%s: ", import->source);
	if (tar.status) {
		const char *complaint = child_complaint(&tar);
		error_set(err, 0, "cannot take tables from %s: %s", import->source,
			  *complaint ? complaint : pool_printf(pool, "tar ended with status %d", tar.status));
		return tables_hint_sources(err);
	}
	struct buffer listing = { .pool = pool };
	if (!file_read(listing_path, IMPORT_LIMIT, &listing, err))
		return false;
	struct table_files members = { .pool = pool };
	if (!split_members(buffer_text(&listing), &tar.output, &members))
		return error_set(err, 0, "%s: its members do not have the sizes that tar lists", import->source);
	const char *root = find_root(&members);
	if (!root) {
		error_set(err, 0, "%s holds no " MAPFILE_NAME, import->source);
		return tables_hint_sources(err);
	}
	files->origin = pool_printf(pool, "%s:%.*s", import->source, (int)(*root ? strlen(root) - 1 : 0), root);
	take_architectures(&members, root, files);
	return true;
}

/* Makes sure, before anything runs, that no output is an input or another output. */
#include "cli/cli.h"

#include "base/file.h"

#include <libgen.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_LINKS = 40 };

/* Writing to a dangling link creates the file that it points to. */
static const char *link_target(struct pool *pool, const char *path)
{
	char target[PATH_MAX];
	for (int i = 0; i < MOST_LINKS; i++) {
		ssize_t length = readlink(path, target, sizeof target - 1);
		if (length < 0)
			break;
		target[length] = '\0';
		path = text_concat(pool, *target == '/' ? "" : dirname(pool_strdup(pool, path)), "/", target);
	}
	return path;
}

/* False for what any number of options may share: /dev/null, a terminal or a pipe. */
static bool identify(struct pool *pool, const char *path, struct used_file *file)
{
	struct stat status;
	if (stat(path, &status) < 0) {
		path = link_target(pool, path);
		file->new_name = basename(pool_strdup(pool, path));
		if (stat(dirname(pool_strdup(pool, path)), &status) < 0)
			return false;
	}
	file->device = status.st_dev;
	file->inode = status.st_ino;
	return file->new_name || S_ISREG(status.st_mode);
}

static bool add_file(struct invocation *invocation, struct used_file file, bool is_output, struct error *err)
{
	const used_files *rivals[] = { &invocation->outputs, is_output ? &invocation->inputs : &(used_files){ 0 } };
	array_each (list, rivals) {
		vec_each (other, *list) {
			if (other->device != file.device || other->inode != file.inode ||
			    !text_same(other->new_name, file.new_name))
				continue;
			const struct used_file *writer = is_output ? &file : other, *victim = is_output ? other : &file;
			error_usage(err, "%s would overwrite %s", writer->description, victim->description);
			return error_hint(err, "they are the same file; give each output a file of its own");
		}
	}
	vec_add(invocation->pool, is_output ? &invocation->outputs : &invocation->inputs, file);
	return true;
}

bool cli_use_file(struct invocation *invocation, enum file_use use, const char *role, const char *path,
		  struct error *err)
{
	struct used_file file = { 0 };
	if (!path)
		return true;
	file.description = text_concat(invocation->pool, role, " ", path);
	bool is_shareable = !identify(invocation->pool, path, &file) || (use == FILE_READ && file.new_name);
	return (is_shareable || add_file(invocation, file, use != FILE_READ, err)) &&
	       (use != FILE_REPLACED || file_can_replace(path, err));
}

bool cli_use_descriptor(struct invocation *invocation, enum file_use use, const char *description, int fd,
			struct error *err)
{
	struct stat status;
	return fstat(fd, &status) < 0 || !S_ISREG(status.st_mode) ||
	       add_file(invocation, (struct used_file){ description, status.st_dev, status.st_ino }, use != FILE_READ,
			err);
}

bool cli_use_option_files(struct invocation *invocation, struct error *err)
{
	vec_each (use, &invocation->arguments.uses) {
		const struct option_spec *spec = use->spec;
		if (!(spec->traits & (OPTION_READS_FILE | OPTION_REPLACES_FILE)) ||
		    (spec->kind != OPTION_LIST && use != options_last_use(&invocation->arguments, spec->name)))
			continue;
		if (!cli_use_file(invocation, spec->traits & OPTION_READS_FILE ? FILE_READ : FILE_REPLACED,
				  text_concat(invocation->pool, "--", spec->name), use->value, err))
			return false;
	}
	return true;
}

bool cli_store_options(struct invocation *invocation, void *settings, struct error *err)
{
	return options_store(invocation->pool, &invocation->arguments, settings, err) &&
	       cli_use_option_files(invocation, err);
}

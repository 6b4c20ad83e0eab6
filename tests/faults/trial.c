#include "faults/trial.h"

#include "base/file.h"
#include "base/words.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LARGEST_FILE = 1 << 24, WATCHED_DESCRIPTORS = 32 };

int __real_main(int argc, char **argv); /* NOLINT(bugprone-reserved-identifier): the shipped main */

static uint32_t open_descriptors(void)
{
	uint32_t open = 0;
	for (int fd = 0; fd < WATCHED_DESCRIPTORS; fd++)
		open |= (uint32_t)(fcntl(fd, F_GETFD) >= 0) << fd;
	return open;
}

void collect_files(struct pool *pool, const char *path, struct trial *trial)
{
	DIR *folder = opendir(path);
	if (!folder) {
		struct error err;
		struct output_file *file = vec_add(pool, &trial->files, (struct output_file){ path, { .pool = pool } });
		if (!file_read(path, LARGEST_FILE, &file->bytes, &err))
			abort();
		buffer_text(&file->bytes);
		return;
	}
	for (const struct dirent *entry; (entry = readdir(folder));) {
		if (text_equal(entry->d_name, ".") || text_equal(entry->d_name, ".."))
			continue;
		const char *inner = pool_printf(pool, "%s/%s", path, entry->d_name);
		collect_files(pool, inner, trial);
		remove(inner);
	}
	closedir(folder);
}

struct trial run_with_fault(struct pool *pool, const char *args, struct fault fault)
{
	struct trial trial = { .fault = fault };
	string_vec words = { 0 };
	struct error err;
	vec_add(pool, &words, "pmulab");
	if (!words_split(pool, args, &words, &err))
		abort();
	vec_add(pool, &words, NULL);

	uint32_t open_before = open_descriptors();
	inject_begin(fault);
	trial.status = __real_main((int)words.n - 1, (char **)words.at);
	trial.injection = inject_end();

	trial.left_descriptor = open_descriptors() != open_before;
	trial.left_child = waitpid(-1, NULL, WNOHANG) >= 0;
	trial.out = pool_strdup(pool, inject_written(STDOUT_FILENO));
	trial.err = pool_strdup(pool, inject_written(STDERR_FILENO));
	return trial;
}

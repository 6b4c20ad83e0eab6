/* Opening a faked file, and reading it anew from its start. */
#include "lab/exec/supervisor/files.h"

#include "base/file.h"

#include <fcntl.h>
#include <unistd.h>

/* Programs need the real mounts too, but for those that the fake has its own of. */
static void add_real_mounts(struct call *call, struct buffer *out)
{
	string_vec lines = text_split(call->pool, task_file(call->pool, call->tid, "mounts").data, '\n');
	vec_each (line, &lines)
		if (**line && !strstr(*line, " cgroup") && !strstr(*line, " tracefs ") && !strstr(*line, " debugfs "))
			buffer_printf(out, "%s\n", *line);
}

static int fill(struct call *call, int fd, const char *path)
{
	struct buffer text = { .pool = call->pool };
	int result = files_call(call_kernel(call), read_file, path, &text);
	if (text_equal(path, "/proc/mounts"))
		add_real_mounts(call, &text);
	return result ?: file_write_fd(fd, buffer_text(&text), text.length);
}

static long answer_with_opened(struct call *call, const char *path, int flags, bool close_on_exec)
{
	int fd = file_open(call->pool, path, flags);
	int result = fd < 0 ? fd : call_answer_with_fd(call, fd, -1, close_on_exec);
	return result < 0 ? result : ANSWERED;
}

static long open_faked(struct call *call, const struct location *location, int flags)
{
	struct fake_path found = describe(call, location->path, location->must_be_folder || !(flags & O_NOFOLLOW));
	bool is_folder = found.kind == FAKE_FOLDER;
	if (found.kind == FAKE_ABSENT)
		return -ENOENT;
	if (!is_folder && (location->must_be_folder || (flags & O_DIRECTORY)))
		return -ENOTDIR;
	if (found.kind == FAKE_LINK)
		return -ELOOP;
	if ((flags & O_ACCMODE) != O_RDONLY)
		return is_folder ? -EISDIR : -EACCES;
	int fd = faked_descriptor_new(call, found.real_path);
	if (fd < 0)
		return fd;
	/* The caller may only read a file. A folder it may not even read, since the memfd holds our listing. */
	long result = is_folder ? 0 : fill(call, fd, found.real_path);
	if (result == 0)
		result = answer_with_opened(call, descriptor_path(call->pool, call->supervisor->pid, fd),
					    is_folder ? O_ACCMODE : O_RDONLY, flags & O_CLOEXEC);
	close(fd);
	return result;
}

static long open_path(struct call *call, int folder_fd, uint64_t name, int flags)
{
	struct location location;
	locate(call, folder_fd, name, &location);
	if (location.kind == LOCATION_FAKED)
		return open_faked(call, &location, flags);
	bool writes = (flags & O_ACCMODE) != O_RDONLY || (flags & (O_CREAT | O_TRUNC));
	if (writes && call->process->program->is_sealed && !text_equal(location.path, "/dev/null")) {
		say(call->supervisor, "a case may not write files: %s", location.path);
		return -EROFS;
	}
	if (location.kind == LOCATION_REAL)
		return NOT_OURS;
	int kept = flags & (O_DIRECTORY | O_NOFOLLOW);
	return writes ? -EACCES : answer_with_opened(call, location.path, kept | O_NONBLOCK, flags & O_CLOEXEC);
}

long answer_openat(struct call *call)
{
	return open_path(call, (int)call->args[0], call->args[1], (int)call->args[2]);
}

long answer_openat2(struct call *call)
{
	uint64_t flags; /* the first field of struct open_how */
	return call_read(call, call->args[2], &flags, sizeof flags)
		       ?: open_path(call, (int)call->args[0], call->args[1], (int)flags);
}

long answer_open(struct call *call)
{
	return open_path(call, AT_FDCWD, call->args[0], (int)call->args[1]);
}

long answer_creat(struct call *call)
{
	return open_path(call, AT_FDCWD, call->args[0], O_WRONLY | O_CREAT | O_TRUNC);
}

static long refresh(struct call *call, const char *path)
{
	const char *descriptor = descriptor_path(call->pool, call->tid, (int)call->args[0]);
	fill(call, file_open(call->pool, descriptor, O_WRONLY | O_TRUNC), path);
	return NOT_OURS;
}

long answer_lseek(struct call *call)
{
	const char *path = faked_descriptor_path(call, (int)call->args[0]);
	if (!path)
		return NOT_OURS;
	if (describe(call, path, true).kind == FAKE_FOLDER)
		return seek_folder(call, (int)call->args[0], call->args[1]);
	return refresh(call, path);
}

long answer_pread(struct call *call)
{
	const char *path = faked_descriptor_path(call, (int)call->args[0]);
	if (!path)
		return NOT_OURS;
	return describe(call, path, true).kind == FAKE_FOLDER ? -EISDIR : refresh(call, path);
}

/* Which paths are the fixture's, and where the path of a call leads. */
#include "lab/exec/supervisor/files.h"

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

/* Then come the supervisor's pid and the path's inode number. */
#define MEMFD_NAME "pmulab-"

/* What the fake lacks below these is not there. PCI devices are among them because they name the real CPUs. */
static const char *const wholly_faked[] = {
	"/sys/bus/event_source",
	"/sys/bus/cpu",
	"/sys/bus/node",
	"/sys/bus/pci",
	"/sys/devices/system/cpu",
	"/sys/devices/system/node",
	"/sys/fs/cgroup",
	"/sys/kernel/tracing",
	"/sys/kernel/debug",
	"/proc/cpuinfo",
	"/proc/mounts",
	"/proc/sys/kernel/nmi_watchdog",
};

/* What the fake lacks below these is the real kernel's. */
static const char *const partly_faked[] = { "/sys/devices", "/proc/sys/kernel", "/proc/stat" };

struct fake_path describe(struct call *call, const char *path, bool follow)
{
	return fake_describe_path(call_kernel(call), path, follow, call->pool);
}

const char *real_path(struct call *call, const char *path)
{
	return text_concat(call->pool, "/proc/self/root", path);
}

static bool is_within(const char *path, const char *folder)
{
	const char *rest = text_after(path, folder);
	return rest && (*rest == '\0' || *rest == '/');
}

static bool is_wholly_faked(const char *path)
{
	return array_any(folder, wholly_faked, is_within(path, *folder));
}

/* A PMU's folder is also in /sys/devices, and neither a real one nor a real file of a faked one may show there. */
static bool is_of_pmu(struct call *call, const char *path)
{
	const char *name = text_after(path, "/sys/devices/");
	if (!name)
		return false;
	const char *pmu = pool_printf(call->pool, "/sys/bus/event_source/devices/%.*s", (int)strcspn(name, "/"), name);
	return describe(call, pmu, false).kind != FAKE_ABSENT || access(real_path(call, pmu), F_OK) == 0;
}

static bool is_of_task(struct call *call, const char *path)
{
	const char *digits = text_after(path, "/proc/");
	size_t length = digits ? strspn(digits, "0123456789") : 0;
	if (length == 0 || length > 10 || (digits[length] != '\0' && digits[length] != '/'))
		return false;
	return task_is_faked(call, (pid_t)strtol(digits, NULL, 10));
}

bool path_is_faked(struct call *call, const char *path)
{
	if (!is_within(path, "/sys") && !is_within(path, "/proc"))
		return false;
	if (is_wholly_faked(path) || is_of_pmu(call, path) || is_of_task(call, path) || text_equal(path, "/proc"))
		return true;
	array_each (folder, partly_faked)
		if (is_within(path, *folder))
			return describe(call, path, true).kind != FAKE_ABSENT;
	return false;
}

bool path_is_shared(struct call *call, const char *path)
{
	if (text_equal(path, "/proc"))
		return !call->process->program->is_virtual;
	return !is_wholly_faked(path) && !is_of_pmu(call, path) && !is_of_task(call, path);
}

/* Programs that walk a tree tell folders apart by their inode. */
ino_t inode_of(struct supervisor *supervisor, const char *path)
{
	return 1 + map_index_text(&supervisor->path_index, path, supervisor->pool, &supervisor->paths,
				  pool_strdup(supervisor->pool, path));
}

int faked_descriptor_new(struct call *call, const char *path)
{
	const char *name = pool_printf(call->pool, MEMFD_NAME "%d-%ju", call->supervisor->pid,
				       (uintmax_t)inode_of(call->supervisor, path));
	return (int)or_errno(memfd_create(name, MFD_CLOEXEC));
}

/* Sets `path` to what is open at the descriptor, or to "". Returns the same path if it is a faked one, else NULL. */
static const char *read_descriptor(struct call *call, int fd, char path[PATH_MAX])
{
	const struct supervisor *supervisor = call->supervisor;
	ssize_t length = readlink(descriptor_path(call->pool, call->tid, fd), path, PATH_MAX - 1);
	path[length > 0 ? length : 0] = '\0';
	char *rest = (char *)text_after(path, "/memfd:" MEMFD_NAME);
	if (!rest || strtol(rest, &rest, 10) != supervisor->pid || *rest != '-')
		return NULL;
	size_t index = strtoul(rest + 1, NULL, 10) - 1;
	if (index >= supervisor->paths.n)
		return NULL;
	snprintf(path, PATH_MAX, "%s", supervisor->paths.at[index]);
	return supervisor->paths.at[index];
}

const char *faked_descriptor_path(struct call *call, int fd)
{
	char path[PATH_MAX];
	return fd >= 0 && call->supervisor->paths.n ? read_descriptor(call, fd, path) : NULL;
}

/* ".." leads to the parent of a link's target. Returns the new length. */
static size_t go_up(struct call *call, char path[PATH_MAX], size_t length)
{
	path[length] = '\0';
	struct fake_path found = path_is_faked(call, path) ? describe(call, path, true) : (struct fake_path){ 0 };
	if (found.kind == FAKE_FOLDER)
		snprintf(path, PATH_MAX, "%s", pool_strdup(call->pool, found.real_path));
	const char *slash = strrchr(path, '/');
	return slash ? (size_t)(slash - path) : 0;
}

/* Follows `name` from `path`, where "" is the root. False if the result is too long. */
static bool walk(struct call *call, char path[PATH_MAX], const char *name)
{
	size_t length = text_equal(path, "/") ? 0 : strlen(path);
	for (size_t step; *name; name += step + (name[step] == '/')) {
		step = strcspn(name, "/");
		if (step == 2 && name[0] == '.' && name[1] == '.') {
			length = go_up(call, path, length);
		} else if (step > 1 || (step == 1 && name[0] != '.')) {
			if (length + step + 2 > PATH_MAX)
				return false;
			path[length++] = '/';
			memcpy(path + length, name, step);
			length += step;
		}
	}
	if (length == 0)
		path[length++] = '/';
	path[length] = '\0';
	return true;
}

/* To the supervisor, "self" is another process. */
static const char *proxy_path(struct call *call, const char *path)
{
	if (is_within(path, "/proc/self"))
		path = pool_printf(call->pool, "/proc/%d%s", call->process->pid, path + strlen("/proc/self"));
	return real_path(call, path);
}

void locate(struct call *call, int folder_fd, uint64_t name_address, struct location *out)
{
	char name[PATH_MAX] = "";
	out->kind = LOCATION_REAL;
	out->path[0] = '\0';
	if (name_address && call_read_text(call, name_address, name) < 0)
		return;
	if (!name[0] && !call->supervisor->paths.n)
		return;
	bool from_faked = name[0] != '/' && read_descriptor(call, folder_fd, out->path);
	if ((name[0] != '/' && out->path[0] != '/') || (!name[0] && !from_faked) || !walk(call, out->path, name))
		return;
	out->must_be_folder = text_ends_with(name, "/") || text_ends_with(name, "/.");
	out->kind = path_is_faked(call, out->path) ? LOCATION_FAKED : (from_faked ? LOCATION_PROXY : LOCATION_REAL);
	if (out->kind == LOCATION_PROXY)
		snprintf(out->path, PATH_MAX, "%s", proxy_path(call, out->path));
}

#include "backend/fake/preload/paths.h"

#include "backend/fake/preload/descriptors.h"
#include "base/text.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

/* What the fake lacks below these is not there. */
static const char *const wholly_faked[] = {
	"/sys/bus/event_source",
	"/sys/bus/cpu",
	"/sys/bus/node",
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

static bool is_within(const char *path, const char *folder)
{
	const char *rest = text_after(path, folder);
	return rest && (*rest == '\0' || *rest == '/');
}

static bool fake_has(const char *path)
{
	return guest_path_kind(path) != FAKE_ABSENT;
}

static bool is_wholly_faked(const char *path)
{
	array_each (folder, wholly_faked)
		if (is_within(path, *folder))
			return true;
	return false;
}

/* A PMU's folder is also in /sys/devices, and neither a real one nor a real file of a faked one may show there. */
static bool is_of_pmu(const char *path)
{
	const char *name = text_after(path, "/sys/devices/");
	char pmu[PATH_MAX];
	if (!name)
		return false;
	snprintf(pmu, sizeof pmu, "/sys/bus/event_source/devices/%.*s", (int)strcspn(name, "/"), name);
	return fake_has(pmu) || access(pmu, F_OK) == 0;
}

bool task_is_alive(pid_t id)
{
	char folder[32];
	snprintf(folder, sizeof folder, "/proc/%d", id);
	return fake_has(folder);
}

bool task_is_own(pid_t id)
{
	siginfo_t unused;
	return id == getpid() || id == gettid() || waitid(P_PID, (id_t)id, &unused, WEXITED | WNOHANG | WNOWAIT) == 0;
}

/* A program on the virtual clock sees no real task but its own, and the fixture's come first: a result must not
 * depend on the pid that it happens to get. */
bool task_is_faked(pid_t id)
{
	if (guest_is_virtual())
		return task_is_alive(id) || !task_is_own(id);
	return !task_is_own(id) && guest_has_task(id);
}

static bool is_of_task(const char *path)
{
	const char *digits = text_after(path, "/proc/");
	size_t length = digits ? strspn(digits, "0123456789") : 0;
	if (length == 0 || length > 10 || (digits[length] != '\0' && digits[length] != '/'))
		return false;
	return task_is_faked((pid_t)strtol(digits, NULL, 10));
}

bool path_is_faked(const char *path)
{
	if (is_wholly_faked(path) || is_of_pmu(path) || is_of_task(path) || text_equal(path, "/proc"))
		return true;
	array_each (folder, partly_faked)
		if (is_within(path, *folder))
			return fake_has(path);
	return false;
}

bool path_is_shared(const char *path)
{
	if (text_equal(path, "/proc"))
		return !guest_is_virtual();
	return !is_wholly_faked(path) && !is_of_pmu(path) && !is_of_task(path);
}

/* Follows `name` from `path`, where "" is the root. False if the result is too long. */
static bool walk(char path[PATH_MAX], const char *name)
{
	size_t length = text_equal(path, "/") ? 0 : strlen(path);
	for (size_t step; *name; name += step + (name[step] == '/')) {
		step = strcspn(name, "/");
		if (step == 2 && name[0] == '.' && name[1] == '.') {
			while (length > 0 && path[--length] != '/')
				continue;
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

static bool real_folder_path(int folder_fd, char path[PATH_MAX])
{
	if (folder_fd == AT_FDCWD)
		return getcwd(path, PATH_MAX) != NULL;
	char link[32];
	snprintf(link, sizeof link, "/proc/self/fd/%d", folder_fd);
	ssize_t length = readlink(link, path, PATH_MAX - 1);
	path[length > 0 ? length : 0] = '\0';
	return path[0] == '/';
}

static long locate(struct place *place)
{
	const char *name = place->name;
	const struct description *folder = NULL;
	place->path[0] = '\0';
	if (name[0] != '/') {
		folder = descriptor_find(place->folder_fd, DESCRIBES_FOLDER);
		if (folder)
			snprintf(place->path, PATH_MAX, "%s", folder->path);
		else if (name[0] == '\0' || !real_folder_path(place->folder_fd, place->path))
			return false;
	}
	if (!walk(place->path, name))
		return false;
	if (folder)
		place->name = place->path;
	return path_is_faked(place->path);
}

bool place_find(struct place *place, int folder_fd, const char *name)
{
	place->folder_fd = folder_fd;
	place->name = name;
	bool is_elsewhere = !name || (name[0] == '/' && !strstr(name, "/sys") && !strstr(name, "/proc"));
	place->faked = !is_elsewhere && GUEST_CALL(locate(place)) == true;
	return place->faked;
}

#include "probe.h"

#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <fts.h>
#include <ftw.h>
#include <glob.h>
#include <limits.h>
#include <linux/magic.h>
#include <mntent.h>
#include <pthread.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/syscall.h>
#include <sys/xattr.h>

#define PMUS "/sys/bus/event_source/devices"
#define BOX PMUS "/uncore_box"

/* What fortified programs, and those built for an older libc, call. */
int open_checked(const char *path, int flags) __asm__("__open64_2");
int openat_checked(int folder, const char *path, int flags) __asm__("__openat64_2");
ssize_t readlink_checked(const char *path, char *out, size_t size, size_t room) __asm__("__readlink_chk");
char *realpath_checked(const char *path, char *out, size_t room) __asm__("__realpath_chk");

static void show_file(int fd)
{
	char text[64] = "";
	if (fd < 0 || read(fd, text, sizeof text - 1) < 0)
		show(-1);
	else
		printf("%.*s ", (int)strcspn(text, "\n"), text);
	close(fd);
}

static void show_stream(FILE *stream)
{
	show_file(stream ? dup(fileno(stream)) : -1);
	if (stream)
		fclose(stream);
}

static void opens(const char *path)
{
	show_file(open(path, O_RDONLY));
	show_file(open64(path, O_RDONLY | O_CLOEXEC));
	show_file(open_checked(path, O_RDONLY));
	show_file(openat_checked(AT_FDCWD, path, O_RDONLY));
	show_stream(fopen(path, "re"));
	show_stream(freopen(path, "r", stdin));
}

static void writes(const char *path)
{
	show_file(open(path, O_WRONLY));
	show_file(creat(path, 0600));
	show_stream(fopen(path, "r+"));
	show(access(path, W_OK));
}

static void relative(const char *unused UNUSED)
{
	int faked = open(PMUS, O_RDONLY | O_DIRECTORY), real = open("/sys", O_RDONLY);
	show_file(openat(faked, "uncore_box/type", O_RDONLY));
	show_file(openat(dup(faked), ".//cpu/../uncore_box/cpumask", O_RDONLY));
	show_file(openat(faked, "uncore_box/type", O_RDONLY | O_DIRECTORY));
	show_file(openat(real, "devices/uncore_box/type", O_RDONLY));
	show(faccessat(faked, "../../../../dev/null", R_OK, 0));
	show(chdir("/sys/devices/system/cpu"));
	show_file(open("online", O_RDONLY));
}

static void show_mode(int result, unsigned mode)
{
	if (result < 0)
		show(result);
	else
		printf("%s ", S_ISDIR(mode) ? "folder" : (S_ISLNK(mode) ? "link" : "file"));
}

static void stats(const char *path)
{
	struct stat status = { 0 };
	struct statx extended = { 0 };
	int result = stat(path, &status);
	show_mode(result, status.st_mode);
	result = lstat(path, &status);
	show_mode(result, status.st_mode);
	result = statx(AT_FDCWD, path, 0, STATX_MODE, &extended);
	show_mode(result, extended.stx_mode);
	int fd = open(path, O_RDONLY);
	result = fd < 0 ? fd : fstat(fd, &status);
	show_mode(result, status.st_mode);
	show(eaccess(path, X_OK));
}

static void links(const char *unused UNUSED)
{
	char target[PATH_MAX] = "";
	if (readlink_checked("/sys/devices/system/cpu/cpu7/node1", target, sizeof target - 1, sizeof target) > 0)
		printf("%s ", basename(target));
	show(readlink(BOX "/type", target, sizeof target));
	printf("%s ", realpath_checked("/sys/devices/system/cpu/cpu7/../cpu8/", target, sizeof target));
	show(realpath(BOX "/none", target) ? 0 : -1);
	char *real = realpath("/dev/../dev/null", NULL);
	printf("%s ", real);
	free(real);
}

static void rarer_calls(const char *unused UNUSED)
{
	char text[64] = "";
	struct statfs system;
	uint64_t how[3] = { O_RDONLY };
	int proc = open("/proc", O_RDONLY), file = open(BOX "/type", O_RDONLY);
	show_file((int)syscall(SYS_openat2, AT_FDCWD, BOX "/type", how, sizeof how));
	show_file(open(BOX, O_RDONLY | O_NOFOLLOW));
	show_file(openat(proc, "self/comm", O_RDONLY));
	show_file(openat(proc, "self/comm", O_WRONLY));
	show(readlinkat(proc, "self/root", text, sizeof text));
	show(readlinkat(proc, "self/none", text, sizeof text));
	show(fstatfs(proc, &system) == 0 && system.f_type == PROC_SUPER_MAGIC);
	show(syscall(SYS_getdents64, file, text, sizeof text));
	show(pread(proc, text, sizeof text, 0));
	show(write(file, "1", 1));
}

static void resolves(const char *path)
{
	char out[PATH_MAX], *own = realpath(path, NULL);
	if (own && realpath(path, out))
		printf("%s %s ", own, out);
	else
		show(-1);
	free(own);
}

/* A call that stops for the supervisor puts this thread to sleep. Prints whether most rounds did. */
static void stops(const char *path)
{
	enum { ROUNDS = 1000 };
	struct rusage before, after;
	struct stat status;
	struct stat64 large;
	getrusage(RUSAGE_THREAD, &before);
	for (int i = 0; i < ROUNDS; i++) {
		int fd = open(path, O_RDONLY);
		if (fd < 0 || fstat(fd, &status) < 0 || stat(path, &status) < 0)
			exit(1);
		close(fd);
		fd = open64(path, O_RDONLY);
		if (fd < 0 || fstat64(fd, &large) < 0 || stat64(path, &large) < 0)
			exit(1);
		close(fd);
	}
	getrusage(RUSAGE_THREAD, &after);
	show(after.ru_nvcsw - before.ru_nvcsw > ROUNDS / 2);
}

static void *open_for_reading(void *path)
{
	open(path, O_RDONLY);
	return NULL;
}

/* Nobody writes to the FIFO, so only the cancellation ends the open. */
static void cancels_open(const char *fifo)
{
	pthread_t thread;
	void *result;
	alarm(10);
	pthread_create(&thread, NULL, open_for_reading, (void *)fifo);
	usleep(20000);
	pthread_cancel(thread);
	pthread_join(thread, &result);
	show(result == PTHREAD_CANCELED);
}

static void lists(const char *path)
{
	DIR *folder = opendir(path);
	if (!folder) {
		show(-1);
		return;
	}
	for (const struct dirent *entry; (entry = readdir(folder));)
		printf("%s ", entry->d_name);
	closedir(folder);
}

static void seeks(const char *unused UNUSED)
{
	DIR *folder = fdopendir(open(BOX "/events", O_RDONLY));
	struct dirent room, *entry;
	for (int n_dots = 0; n_dots < 2 && readdir(folder);)
		n_dots++;
	long third = telldir(folder);
	printf("%s ", readdir(folder)->d_name);
	seekdir(folder, third);
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
	while (readdir_r(folder, &room, &entry) == 0 && entry)
		printf("%s ", entry->d_name);
	rewinddir(folder);
	printf("%s ", readdir(folder)->d_name);
	closedir(folder);
}

static int is_visible(const struct dirent *entry)
{
	return entry->d_name[0] != '.';
}

static int backwards(const struct dirent **a, const struct dirent **b)
{
	return alphasort(b, a);
}

static void scans(const char *path)
{
	struct dirent **entries;
	long n = show(scandir(path, &entries, is_visible, backwards));
	for (long i = 0; i < n; i++) {
		printf("%s ", entries[i]->d_name);
		free(entries[i]);
	}
	if (n >= 0)
		free(entries);
}

static void globs(const char *pattern)
{
	glob_t found;
	glob(pattern, 0, NULL, &found);
	for (size_t i = 0; i < found.gl_pathc; i++)
		printf("%s ", found.gl_pathv[i]);
	globfree(&found);
}

static int show_folder(const char *path, const struct stat *status UNUSED, int type, struct FTW *where)
{
	if (type == FTW_D || type == FTW_DP)
		printf("%d:%s ", where->level, path + where->base);
	return FTW_CONTINUE;
}

static int skip_web(const char *path, const struct stat *status, int type, struct FTW *where)
{
	show_folder(path, status, type, where);
	return strcmp(path + where->base, "web") == 0 ? FTW_SKIP_SUBTREE : FTW_CONTINUE;
}

static void walks(const char *path)
{
	show(nftw(path, show_folder, 8, 0));
	show(nftw(path, show_folder, 8, FTW_DEPTH));
	show(nftw(path, skip_web, 8, FTW_ACTIONRETVAL));
}

static int show_name(const char *path, const struct stat *status UNUSED, int type UNUSED)
{
	printf("%s ", basename(path));
	return 0;
}

static void walks_otherwise(const char *path)
{
	show(ftw(path, show_name, 8));
	FTS *walk = fts_open((char *[]){ (char *)path, NULL }, FTS_PHYSICAL, NULL);
	show(walk ? fts_close(walk) : -1);
	show(getxattr(path, "user.none", NULL, 0) < 0);
}

/* libc no longer lets a new program be linked with these. */
static void stats_of_old(const char *path)
{
	struct stat status = { 0 };
	int (*by_path)(int, const char *, struct stat *) = dlsym(RTLD_DEFAULT, "__xstat64");
	int (*of_link)(int, const char *, struct stat *) = dlsym(RTLD_DEFAULT, "__lxstat64");
	int (*by_fd)(int, int, struct stat *) = dlsym(RTLD_DEFAULT, "__fxstat64");
	int (*below)(int, int, const char *, struct stat *, int) = dlsym(RTLD_DEFAULT, "__fxstatat64");
	int fd = open(path, O_RDONLY), result = by_path(1, path, &status);
	show_mode(result, status.st_mode);
	result = of_link(1, path, &status);
	show_mode(result, status.st_mode);
	result = below(1, fd, "", &status, AT_EMPTY_PATH);
	show_mode(result, status.st_mode);
	result = by_fd(1, openat(fd, "type", O_RDONLY), &status);
	show_mode(result, status.st_mode);
}

/* Reads one open file from its start each second, in three ways. */
static void rereads(const char *path)
{
	char text[64] = "";
	FILE *stream = fopen(path, "r");
	int fd = open(path, O_RDONLY);
	sleep(1);
	printf("%.*s", (int)pread(fd, text, sizeof text, 0), text);
	sleep(1);
	lseek(fd, 0, SEEK_SET);
	printf("%.*s", (int)read(fd, text, sizeof text), text);
	sleep(1);
	rewind(stream);
	printf("%s", fgets(text, sizeof text, stream));
	fclose(stream);
}

static void mounts(const char *unused UNUSED)
{
	struct statfs system;
	FILE *table = setmntent("/proc/mounts", "r");
	bool has_root = false;
	for (const struct mntent *mount; (mount = getmntent(table));) {
		has_root |= strcmp(mount->mnt_dir, "/") == 0;
		if (strstr(mount->mnt_type, "cgroup") && statfs(mount->mnt_dir, &system) == 0)
			printf("%s %lx ", mount->mnt_dir, (long)system.f_type);
	}
	endmntent(table);
	show(has_root);
	show(statfs(BOX "/none", &system));
}

static const struct probe probes[] = {
	{ "opens", opens },
	{ "writes", writes },
	{ "relative", relative },
	{ "stats", stats },
	{ "links", links },
	{ "resolves", resolves },
	{ "rarer-calls", rarer_calls },
	{ "stops", stops },
	{ "cancels-open", cancels_open },
	{ "lists", lists },
	{ "seeks", seeks },
	{ "scans", scans },
	{ "globs", globs },
	{ "walks", walks },
	{ "mounts", mounts },
	{ "walks-otherwise", walks_otherwise },
	{ "stats-of-old", stats_of_old },
	{ "rereads", rereads },
};

int main(int argc UNUSED, char **argv)
{
	return run_probe(probes, ARRAY_LENGTH(probes), argv);
}

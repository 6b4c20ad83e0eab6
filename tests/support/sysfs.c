#include "support/sysfs.h"

#include "support/test.h"

#include <errno.h>
#include <stdio.h>

struct sysfs_node {
	const char *name, *text; /* a folder has no text */
	int cause;
	VEC(struct sysfs_node *) children;
};

static struct sysfs_node *make_node(struct sysfs *sysfs, const char *path)
{
	size_t index = map_intern_text(&sysfs->by_path, path, sysfs->nodes.n);
	if (index < sysfs->nodes.n)
		return sysfs->nodes.at[index];
	struct sysfs_node *node = *vec_add(test_pool(), &sysfs->nodes, pool_one(test_pool(), struct sysfs_node));
	const char *slash = strrchr(path, '/');
	node->name = pool_strdup(test_pool(), slash + 1);
	if (slash > path) {
		struct sysfs_node *parent = make_node(sysfs, pool_strndup(test_pool(), path, slash - path));
		vec_add(test_pool(), &parent->children, node);
	}
	return node;
}

static int find_node(struct backend *backend, const char *path, const struct sysfs_node **node)
{
	struct sysfs *sysfs = CONTAINER_OF(backend, struct sysfs, backend);
	size_t index = map_find_text(&sysfs->by_path, path);
	if (++sysfs->n_reads == sysfs->fail_at)
		return -EIO;
	if (index == MAP_ABSENT)
		return -ENOENT;
	*node = sysfs->nodes.at[index];
	return -(*node)->cause;
}

static int read_file(struct backend *backend, const char *path, struct buffer *out)
{
	const struct sysfs_node *node;
	int rc = find_node(backend, path, &node);
	if (rc != 0 || !node->text)
		return rc ? rc : -EISDIR;
	buffer_printf(out, "%s\n", node->text);
	return 0;
}

static int by_name(const void *a, const void *b)
{
	return strcmp(((const struct folder_entry *)a)->name, ((const struct folder_entry *)b)->name);
}

static int list_folder(struct backend *backend, const char *path, struct pool *pool, folder_listing *out)
{
	const struct sysfs_node *node;
	int rc = find_node(backend, path, &node);
	if (rc != 0 || node->text)
		return rc ? rc : -ENOTDIR;
	vec_each (child, &node->children)
		vec_add(pool, out, (struct folder_entry){ pool_strdup(pool, (*child)->name), !(*child)->text });
	vec_sort(out, by_name);
	return 0;
}

static int watch_folder(struct backend *backend, const char *path UNUSED)
{
	struct sysfs *sysfs = CONTAINER_OF(backend, struct sysfs, backend);
	sysfs->n_watched++;
	return sysfs->watch_result;
}

static int identify_cpu(struct backend *backend, struct cpu cpu UNUSED, struct cpu_identity *out)
{
	struct sysfs *sysfs = CONTAINER_OF(backend, struct sysfs, backend);
	*out = sysfs->identity;
	return ++sysfs->n_reads == sysfs->fail_at ? -EIO : 0;
}

static int open_cgroup(struct backend *backend, const char *path, struct handle *out)
{
	const struct sysfs_node *node;
	int rc = find_node(backend, path, &node);
	*out = (struct handle){ 3 };
	return rc == 0 && node->text ? -ENOTDIR : rc;
}

struct sysfs *sysfs_new(void)
{
	static const struct file_ops ops = { .read_file = read_file,
					     .list_folder = list_folder,
					     .watch_folder = watch_folder,
					     .watch_cgroup = watch_folder,
					     .identify_cpu = identify_cpu };
	static const struct counter_ops counters = { .open_cgroup = open_cgroup };
	struct sysfs *sysfs = pool_one(test_pool(), struct sysfs);
	*sysfs = (struct sysfs){ .backend = { &ops, &counters },
				 .notes.pool = test_pool(),
				 .by_path.pool = test_pool(),
				 .identity.arch = "x86" };
	sysfs->machine = machine_new(test_pool(), &sysfs->backend, &sysfs->notes);
	return sysfs;
}

void sysfs_put(struct sysfs *sysfs, const char *text, const char *path_format, ...)
{
	char path[512];
	va_list args;
	va_start(args, path_format);
	vsnprintf(path, sizeof path, path_format, args);
	va_end(args);
	make_node(sysfs, path)->text = pool_strdup(test_pool(), text);
}

void sysfs_put_all(struct sysfs *sysfs, const char *folder, const char *files)
{
	for (char *rest = pool_strdup(test_pool(), files); rest;) {
		char *text = strsep(&rest, ";");
		const char *name = text_trim(strsep(&text, "="));
		if (text)
			sysfs_put(sysfs, text, "%s/%s", folder, name);
	}
}

void sysfs_fail(struct sysfs *sysfs, const char *path, int cause)
{
	make_node(sysfs, path)->cause = cause;
}

const char *sysfs_notes(const struct sysfs *sysfs)
{
	return test_notes(&sysfs->notes);
}

#define FORMATS "format/event=config:0-7; format/umask=config:8-15;"
#define CORE_FORMATS \
	FORMATS "format/edge=config:18; format/inv=config:23; format/cmask=config:24-31; format/ldlat=config1:0-15;"
#define TOPDOWN                                                                      \
	"events/slots=event=0,umask=4; events/topdown-retiring=event=0,umask=0x80; " \
	"events/topdown-bad-spec=event=0,umask=0x81;"
#define MEM_LOADS "events/mem-loads=event=0xcd,umask=0x1,ldlat=3;"
#define CAS_COUNTS                                                                                      \
	"cpumask=0,18; events/rd=event=4,umask=3; events/rd.scale=6.103515625e-5; events/rd.unit=MiB; " \
	"events/wr=event=4,umask=12;"

struct sysfs *sysfs_server(void)
{
	struct sysfs *sysfs = sysfs_new();
	strcpy(sysfs->identity.cpuid, "GenuineIntel-6-55-4");
	sysfs_put_all(sysfs, SYSFS_PMUS "/cpu",
		      "type=4; caps/slots=5; events/instructions=event=0xc0;" CORE_FORMATS TOPDOWN MEM_LOADS);
	sysfs_put_all(sysfs, SYSFS_PMUS "/software", "type=1");
	sysfs_put_all(sysfs, SYSFS_PMUS "/msr",
		      "type=9; format/event=config:0-63; events/tsc=event=0; events/margin=event=7; "
		      "events/margin.snapshot=1");
	sysfs_put_all(sysfs, SYSFS_PMUS "/uncore_imc_0", "type=20;" FORMATS CAS_COUNTS);
	sysfs_put_all(sysfs, SYSFS_PMUS "/uncore_imc_10", "type=30;" FORMATS CAS_COUNTS);
	sysfs_put_all(sysfs, SYSFS_PMUS "/uncore_imc_2", "type=22;" FORMATS CAS_COUNTS);
	sysfs_put_all(sysfs, SYSFS_PMUS "/uncore_imc_free_running_0",
		      "type=31; cpumask=0,18; events/read=event=0xff;" FORMATS);
	sysfs_put_all(sysfs, SYSFS_PMUS "/hv",
		      "type=40; cpumask=0; alias=hyper; format/split=config:0-3,32-35; format/chip=config2:4-7; "
		      "format/wide=config3:0-63;"
		      "events/ticks=config=0x20,chip=?; events/PKG=split=1,absent=0; events/PKG.per-pkg=1");
	sysfs_put_all(sysfs, "/sys/kernel/tracing/events",
		      "enable=0; sched/enable=0; sched/sched_switch/id=300; sched/sched_wakeup/id=301; "
		      "irq/entry/id=77; ftrace/bprint/format=");
	return sysfs;
}

struct sysfs *sysfs_hybrid(void)
{
	struct sysfs *sysfs = sysfs_new();
	strcpy(sysfs->identity.cpuid, "GenuineIntel-6-97-2");
	sysfs_put_all(sysfs, SYSFS_CPUS, "present=0-7; online=0-7");
	sysfs_put_all(sysfs, SYSFS_PMUS "/cpu_core", "type=4; cpus=0-3;" CORE_FORMATS TOPDOWN MEM_LOADS);
	sysfs_put_all(sysfs, SYSFS_PMUS "/cpu_atom",
		      "type=10; cpus=4-7; events/topdown-retiring=event=0xc2;" CORE_FORMATS MEM_LOADS);
	return sysfs;
}

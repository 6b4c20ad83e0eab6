#include "lab/import/import.h"

#include "backend/fake/fixture/fixture.h"
#include "backend/fake/fixture/write/draft.h"
#include "backend/real/real.h"
#include "lab/check/check.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>

/* A copy of /sys in a folder. It answers only the calls that a survey makes. */
struct copied_tree {
	struct backend backend;
	struct backend *real;
	struct pool *pool;
	const char *sys;
};

static int path_in_copy(struct backend *backend, const char *path, char *whole)
{
	const struct copied_tree *tree = CONTAINER_OF(backend, struct copied_tree, backend);
	const char *below = text_after(path, "/sys/");
	int length = snprintf(whole, PATH_MAX, below ? "%s/%s" : "%s/..%s", tree->sys, below ?: path);
	return length < PATH_MAX ? 0 : -ENAMETOOLONG;
}

static int read_copied_file(struct backend *backend, const char *path, struct buffer *out)
{
	char whole[PATH_MAX];
	struct stat status;
	int rc = path_in_copy(backend, path, whole);
	/* An unpacked archive may contain a pipe or a device, and reading one could block. */
	if (!rc && stat(whole, &status) == 0 && !S_ISREG(status.st_mode))
		rc = -EINVAL;
	return rc ?: files_call(CONTAINER_OF(backend, struct copied_tree, backend)->real, read_file, whole, out);
}

static int list_copied_folder(struct backend *backend, const char *path, struct pool *pool, folder_listing *out)
{
	char whole[PATH_MAX];
	return path_in_copy(backend, path, whole)
		       ?: files_call(CONTAINER_OF(backend, struct copied_tree, backend)->real, list_folder, whole, pool,
				     out);
}

/* The value of the first line of /proc/cpuinfo that has this key, or "". */
static const char *cpuinfo_value(const string_vec *lines, struct pool *pool, const char *key)
{
	vec_each (line, lines) {
		const char *rest = text_after(*line, key);
		if (rest && rest[strspn(rest, " \t")] == ':')
			return text_trim(pool_strdup(pool, strchr(rest, ':') + 1));
	}
	return "";
}

/* An Arm CPU's id is in sysfs. An x86's is in proc/cpuinfo, if that was copied too. */
static int identify_copied_cpu(struct backend *backend, struct cpu cpu, struct cpu_identity *out)
{
	struct pool *pool = CONTAINER_OF(backend, struct copied_tree, backend)->pool;
	struct buffer file = { .pool = pool };
	*out = (struct cpu_identity){ 0 };
	const char *midr = pool_printf(pool, "/sys/devices/system/cpu/cpu%d/regs/identification/midr_el1",
				       cpu_is_any(cpu) ? 0 : cpu.number);
	if (read_copied_file(backend, midr, &file) == 0) {
		snprintf(out->arch, sizeof out->arch, "arm64");
		snprintf(out->cpuid, sizeof out->cpuid, "%s", text_trim(buffer_text(&file)));
		return 0;
	}
	int rc = read_copied_file(backend, "/proc/cpuinfo", &file), family, model, stepping;
	string_vec lines = text_split(pool, buffer_text(&file), '\n');
	if (text_to_int(cpuinfo_value(&lines, pool, "cpu family"), &family) &&
	    text_to_int(cpuinfo_value(&lines, pool, "model"), &model) &&
	    text_to_int(cpuinfo_value(&lines, pool, "stepping"), &stepping))
		snprintf(out->cpuid, sizeof out->cpuid, "%.64s-%d-%X-%X", cpuinfo_value(&lines, pool, "vendor_id"),
			 family, model, stepping);
	return rc;
}

static struct backend *open_tree(struct pool *pool, const char *folder, struct error *err)
{
	static const struct file_ops ops = { .read_file = read_copied_file,
					     .list_folder = list_copied_folder,
					     .identify_cpu = identify_copied_cpu };
	const char *const candidates[] = { pool_printf(pool, "%s/sys", folder), folder };
	struct stat own = { 0 }, copy;
	array_each (sys, candidates) {
		if (stat(pool_printf(pool, "%s/devices/system/cpu", *sys), &copy) < 0)
			continue;
		if (stat("/sys/devices/system/cpu", &own) == 0 && own.st_dev == copy.st_dev &&
		    own.st_ino == copy.st_ino)
			return real_backend_new(pool);
		struct copied_tree *tree =
			pool_make(pool, (struct copied_tree){ { &ops }, real_backend_new(pool), pool, *sys });
		return &tree->backend;
	}
	error_set(err, 0, "%s holds no sysfs tree: it has neither sys/devices/system/cpu nor devices/system/cpu",
		  folder);
	error_hint(err, "give the folder that /sys was copied into, or / for this machine");
	return NULL;
}

/* A CPU's clock counts 1000 msec in a second, so each socket's row shows how many CPUs it has. */
static void write_case(struct pool *pool, struct yaml_writer *yaml, const struct machine_draft *machine,
		       const char *args)
{
	struct socket {
		int id;
		uint64_t n_cpus;
	};
	VEC(struct socket) sockets = { 0 };
	struct map index = { .pool = pool };
	vec_each (cpu, &machine->cpus) {
		int id = cpu->socket < 0 ? -1 : cpu->socket;
		size_t at = map_intern(&index, &id, sizeof id, sockets.n);
		(at < sockets.n ? &sockets.at[at] : vec_add(pool, &sockets, (struct socket){ id, 0 }))->n_cpus++;
	}
	case_open(yaml, "every CPU is counted in its socket", args);
	yaml_open_list(yaml, "expect", YAML_BLOCK);
	vec_each (socket, &sockets) {
		yaml_open_map(yaml, NULL, YAML_FLOW);
		yaml_printf(yaml, "at", "S%d", socket->id);
		yaml_text(yaml, "event", "cpu-clock");
		yaml_u64(yaml, "value", socket->n_cpus * 1000);
		yaml_u64(yaml, "cpus", socket->n_cpus);
		yaml_close(yaml);
	}
	yaml_close(yaml);
	yaml_close(yaml);
	yaml_close(yaml);
}

bool import_tree(const struct import_request *request, const char *folder, struct import_result *result,
		 struct error *err)
{
	struct pool *pool = request->pool;
	struct backend *backend = open_tree(pool, folder, err);
	struct machine_draft machine;
	pmu_drafts pmus = { 0 };
	if (!backend)
		return false;
	if (!survey_machine(pool, backend, &machine, err) ||
	    !survey_pmus(pool, backend, &machine, &pmus, request->notes, err))
		return error_prefix(err, "in %s: ", folder);
	if (machine.offline.n)
		notes_add(request->notes, "guessed: where the offline CPUs (%s) belong, which sysfs does not say",
			  cpuset_text(pool, &machine.offline));

	struct yaml_writer yaml = { .out = &result->fixture };
	result->args = "-a --per-socket -e cpu-clock true";
	result->contents = pool_printf(pool, "%zu online CPU%s and %zu PMU%s, with no counts", machine.cpus.n,
				       machine.cpus.n == 1 ? "" : "s", pmus.n, pmus.n == 1 ? "" : "s");
	yaml_u64(&yaml, "pmulab", 1);
	yaml_text(&yaml, "about", "The CPUs and PMUs of a machine's sysfs. Add counters to make them count.");
	draft_open_machine(&yaml, &machine, YAML_FLOW);
	yaml_close(&yaml);
	draft_write_pmus(&yaml, &pmus);
	write_case(pool, &yaml, &machine, result->args);
	return fixture_parse(pool, "the fixture", result->fixture.data, result->fixture.length, err) ||
	       error_prefix(err, "%s describes a machine that cannot be: ", folder);
}

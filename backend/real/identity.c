/* The CPU's model, spelled as the mapfile of its architecture's vendor tables spells it. */
#include "backend/real/internal.h"

#include <stdio.h>

#if defined(__x86_64__)
#include <cpuid.h>

#define ARCH "x86"

static uint64_t tsc_frequency(struct real *real)
{
	unsigned denominator, numerator, crystal_hz, unused;
	if (__get_cpuid(0x15, &denominator, &numerator, &crystal_hz, &unused) && denominator && numerator && crystal_hz)
		return (uint64_t)crystal_hz * numerator / denominator;
	/* Older Intel CPUs tick at the frequency in their name. */
	int rc;
	const char *info = real_read_text(real, "/proc/cpuinfo", &rc);
	const char *at = info ? strstr(info, " @ ") : NULL;
	return at ? (uint64_t)(strtod(at + 3, NULL) * 1e9 + 0.5) : 0;
}

static int read_model(struct real *real, struct cpu cpu UNUSED, struct cpu_identity *out)
{
	unsigned vendor[3], signature, unused[3];
	__cpuid(0, unused[0], vendor[0], vendor[2], vendor[1]);
	__cpuid(1, signature, unused[0], unused[1], unused[2]);
	unsigned family = signature >> 8 & 0xf, model = signature >> 4 & 0xf;
	if (family >= 6)
		model |= signature >> 12 & 0xf0;
	if (family == 0xf)
		family += signature >> 20 & 0xff;
	snprintf(out->cpuid, sizeof out->cpuid, "%.12s-%u-%X-%X", (const char *)vendor, family, model, signature & 0xf);
	out->tsc_hz = tsc_frequency(real);
	return 0;
}

#elif defined(__aarch64__)
#define ARCH "arm64"

static int read_model(struct real *real, struct cpu cpu, struct cpu_identity *out)
{
	char path[96];
	int rc = 0;
	const char *online = cpu_is_any(cpu) ? real_read_text(real, "/sys/devices/system/cpu/online", &rc) : NULL;
	snprintf(path, sizeof path, "/sys/devices/system/cpu/cpu%ld/regs/identification/midr_el1",
		 online ? strtol(online, NULL, 10) : cpu.number);
	const char *midr = real_read_text(real, path, &rc);
	if (midr)
		snprintf(out->cpuid, sizeof out->cpuid, "%.*s", (int)strcspn(midr, "\n"), midr);
	return rc == -ENOENT ? 0 : rc;
}

#elif defined(__powerpc64__)
#define ARCH "powerpc"

static int read_model(struct real *real UNUSED, struct cpu cpu UNUSED, struct cpu_identity *out)
{
	unsigned long version;
	__asm__("mfpvr %0" : "=r"(version));
	snprintf(out->cpuid, sizeof out->cpuid, "0x%08lx", version);
	return 0;
}

#else

/* Appends `separator` and the first word after `key` in a file of /proc, if it has one. */
static void append_field(struct real *real, const char *path, const char *separator, const char *key,
			 struct cpu_identity *out)
{
	int rc;
	const char *text = real_read_text(real, path, &rc);
	const char *value = text ? strstr(text, key) : NULL;
	if (!value)
		return;
	value += strlen(key);
	value += strspn(value, " \t:");
	size_t used = strlen(out->cpuid);
	snprintf(out->cpuid + used, sizeof out->cpuid - used, "%s%.*s", separator, (int)strcspn(value, " \n"), value);
}

#if defined(__s390x__)
#define ARCH "s390"

static int read_model(struct real *real, struct cpu cpu UNUSED, struct cpu_identity *out)
{
	append_field(real, "/proc/sysinfo", "", "Manufacturer:", out);
	append_field(real, "/proc/sysinfo", ",", "Type:", out);
	append_field(real, "/proc/sysinfo", ",", "Model:", out);
	append_field(real, "/proc/service_levels", ",", "Counter facility: version=", out);
	append_field(real, "/proc/service_levels", ",", "authorization=", out);
	return 0;
}

#else
#if defined(__riscv)
#define ARCH "riscv"
#else
#define ARCH "unknown"
#endif

static int read_model(struct real *real, struct cpu cpu UNUSED, struct cpu_identity *out)
{
	append_field(real, "/proc/cpuinfo", "", "mvendorid", out);
	append_field(real, "/proc/cpuinfo", "-", "marchid", out);
	append_field(real, "/proc/cpuinfo", "-", "mimpid", out);
	return 0;
}

#endif
#endif

int real_identify_cpu(struct backend *backend, struct cpu cpu, struct cpu_identity *out)
{
	*out = (struct cpu_identity){ .arch = ARCH };
	int rc = read_model(real_of(backend), cpu, out);
	const char *chosen = secure_getenv("PERF_CPUID");
	if (chosen)
		snprintf(out->cpuid, sizeof out->cpuid, "%s", chosen);
	return rc;
}

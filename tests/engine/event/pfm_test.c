/* --pfm-events on a stand-in for libpfm4, whose real answers depend on the computer's CPU. */
#include "support/events.h"
#include "support/run.h"

#include <dlfcn.h>
#include <errno.h>

/* Every name has the same encoding. The encoder's argument begins with a pointer to the attr. */
static const char stand_in[] =
	"#include <linux/perf_event.h>\n"
	"struct perf_event_attr encoding;\n"
	"int pfm_initialize(void) { return STARTED; }\n"
	"const char *pfm_strerror(int code) { return \"no support\"; }\n"
	"int pfm_get_os_event_encoding(const char *name, int modes, int os, struct perf_event_attr **attr)\n"
	"{ **attr = encoding; return 0; }\n";

#define BROKEN_BOX SYSFS_PMUS "/uncore_imc_0/type"
#define LACKS(function)                                         \
	sysfs_new, .build = "-DSTARTED=0 -D" function "=other", \
		   .want = function "\n  install it: sudo apt-get install libpfm4"
#define ON_BIG_CORES(config) (UINT64_C(4) << 32 | (config))

/* `want` is the events, or the end of the error. */
static const struct pfm_row {
	const char *name;
	struct sysfs *(*machine)(void);
	struct perf_event_attr encoding;
	const char *want, *unreadable, *cputype;
	const char *build; /* options for the stand-in's compiler */
} rows[] = {
	{ "a raw code keeps all its words",
	  sysfs_server,
	  { .type = PERF_TYPE_RAW, .config = 0x1000001b7, .config1 = 5, .config2 = 6 },
	  "ev=4:1000001b7 c1:5 c2:6 -G" },
	{ "an uncore event is on the box of its type",
	  sysfs_server,
	  { .type = 22, .config = 0x304 },
	  "ev [uncore_imc_2]=22:304" },
	{ "a type that no PMU has is left to the kernel", sysfs_server, { .type = 99, .config = 1 }, "ev=99:1" },
	{ "a hardware event counts on every kind of core",
	  sysfs_hybrid,
	  { .type = PERF_TYPE_HARDWARE, .config = ON_BIG_CORES(1) },
	  "cpu_atom/ev/=0:a00000001 -G | cpu_core/ev/=0:400000001 -G o0" },
	{ "a cache event counts on every kind of core",
	  sysfs_hybrid,
	  { .type = PERF_TYPE_HW_CACHE, .config = ON_BIG_CORES(2) },
	  "cpu_atom/ev/=3:a00000002 -G | cpu_core/ev/=3:400000002 -G o0" },
	{ "a raw code stays on the kind of core that it is for",
	  sysfs_hybrid,
	  { .type = PERF_TYPE_RAW, .config = 1 },
	  "cpu_core/ev/=4:1 -G",
	  .cputype = "atom" },
	{ "a software event needs no PMU",
	  sysfs_server,
	  { .type = PERF_TYPE_SOFTWARE, .config = 3 },
	  "ev=1:3",
	  .unreadable = SYSFS_PMUS },
	{ "a raw code needs only the core PMUs",
	  sysfs_server,
	  { .type = PERF_TYPE_RAW, .config = 1 },
	  "ev=4:1 -G",
	  .unreadable = BROKEN_BOX },
	{ "a raw code needs its core PMU",
	  sysfs_server,
	  { .type = PERF_TYPE_RAW, .config = 1 },
	  "cannot read " SYSFS_PMUS "/cpu/type: Input/output error",
	  .unreadable = SYSFS_PMUS "/cpu/type" },
	{ "the first dynamic type is sought among all PMUs",
	  sysfs_server,
	  { .type = PERF_TYPE_MAX },
	  "cannot read " BROKEN_BOX ": Input/output error",
	  .unreadable = BROKEN_BOX },
	{ "a missing initializer is named", LACKS("pfm_initialize") },
	{ "a missing encoder is named", LACKS("pfm_get_os_event_encoding") },
	{ "a missing source of messages is named", LACKS("pfm_strerror") },
	{ "a library that cannot start", sysfs_new, .build = "-DSTARTED=-1",
	  .want = "libpfm4 cannot start: no support" },
};

/* The loader prefers a library that it already has under the wanted soname. */
static void *load_stand_in(const struct pfm_row *row)
{
	const char *source = test_write(test_folder(), "pfm.c", stand_in);
	struct shell_result built = test_shell("cc -shared -fPIC -Wl,-soname,libpfm.so.4 %s -o '%s.so' '%s'",
					       row->build ?: "-DSTARTED=0", source, source);
	assert_status(built, 0);
	void *library = dlopen(text_concat(test_pool(), source, ".so"), RTLD_NOW);
	struct perf_event_attr *encoding = library ? dlsym(library, "encoding") : NULL;
	if (!encoding)
		fail_with("%s", dlerror());
	*encoding = row->encoding;
	return library;
}

static void resolves_encoding(void **state)
{
	const struct pfm_row *row = *state;
	struct sysfs *sysfs = row->machine();
	struct event_context *context = test_context(sysfs);
	struct event_list list = { .pool = test_pool() };
	struct error err;
	context->cputype = row->cputype;
	if (row->unreadable)
		sysfs_fail(sysfs, row->unreadable, EIO);
	void *library = load_stand_in(row);
	bool ok = events_parse_pfm(context, "ev", &list, &err);
	dlclose(library);
	dlclose(library); /* for pmulab, which never closes it */
	if (ok)
		assert_string_equal(describe_events(&list), row->want);
	else if (!text_ends_with(describe_error(&err), row->want))
		fail_with("%s", describe_error(&err));
}

int main(void)
{
	ADD_TABLE(resolves_encoding, rows);
	return run_added_tests("libpfm4");
}

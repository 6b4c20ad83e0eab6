/* What an -e argument means on a machine: all its events or the whole error, and every note. */
#include "support/events.h"
#include "support/test.h"

#include <errno.h>

#define PMUS "bus/event_source/devices/"
#define FOUR_CPUS "devices/system/cpu/present=0-3; devices/system/cpu/online=0-3"
#define SENSORS                                                                                            \
	"class/hwmon/hwmon0/name=a; class/hwmon/hwmon0/temp1_input=1; class/hwmon/hwmon0/energy1_input=1;" \
	"class/hwmon/hwmon1/name=b; class/hwmon/hwmon1/temp1_input=1"
#define NO_CORE .machine = sysfs_new, .files = PMUS "software/type=1"

#define AT_START(text) ", at column 1 of '" text "'"
#define SEE_LIST "`pmulab list` shows all events; `pmulab tables import SOURCE` installs newer vendor tables"
#define MEANT(name) "\n  did you mean '" name "'? If not, " SEE_LIST
#define BUILT_IN_TERMS                                                                                     \
	"\n  its terms are config, config1, config2, config3, config4, name, period, percore, metric-id, " \
	"cpu, legacy-hardware-config, legacy-cache-config"
#define REGROUPED(first) \
	"the group that begins with " first " was regrouped: its events are on PMUs that cannot count together"
#define NO_BPF "the modifier 'b' is ignored: events are counted without BPF"

struct meaning_row {
	const char *name, *text;
	const char *want;               /* the events, or the error */
	const char *notes;              /* NULL for none */
	struct sysfs *(*machine)(void); /* NULL for the server */
	const char *files;              /* more of them, below /sys */
	const char *unreadable;
	const char *cputype, *pmu_filter;
	bool quiet;
};

static const struct meaning_row term_rows[] = {
	{ "each typed term replaces its bits of an alias", "cpu/whole,event=1,umask=2/",
	  "cpu/whole,event=1,umask=2/=4:f0201 -G", .files = PMUS "cpu/events/whole=config=0xfffff" },
	{ "an alias may give zero to a term that the kernel lacks", "cpu/new/", "cpu/new/=4:7 -G",
	  .files = PMUS "cpu/events/new=event=7,absent=0,missing=0x0" },
	{ "of a term that an alias repeats, the last counts", "cpu/twice/", "cpu/twice/=4:2 -G",
	  .files = PMUS "cpu/events/twice=event=1,event=2" },
	{ "a generic event's number is taken as it is", "cpu/legacy-hardware-config=4/",
	  "cpu/legacy-hardware-config=4/=0:4 -G" },
	{ "a generic event's number joins the bits of earlier terms", "cpu_atom/config=0x10000,legacy-cache-config=2/",
	  "cpu_atom/config=0x10000,legacy-cache-config=2/=3:a00010002 -G", .machine = sysfs_hybrid },
	{ "two events between slashes are each given a pair", "cpu/cycles,branches/",
	  "one pair of slashes names two events, 'cycles' and 'branches'" AT_START(
		  "cpu/cycles,branches/") "\n  give each its own: cpu/cycles/,cpu/branches/" },
	{ "cpu= needs no PMU to be named", "cycles/cpu=1/", "cycles/cpu=1/=0:0 cpus:1 -G", .files = FOUR_CPUS },
	{ "cpu= is not cut down to an uncore PMU's cpumask", "imc_0/wr,cpu=1/", "uncore_imc_0/wr,cpu=1/=20:c04 cpus:1",
	  .files = FOUR_CPUS },
	{ "a tracepoint refuses a term that is not built in", "irq:entry/umask=1/",
	  "this event takes no term 'umask'" AT_START("irq:entry/umask=1/") BUILT_IN_TERMS },
};

static const struct meaning_row shown_name_rows[] = {
	{ "name= is shown inside each kind of core's slashes", "cycles/name=x/",
	  "cpu_atom/x/=0:a00000000 -G | cpu_core/x/=0:400000000 -G o0", .machine = sysfs_hybrid },
	{ "name= stands alone if the kind of core was named", "cpu_atom/r1,name=x/", "x=10:1 -G",
	  .machine = sysfs_hybrid },
	{ "name= stands alone on an uncore PMU", "read/name=x/", "x=31:ff" },
	{ "an uncore alias with terms is followed by its PMU", "read/umask=1/",
	  "read/umask=1/ [uncore_imc_free_running_0]=31:1ff" },
};

static const struct meaning_row modifier_rows[] = {
	{ "an event for the kernel counts in guests too", "cycles:k", "cycles:k=0:0 -u -h" },
	{ "a precise event leaves guests out", "cycles:p", "cycles:p=0:0 -G p1" },
	{ "a group's u leaves guests out", "{cycles:k}:u", "cycles:k=0:0 -h -G g1" },
	{ "a group's p leaves guests out", "{cycles:k}:p", "cycles:k=0:0 -u -h -G p1 g1" },
	{ "h on an event or on its group", "cs:h,{cs}:h", "cs:h=1:3 -u -k | cs=1:3 -u -k g1" },
	{ "H on an event or on its group", "cs:H,{cs}:H", "cs:H=1:3 -G | cs=1:3 -G g1" },
	{ "G leaves the host out unless H is given too", "cycles:G,cycles:GH", "cycles:G=0:0 -H | cycles:GH=0:0" },
	{ "I on an event or on its group", "cs:I,{cs}:I", "cs:I=1:3 -I | cs=1:3 -I g1" },
	{ "P on an event or on its group", "cs:P,{cs}:P", "cs:P=1:3 p3 | cs=1:3 p3 g1" },
	{ "a group's precision adds to its members', up to 3", "{cs:p,cs:ppp}:p", "cs:p=1:3 p2 g1 | cs:ppp=1:3 p3 g1" },
	{ "b on an event gets a note", "cs:b", "cs:b=1:3", NO_BPF },
	{ "b on a group gets a note", "{cs}:b", "cs=1:3 g1", NO_BPF },
	{ "b gets no note in a quiet lookup", "cs:b", "cs:b=1:3", .quiet = true },
};

static const struct meaning_row group_rows[] = {
	{ "X keeps a last member with the one before it", "{cycles,imc_0/wr/,cs:X}",
	  "cycles=0:0 -G | uncore_imc_0/wr/=20:c04 g1 | cs:X=1:3 g1", REGROUPED("cycles") },
	{ "X keeps a middle member with the one before it", "{imc_0/wr/,cs:X,faults}",
	  "uncore_imc_0/wr/=20:c04 g1 | cs:X=1:3 g1 | faults=1:2", REGROUPED("imc_0/wr/") },
	{ "a group's X keeps all its members together", "{imc_0/wr/,cs}:X", "uncore_imc_0/wr/=20:c04 g1 | cs=1:3 g1" },
	{ "X does not hold a name of several PMUs", "{cs,imc_[02]/wr/X,faults}",
	  "cs=1:3 g1 | faults=1:2 g1 o2 | uncore_imc_0/wr/X=20:c04 o1 | uncore_imc_2/wr/X=22:c04 o1", REGROUPED("cs") },
	{ "X holds a name that the filter leaves one PMU", "{cs,imc/wr/X}", "cs=1:3 g1 | uncore_imc_0/wr/X=20:c04 g1",
	  .pmu_filter = "uncore_imc_0" },
	{ "the last top-down code needs slots, and the next does not", "r8700,r8800",
	  "slots=4:400 -G g1 o2 | r8700=4:8700 -G g1 o0 | r8800=4:8800 -G o1" },
	{ "another raw code does not stand in for slots", "{r3c,r8000}",
	  "slots=4:400 -G g1 o2 | r3c=4:3c -G g1 o0 | r8000=4:8000 -G g1 o1" },
	{ "a tracepoint's id is no top-down code", "irq:exit", "irq:exit=2:8000",
	  .files = "kernel/tracing/events/irq/exit/id=32768" },
	{ "a generic event's number is no top-down code",
	  "cpu/legacy-hardware-config=0x8000/,cpu/legacy-cache-config=0x8000/",
	  "cpu/legacy-hardware-config=0x8000/=0:8000 -G | cpu/legacy-cache-config=0x8000/=3:8000 -G" },
};

static const struct meaning_row breakpoint_rows[] = {
	{ "a breakpoint's letters add up", "mem:0x10:wr", "mem:0x10:wr=5:0 c1:10 c2:4 access:3" },
	{ "a breakpoint's length may have several characters", "mem:0x10/0x8:w",
	  "mem:0x10/0x8:w=5:0 c1:10 c2:8 access:2" },
	{ "terms may follow a breakpoint's address", "mem:0x10/name=x/", "x=5:0 c1:10 c2:4 access:3" },
	{ "a last colon leaves a breakpoint's access as it is", "mem:0x10:", "mem:0x10:=5:0 c1:10 c2:4 access:3" },
};

static const struct meaning_row level_rows[] = {
	{ "each sensor of a name has an origin of its own", "cs,temp1,faults",
	  "cs=1:3 | hwmon_a/temp1/=time4 *0.001'C snapshot | hwmon_b/temp1/=time4 *0.001'C snapshot | faults=1:2",
	  .files = SENSORS },
	{ "an energy meter gets a note", "energy1", "energy1=time4 *1e-06J snapshot",
	  "energy1 is the meter's reading, not the energy used during the run", .files = SENSORS },
	{ "an energy meter gets no note in a quiet lookup", "energy1", "energy1=time4 *1e-06J snapshot",
	  .files = SENSORS, .quiet = true },
	{ "a sensor refuses a term that is not built in", "temp1/umask=1/",
	  "this event takes no term 'umask'" AT_START("temp1/umask=1/") BUILT_IN_TERMS, .files = SENSORS },
	{ "a second tool event between the slashes is refused", "tool/num_cpus,smt_on/",
	  "this event takes no term 'smt_on'" AT_START("tool/num_cpus,smt_on/") BUILT_IN_TERMS, .files = FOUR_CPUS },
	{ "a term may come before a tool event", "tool/name=n,num_cpus/", "n=time4 snapshot", .files = FOUR_CPUS },
};

static const struct meaning_row choice_rows[] = {
	{ "a filter keeps all the PMUs that it matches", "wr", "wr [uncore_imc_0]=20:c04 | wr [uncore_imc_2]=22:c04 o0",
	  .pmu_filter = "imc_[02]" },
	{ "a filter may give a PMU's second name", "tsc", "tsc [hv]=40:5", .files = PMUS "hv/events/tsc=config=5",
	  .pmu_filter = "hyper" },
	{ "a filter for one kind of core rules out the other", "r1", "cpu_atom/r1/=10:1 -G", .machine = sysfs_hybrid,
	  .pmu_filter = "cpu_atom" },
	{ "a filter for both kinds of core rules out neither", "r1", "cpu_core/r1/=4:1 -G", .machine = sysfs_hybrid,
	  .pmu_filter = "cpu_*" },
	{ "a filter does not replace --cputype", "r1", "cpu_core/r1/=4:1 -G", .machine = sysfs_hybrid,
	  .cputype = "core", .pmu_filter = "cpu_atom" },
	{ "--cputype is checked even for a software event", "cs", "--cputype: this machine has no core PMU 'atom'",
	  NO_CORE, .cputype = "atom" },
	{ "--cputype cpu is refused on a hybrid", "cs",
	  "--cputype: this machine has no core PMU 'cpu'\n  it has cpu_atom and cpu_core", .machine = sysfs_hybrid,
	  .cputype = "cpu" },
};

static const struct meaning_row missing_core_rows[] = {
	{ "with no core PMU, cpu takes a raw code with 0x", "cpu/r0x1a8/", "cpu/r0x1a8/=4:1a8 -G", NO_CORE },
	{ "with no core PMU, cpu takes a term with no value", "cpu/percore,branches/",
	  "cpu/percore,branches/=0:4 -G percore", NO_CORE },
	{ "with no core PMU, cpu takes no software event", "cpu/cs/",
	  "'cpu/cs/' needs the PMU cpu, which this machine does not have" AT_START(
		  "cpu/cs/") "\n  `pmulab doctor` says why, and `pmulab list` shows what can be counted here",
	  NO_CORE },
	{ "with no core PMU, no other name stands for it", "zzzz/cycles/",
	  "unknown PMU or event 'zzzz'" AT_START("zzzz/cycles/") "\n  " SEE_LIST, NO_CORE },
	{ "a core PMU that cannot be read is not taken to be missing", "cpu/cycles/",
	  "cannot read " SYSFS_PMUS "/cpu_atom/cpus: Input/output error", .machine = sysfs_hybrid,
	  .unreadable = SYSFS_PMUS "/cpu_atom/cpus" },
	{ "a PMU cannot be named while sysfs is masked", "msr/tsc/",
	  "cannot look up 'msr/tsc/': /sys lists no PMUs, so it is masked or not mounted" AT_START(
		  "msr/tsc/") "\n  mount sysfs on /sys, or use a generic name such as cycles, or a raw code",
	  .machine = sysfs_new },
};

static const struct meaning_row unknown_rows[] = {
	{ "the start of an event's second name is not that event", "migra", "unknown event 'migra'\n  " SEE_LIST },
	{ "a cache event has one result", "node-misses-Reference",
	  "unknown event 'node-misses-Reference'\n  " SEE_LIST },
	{ "a name that only begins as a cache event is unknown", "iTLB-stores-of-every-kind",
	  "unknown event 'iTLB-stores-of-every-kind'\n  " SEE_LIST },
	{ "a software event is suggested for a bare name", "task-clok",
	  "unknown event 'task-clok'" MEANT("task-clock") },
	{ "a software event is not suggested for a core PMU", "cpu/task-clok/",
	  "the PMU cpu has no event or term 'task-clok'" AT_START("cpu/task-clok/") "\n  " SEE_LIST },
	{ "a cache event is suggested for a core PMU", "cpu/LLC-lods/",
	  "the PMU cpu has no event or term 'LLC-lods'" AT_START("cpu/LLC-lods/") MEANT("LLC-loads") },
	{ "the first PMU is suggested too", "cpv/r1/", "unknown PMU or event 'cpv'" AT_START("cpv/r1/") MEANT("cpu") },
	{ "only the software PMU has software events", "msr/cpu-migrations/",
	  "the PMU msr has no event or term 'cpu-migrations'" AT_START("msr/cpu-migrations/") "\n  " SEE_LIST },
	{ "the software PMU has no time events", "software/duration_time/",
	  "the PMU software has no event or term 'duration_time'" AT_START("software/duration_time/") "\n  " SEE_LIST },
};

static void means_as_listed(void **state)
{
	const struct meaning_row *row = *state;
	struct sysfs *sysfs = (row->machine ?: sysfs_server)();
	struct event_context *context = test_context(sysfs);
	struct event_list list = { .pool = test_pool() };
	struct error err;
	sysfs_put_all(sysfs, "/sys", row->files ?: "");
	if (row->unreadable)
		sysfs_fail(sysfs, row->unreadable, EIO);
	context->cputype = row->cputype;
	context->quiet = row->quiet;
	if (row->pmu_filter)
		assert_ok(events_filter_pmus(context, row->pmu_filter, &err), &err);
	bool ok = events_parse(context, row->text, &list, &err);
	assert_string_equal(ok ? describe_events(&list) : describe_error(&err), row->want);
	assert_string_equal(sysfs_notes(sysfs), row->notes ?: "");
}

int main(void)
{
	ADD_TABLE(means_as_listed, term_rows);
	ADD_TABLE(means_as_listed, shown_name_rows);
	ADD_TABLE(means_as_listed, modifier_rows);
	ADD_TABLE(means_as_listed, group_rows);
	ADD_TABLE(means_as_listed, breakpoint_rows);
	ADD_TABLE(means_as_listed, level_rows);
	ADD_TABLE(means_as_listed, choice_rows);
	ADD_TABLE(means_as_listed, missing_core_rows);
	ADD_TABLE(means_as_listed, unknown_rows);
	return run_added_tests("event meanings");
}

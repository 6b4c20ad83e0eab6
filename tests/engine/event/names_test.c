#include "support/events.h"
#include "support/test.h"

static struct sysfs *soc(void)
{
	struct sysfs *sysfs = sysfs_new();
	sysfs->identity = (struct cpu_identity){ .arch = "arm64", .cpuid = "0x00000000410fd490" };
	sysfs_put_all(sysfs, SYSFS_PMUS "/acme_ddr0", "type=50; cpumask=0; identifier=v3");
	sysfs_put_all(sysfs, SYSFS_PMUS "/acme_ddr1", "type=51; cpumask=0; identifier=v2");
	sysfs_put_all(sysfs, SYSFS_PMUS "/acme_ddr2", "type=52; cpumask=0");
	return sysfs;
}

/* `want` is as describe_events() writes it. */
static const struct text_row {
	const char *name;
	struct sysfs *(*machine)(void);
	const char *text, *want, *note;
} rows[] = {
	{ "software events", sysfs_new, "cs,faults,dummy,bpf-output,cgroup-switches",
	  "cs=1:3 | faults=1:2 | dummy=1:9 | bpf-output=1:a | cgroup-switches=1:b" },
	{ "the clocks are in msec", sysfs_server, "task-clock,software/config=0/",
	  "task-clock=1:1 *1e-06msec | software/config=0/=1:0 *1e-06msec" },
	{ "the time events", sysfs_new, "duration_time,user_time,system_time",
	  "duration_time=time1 *1ns | user_time=time2 *1ns | system_time=time3 *1ns" },
	{ "hardware events with no PMU", sysfs_new, "cycles,idle-cycles-backend,ref-cycles",
	  "cycles=0:0 -G | idle-cycles-backend=0:8 -G | ref-cycles=0:9 -G" },
	{ "duplicates and blanks", sysfs_new, "cs , cs", "cs=1:3 | cs=1:3" },
	{ "cache events", sysfs_server, "L1-dcache-load-misses,LLC-stores,node-prefetches",
	  "L1-dcache-load-misses=3:10000 -G | LLC-stores=3:102 -G | node-prefetches=3:206 -G" },
	{ "other spellings of caches", sysfs_server, "l1i,d-tlb-miss-write,L2-speculative-read-ops",
	  "l1i=3:1 -G | d-tlb-miss-write=3:10103 -G | L2-speculative-read-ops=3:202 -G" },
	{ "branch-misses is no cache event", sysfs_server, "branch-misses,branches-misses",
	  "branch-misses=0:5 -G | branches-misses=3:10005 -G" },
	{ "raw codes", sysfs_server, "r1a8,rC,cpu/r0x1a8/", "r1a8=4:1a8 -G | rC=4:c -G | cpu/r0x1a8/=4:1a8 -G" },
	{ "an alias that spells a raw code", sysfs_server, "read,imc_free_running/read/",
	  "read [uncore_imc_free_running_0]=31:ff | uncore_imc_free_running_0/read/=31:ff" },
	{ "terms", sysfs_server, "cpu/event=0xa8, umask = 010,edge,cmask=1/",
	  "cpu/event=0xa8, umask = 010,edge,cmask=1/=4:1040aa8 -G" },
	{ "no terms", sysfs_server, "cpu//", "cpu//=4:0 -G" },
	{ "overlapping terms are ORed", sysfs_server, "cpu/event=2,config=0x100/",
	  "cpu/event=2,config=0x100/=4:102 -G" },
	{ "a field in two pieces", sysfs_server, "hv/split=0xab,chip=15,wide=0xffffffffffffffff/",
	  "hv/split=0xab,chip=15,wide=0xffffffffffffffff/=40:a0000000b c2:f0 c3:ffffffffffffffff" },
	{ "config words", sysfs_server, "msr/config1=1,config2=2,config3=3,config4=4,name=x/",
	  "x=9:0 c1:1 c2:2 c3:3 c4:4" },
	{ "a quoted name", sysfs_server, "cpu/name='a.b:c=1,/d',event=1/u", "a.b:c=1,/d=4:1 -k -h -G" },
	{ "terms that set no bit", sysfs_server, "cpu/period=9,metric-id=m,percore=1/",
	  "cpu/period=9,metric-id=m,percore=1/=4:0 -G percore" },
	{ "terms on a generic event", sysfs_new, "cs/name=x/k,cs/config=2/", "x=1:3 -u -h | cs/config=2/=1:2" },
	{ "sysfs before the generic name in a PMU", sysfs_server, "cpu/instructions/,instructions",
	  "cpu/instructions/=4:c0 -G | instructions=0:1 -G" },
	{ "generic names in a PMU", sysfs_server, "cpu/cycles/,cpu/LLC-loads/",
	  "cpu/cycles/=0:0 -G | cpu/LLC-loads/=3:2 -G" },
	{ "an alias in any case", sysfs_server, "TSC,hv/pkg/", "TSC=9:0 | hv/pkg/=40:1 per-pkg" },
	{ "a snapshot", sysfs_server, "msr/event=margin/", "msr/event=margin/=9:7 snapshot" },
	{ "the user's term replaces the alias's", sysfs_server, "cpu/ldlat=4,mem-loads/,mem-loads/config1=8/",
	  "cpu/ldlat=4,mem-loads/=4:1cd c1:4 -G | mem-loads/config1=8/=4:1cd c1:8 -G" },
	{ "a value for a question mark", sysfs_server, "hv/ticks,chip=2/", "hv/ticks,chip=2/=40:20 c2:20" },
	{ "a slash before the PMU", sysfs_server, "/msr/tsc/,/hv/split=1/", "msr/tsc/=9:0 | hv/split=1/=40:1" },
	{ "a generic name in any case", sysfs_server, "llc-loads,CYCLES,cpu/l1-dcache-loads/",
	  "llc-loads=3:2 -G | CYCLES=0:0 -G | cpu/l1-dcache-loads/=3:0 -G" },
	{ "the PMUs software and tool", sysfs_server, "software/cs,name=x/,tool/user_time/",
	  "x=1:3 | tool/user_time/=time2 *1ns" },
	{ "a generic event by its number", sysfs_hybrid,
	  "cpu_atom/legacy-hardware-config=1/,cpu_core/legacy-cache-config=0x10002/",
	  "cpu_atom/legacy-hardware-config=1/=0:a00000001 -G | cpu_core/legacy-cache-config=0x10002/=3:400010002 -G" },
	{ "cpu= adds up", sysfs_hybrid, "cs/cpu=0,cpu=2-3/,cs/cpu=cpu_atom/",
	  "cs/cpu=0,cpu=2-3/=1:3 cpus:0,2-3 | cs/cpu=cpu_atom/=1:3 cpus:4-7" },
	{ "cpu= leaves out the other kind of core", sysfs_hybrid, "cycles/cpu=5/",
	  "cpu_atom/cycles,cpu=5/=0:a00000000 cpus:5 -G" },
	{ "other CPUs make another group", sysfs_hybrid, "{cs/cpu=1/,faults,dummy/cpu=1/}",
	  "cs/cpu=1/=1:3 cpus:1 g1 | dummy/cpu=1/=1:9 cpus:1 g1 o2 | faults=1:2 o1", "regrouped" },
	{ "X keeps an event in its group", sysfs_server, "{imc_0/wr/,cs:X}",
	  "uncore_imc_0/wr/=20:c04 g1 | cs:X=1:3 g1" },
	{ "a PMU's second name", sysfs_server, "hyper/split=1/", "hv/split=1/=40:1" },
	{ "boxes in numeric order", sysfs_server, "imc/rd/",
	  "uncore_imc_0/rd/=20:304 *6.10352e-05MiB | uncore_imc_2/rd/=22:304 o0 *6.10352e-05MiB | "
	  "uncore_imc_10/rd/=30:304 o0 *6.10352e-05MiB" },
	{ "a glob leaves out who lacks the event", sysfs_server, "*imc*/wr/",
	  "uncore_imc_0/wr/=20:c04 | uncore_imc_2/wr/=22:c04 o0 | uncore_imc_10/wr/=30:c04 o0" },
	{ "a bare uncore alias", sysfs_server, "wr",
	  "wr [uncore_imc_0]=20:c04 | wr [uncore_imc_2]=22:c04 o0 | wr [uncore_imc_10]=30:c04 o0" },
	{ "modes", sysfs_new, "cycles:u,cycles:k,cycles:h,cycles:uk,cycles:",
	  "cycles:u=0:0 -k -h -G | cycles:k=0:0 -u -h | cycles:h=0:0 -u -k | cycles:uk=0:0 -h -G | cycles:=0:0 -G" },
	{ "guest and host", sysfs_new, "cycles:G,cs:H,cycles:GH", "cycles:G=0:0 -H | cs:H=1:3 -G | cycles:GH=0:0" },
	{ "a group's modifiers leave guests out too", sysfs_new, "{cycles:k}:u,{cycles:k}:p",
	  "cycles:k=0:0 -h -G g1 | cycles:k=0:0 -u -h -G p1 g2" },
	{ "precision", sysfs_new, "cycles:pp,cycles:P,{cycles:pp}:pp",
	  "cycles:pp=0:0 -G p2 | cycles:P=0:0 p3 | cycles:pp=0:0 -G p3 g1" },
	{ "other modifiers", sysfs_new, "cycles:IDeS", "cycles:IDeS=0:0 -I D e" },
	{ "BPF is noted", sysfs_new, "cs:b", "cs:b=1:3", "without BPF" },
	{ "a retire latency is not the event's count", sysfs_server, "mem-loads:R", "mem-loads:R=1:ffffffff",
	  "needs sampling" },
	{ "groups", sysfs_new, "{cs,cycles},faults,mine{ dummy }:W",
	  "cs=1:3 g1 | cycles=0:0 -G g1 | faults=1:2 | dummy=1:9 g2 W" },
	{ "a group's modes add to a member's", sysfs_new, "{cs:k,faults}:u", "cs:k=1:3 -h g1 | faults=1:2 -k -h g1" },
	{ "only the first counter is pinned", sysfs_new, "{user_time,cs,faults}:De",
	  "user_time=time2 g1 *1ns | cs=1:3 D e g1 | faults=1:2 g1" },
	{ "a group for each box", sysfs_server, "{imc_[02]/wr/,imc_[02]/event=1/}",
	  "uncore_imc_0/wr/=20:c04 g1 | uncore_imc_0/event=1/=20:1 g1 | uncore_imc_2/wr/=22:c04 g2 o0 | "
	  "uncore_imc_2/event=1/=22:1 g2 o1" },
	{ "another PMU's event leaves the group", sysfs_server, "{cycles,imc_0/wr/,tsc}",
	  "cycles=0:0 -G g1 | tsc=9:0 g1 o2 | uncore_imc_0/wr/=20:c04 o1", "regrouped" },
	{ "a software event leaves an uncore group", sysfs_server, "{imc_0/wr/,cs}", "uncore_imc_0/wr/=20:c04 | cs=1:3",
	  "regrouped" },
	{ "a time event leaves it silently", sysfs_server, "{imc_0/wr/,duration_time}",
	  "uncore_imc_0/wr/=20:c04 g1 | duration_time=time1 *1ns" },
	{ "slots leads", sysfs_server, "{topdown-retiring,slots}",
	  "slots=4:400 -G g1 o1 | topdown-retiring=4:8000 -G g1 o0" },
	{ "slots is added", sysfs_server, "{cycles,r8000}",
	  "slots=4:400 -G g1 o2 | cycles=0:0 -G g1 o0 | r8000=4:8000 -G g1 o1" },
	{ "slots alone needs no group", sysfs_server, "slots", "slots=4:400 -G" },
	{ "lone top-down events are gathered", sysfs_server, "cs,topdown-retiring,dummy,slots,topdown-bad-spec",
	  "cs=1:3 | slots=4:400 -G g1 o3 | topdown-retiring=4:8000 -G g1 o1 | topdown-bad-spec=4:8100 -G g1 o4 | "
	  "dummy=1:9 o2" },
	{ "each mode has its own slots", sysfs_server, "r8000:u,r8000:k",
	  "slots=4:400 -k -h -G g1 o2 | r8000:u=4:8000 -k -h -G g1 o0 | slots=4:400 -u -h g2 o3 | r8000:k=4:8000 -u -h "
	  "g2 o1" },
	{ "a top-down event named twice", sysfs_server, "r8000,r8000",
	  "slots=4:400 -G g1 o2 | r8000=4:8000 -G g1 o0 | slots=4:400 -G g2 o3 | r8000=4:8000 -G g2 o1" },
	{ "the same code where there are no slots", sysfs_new, "r8000", "r8000=4:8000 -G" },
	{ "hybrid: a generic event", sysfs_hybrid, "instructions:u",
	  "cpu_atom/instructions:u/=0:a00000001 -k -h -G | cpu_core/instructions:u/=0:400000001 -k -h -G o0" },
	{ "hybrid: a name of the user's own", sysfs_hybrid, "cycles/name=x/,cpu_core/r2,name=y/",
	  "cpu_atom/x/=0:a00000000 -G | cpu_core/x/=0:400000000 -G o0 | y=4:2 -G o1" },
	{ "hybrid: a raw code", sysfs_hybrid, "r1a", "cpu_core/r1a/=4:1a -G" },
	{ "hybrid: one PMU", sysfs_hybrid, "cpu_core/LLC-loads/k", "cpu_core/LLC-loads/k=3:400000002 -u -h" },
	{ "hybrid: terms on an alias", sysfs_hybrid, "mem-loads/ldlat=4/k",
	  "cpu_atom/mem-loads,ldlat=4/k=10:1cd c1:4 -u -h | cpu_core/mem-loads,ldlat=4/k=4:1cd c1:4 -u -h o0" },
	{ "hybrid: a group for each PMU", sysfs_hybrid, "{cpu_*/r1/,cpu_*/r2/}:W",
	  "cpu_atom/r1/=10:1 -G g1 W | cpu_atom/r2/=10:2 -G g1 W | cpu_core/r1/=4:1 -G g2 W o0 | cpu_core/r2/=4:2 -G "
	  "g2 W o1" },
	{ "hybrid: two PMUs in a group", sysfs_hybrid, "{cpu_core/r1/,cpu_atom/r2/}",
	  "cpu_atom/r2/=10:2 -G o1 | cpu_core/r1/=4:1 -G o0", "regrouped" },
	{ "hybrid: only the big cores need slots", sysfs_hybrid, "topdown-retiring",
	  "cpu_atom/topdown-retiring/=10:c2 -G | cpu_core/slots/=4:400 -G g1 | cpu_core/topdown-retiring/=4:8000 -G g1 "
	  "o0" },
	{ "a tracepoint", sysfs_server, "irq:entry:k,irq:entry/name=x/", "irq:entry:k=2:4d -u -h | x=2:4d" },
	{ "tracepoints by glob", sysfs_server, "*:*,cs",
	  "irq:entry=2:4d | sched:sched_switch=2:12c | sched:sched_wakeup=2:12d | cs=1:3" },
	{ "a breakpoint", sysfs_new, "mem:4096,mem:0x10:u",
	  "mem:4096=5:0 c1:1000 c2:4 access:3 | mem:0x10:u=5:0 c1:10 c2:4 access:3 -k -h" },
	{ "a breakpoint's length and access", sysfs_new, "mem:0x10/2:w:k,mem:0x10/8:x/name=a/,mem:1:r",
	  "mem:0x10/2:w:k=5:0 c1:10 c2:2 access:2 -u -h | a=5:0 c1:10 c2:8 access:4 | mem:1:r=5:0 c1:1 c2:4 access:1" },
	{ "a vendor's event", sysfs_server, "mem_load_retired.l3_miss:u",
	  "mem_load_retired.l3_miss:u=4:20d1 -k -h -G" },
	{ "a vendor's event with more terms", sysfs_server, "cpu/MEM_LOAD_RETIRED.L3_MISS,umask=1,inv/",
	  "cpu/MEM_LOAD_RETIRED.L3_MISS,umask=1,inv/=4:8001d1 -G" },
	{ "a vendor's event on each box", sysfs_server, "unc_m_cas_count.wr",
	  "unc_m_cas_count.wr [uncore_imc_0]=20:c04 per-pkg | unc_m_cas_count.wr [uncore_imc_2]=22:c04 o0 per-pkg | "
	  "unc_m_cas_count.wr [uncore_imc_10]=30:c04 o0 per-pkg" },
	{ "a vendor's event on one box", sysfs_server, "imc_2/unc_m_cas_count.wr/",
	  "uncore_imc_2/unc_m_cas_count.wr/=22:c04 per-pkg" },
	{ "hybrid: a vendor's event", sysfs_hybrid, "branch.clears",
	  "cpu_atom/branch.clears/=10:1e6 -G | cpu_core/branch.clears/=4:160 -G o0" },
	{ "a system PMU by its identifier", soc, "ddr.reads", "ddr.reads [acme_ddr1]=51:2a" },
};

static void resolves_as_listed(void **state)
{
	const struct text_row *row = *state;
	struct sysfs *sysfs = row->machine();
	struct event_list list = { .pool = test_pool() };
	struct error err;
	assert_ok(events_parse(test_context(sysfs), row->text, &list, &err), &err);
	assert_string_equal(describe_events(&list), row->want);
	if (row->note)
		assert_contains(sysfs_notes(sysfs), row->note);
	else
		assert_string_equal(sysfs_notes(sysfs), "");

	/* Whichever read fails, no default takes its place. */
	for (size_t read = 1; read <= sysfs->n_reads; read++) {
		struct sysfs *failing = row->machine();
		list = (struct event_list){ .pool = test_pool() };
		failing->fail_at = read;
		assert_false(events_parse(test_context(failing), row->text, &list, &err));
		assert_contains(describe_error(&err), "Input/output error");
		assert_false(err.usage);
		assert_int_equal(list.events.n, 0);
	}
}

int main(void)
{
	ADD_TABLE(resolves_as_listed, rows);
	return run_added_tests("event names");
}

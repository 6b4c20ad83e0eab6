#include "tool/doctor/doctor.h"

#include "tool/doctor/count_loop.h"

#include <inttypes.h>
#include <math.h>

/* In percent. A scaled count is an estimate, and in a virtual machine each rotation costs several traps.
 * The kernel stops its two clocks at different points of a context switch. */
enum { TOLERANCE = 1, CLOCK_TOLERANCE = 5, SCALED_TOLERANCE = 10 };
enum { FEWEST_COPIES = 8, MOST_COPIES = 32, CPUS_COMPARED = 4 };

enum result { PASS, FAIL, SKIPPED, N_RESULTS };

static const struct known_answer {
	const char *name, *event;
	enum loop_kind loop;
	uint64_t count;
} page_faults = { "page faults", "page-faults:u", PAGE_FAULT_LOOP, LOOP_PAGE_FAULTS },
  task_clock = { "task-clock, in ns", "task-clock:u", CPU_TIME_LOOP, LOOP_CPU_TIME_NS },
  instructions = { "instructions", "instructions:u", INSTRUCTION_LOOP, LOOP_INSTRUCTIONS },
  branches = { "branches", "branches:u", INSTRUCTION_LOOP, LOOP_BRANCHES };

struct verifier {
	struct pool *pool;
	struct event_context *context;
	struct loop_runner *runner;
	struct buffer *out;
	struct error *err;
	unsigned n_results[N_RESULTS];
	const char *last_reason;
	unsigned copies; /* the most that any kind of core needed to be multiplexed */
};

struct check {
	const char *name;
	struct loop_job job;
	uint64_t expected;
	struct loop_counts got;
	const char *excuse; /* for a count that is too high, if the PMU need not be at fault */
};

static struct check check_of(struct verifier *verifier, const struct known_answer *answer, cpuset cpus, const char *how)
{
	return (struct check){ text_concat(verifier->pool, answer->name, how, ""),
			       { answer->event, answer->loop, cpus, .laps = 1, .copies = 1 },
			       answer->count };
}

static bool run_check(struct verifier *verifier, struct check *check)
{
	if (check->job.loop != INSTRUCTION_LOOP || verifier->runner->has_instruction_loop)
		return count_loop(verifier->pool, verifier->context, verifier->runner, &check->job, &check->got,
				  verifier->err);
	check->got.refusal = "the loop is written only for x86-64 and arm64";
	return true;
}

static bool has_count(const struct check *check)
{
	return !check->got.refusal && !check->got.fault;
}

static void put_line(struct verifier *verifier, enum result result, const struct check *check, const char *figures,
		     const char *reason)
{
	static const char *const words[] = { [PASS] = "pass", [FAIL] = "fail", [SKIPPED] = "skipped" };
	verifier->n_results[result]++;
	buffer_printf(verifier->out, "%-7s %10" PRIu64 " %-20s ", words[result], check->expected, figures);
	text_put_line(verifier->out, check->name);
	if (reason) {
		buffer_put(verifier->out, "          ");
		text_put_line(verifier->out, text_same(reason, verifier->last_reason) ? "for the same reason" : reason);
	}
	verifier->last_reason = reason;
}

static double percent_off(uint64_t counted, uint64_t expected)
{
	return 100 * ((double)counted - (double)expected) / (double)(expected ?: 1);
}

/* Of several rows, the one furthest from the truth is judged. */
static void judge(struct verifier *verifier, const struct check *check)
{
	const struct loop_counts *got = &check->got;
	if (!has_count(check)) {
		put_line(verifier, got->refusal ? SKIPPED : FAIL, check, "         -", got->refusal ?: got->fault);
		return;
	}
	bool lowest_is_worse = -percent_off(got->lowest, check->expected) > percent_off(got->highest, check->expected);
	uint64_t counted = lowest_is_worse ? got->lowest : got->highest;
	double off = percent_off(counted, check->expected);
	int tolerance = got->was_scaled                    ? SCALED_TOLERANCE
			: check->job.loop == CPU_TIME_LOOP ? CLOCK_TOLERANCE
							   : TOLERANCE;
	const char *figures =
		pool_printf(verifier->pool, "%10" PRIu64 " %+7.2f%%", counted, fabs(off) < 0.005 ? 0 : off);
	if (fabs(off) <= tolerance)
		put_line(verifier, PASS, check, figures, NULL);
	else if (off > 0 && check->excuse)
		put_line(verifier, SKIPPED, check, figures, check->excuse);
	else
		put_line(verifier, FAIL, check, figures, NULL);
}

static bool run_and_judge(struct verifier *verifier, struct check check)
{
	if (!run_check(verifier, &check))
		return false;
	/* task-clock goes on while a hypervisor or an interrupt has the CPU, and the thread's CPU time may not. */
	if (check.job.loop == CPU_TIME_LOOP && check.got.highest <= check.got.elapsed_ns)
		check.excuse = "the host or interrupts may have taken the rest; try again when the machine is idle";
	judge(verifier, &check);
	return true;
}

/* Adds copies of the event until they no longer fit on the PMU. */
static bool verify_multiplexed(struct verifier *verifier, struct check check)
{
	check.job.laps = 2;
	check.expected *= 2;
	for (check.job.copies = FEWEST_COPIES;; check.job.copies *= 2) {
		if (!run_check(verifier, &check))
			return false;
		if (!has_count(&check) || check.got.was_scaled)
			break;
		if (check.job.copies == MOST_COPIES) {
			check.got.refusal =
				pool_printf(verifier->pool, "all of %d events fit on this PMU", MOST_COPIES);
			break;
		}
	}
	if (has_count(&check) && check.job.copies > verifier->copies)
		verifier->copies = check.job.copies;
	judge(verifier, &check);
	return true;
}

/* `on` is " on cpu_atom", or "" unless the machine is a hybrid. */
static bool verify_kind_of_core(struct verifier *verifier, cpuset cpu, const char *on)
{
	const char *multiplexed = pool_printf(verifier->pool, "%s, multiplexed", on);
	struct check whole = check_of(verifier, &instructions, cpu,
				      pool_printf(verifier->pool, " of all tasks on CPU %d", cpu.at->number));
	whole.job.view = WHOLE_CPUS;
	whole.excuse = "other programs may have run on that CPU; try again when the machine is idle";
	return run_and_judge(verifier, check_of(verifier, &instructions, cpu, on)) &&
	       verify_multiplexed(verifier, check_of(verifier, &instructions, cpu, multiplexed)) &&
	       run_and_judge(verifier, check_of(verifier, &branches, cpu, on)) &&
	       verify_multiplexed(verifier, check_of(verifier, &branches, cpu, multiplexed)) &&
	       run_and_judge(verifier, whole);
}

static bool verify_moving(struct verifier *verifier, cpuset one_of_each_kind)
{
	struct check check = check_of(verifier, &instructions, one_of_each_kind, " on each kind of core in turn");
	check.job.view = OWN_THREAD_BY_KIND;
	check.job.copies = verifier->copies ?: 1;
	check.job.laps = 2;
	check.expected *= 2;
	return run_and_judge(verifier, check);
}

/* Adds the CPU that it uses for each kind of core to *visited. */
static bool verify_cores(struct verifier *verifier, cpuset *visited)
{
	const cpuset *allowed = &verifier->runner->cpus;
	const pmu_list *cores;
	if (!pmu_cores(verifier->context->machine, &cores, verifier->err))
		return false;
	if (cores->n < 2)
		return verify_kind_of_core(verifier, (cpuset){ allowed->at, 1 }, "");
	vec_each (core, cores) {
		const char *on = pool_printf(verifier->pool, " on %s", (*core)->name);
		cpuset cpus = cpuset_intersect(verifier->pool, allowed, &(*core)->cpus);
		if (!cpus.n) {
			put_line(verifier, SKIPPED, (struct check[]){ check_of(verifier, &instructions, cpus, on) },
				 "         -", "this process may run on none of its CPUs");
			continue;
		}
		cpuset_add(verifier->pool, visited, cpus.at[0]);
		if (!verify_kind_of_core(verifier, (cpuset){ cpus.at, 1 }, on))
			return false;
	}
	return visited->n < cores->n || verify_moving(verifier, *visited);
}

/* Here the expected value is what the counter that follows the thread has counted. */
static bool verify_sum_of_cpus(struct verifier *verifier, const struct known_answer *answer, cpuset cpus)
{
	const char *how =
		pool_printf(verifier->pool, " per CPU (%s) against the total", cpuset_text(verifier->pool, &cpus));
	struct check check = check_of(verifier, answer, cpus, how);
	check.job.view = OWN_THREAD_BY_CPU;
	if (!run_check(verifier, &check))
		return false;
	check.expected = has_count(&check) ? check.got.highest : check.expected * cpus.n;
	check.got.lowest = check.got.highest = check.got.sum_of_cpus;
	if (check.got.was_scaled)
		check.got.refusal = "something else holds counters, so these were multiplexed";
	else if (has_count(&check) && !check.expected)
		check.got.fault = "the total is 0";
	judge(verifier, &check);
	return true;
}

bool doctor_verify(struct event_context *context, struct loop_runner *runner, struct buffer *out, bool *failed,
		   struct error *err)
{
	struct verifier verifier = { context->machine->pool, context, runner, out, err };
	cpuset first = { runner->cpus.at, 1 }, visited = { 0 };
	buffer_printf(out, "%-7s %10s %10s %8s  %s\n", "result", "expected", "counted", "off by", "check");
	if (!run_and_judge(&verifier, check_of(&verifier, &page_faults, first, "")) ||
	    !run_and_judge(&verifier, check_of(&verifier, &task_clock, first, "")) ||
	    !verify_cores(&verifier, &visited))
		return false;
	for (size_t i = runner->cpus.n; i-- > 0 && visited.n < CPUS_COMPARED;)
		cpuset_add(verifier.pool, &visited, runner->cpus.at[i]);
	if (!verify_sum_of_cpus(&verifier, &page_faults, visited) ||
	    !verify_sum_of_cpus(&verifier, &instructions, visited))
		return false;
	buffer_printf(out, "\n%u passed, %u failed, %u skipped\n", verifier.n_results[PASS], verifier.n_results[FAIL],
		      verifier.n_results[SKIPPED]);
	*failed = verifier.n_results[FAIL];
	return true;
}

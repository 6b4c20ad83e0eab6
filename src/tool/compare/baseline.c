#include "tool/compare/baseline.h"

#include "base/suggest.h"
#include "engine/machine/pmu.h"

bool machine_identify(struct machine *machine, struct machine_identity *identity, struct error *err)
{
	struct pool *pool = machine->pool;
	struct cpu_identity cpu = { 0 };
	const pmu_list *pmus;
	char *kernel;
	int rc = files_call(machine->backend, identify_cpu, ANY_CPU, &cpu);
	if (rc < 0)
		return error_set(err, -rc, "cannot identify the CPU");
	if (!pmu_all(machine, &pmus, err) ||
	    !machine_read_optional(machine, &kernel, err, "/proc/sys/kernel/osrelease"))
		return false;
	*identity = (struct machine_identity){ pool_strdup(pool, cpu.arch), pool_strdup(pool, cpu.cpuid),
					       pool_strdup(pool, kernel ?: "") };
	vec_each (pmu, pmus)
		vec_add(pool, &identity->pmus, (*pmu)->name);
	return true;
}

struct baseline baseline_of(struct pool *pool, const struct comparison *comparison, struct machine_identity machine,
			    struct counter_choice choice)
{
	struct baseline baseline = { .machine = machine, .choice = choice };
	for (size_t i = 0; i < comparison->commands.n; i++) {
		const struct compared_command *command = &comparison->commands.at[i];
		if (command->stored)
			continue;
		struct stored_command stored = { command->name, command->line, command->through_shell };
		vec_each (quantity, &comparison->quantities)
			vec_add(pool, &stored.quantities,
				(struct stored_quantity){ quantity->name, quantity->unit, quantity->of_command[i] });
		vec_add(pool, &baseline.commands, stored);
	}
	return baseline;
}

static const struct stored_command *command_named(const struct baseline *baseline, const char *name)
{
	return vec_find(command, &baseline->commands, text_equal(command->name, name));
}

bool baseline_find(const struct baseline *baseline, const char *name, const struct stored_command **command,
		   struct error *err)
{
	*command = command_named(baseline, name);
	if (*command)
		return true;
	struct suggestion suggestion = { .typed = name };
	vec_each (other, &baseline->commands)
		suggestion_offer(&suggestion, other->name);
	error_set(err, 0, "%s has no command named '%s'", baseline->path, name);
	return error_hint(err, "it has '%s'%s; --name gives a command the name of a stored one",
			  suggestion.nearest ?: baseline->commands.at[0].name,
			  baseline->commands.n > 1 ? " among others" : "");
}

struct counter_choice baseline_complete_choice(const struct baseline *baseline, struct counter_choice given)
{
	given.exact |= baseline->choice.exact;
	given.regions |= baseline->choice.regions;
	if (given.events.n)
		return given;
	given.events = baseline->choice.events;
	if (!given.metrics.n)
		given.metrics = baseline->choice.metrics;
	return given;
}

static bool same_texts(const string_vec *a, const string_vec *b)
{
	for (size_t i = 0; i < a->n && i < b->n; i++)
		if (!text_equal(a->at[i], b->at[i]))
			return false;
	return a->n == b->n;
}

static bool same_cpu(const struct machine_identity *a, const struct machine_identity *b)
{
	return text_equal(a->arch, b->arch) && text_equal(a->cpu, b->cpu);
}

void baseline_keep_others(struct pool *pool, struct baseline *baseline, const struct baseline *old, struct notes *notes)
{
	/* The file names one machine and one set of events, which must be true of every command in it. */
	bool alike = same_cpu(&baseline->machine, &old->machine) && baseline->choice.regions == old->choice.regions &&
		     same_texts(&baseline->choice.events, &old->choice.events) &&
		     same_texts(&baseline->choice.metrics, &old->choice.metrics);
	struct baseline merged = *baseline;
	merged.commands = (__typeof__(merged.commands)){ 0 };
	vec_each (command, &old->commands) {
		const struct stored_command *renewed = command_named(baseline, command->name);
		if (renewed || alike)
			vec_add(pool, &merged.commands, *(renewed ?: command));
		else
			notes_add(notes, "'%s' is dropped from %s: it was counted with other events or on another CPU",
				  command->name, old->path);
	}
	*baseline = merged;
}

static const char *first_missing(const string_vec *wanted, const string_vec *present)
{
	const char **name = vec_find(own, wanted, !vec_any(other, present, text_equal(*own, *other)));
	return name ? *name : NULL;
}

void baseline_check_machine(const struct baseline *baseline, const struct machine_identity *here, struct notes *notes)
{
	const struct machine_identity *there = &baseline->machine;
	const char *gone = first_missing(&there->pmus, &here->pmus), *added = first_missing(&here->pmus, &there->pmus);
	if (!same_cpu(there, here))
		notes_add(
			notes,
			"warning: the baseline %s is from another kind of machine: its CPU is %s %s, and this is %s %s",
			baseline->path, there->arch, there->cpu, here->arch, here->cpu);
	else if (gone || added)
		notes_add(notes, "warning: the baseline %s is from another kind of machine: only %s has the PMU %s",
			  baseline->path, gone ? "that one" : "this one", gone ?: added);
	if (!text_equal(there->kernel, here->kernel))
		notes_add(notes, "warning: the baseline %s is from a machine with the kernel '%s', and this is '%s'",
			  baseline->path, there->kernel, here->kernel);
}

#include "engine/event/select/metrics.h"

#include "engine/machine/topology.h"
#include "engine/metric/compile.h"

/* Intel's event list for Skylake-X calls these UNC_IIO_DATA_REQ_OF_CPU and UNC_IIO_DATA_REQ_BY_CPU, with the umasks
 * MEM_READ and MEM_WRITE. It says that each count is a request for four bytes. */
static const struct direction {
	const char *metric, *event, *terms;
} directions[] = {
	{ "Inbound Read(MB)", "inbound_read", "event=0x83,umask=0x04" },
	{ "Inbound Write(MB)", "inbound_write", "event=0x83,umask=0x01" },
	{ "Outbound Read(MB)", "outbound_read", "event=0xc0,umask=0x04" },
	{ "Outbound Write(MB)", "outbound_write", "event=0xc0,umask=0x01" },
};

/* That list gives the four parts of a stack the PortMask 1, 2, 4 and 8, and each of them the FCMask 7. */
#define ALL_PARTS "ch_mask=0xf,fc_mask=0x7"
#define MEGABYTES_PER_COUNT (4.0 / (1024 * 1024))

struct found_port {
	const struct pmu *stack;
	size_t die; /* counted across the sockets, as the kernel names its files */
	struct root_port port;
	bool chosen;
};

typedef VEC(struct found_port) found_ports;
typedef VEC(struct location) locations;

/* "0:3A" becomes "0000:3a". NULL if the text is not a domain and a bus. */
static const char *label_of(struct pool *pool, const char *text)
{
	string_vec parts = text_split(pool, text, ':');
	uint64_t domain, bus;
	if (parts.n != 2 || !text_to_u64(parts.at[0], 16, &domain) || !text_to_u64(parts.at[1], 16, &bus) ||
	    domain > UINT32_MAX || bus > UINT8_MAX)
		return NULL;
	return pool_printf(pool, "%04x:%02x", (unsigned)domain, (unsigned)bus);
}

static int compare_dies(const void *a, const void *b)
{
	const struct location *left = a, *right = b;
	return COMPARE(left->socket, right->socket) ?: COMPARE(left->die, right->die);
}

/* The stack's cpumask has one CPU of each die, and its file dieN has the port's address on the Nth. */
static bool add_ports_of(struct machine *machine, const struct pmu *stack, found_ports *ports, struct error *err)
{
	locations dies = { 0 };
	vec_each (cpu, &stack->cpus)
		if (!topology_locate(machine, *cpu, LEVEL_DIE, 0, vec_add(machine->pool, &dies, (struct location){ 0 }),
				     err))
			return false;
	vec_sort(&dies, compare_dies);

	/* Where a whole die is offline, there are more files than CPUs, and they cannot be paired. */
	char *text;
	if (!pmu_read(machine, stack, pool_printf(machine->pool, "die%zu", dies.n), &text, err))
		return false;
	if (text) {
		error_set(err, 0, "cannot tell the root ports of %s apart: a die has no online CPU", stack->name);
		return error_hint(err, "bring one CPU of each socket online");
	}
	for (size_t die = 0; die < dies.n; die++) {
		if (!pmu_read(machine, stack, pool_printf(machine->pool, "die%zu", die), &text, err))
			return false;
		if (!text)
			continue;
		const char *label = label_of(machine->pool, text);
		if (!label)
			return error_set(err, 0, "%s/die%zu holds '%s', which is not a PCI domain and bus", stack->name,
					 die, text);
		vec_add(machine->pool, ports,
			(struct found_port){ stack, die, .port = { .label = label, .die = dies.at[die] } });
	}
	return true;
}

static bool find_ports(struct machine *machine, found_ports *ports, struct error *err)
{
	pmu_list stacks = { 0 };
	if (!pmu_matching(machine, "uncore_iio", machine->pool, &stacks, err))
		return false;
	vec_each (stack, &stacks)
		if (!add_ports_of(machine, *stack, ports, err))
			return false;
	if (ports->n)
		return true;
	error_usage(err, "--iostat cannot be counted here: this machine lacks %s",
		    stacks.n ? "the files uncore_iio_N/dieM, which name the root ports" : "the PMUs uncore_iio_N");
	return error_hint(err, "they come with Intel's servers from Skylake on, and Linux 5.9 or later");
}

bool iostat_list(struct machine *machine, struct buffer *out, struct error *err)
{
	found_ports ports = { 0 };
	if (!find_ports(machine, &ports, err))
		return false;
	vec_each (found, &ports)
		buffer_printf(out, "S%zu-%s<%s>\n", found->die, found->stack->name, found->port.label);
	return true;
}

/* Appends the ports of that address to *chosen, unless they are there. */
static bool choose_port(struct pool *pool, found_ports *ports, const char *text, found_ports *chosen, struct error *err)
{
	const char *label = label_of(pool, text);
	bool exists = false;
	vec_each (found, ports) {
		if (!text_same(found->port.label, label))
			continue;
		if (!found->chosen)
			vec_add(pool, chosen, *found);
		exists = found->chosen = true;
	}
	if (exists)
		return true;
	if (label)
		error_usage(err, "this machine has no root port %s", label);
	else
		error_usage(err, "'%s' is not a root port: write its PCI domain and bus, such as 0000:3a", text);
	return error_option_hint(err, "--iostat=list shows the ports");
}

static bool add_port(struct event_context *context, const struct found_port *found, struct event_list *list,
		     struct error *err)
{
	size_t first = list->events.n;
	array_each (direction, directions) {
		const char *text =
			pool_printf(list->pool, "%s/%s," ALL_PARTS "/", found->stack->name, direction->terms);
		struct origin origin = { list->n_origins };
		if (!events_parse_as(context, text, (struct event_choice){ .display_name = direction->event }, list,
				     err))
			return false;
		vec_last(&list->events)->port = &found->port;
		vec_last(&list->events)->optional = true;

		struct metric *metric =
			metric_of_one_event(list->pool, direction->metric, direction->event, MEGABYTES_PER_COUNT);
		vec_add(list->pool, &list->metrics,
			(struct metric_use){ metric, pool_copy(list->pool, &origin, 1, sizeof origin) });
	}
	events_group(list, first, true);
	return true;
}

bool iostat_select(struct event_context *context, const char *ports, struct event_list *list, struct error *err)
{
	struct pool *pool = context->machine->pool;
	found_ports all = { 0 }, chosen = { 0 };
	if (!find_ports(context->machine, &all, err))
		return false;
	string_vec names = text_items(pool, ports, ',');
	vec_each (name, &names)
		if (!choose_port(pool, &all, *name, &chosen, err))
			return false;
	if (!chosen.n)
		chosen = all;
	vec_each (found, &chosen) {
		found->port.turn = (int)(found - chosen.at);
		if (!add_port(context, found, list, err))
			return false;
	}
	return true;
}

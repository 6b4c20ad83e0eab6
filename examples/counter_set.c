/* A counter set on the calling thread, which gives the numbers to the program.
 *
 *   cc counter_set.c -o counter_set $(pkg-config --cflags --libs pmulab)
 *   ./counter_set task-clock,page-faults
 *   PMULAB_FIXTURE=skylake-x ./counter_set cycles,instructions */
#include <pmulab.h>
#include <stdio.h>

/* On a fixture, time passes only when it is told to. */
static void work(pmulab_machine *machine)
{
	if (pmulab_machine_advance(machine, 1000000) < 0)
		for (volatile int i = 0; i < 1000000; i = i + 1)
			continue;
}

static int measure(pmulab_machine *machine, const char *events, pmulab_rows **rows, pmulab_error **error)
{
	pmulab_set *set = NULL;
	pmulab_snapshot *before = NULL, *after = NULL;
	int rc = pmulab_set_open(machine, events, NULL, PMULAB_THIS_THREAD, NULL, &set, error);
	if (rc == 0)
		rc = pmulab_snapshot_take(set, &before, error);
	if (rc == 0) {
		work(machine);
		rc = pmulab_snapshot_take(set, &after, error);
	}
	if (rc == 0)
		rc = pmulab_rows_between(before, after, NULL, 0, rows, error);
	pmulab_set_close(set);
	return rc;
}

int main(int argc, char **argv)
{
	pmulab_machine *machine = NULL;
	pmulab_rows *rows = NULL;
	pmulab_error *error = NULL;
	int rc = pmulab_machine_open(NULL, &machine, &error);
	if (rc == 0)
		rc = measure(machine, argc > 1 ? argv[1] : NULL, &rows, &error);
	if (rc < 0)
		fprintf(stderr, "%s\n%s\n", pmulab_error_message(error), pmulab_error_hint(error));

	for (size_t i = 0; pmulab_rows_get(rows, i); i++) {
		const pmulab_row *row = pmulab_rows_get(rows, i);
		printf("%s: %.2f %s\n", pmulab_row_name(row), pmulab_row_value(row), pmulab_row_unit(row));
	}
	for (size_t i = 0; pmulab_rows_note(rows, i); i++)
		fprintf(stderr, "%s\n", pmulab_rows_note(rows, i));
	pmulab_error_free(error);
	pmulab_machine_close(machine);
	return rc < 0;
}

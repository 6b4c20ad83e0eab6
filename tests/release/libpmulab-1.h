/* The interface of libpmulab.so.1 as it was first released. Never change this file.
 *
 * It compiles only while pmulab.h agrees with it. symbols_test.c also looks for each function in the libraries. */
#include "pmulab.h"

/* NOLINTBEGIN(readability-redundant-declaration) */
int pmulab_region_begin(const char *name);
int pmulab_region_end(const char *name);
int pmulab_fixture_advance(uint64_t ns);
const char *pmulab_error_message(const pmulab_error *error);
const char *pmulab_error_hint(const pmulab_error *error);
void pmulab_error_free(pmulab_error *error);
int pmulab_machine_open(const char *fixture, pmulab_machine **machine, pmulab_error **error);
int pmulab_machine_advance(pmulab_machine *machine, uint64_t ns);
void pmulab_machine_close(pmulab_machine *machine);
int pmulab_set_open(pmulab_machine *machine, const char *events, const char *metrics, enum pmulab_target target,
		    const char *which, pmulab_set **set, pmulab_error **error);
void pmulab_set_close(pmulab_set *set);
int pmulab_snapshot_take(pmulab_set *set, pmulab_snapshot **snapshot, pmulab_error **error);
void pmulab_snapshot_free(pmulab_snapshot *snapshot);
int pmulab_rows_between(const pmulab_snapshot *from, const pmulab_snapshot *to, const char *aggregation, unsigned flags,
			pmulab_rows **rows, pmulab_error **error);
const pmulab_row *pmulab_rows_get(const pmulab_rows *rows, size_t index);
const char *pmulab_rows_note(const pmulab_rows *rows, size_t index);
uint64_t pmulab_rows_elapsed_ns(const pmulab_rows *rows);
void pmulab_rows_free(pmulab_rows *rows);
int pmulab_row_is_metric(const pmulab_row *row);
const char *pmulab_row_name(const pmulab_row *row);
const char *pmulab_row_unit(const pmulab_row *row);
const char *pmulab_row_label(const pmulab_row *row);
const char *pmulab_row_cgroup(const pmulab_row *row);
enum pmulab_state pmulab_row_state(const pmulab_row *row);
double pmulab_row_value(const pmulab_row *row);
int pmulab_row_count(const pmulab_row *row, uint64_t *count);
double pmulab_row_running(const pmulab_row *row);
/* NOLINTEND(readability-redundant-declaration) */

_Static_assert(PMULAB_THIS_THREAD == 0 && PMULAB_PROCESSES == 1 && PMULAB_CPUS == 2 && PMULAB_CGROUPS == 3, "targets");
_Static_assert(PMULAB_MERGE_HYBRID == 1, "flags");
_Static_assert(PMULAB_EXACT == 0 && PMULAB_SCALED == 1 && PMULAB_PARTIAL == 2 && PMULAB_IDLE == 3 &&
		       PMULAB_STARVED == 4 && PMULAB_INVALID == 5 && PMULAB_UNSUPPORTED == 6,
	       "states");

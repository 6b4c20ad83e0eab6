/* What programs that were built with a release rely on: the symbols, their types, and the layout of the ledger. */
#include "api/ledger/ledger.h"
#include "release/libpmulab-1.h"
#include "support/run.h"

#define SHARED BUILD_FOLDER "/libpmulab.so.1"
#define EXPORTED "nm -D --defined-only " SHARED " | awk '$2 != \"A\" { print $3 }' | sort"

static const char *functions_in(const char *header)
{
	return test_shell("grep -oE 'pmulab_[a-z_]+\\(' %s | tr -d '(' | sort -u", header).out;
}

/* A later function needs a later version, so that the loader refuses an older library. */
static void the_first_version_has_the_released_functions(void **state UNUSED)
{
	const char *released = functions_in("tests/release/libpmulab-1.h");
	assert_contains(released, "pmulab_region_begin\n");
	assert_string_equal(test_shell(EXPORTED " | sed -n 's/@@*PMULAB_1$//p'").out, released);
	assert_contains(test_shell("readelf -d " SHARED).out, "soname: [libpmulab.so.1]");
}

static void both_libraries_export_the_header_and_no_more(void **state UNUSED)
{
	const char *declared = functions_in("include/pmulab.h");
	assert_string_equal(test_shell(EXPORTED " | sed 's/@.*//' | uniq").out, declared);
	assert_string_equal(
		test_shell("nm -gj --defined-only " BUILD_FOLDER "/libpmulab.a | grep -v '^$\\|:$' | sort").out,
		declared);
}

static void the_ledger_keeps_its_layout(void **state UNUSED)
{
	assert_int_equal(offsetof(struct ledger, is_full), 40);
	assert_int_equal(offsetof(struct ledger_event, flags), 288);
	assert_int_equal(sizeof(struct ledger_event), 296);
	assert_int_equal(sizeof(struct ledger_counter), 36);
	assert_int_equal(offsetof(struct ledger_thread, counters), 32);
	assert_int_equal(offsetof(struct ledger_region, sums), 32);
	assert_int_equal(offsetof(struct ledger_note, text), 8);
	assert_int_equal(LEDGER_MIB, 256);
}

int main(void)
{
	ADD_TEST(the_first_version_has_the_released_functions);
	ADD_TEST(both_libraries_export_the_header_and_no_more);
	ADD_TEST(the_ledger_keeps_its_layout);
	return run_added_tests("symbols");
}

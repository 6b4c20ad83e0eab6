/* What fuzzing has found stays mended: each input in found/TARGET/ goes through its target again. */
#include "fuzz/fuzz.h"
#include "support/test.h"

#include <glob.h>
#include <libgen.h>

static void keeps_its_promises(void **state)
{
	const char *path = *state, *broken;
	const char *name = basename(dirname(pool_strdup(test_pool(), path)));
	const struct fuzz_target *target = fuzz_targets;
	while (target->name && !text_equal(target->name, name))
		target++;
	if (!target->name)
		fail_with("no target is named %s", name);
	fuzz_inputs inputs = { 0 };
	add_files(test_pool(), path, &inputs);
	assert_int_equal(inputs.n, 1);
	fuzz_one(target, test_folder(), inputs.at[0], &broken);
	if (broken)
		fail_with("no longer true: %s", broken);
}

int main(void)
{
	glob_t found;
	if (glob("tests/fuzz/found/*/*", 0, NULL, &found) != 0)
		return 1;
	for (size_t i = 0; i < found.gl_pathc; i++)
		add_test(found.gl_pathv[i], keeps_its_promises, found.gl_pathv[i]);
	int status = run_added_tests("fuzz findings");
	globfree(&found);
	return status;
}

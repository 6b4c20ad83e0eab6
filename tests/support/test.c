#include "support/test.h"

#include "base/file.h"

#include <ftw.h>
#include <stdio.h>
#include <sys/stat.h>

enum { MOST_TESTS = 4096, LARGEST_FILE = 1 << 30 };

static struct CMUnitTest tests[MOST_TESTS];
static size_t n_tests;
static struct pool *pool;

static void give_up(void *context UNUSED)
{
	abort();
}

struct pool *test_pool(void)
{
	if (!pool)
		pool = pool_new_root(give_up, NULL);
	return pool;
}

static int empty_pool(void **state UNUSED)
{
	pool_free(pool);
	pool = NULL;
	return 0;
}

void add_test(const char *name, CMUnitTestFunction function, const void *state)
{
	if (n_tests == MOST_TESTS)
		abort();
	tests[n_tests++] = (struct CMUnitTest){
		.name = name, .test_func = function, .teardown_func = empty_pool, .initial_state = (void *)state
	};
}

int run_added_tests(const char *group)
{
	return _cmocka_run_group_tests(group, tests, n_tests, NULL, NULL) != 0;
}

static int remove_entry(const char *path, const struct stat *status UNUSED, int kind UNUSED, struct FTW *walk UNUSED)
{
	return remove(path);
}

static void remove_folder(void *path)
{
	nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

const char *test_folder(void)
{
	char *path = pool_printf(test_pool(), "%s/pmulab-test-XXXXXX", getenv("TMPDIR") ?: "/tmp");
	assert_non_null(mkdtemp(path));
	pool_defer(test_pool(), remove_folder, path);
	return path;
}

const char *test_write(const char *folder, const char *name, const char *text)
{
	char *path = pool_printf(test_pool(), "%s/%s", folder, name);
	for (char *slash = strchr(path + strlen(folder) + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
		*slash = '\0';
		mkdir(path, 0777);
		*slash = '/';
	}
	struct error err;
	assert_ok(file_replace(path, text, strlen(text), &err), &err);
	return path;
}

const char *test_read(const char *path)
{
	struct buffer text = { .pool = test_pool() };
	struct error err;
	assert_ok(file_read(path, LARGEST_FILE, &text, &err), &err);
	return buffer_text(&text);
}

const char *test_json(const char *text)
{
	char *json = pool_strdup(test_pool(), text);
	for (char *quote = json; (quote = strchr(quote, '\''));)
		*quote = '"';
	return json;
}

const char *test_notes(const struct notes *notes)
{
	return text_join(test_pool(), notes->lines.at, notes->lines.n, "\n");
}

static bool is_under_valgrind(void)
{
	return strstr(getenv("TEST_WRAPPER") ?: "", "valgrind");
}

size_t test_stride(void)
{
	return is_under_valgrind() ? 7 : 1;
}

void test_need_seccomp(void)
{
	if (is_under_valgrind())
		skip();
}

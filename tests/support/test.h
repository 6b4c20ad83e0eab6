/* test.h: cmocka, and what every test program needs beside it. */
#pragma once

/* cmocka.h needs these first. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include "base/notes.h"
#include "base/text.h"

#include <cmocka.h>

/* A pool that is emptied after each test. */
struct pool *test_pool(void);

/* Adds a test to those that run_added_tests() runs. */
void add_test(const char *name, CMUnitTestFunction function, const void *state);
#define ADD_TEST(function) add_test(#function, function, NULL)
/* Adds one test for each row of a table. A row has a `name`, and reaches the test as *state. */
#define ADD_TABLE(function, rows) \
	array_each (row_, rows)   \
	add_test(row_->name, function, row_)
/* Returns main's status. */
int run_added_tests(const char *group);

/* Fails with the error's own words unless `ok`. */
#define assert_ok(ok, err)                                              \
	do {                                                            \
		if (!(ok))                                              \
			fail_with("%s (%s)", (err)->what, (err)->hint); \
	} while (0)
#define assert_contains(text, part)                                       \
	do {                                                              \
		const char *text_ = (text), *part_ = (part);              \
		if (!strstr(text_, part_))                                \
			fail_with("\"%s\" is not in:\n%s", part_, text_); \
	} while (0)
/* In place of cmocka's assert_float_equal, which rounds to a float and lets NaN pass. */
#define assert_within(got, wanted, margin)                              \
	do {                                                            \
		double got_ = (got), wanted_ = (wanted);                \
		if (!(__builtin_fabs(got_ - wanted_) <= (margin)))      \
			fail_with("%.17g is not %.17g", got_, wanted_); \
	} while (0)
/* As fail_msg, but the compiler and the analyzer know that it does not return. */
#define fail_with(...)                   \
	do {                             \
		fail_msg(__VA_ARGS__);   \
		__builtin_unreachable(); \
	} while (0)

/* A sweep tries one in so many of its inputs: all of them, but for under valgrind, which is fifty times slower. */
size_t test_stride(void);
/* Skips the test under valgrind, which cannot install the filter of a supervisor. */
void test_need_seccomp(void);

/* A new folder that goes, with all that is in it, when the test ends. */
const char *test_folder(void);
/* Writes a file, and the folders above it, below `folder`. Returns its path. */
const char *test_write(const char *folder, const char *name, const char *text);
const char *test_read(const char *path);

/* JSON that was written with ' for ". */
const char *test_json(const char *text);
/* The notes, with a newline between them. */
const char *test_notes(const struct notes *notes);

/* The files of a table folder: where they are looked for, how they are read, and how their faults are reported. */
#include "engine/event/tables/source.h"
#include "engine/event/tables/tables.h"
#include "support/events.h"
#include "support/test.h"

#include <fcntl.h>
#include <unistd.h>

#define OWN "/home/u/.local/share/pmulab/tables "
#define SHARED "/usr/local/share/pmulab/tables /usr/share/pmulab/tables"

static const struct folder_row {
	const char *name, *home, *data_home, *data_dirs, *want;
} folder_rows[] = {
	{ "the user's tables come before the shared ones", "/home/u", NULL, NULL, OWN SHARED },
	{ "XDG_DATA_HOME replaces the home", "/home/u", "/data", NULL, "/data/pmulab/tables " SHARED },
	{ "a relative XDG_DATA_HOME is ignored", "/home/u", "data", NULL, OWN SHARED },
	{ "an empty home has no tables", "", NULL, NULL, SHARED },
	{ "with no home only the shared tables are left", NULL, NULL, NULL, SHARED },
	{ "relative shared folders are ignored", NULL, NULL, "/a:b::/c", "/a/pmulab/tables /c/pmulab/tables" },
};

static void set_variable(const char *name, const char *value)
{
	assert_int_equal(value ? setenv(name, value, 1) : unsetenv(name), 0);
}

static void lists_folders(void **state)
{
	const struct folder_row *row = *state;
	set_variable("PMULAB_TABLES", NULL);
	set_variable("HOME", row->home);
	set_variable("XDG_DATA_HOME", row->data_home);
	set_variable("XDG_DATA_DIRS", row->data_dirs);
	string_vec folders = tables_folders(test_pool());
	assert_string_equal(text_join(test_pool(), folders.at, folders.n, " "), row->want);
}

#define FORM "expected CPUID,VERSION,FOLDER,core with commas between them"
#define FIRST "A1,v1,a,core\n"
#define FIRST_ALONE "A1=a;:2: left out: " FORM

/* `want` is each row as "pattern=model;", then any note or error without the file's path. */
static const struct mapfile_case {
	const char *name, *text, *want;
} mapfile_cases[] = {
	{ "a row may be for the uncore", FIRST "B2,v1,b,Uncore", "A1=a;B2=b;" },
	{ "a row of another type is left out", FIRST "B2,v1,b,offcore", FIRST_ALONE },
	{ "a row with no pattern is left out", FIRST ",v1,b,core", FIRST_ALONE },
	{ "a row with no folder is left out", FIRST "B2,v1,,core", FIRST_ALONE },
	{ "a pair of quotes is an empty cell", FIRST "B2,v1,\"\",core", FIRST_ALONE },
	{ "a quote with no partner is kept", "\"A1,v1,a\",core", "\"A1=a\";" },
	{ "a comment may be indented", FIRST "  # B2,v1,b,core", "A1=a;" },
	{ "a mapfile may hold only its heading", "CPUID,Version,Folder,Type\n", "" },
	{ "two lines and no row are an error", "CPUID;Folder\nA1;a\n", ":2: " FORM },
};

static void reads_mapfile(void **state)
{
	const struct mapfile_case *row = *state;
	const char *path = test_write(test_folder(), MAPFILE_NAME, row->text);
	struct notes notes = { .pool = test_pool() };
	struct buffer got = { .pool = test_pool() };
	mapfile_rows rows = { 0 };
	struct error err;
	if (!mapfile_read(test_pool(), path, &notes, &rows, &err))
		buffer_put(&got, text_after(describe_error(&err), path));
	vec_each (each, &rows)
		buffer_printf(&got, "%s=%s;", each->pattern, each->model);
	vec_each (note, &notes.lines)
		buffer_put(&got, text_after(*note, path));
	assert_string_equal(buffer_text(&got), row->want);
}

static void a_missing_mapfile_names_no_models(void **state UNUSED)
{
	struct notes notes = { .pool = test_pool() };
	string_vec models = { 0 };
	struct error err;
	assert_false(tables_models(test_pool(), test_folder(), "x86", &notes, &models, &err));
	assert_contains(describe_error(&err), "x86/mapfile.csv: No such file or directory");
}

static void assert_unreadable(const char *path, const char *why)
{
	const char *text;
	struct error err;
	assert_false(source_read(test_pool(), path, &text, &err));
	assert_string_equal(describe_error(&err), text_concat(test_pool(), path, why));
}

static void a_folder_is_not_a_table_file(void **state UNUSED)
{
	assert_unreadable(test_folder(), ": not a regular file");
}

static void the_first_zero_byte_is_named(void **state UNUSED)
{
	const char *path = test_write(test_folder(), "a.json", "[]");
	assert_int_equal(truncate(path, 4), 0);
	assert_unreadable(path, ": not UTF-8 text: byte 3 is zero\n  if it was saved as UTF-16, save it as UTF-8");
}

static void a_file_over_64_mib_is_refused(void **state UNUSED)
{
	const char *path = test_write(test_folder(), "a.json", "[]");
	assert_int_equal(truncate(path, (64 << 20) + 1), 0);
	assert_unreadable(path, ": larger than the limit of 67108864 bytes");
}

/* A program that calls the library may have closed its input, so the file can get descriptor 0. */
static void reading_leaves_no_descriptor_or_mapping(void **state UNUSED)
{
	const char *path = test_write(test_folder(), "mapped.json", "[]"), *text;
	struct pool *pool = pool_new(test_pool());
	struct error err;
	int input = dup(STDIN_FILENO);
	close(STDIN_FILENO);
	bool ok = source_read(pool, path, &text, &err);
	pool_free(pool);
	bool left_open = fcntl(STDIN_FILENO, F_GETFD) >= 0;
	if (input >= 0) {
		dup2(input, STDIN_FILENO);
		close(input);
	}
	assert_ok(ok, &err);
	assert_false(left_open);
	assert_null(strstr(test_read("/proc/self/maps"), "mapped.json"));
}

/* The text is `count` of one character. Within the limits it reaches the parser, which refuses it at once. */
static const struct json_row {
	const char *name;
	char character;
	size_t count;
	const char *want;
} json_rows[] = {
	{ "as many objects as the limit", '{', 500000, "t:1:2: bad JSON: quoted object property name expected" },
	{ "one object past the limit", '{', 500001, "t: more than the limit of 500000 objects and lists" },
	{ "as many values as the limit", ',', 4000000, "t:1:1: bad JSON: unexpected character" },
	{ "one value past the limit", ',', 4000001, "t: more than the limit of 4000000 values" },
	{ "a string where a list belongs", '"', 2, "t: expected a JSON array" },
};

static void refuses_json(void **state)
{
	const struct json_row *row = *state;
	if (row->count > 1000000 && test_stride() > 1)
		skip();
	char *text = memset(pool_alloc(test_pool(), row->count + 1, 1), row->character, row->count);
	json_object *json;
	struct error err;
	assert_false(source_parse(test_pool(), "t", text, json_type_array, &json, &err));
	assert_string_equal(describe_error(&err), row->want);
}

static void an_object_ends_with_its_brace(void **state UNUSED)
{
	const char *text = "[{\"a\":1},2]", *brace = strchr(text, '}');
	assert_string_equal(source_member(source_parse_around(test_pool(), text, brace), "a"), "1");
	assert_null(source_parse_around(test_pool(), text, brace + 1));
}

int main(void)
{
	ADD_TABLE(lists_folders, folder_rows);
	ADD_TABLE(reads_mapfile, mapfile_cases);
	ADD_TEST(a_missing_mapfile_names_no_models);
	ADD_TEST(a_folder_is_not_a_table_file);
	ADD_TEST(the_first_zero_byte_is_named);
	ADD_TEST(a_file_over_64_mib_is_refused);
	ADD_TEST(reading_leaves_no_descriptor_or_mapping);
	ADD_TABLE(refuses_json, json_rows);
	ADD_TEST(an_object_ends_with_its_brace);
	return run_added_tests("table files");
}

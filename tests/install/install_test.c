/* `make install`, and the manual pages that it brings. */
#include "support/run.h"

/* `-o all` keeps it from building with other flags than this build's. */
#define MAKE "env -u MAKEFLAGS make -s -o all BUILD=" BUILD_FOLDER
#define PAGES BUILD_FOLDER "/share/"

static const char *output_of(struct shell_result result)
{
	assert_status(result, 0);
	return result.out;
}

static void installs_below_destdir_for_all_to_read(void **state UNUSED)
{
	static const char *const files[] = {
		"755 ./opt/x/bin/pmulab\n",
		"644 ./opt/x/include/pmulab.h\n",
		"644 ./opt/x/lib/libpmulab.a\n",
		"644 ./opt/x/lib/libpmulab.so.1\n",
		"644 ./opt/x/lib/pkgconfig/pmulab.pc\n",
		"644 ./opt/x/share/man/man3/libpmulab.3\n",
		"644 ./opt/x/lib/pmulab/libpmulab-preload.so\n",
		"644 ./opt/x/lib/systemd/system/pmulab-prometheus.service\n",
		"644 ./opt/x/share/bash-completion/completions/pmulab\n",
		"644 ./opt/x/share/doc/pmulab/docs/reference/fixtures.md\n",
		"644 ./opt/x/share/doc/pmulab/docs/images/html-report.png\n",
		"644 ./opt/x/share/man/man1/pmulab.1\n",
		"644 ./opt/x/share/man/man5/pmulab-fixture.5\n",
		"644 ./opt/x/share/pmulab/fixture.schema.json\n",
		"644 ./opt/x/share/pmulab/machines/skylake-x.yaml\n",
		"644 ./opt/x/share/zsh/site-functions/_pmulab\n",
	};
	const char *stage = pool_printf(test_pool(), "'%s/with space'", test_folder());
	output_of(test_shell("umask 077; " MAKE " install PREFIX=/opt/x DESTDIR=%s", stage));
	const char *listing = output_of(test_shell("cd %s && find . -type f -printf '%%m %%p\\n'", stage));
	array_each (file, files)
		assert_contains(listing, *file);
	assert_string_equal(
		output_of(test_shell("cd %s && find . -mindepth 2 ! -path './opt/x*' -o ! -perm -444", stage)), "");
	assert_contains(output_of(test_shell("cat %s/opt/x/lib/systemd/system/*", stage)),
			"\nExecStart=\"/opt/x/bin/pmulab\" stat ");
}

static void finds_its_files_wherever_it_is_moved(void **state UNUSED)
{
	const char *folder = test_folder();
	output_of(test_shell(MAKE " install PREFIX=%s/old && cd %s && mv old new && ln -s new/bin/pmulab link", folder,
			     folder));
	assert_string_equal(
		output_of(test_shell("%s/link exec skylake-x -- cat /sys/devices/system/cpu/online", folder)),
		"0-71\n");
}

static void examples_need_only_the_installed_files(void **state UNUSED)
{
	const char *folder = test_folder();
	test_need_plain_library();
	output_of(test_shell(MAKE " install PREFIX=%s && PKG_CONFIG_PATH=%s/lib/pkgconfig LD_LIBRARY_PATH=%s/lib "
				  "tests/install/examples.sh %s",
			     folder, folder, folder, folder));
	assert_int_equal(test_shell("grep -F \"$PWD\" %s/lib/pkgconfig/pmulab.pc", folder).status, 1);
}

static void uninstalls_only_its_own(void **state UNUSED)
{
	const char *folder = test_folder();
	test_write(folder, "share/pmulab/tables/mine", "");
	output_of(test_shell(MAKE " install PREFIX=%s && " MAKE " uninstall PREFIX=%s", folder, folder));
	assert_string_equal(output_of(test_shell("cd %s && find . ! -type d -o -name '*pmulab*'", folder)),
			    "./share/pmulab\n./share/pmulab/tables/mine\n");
}

static void need_mandoc(void)
{
	if (test_shell("command -v mandoc").status) {
		print_message("skipped: mandoc is not installed\n");
		skip();
	}
}

/* The page as a reader sees it, with each paragraph on one line. */
static const char *shown(const char *page)
{
	need_mandoc();
	return output_of(
		test_shell("mandoc -T ascii -O width=999 " PAGES "%s | sed 's/.\\x08//g' | tr -s ' \\n' ' '", page));
}

static void pages_are_well_formed(void **state UNUSED)
{
	need_mandoc();
	output_of(test_shell("mandoc -T lint -W warning " PAGES "pmulab.1 " PAGES "libpmulab.3 " PAGES
			     "pmulab-fixture.5"));
	assert_int_equal(test_shell("grep '@[A-Z]*@' " PAGES "*").status, 1);
}

static void assert_has_each_line(const char *page, const char *text, size_t least)
{
	string_vec lines = text_split(test_pool(), text, '\n');
	assert_true(lines.n >= least);
	vec_each (line, &lines)
		if (!strstr(page, *line))
			fail_with("the page lacks \"%s\"", *line);
}

static void page_says_all_that_the_helps_say(void **state UNUSED)
{
	const char *helps =
		output_of(test_shell("{ pmulab stat record -h; pmulab stat report -h; pmulab --help | sed -nE "
				     "'/^Usage/,$s/^  ([a-z]+( [a-z]+)?)  .*/\\1/p' | xargs -L1 pmulab help; } |"
				     " sed -E '/^(Examples|Options):/d; s/^Usage://; s/`//g; s/ +/ /g'"));
	assert_has_each_line(shown("pmulab.1"), helps, 100);
}

static void fixture_page_has_every_key_and_example(void **state UNUSED)
{
	const char *code =
		output_of(test_shell("{ grep -v '^#' docs/reference/fixtures.md | grep -oE '`[^`]+`' | tr -d '`';"
				     " awk '/^```/ { inside = !inside; next } inside' docs/reference/fixtures.md; } |"
				     " tr -s ' '"));
	assert_has_each_line(shown("pmulab-fixture.5"), code, 100);
}

static void library_page_has_every_name_of_the_header(void **state UNUSED)
{
	const char *names =
		output_of(test_shell("grep -oE '(pmulab|PMULAB)_[a-zA-Z_]{2,}' include/pmulab.h | sort -u"));
	assert_has_each_line(shown("libpmulab.3"), names, 40);
}

int main(void)
{
	ADD_TEST(installs_below_destdir_for_all_to_read);
	ADD_TEST(finds_its_files_wherever_it_is_moved);
	ADD_TEST(examples_need_only_the_installed_files);
	ADD_TEST(uninstalls_only_its_own);
	ADD_TEST(pages_are_well_formed);
	ADD_TEST(page_says_all_that_the_helps_say);
	ADD_TEST(fixture_page_has_every_key_and_example);
	ADD_TEST(library_page_has_every_name_of_the_header);
	return run_added_tests("install");
}

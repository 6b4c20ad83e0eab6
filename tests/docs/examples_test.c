/* Runs the examples of README.md and docs/. docs/dev/testing.md, under "The examples in the docs", has the rules. */
#include "support/run.h"

#include <ctype.h>
#include <glob.h>
#include <libgen.h>
#include <stdio.h>
#include <unistd.h>

struct block {
	const char *place;    /* "docs/reference/events.md:62" */
	const char *language; /* what follows the opening fence */
	const char *mark;     /* the text of a comment on the line before it, or "" */
	string_vec lines;
};

/* One document's run. */
struct session {
	const char *folder;
	struct buffer faults;
	size_t n_run;
};

static const char *joined(const string_vec *lines)
{
	return pool_printf(test_pool(), "%s\n", text_join(test_pool(), lines->at, lines->n, "\n"));
}

static char *without_end_spaces(const char *text)
{
	struct buffer out = { .pool = test_pool() };
	string_vec lines = text_split(test_pool(), text, '\n');
	vec_each (line, &lines) {
		size_t length = strlen(*line);
		while (length && (*line)[length - 1] == ' ')
			length--;
		if (length || out.length)
			buffer_printf(&out, "%.*s\n", (int)length, *line);
	}
	while (out.length && out.data[out.length - 1] == '\n')
		out.length--;
	return buffer_text(&out);
}

/* "..." in `shown` stands for any text. */
static bool matches(const char *shown, const char *printed)
{
	const char *dots = strstr(shown, "...");
	if (!dots)
		return text_equal(shown, printed);
	if (strncmp(shown, printed, (size_t)(dots - shown)) != 0)
		return false;
	for (printed += dots - shown; !matches(dots + 3, printed); printed++)
		if (!*printed)
			return false;
	return true;
}

static struct shell_result run(struct session *session, const char *settings, const char *commands)
{
	const char *script = test_write(test_folder(), "example", commands);
	session->n_run++;
	return test_shell("export PKG_CONFIG_PATH=$(realpath " BUILD_FOLDER "); cd %s && HOME=$PWD %s bash -e %s 2>&1",
			  session->folder, settings, script);
}

static void run_to_success(struct session *session, const struct block *block, const char *settings,
			   const char *commands)
{
	struct shell_result result = run(session, settings, commands);
	if (result.status)
		buffer_printf(&session->faults, "%s: status %d from\n%s%s\n", block->place, result.status, commands,
			      result.out);
}

static void run_and_compare(struct session *session, const struct block *block, const char *command, const char *shown)
{
	const char *file = text_after(command, "cat ");
	if (file && !strpbrk(file, " /")) {
		file = text_trim(pool_strdup(test_pool(), file));
		if (access(pool_printf(test_pool(), "%s/%s", session->folder, file), F_OK))
			test_write(session->folder, file, shown);
	}
	const char *printed = run(session, "", command).out;
	if (!matches(without_end_spaces(shown), without_end_spaces(printed)))
		buffer_printf(&session->faults, "%s: $ %sis shown to print\n%sbut prints\n%s\n", block->place, command,
			      shown, printed);
}

static void run_console(struct session *session, const struct block *block)
{
	const char *const *line = block->lines.at, *const *end = line + block->lines.n;
	while (line < end) {
		string_vec command = { 0 }, shown = { 0 };
		if (!text_after(*line, "$ ")) {
			buffer_printf(&session->faults, "%s: a console block begins with \"$ \"\n", block->place);
			return;
		}
		vec_add(test_pool(), &command, *line + 2);
		while (text_ends_with(*line++, "\\") && line < end)
			vec_add(test_pool(), &command, *line);
		for (; line < end && !text_after(*line, "$ "); line++)
			vec_add(test_pool(), &shown, *line);
		if (text_equal(block->mark, "varies"))
			run_to_success(session, block, "", joined(&command));
		else
			run_and_compare(session, block, joined(&command), joined(&shown));
	}
}

/* The block's commands, without their prompts and output. */
static string_vec commands_of(const struct block *block)
{
	string_vec commands = { 0 };
	vec_each (line, &block->lines) {
		const char *command = text_equal(block->language, "sh") ? *line : text_after(*line, "$ ");
		if (command)
			vec_add(test_pool(), &commands, command + strspn(command, " \t"));
	}
	return commands;
}

static bool changes_the_machine(const string_vec *commands)
{
	static const char *const programs[] = { "make", "sudo", "git", "apt", "apt-get", "docker" };
	static const char *const folders[] = { " /etc/", " /usr/", " /var/" };
	vec_each (command, commands) {
		array_each (folder, folders)
			if (strstr(*command, *folder))
				return true;
		const char *first = pool_strndup(test_pool(), *command, strcspn(*command, " "));
		array_each (program, programs)
			if (text_equal(first, *program))
				return true;
	}
	return false;
}

/* `pmulab help SUBCOMMAND ARGS` parses the arguments and does nothing with them. */
static void parse_only(struct session *session, const struct block *block, const string_vec *commands)
{
	vec_each (command, commands) {
		const char *args = text_after(text_after(*command, "sudo ") ?: *command, "pmulab ");
		if (!args)
			continue;
		const char *words = pool_strndup(test_pool(), args, strcspn(args, "#|<>;&\\"));
		struct shell_result result =
			test_shell("xargs pmulab help <%s", test_write(test_folder(), "words", words));
		if (result.status)
			buffer_printf(&session->faults, "%s: %s\n%s", block->place, *command, result.err);
	}
}

/* What this machine lacks for the block, or NULL. */
static const char *lacking(const struct block *block, const string_vec *commands)
{
	if (strstr(joined(commands), " perf ") && test_shell("perf --version").status)
		return "perf";
	if (text_equal(block->mark, "with perf 6.12") && !strstr(test_shell("perf --version").out, "version 6.12"))
		return "perf 6.12";
	if (text_equal(block->mark, "varies") && test_shell("pmulab stat -e task-clock true").status)
		return "the right to count";
	return NULL;
}

static void run_block(struct session *session, const struct block *block)
{
	const char *file = text_after(block->mark, "save as ");
	bool is_script = text_equal(block->language, "sh"), is_console = text_equal(block->language, "console");
	if (file) {
		test_write(session->folder, file, joined(&block->lines));
		return;
	}
	string_vec commands = commands_of(block);
	if (!is_script && !is_console) {
		if (!*block->language && commands.n)
			buffer_printf(&session->faults, "%s: call this block console, or text\n", block->place);
		return;
	}
	const char *lack = lacking(block, &commands);
	if (lack)
		print_message("%s is not run: it needs %s\n", block->place, lack);
	if (lack || text_after(block->mark, "not run: ") || changes_the_machine(&commands))
		parse_only(session, block, &commands);
	else if (is_console)
		run_console(session, block);
	else
		run_to_success(session, block, "PMULAB_FIXTURE=skylake-x", joined(&block->lines));
}

static const char *mark_in(const char *line)
{
	const char *text = text_after(line, "<!-- ");
	return text && text_ends_with(text, " -->") ? pool_strndup(test_pool(), text, strlen(text) - strlen(" -->"))
						    : "";
}

static struct session run_document(const char *path, const char *text)
{
	struct session session = { .folder = test_folder(), .faults.pool = test_pool() };
	/* Copies, so that an example may write where it likes. */
	struct shell_result made = test_shell("cp -R fixtures %s && cp -R --parents tests/data %s && mkdir %s/build && "
					      "ln -s \"$(command -v pmulab)\" %s/build",
					      session.folder, session.folder, session.folder, session.folder);
	assert_status(made, 0);
	string_vec lines = text_split(test_pool(), text, '\n');
	for (size_t i = 0; i < lines.n; i++) {
		size_t indent = strspn(lines.at[i], " ");
		struct block block = { .language = text_after(lines.at[i] + indent, "```") };
		if (!block.language)
			continue;
		block.place = pool_printf(test_pool(), "%s:%zu", path, i + 1);
		block.mark = i ? mark_in(lines.at[i - 1] + strspn(lines.at[i - 1], " ")) : "";
		while (++i < lines.n && !text_after(lines.at[i] + strspn(lines.at[i], " "), "```"))
			vec_add(test_pool(), &block.lines, lines.at[i] + strnlen(lines.at[i], indent));
		run_block(&session, &block);
	}
	return session;
}

static void examples_hold(void **state)
{
	if (strstr(test_read(*state), "$ cc "))
		test_need_plain_library();
	struct session session = run_document(*state, test_read(*state));
	if (!session.faults.length)
		return;
	fputs(buffer_text(&session.faults), stderr);
	fail_with("%s has examples that are not true", (const char *)*state);
}

static const struct sample {
	const char *name, *document;
	size_t n_run;
	const char *fault;
} samples[] = {
	{ "true output passes", "```console\n$ echo a\na\n$ echo b \\\n c >&2\nb c\n```\n", 2, NULL },
	{ "wrong output is found", "\n```console\n$ echo a\nb\n```\n", 1, "sample:2: $ echo a" },
	{ "missing output is found", "```console\n$ seq 2\n1\n```\n", 1, "but prints" },
	{ "dots stand for any text", "```console\n$ seq 12\n1\n...\n11\n1...\n```\n", 1, NULL },
	{ "what follows dots counts", "```console\n$ seq 5\n...\n4\n```\n", 1, "but prints" },
	{ "a failing line is found", "```sh\nfalse\ntrue\n```\n", 1, "status 1" },
	{ "a saved block is there", "<!-- save as a -->\n```yaml\nb\n```\n```console\n$ tac a\nb\n```\n", 1, NULL },
	{ "what installs is not run", "```sh\nsudo --version\nfalse\n```\n", 0, NULL },
	{ "nor what names the system's folders", "```sh\nfalse /var/x\n```\n", 0, NULL },
	{ "what is not run is parsed", "<!-- not run: no -->\n```sh\npmulab stat --per-sock3t\n```\n", 0,
	  "unknown option" },
	{ "a session must say so", "```\n$ true\n```\n", 0, "call this block console" },
};

static void the_rules_hold(void **state)
{
	const struct sample *sample = *state;
	struct session session = run_document("sample", sample->document);
	assert_int_equal(session.n_run, sample->n_run);
	if (sample->fault)
		assert_contains(buffer_text(&session.faults), sample->fault);
	else
		assert_string_equal(buffer_text(&session.faults), "");
}

/* As GitHub makes one from a heading. */
static bool has_anchor(const char *path, const char *anchor)
{
	string_vec lines = text_split(test_pool(), test_read(path), '\n');
	vec_each (line, &lines) {
		struct buffer made = { .pool = test_pool() };
		for (const char *c = *line + strspn(*line, "# "); **line == '#' && *c; c++)
			if (isalnum((unsigned char)*c) || strchr(" -_", *c))
				buffer_put_char(&made, (char)(*c == ' ' ? '-' : tolower(*c)));
		if (made.length && text_equal(buffer_text(&made), anchor))
			return true;
	}
	return false;
}

static bool link_resolves(const char *document, const char *link)
{
	string_vec parts = text_split(test_pool(), link, '#');
	const char *folder = dirname(pool_strdup(test_pool(), document));
	const char *path = *parts.at[0] ? text_concat(test_pool(), folder, "/", parts.at[0]) : document;
	return strstr(link, "://") || (access(path, F_OK) == 0 && (parts.n == 1 || has_anchor(path, parts.at[1])));
}

static void links_resolve(void **state)
{
	const glob_t *documents = *state;
	assert_false(link_resolves("README.md", "docs/none.md") || link_resolves("README.md", "#none"));
	for (size_t i = 0; i < documents->gl_pathc; i++) {
		const char *document = documents->gl_pathv[i];
		for (const char *at = test_read(document); (at = strstr(at, "]("));) {
			at += 2;
			const char *link = pool_strndup(test_pool(), at, strcspn(at, ")"));
			if (!link_resolves(document, link))
				fail_with("%s: the link %s leads nowhere", document, link);
		}
	}
}

int main(void)
{
	glob_t documents;
	if (glob("{README.md,docs/*/*.md}", GLOB_BRACE, NULL, &documents))
		return 1;
	ADD_TABLE(the_rules_hold, samples);
	for (size_t i = 0; i < documents.gl_pathc; i++)
		add_test(documents.gl_pathv[i], examples_hold, documents.gl_pathv[i]);
	add_test("links resolve", links_resolve, &documents);
	int status = run_added_tests("examples");
	globfree(&documents);
	return status;
}

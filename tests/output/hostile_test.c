/* Whatever a thread, a cgroup, an event or a metric is called, the name stays text in every output. */
#include "backend/fake/fixture/fixture.h"
#include "base/words.h"
#include "support/run.h"

#include <json-c/json_tokener.h>

/* A formula's sign, a terminal's escapes in 7 and 8 bits, quotes, separators, markup and a line break. If that is
 * obeyed, a line begins with "Zq". */
#define IN_YAML "=\\e[2J\\u009b\\\"'<b>&;\\\\\\nZq"

static const char fixture[] =
	"pmulab: 1\n"
	"about: \"" IN_YAML "\"\n"
	"machine: {cores: 2}\n"
	"pmus: {box: {type: 20, cpumask: 0, format: {event: 'config:0-7'},\n"
	"             events: {ev: {terms: event=1, scale: 2, unit: \"" IN_YAML "\"}}}}\n"
	"tasks: [{pid: 100, comm: \"" IN_YAML "\"}, {pid: 100, tid: 101, comm: \"a,b\"}]\n"
	"cgroups: [\"" IN_YAML "\"]\n"
	"counters: [{event: faults, rate: 5}, {event: cs, fail: {open: ENOENT}}]\n"
	"metrics: [{name: \"" IN_YAML "\", group: \"g;" IN_YAML "\", expr: 2 * faults, unit: \"" IN_YAML "\",\n"
	"           description: \"" IN_YAML "\"}]\n"
	"cases: [{name: \"" IN_YAML "\", args: -p 100 --per-thread -e faults true, message: \"" IN_YAML "\",\n"
	"         output: \"" IN_YAML "\", expect: [{event: faults, value: 1}, {event: \"" IN_YAML "\"}]}]\n";

/* Each kind of name, as arguments of stat. YAML cannot hold invalid UTF-8, so the event's name brings that. */
static const char *const subjects[] = {
	"-p 100 --per-thread -e faults",
	"-a --for-each-cgroup '^=' -e faults",
	"-a -e \"faults/name=$EVENT/\"",
	"-a -e box/ev/",
	"-a -M g",
};

enum form { TEXT, CSV, JSON, PAGE, PROMETHEUS, TAP, XML, YAML };

/* A line with $STAT is run once for each subject. */
static const struct output {
	const char *name, *line;
	enum form form;
} outputs[] = {
	{ "text", "$STAT true", TEXT },
	{ "intervals", "$STAT -I 500 --summary true", TEXT },
	{ "CSV", "$STAT -x, true", CSV },
	{ "JSON", "$STAT -j true", JSON },
	{ "--explain", "$STAT --explain true", TEXT },
	{ "--explain in CSV", "$STAT -x, --explain true | grep -v '^#'", CSV },
	{ "--explain in JSON", "$STAT -j --explain true", JSON },
	{ "--metric-only", "pmulab stat -a -M g --for-each-cgroup '^=' --metric-only true", TEXT },
	{ "--metric-only in CSV", "pmulab stat -a -M g --for-each-cgroup '^=' --metric-only -x, true", CSV },
	{ "--metric-only in JSON", "pmulab stat -a -M g --for-each-cgroup '^=' --metric-only -j true", JSON },
	{ "the command", "pmulab stat -r 2 -e faults \"$EVENT\"", TEXT },
	{ "--html", "$STAT --quiet --html out \"$EVENT\"; cat out", PAGE },
	{ "--prometheus", "$STAT --quiet -I 500 --prometheus out true; cat out", PROMETHEUS },
	{ "notes", "pmulab stat -vv -a --for-each-cgroup '^=' -e \"cs/name=$EVENT/\" true", TEXT },
	{ "an unknown event", "pmulab stat -e \"faults/name=$EVENT/,x\" true", TEXT },
	{ "an unknown cgroup", "pmulab stat -a -e faults -G \"$EVENT\" true", TEXT },
	{ "an unknown option", "pmulab stat \"--${EVENT#=}\"", TEXT },
	{ "a missing file", "pmulab check \"$EVENT\"", TEXT },
	{ "TAP", "cp f.yaml \"$EVENT\"; pmulab check \"$EVENT\"", TAP },
	{ "JUnit", "cp f.yaml \"$EVENT\"; pmulab check --junit out \"$EVENT\" >/dev/null; cat out", XML },
	{ "compare", "pmulab compare -r 2 -e \"faults/name=$EVENT/\" -M g a \"b '$EVENT'\"", TEXT },
	{ "compare in Markdown", "pmulab compare --markdown -r 2 -e \"faults/name=$EVENT/\" -M g a \"b '$EVENT'\"",
	  XML },
	{ "compare in JSON", "pmulab compare -j -r 2 -e \"faults/name=$EVENT/\" -M g a \"b '$EVENT'\" 2>/dev/null",
	  JSON },
	{ "compare --html",
	  "pmulab compare --html out -r 2 -e \"faults/name=$EVENT/\" -M g a \"b '$EVENT'\" >/dev/null 2>&1; cat out",
	  PAGE },
	{ "list", "pmulab list --long-desc --details", TEXT },
	{ "list's names", "pmulab list --raw-dump", TEXT },
	{ "list in JSON", "pmulab list -j | tr -d '\\n'", JSON },
	{ "a capture", "$STAT --quiet --capture out \"$EVENT\"; cat out", YAML },
	{ "a capture replayed", "$STAT --quiet --capture out true; $STAT --fixture out true", TEXT },
	{ "an import", "pmulab stat -p 100 --per-thread -e faults -j true 2>&1 | pmulab import - -o - 2>/dev/null",
	  YAML },
	{ "a recording", "$RECORD --quiet \"$EVENT\"; pmulab stat report -i out", TEXT },
	{ "script", "$RECORD --quiet \"$EVENT\"; pmulab script -i out; pmulab stat report -i out", TEXT },
	{ "report -D", "$RECORD --quiet \"$EVENT\"; pmulab report -D -i out; pmulab stat report -i out", TEXT },
};

static void check_characters(const char *text)
{
	for (size_t length; *text; text += length) {
		length = text_utf8_length(text);
		if (!length || ((unsigned char)*text < ' ' && !strchr("\n\t", *text)) || text_after(text, "\xc2\x9b"))
			fail_with("the byte %#x is not escaped, before: %.40s", (unsigned char)*text, text + 1);
	}
}

/* Quotes open and close whole fields, and no field is a formula. */
static void check_csv(const char *text)
{
	for (const char *at = text; *at; at++) {
		bool quoted = *at == '"';
		assert_true(at[quoted] != '=');
		assert_null(text_after(at, "Zq"));
		if (!quoted)
			at += strcspn(at, ",\n\"");
		while (quoted && *at == '"') {
			at = strchr(at + 1, '"');
			assert_non_null(at++);
		}
		if (*at != ',' && *at != '\n')
			fail_with("a field goes on after a quote in:\n%s", text);
	}
}

static void check_line(const char *line, enum form form)
{
	if (form == JSON) {
		json_object *object = json_tokener_parse(line);
		if (!object)
			fail_with("not JSON: %s", line);
		json_object_put(object);
	} else if (form == TAP && !text_after(line, "not ok ") && !text_after(line, "1..") &&
		   !text_after(line, "TAP ")) {
		assert_int_equal(*line, '#');
	} else if (form == PROMETHEUS && *line != '#') {
		bool quoted = false;
		for (const char *at = line; *at; at++) {
			assert_true(*at != '\\' || (quoted && strchr("\\\"n", at[1])));
			assert_true(*at != '<' || quoted);
			quoted ^= *at == '"';
			at += *at == '\\';
		}
		assert_false(quoted);
	}
}

static void check_output(const char *text, enum form form)
{
	assert_contains(text, "Zq");
	check_characters(text);
	if (form == CSV) {
		check_csv(text);
		return;
	}
	if (strstr(text, "\nZq") || ((form == PAGE || form == XML) && strstr(text, "<b>&")))
		fail_with("a name is taken for layout in:\n%.3000s", text);
	struct error err;
	if (form == YAML)
		assert_ok(fixture_parse(test_pool(), "out", text, strlen(text), &err), &err);
	string_vec lines = text_split(test_pool(), text, '\n');
	vec_each (line, &lines)
		if (**line)
			check_line(*line, form);
}

static void names_stay_text(void **state)
{
	const struct output *row = *state;
	const char *folder = test_folder(), *event = "=\033[2J\xc2\x9b\xff\"<b>&;\\\nZq";
	bool has_subjects = strstr(row->line, "$STAT") || strstr(row->line, "$RECORD");
	test_write(folder, "f.yaml", fixture);
	for (size_t i = 0; i < (has_subjects ? ARRAY_LENGTH(subjects) : 1); i++) {
		struct shell_result result =
			test_shell("cd %s; export PMULAB_FIXTURE=f.yaml; EVENT=%s STAT=count RECORD=record; rm -f out\n"
				   "count() { pmulab stat %s \"$@\" 2>&1; }\n"
				   "record() { pmulab stat record -o out %s \"$@\"; }\n"
				   "{ %s; } 2>&1",
				   folder, words_quote(test_pool(), &event, 1), subjects[i], subjects[i], row->line);
		check_output(result.out, row->form);
	}
}

static void junit_has_no_character_that_xml_forbids(void **state UNUSED)
{
	const char *folder = test_folder();
	test_write(folder, "f.yaml", "pmulab: 1\ncases: [{name: \"\\ufffe<\\uffff\\ufffd\", args: true, message: x}]");
	struct shell_result result = test_shell("cd %s; pmulab check --junit out f.yaml >/dev/null; cat out", folder);
	assert_contains(result.out, "name=\"\\ufffe&lt;\\uffff\ufffd\"");
}

int main(void)
{
	ADD_TABLE(names_stay_text, outputs);
	ADD_TEST(junit_has_no_character_that_xml_forbids);
	return run_added_tests("hostile names");
}

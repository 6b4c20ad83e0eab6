#include "support/test.h"
#include "tool/stat/control.h"

/* In `reads`, | parts one read from the next, + ends one that filled its buffer, and 0 is a NUL. */
static const struct row {
	const char *name, *reads, *commands;
} rows[] = {
	{ "a line", "enable\n", "enable;" },
	{ "no newline", "disable", "disable;" },
	{ "a newline that comes late", "ping|\n", "ping;" },
	{ "a C string", "enable\n0|ping0", "enable;ping;" },
	{ "CRLF", "enable cycles\r\nstop\r\n", "enable(cycles);stop;" },
	{ "commands that ran together", "enabledisableping", "enable;disable;ping;" },
	{ "a command cut by a full buffer", "ping\ndis+able  cpu/event=1/\n", "ping;disable(cpu/event=1/);" },
	{ "an option of evlist", "evlist -v\n", "evlist(-v);" },
	{ "the start of a command is answered too", "en", "unknown(en);" },
	{ "a longer word is no command", "enabled\n", "unknown(enabled);" },
};

static void reads_as_listed(void **state)
{
	static const char *const verbs[] = { "enable", "disable", "ping", "evlist", "stop", "snapshot", "unknown" };
	const struct row *row = *state;
	struct control_reader reader = { .pending.pool = test_pool() };
	struct buffer got = { .pool = test_pool() };
	for (const char *rest = row->reads; *rest;) {
		size_t length = strcspn(rest, "|+");
		char *bytes = pool_strndup(test_pool(), rest, length);
		for (size_t i = 0; i < length; i++)
			if (bytes[i] == '0')
				bytes[i] = '\0';
		control_feed(&reader, bytes, length, rest[length] == '+');
		for (struct control_command command; control_next(&reader, &command);)
			buffer_printf(&got, command.argument ? "%s(%s);" : "%s;", verbs[command.verb],
				      command.argument);
		rest += length + (rest[length] != '\0');
	}
	assert_string_equal(buffer_text(&got), row->commands);
}

int main(void)
{
	ADD_TABLE(reads_as_listed, rows);
	return run_added_tests("control");
}

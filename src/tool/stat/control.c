#include "tool/stat/control.h"

#include "base/text.h"

/* No command is this long, so there is no use in waiting for its end. */
enum { LONGEST_COMMAND = 4096 };

static const char *const verbs[] = {
	[CONTROL_ENABLE] = "enable", [CONTROL_DISABLE] = "disable", [CONTROL_PING] = "ping",
	[CONTROL_EVLIST] = "evlist", [CONTROL_STOP] = "stop",       [CONTROL_SNAPSHOT] = "snapshot",
};

void control_feed(struct control_reader *reader, const char *bytes, size_t length, bool may_go_on)
{
	struct buffer *pending = &reader->pending;
	char *text = buffer_text(pending);
	pending->length -= reader->taken;
	memmove(text, text + reader->taken, pending->length);
	reader->taken = 0;
	/* C clients often send a string's NUL in place of a newline, or after it. */
	for (size_t i = 0; i < length; i++)
		buffer_put_char(pending, (char)(bytes[i] ?: '\n'));
	if (!may_go_on || pending->length > LONGEST_COMMAND)
		buffer_put_char(pending, '\n');
	buffer_text(pending);
}

/* What follows the verb that `text` begins with, or NULL. */
static const char *after_verb(const char *text, enum control_verb *verb)
{
	for (*verb = 0; *verb < CONTROL_UNKNOWN; ++*verb)
		if (text_after(text, verbs[*verb]))
			return text + strlen(verbs[*verb]);
	return NULL;
}

bool control_next(struct control_reader *reader, struct control_command *command)
{
	char *line = reader->pending.data + reader->taken;
	line += strspn(line, " \t\r\n");
	reader->taken = (size_t)(line - reader->pending.data);
	char *end = strchr(line, '\n');
	if (!end)
		return false;
	enum control_verb next;
	const char *rest = after_verb(line, &command->verb);
	command->argument = NULL;
	/* Commands with no newline run together when the client does not wait for the answers. */
	if (rest && after_verb(rest, &next)) {
		reader->taken = (size_t)(rest - reader->pending.data);
		return true;
	}
	reader->taken = (size_t)(end + 1 - reader->pending.data);
	*end = '\0';
	line = text_trim(line);
	if (!rest || (*rest && *rest != ' ' && *rest != '\t'))
		*command = (struct control_command){ CONTROL_UNKNOWN, line };
	else if (*rest)
		command->argument = rest + strspn(rest, " \t");
	return true;
}

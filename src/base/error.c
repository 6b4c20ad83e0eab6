#include "base/error.h"

#include "base/buffer.h"
#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

bool error_set(struct error *err, int cause, const char *format, ...)
{
	struct error fresh = { .cause = cause };
	FORMAT_INTO(fresh.what, format);
	*err = fresh;
	return false;
}

bool error_usage(struct error *err, const char *format, ...)
{
	struct error fresh = { .usage = true };
	FORMAT_INTO(fresh.what, format);
	*err = fresh;
	return false;
}

bool error_limit(struct error *err, const char *format, ...)
{
	struct error fresh = { .past_limit = true };
	FORMAT_INTO(fresh.what, format);
	*err = fresh;
	return false;
}

bool error_hint(struct error *err, const char *format, ...)
{
	FORMAT_INTO(err->hint, format);
	err->hint_is_about_options = false;
	return false;
}

bool error_option_hint(struct error *err, const char *format, ...)
{
	FORMAT_INTO(err->hint, format);
	err->hint_is_about_options = true;
	return false;
}

bool error_prefix(struct error *err, const char *format, ...)
{
	char joined[sizeof err->what];
	FORMAT_INTO(joined, format);
	size_t length = strlen(joined), n_kept = strnlen(err->what, sizeof joined - length - 1);
	memcpy(joined + length, err->what, n_kept);
	joined[length + n_kept] = '\0';
	memcpy(err->what, joined, sizeof joined);
	return false;
}

int error_exit_status(const struct error *err)
{
	return err->usage ? EXIT_USAGE : EXIT_TROUBLE;
}

void error_describe(const struct error *err, struct buffer *out)
{
	text_put_printable(out, err->what);
	if (err->cause)
		buffer_printf(out, ": %s", strerror(err->cause));
	if (err->hint[0]) {
		buffer_put(out, "\n  ");
		text_put_printable(out, err->hint);
	}
}

void error_describe_briefly(const struct error *err, struct buffer *out)
{
	buffer_put(out, err->what);
	if (err->cause)
		buffer_printf(out, ": %s", strerror(err->cause));
	if (*err->hint && !err->hint_is_about_options)
		buffer_printf(out, "; %s", err->hint);
}

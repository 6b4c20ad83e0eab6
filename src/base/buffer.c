#include "base/buffer.h"

#include "base/vec.h"

#include <stdarg.h>
#include <stdio.h>

enum { LEAST_ROOM = 64 };

void buffer_grow(struct buffer *buffer, size_t extra)
{
	size_t wanted;
	if (__builtin_add_overflow(buffer->length + LEAST_ROOM, extra, &wanted))
		pool_exhausted(buffer->pool);
	buffer->data = vec_make_room(buffer->pool, buffer->data, &buffer->room, wanted, 1);
}

void buffer_printf(struct buffer *buffer, const char *format, ...)
{
	for (size_t extra = 0;;) {
		char *end = buffer_reserve(buffer, extra);
		size_t room = buffer->room - buffer->length;
		va_list args;
		va_start(args, format);
		int length = vsnprintf(end, room, format, args);
		va_end(args);
		if (length < 0)
			pool_exhausted(buffer->pool);
		extra = (size_t)length;
		if (extra < room) {
			buffer->length += extra;
			return;
		}
	}
}

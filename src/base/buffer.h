/* buffer.h: growing text or bytes. Start one as `{ .pool = pool }`. Clearing keeps its memory for the next use. */
#pragma once

#include "base/pool.h"

#include <string.h>

struct buffer {
	struct pool *pool;
	char *data;
	size_t length, room;
};

void buffer_grow(struct buffer *buffer, size_t extra);

/* Room for `extra` more bytes at the end. Write there, then add what was written to `length`. */
static inline char *buffer_reserve(struct buffer *buffer, size_t extra)
{
	if (buffer->room - buffer->length <= extra)
		buffer_grow(buffer, extra);
	return buffer->data + buffer->length;
}

static inline void buffer_add(struct buffer *buffer, const void *bytes, size_t length)
{
	memcpy(buffer_reserve(buffer, length), bytes, length);
	buffer->length += length;
}

static inline void buffer_put(struct buffer *buffer, const char *text)
{
	buffer_add(buffer, text, strlen(text));
}

static inline void buffer_put_char(struct buffer *buffer, char c)
{
	*buffer_reserve(buffer, 1) = c;
	buffer->length++;
}

static inline void buffer_fill(struct buffer *buffer, char c, size_t count)
{
	memset(buffer_reserve(buffer, count), c, count);
	buffer->length += count;
}

static inline void buffer_clear(struct buffer *buffer)
{
	buffer->length = 0;
}

/* The contents as a C string, valid until the buffer next changes. */
static inline char *buffer_text(struct buffer *buffer)
{
	*buffer_reserve(buffer, 0) = '\0';
	return buffer->data;
}

PRINTF_LIKE(2) void buffer_printf(struct buffer *buffer, const char *format, ...);

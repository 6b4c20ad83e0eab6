/* format.h: the layout of perf.data, as far as counting uses it. Every number is in the writer's byte order. */
#pragma once

#include "base/buffer.h"

#include <linux/perf_event.h>

#define FILE_MAGIC UINT64_C(0x32454c4946524550) /* "PERFILE2" */

struct section {
	uint64_t offset, size;
};

/* A pipe has only the first two fields, and sends its events as records. */
struct file_header {
	uint64_t magic, size;
	uint64_t attr_size; /* of an entry in `attrs`: an attr, then the section of its ids */
	struct section attrs, data, unused;
	uint64_t features[4]; /* after the data comes a section for each bit that is set */
};

enum { PIPE_HEADER_SIZE = 16, LARGEST_RECORD = UINT16_MAX & ~7 };

enum feature {
	FEATURE_VERSION = 5,
	FEATURE_CPU_COUNT = 7,
	FEATURE_COMMAND_LINE = 11,
	FEATURE_EVENTS = 12,
	FEATURE_CORES = 13,
	FEATURE_NODES = 14,
	FEATURE_PMUS = 16,
	FEATURE_GROUPS = 17,
	FEATURE_STAT = 19,
	FEATURE_CACHES = 20,
	FEATURE_HYBRID = 30,
};

enum record_type {
	RECORD_ATTR = 64,
	RECORD_SUPPLEMENT = 65, /* retired long ago, so every perf passes over it: see supplement.h */
	RECORD_THREAD_MAP = 73,
	RECORD_CPU_MAP = 74,
	RECORD_CONFIG = 75,
	RECORD_STAT = 76,
	RECORD_ROUND = 77,
	RECORD_EVENT_UPDATE = 78,
};

/* The bodies of records, which follow a struct perf_event_header. */

struct thread_entry {
	uint64_t tid;
	char comm[16];
};

/* What a stat record is about. `thread` is a position in the thread map; `cpu` is a number, or -1. */
struct cell_key {
	uint64_t id;
	int32_t cpu;
	uint32_t thread;
};

struct stat_body {
	struct cell_key key;
	uint64_t value, enabled_ns, running_ns; /* cumulative */
};

struct round_body {
	uint64_t is_final, stamp_ns;
};

enum cpu_map_type { CPU_MAP_LIST, CPU_MAP_MASK, CPU_MAP_RANGE };
enum config_tag { CONFIG_MODE, CONFIG_INTERVAL, CONFIG_SCALE, CONFIG_CACHE_LEVEL, N_CONFIG_TAGS };
enum update_type { UPDATE_UNIT, UPDATE_SCALE, UPDATE_NAME, UPDATE_CPUS };

/* Writing */

#define PUT(out, type, value) buffer_add(out, &(type){ value }, sizeof(type))

/* Returns where the record starts, for record_end(), which pads it and fills in its size. */
static inline size_t record_begin(struct buffer *out, enum record_type type)
{
	struct perf_event_header header = { .type = type };
	buffer_add(out, &header, sizeof header);
	return out->length - sizeof header;
}

static inline void record_end(struct buffer *out, size_t start)
{
	buffer_fill(out, 0, (start - out->length) % sizeof(uint64_t));
	uint16_t size = (uint16_t)(out->length - start);
	memcpy(out->data + start + offsetof(struct perf_event_header, size), &size, sizeof size);
}

/* Reading. Past the end a cursor gives zeros and turns bad for good, so one check can follow many reads. */

struct cursor {
	const char *at;
	size_t left;
	bool bad;
};

/* The next `size` bytes, as a cursor of their own. */
static inline struct cursor cursor_split(struct cursor *cursor, uint64_t size)
{
	if (cursor->bad || size > cursor->left) {
		*cursor = (struct cursor){ "", 0, true };
		return *cursor;
	}
	struct cursor part = { cursor->at, size, false };
	cursor->at += size;
	cursor->left -= size;
	return part;
}

static inline void cursor_copy(struct cursor *cursor, void *to, size_t size)
{
	struct cursor part = cursor_split(cursor, size);
	if (part.bad)
		memset(to, 0, size);
	else
		memcpy(to, part.at, size);
}

#define TAKE(cursor, type)                                   \
	({                                                   \
		type taken_;                                 \
		cursor_copy(cursor, &taken_, sizeof taken_); \
		taken_;                                      \
	})

/* Why a reader gave up, if it was for the size of what it read. */
struct passed_limit {
	size_t most;
	const char *things; /* NULL if no limit has been passed */
};

static inline bool within_limit(struct passed_limit *passed, uint64_t count, size_t most, const char *things)
{
	if (count > most && !passed->things)
		*passed = (struct passed_limit){ most, things };
	return count <= most;
}

struct record {
	uint32_t type;
	uint64_t offset; /* in the file */
	struct cursor body;
};

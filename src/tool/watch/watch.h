/* watch.h: what `pmulab watch` shows, and what its keys do. It knows no terminal, and draws on a canvas. */
#pragma once

#include "base/notes.h"
#include "tool/stat/job.h"
#include "tool/watch/table.h"

/* Keys that are no characters. */
enum { WATCH_KEY_LEFT = 0x1000, WATCH_KEY_RIGHT, WATCH_KEY_UP, WATCH_KEY_DOWN, WATCH_KEY_PAGE_UP, WATCH_KEY_PAGE_DOWN };

struct canvas {
	/* `text` is safe for a terminal, and fits. */
	void (*put)(struct canvas *canvas, size_t line, size_t column, const char *text, unsigned style);
	size_t width, height;
};

enum canvas_style { CANVAS_BOLD = 1 << 0, CANVAS_INVERSE = 1 << 1 };

struct watch {
	struct report_sink sink;
	struct run_request *request; /* keys change its aggregation */
	const struct notes *notes;
	struct watch_table table;
	VEC(enum aggr_mode) modes; /* those that the keys go through */

	size_t sort_column;              /* or BY_LABEL */
	size_t first_column, first_line; /* on the screen */
	size_t page_lines, label_width;
	bool reversed, paused, shows_help;
	bool is_stale; /* the screen no longer shows what it should */
	struct buffer text, scratch;
};

/* As stat_settings_read(), with the defaults in which watch differs from stat. */
bool watch_read_settings(struct pool *pool, const struct arguments *arguments, struct stat_settings *settings,
			 struct error *err);
/* Changes the job's request to what the watch needs. The job must then be run with the watch's sink. */
void watch_init(struct watch *watch, struct stat_job *job);

/* From the weakest to the strongest. */
enum watch_action {
	WATCH_GO_ON,
	WATCH_READ_NOW, /* the aggregation has changed, so the interval should end early */
	WATCH_QUIT,
};

enum watch_action watch_press(struct watch *watch, int key);
/* The canvas must be blank. */
void watch_draw(struct watch *watch, struct canvas *canvas);

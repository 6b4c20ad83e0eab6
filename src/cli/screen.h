/* screen.h: the whole terminal, through ncurses. The library is loaded here, so that no other subcommand pays for it.
 */
#pragma once

#include "tool/watch/watch.h"

enum { NO_KEY = -1 };

struct screen;

/* Takes the terminal over, until screen_close() or the end of the pool. NULL sets *err. */
struct screen *screen_open(struct pool *pool, struct error *err);
/* May be called again. */
void screen_close(struct screen *screen);

/* A blank canvas of the terminal's present size. screen_show() sends what differs from the last one. */
struct canvas *screen_blank(struct screen *screen);
void screen_show(struct screen *screen);
/* Appends the screen's lines but the last, without the empty ones. */
void screen_put_text(struct screen *screen, struct buffer *out);
/* After SIGWINCH. */
void screen_resize(struct screen *screen);
/* A character, a WATCH_KEY, or NO_KEY if none is waiting. */
int screen_next_key(struct screen *screen);

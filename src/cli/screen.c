#include "cli/screen.h"

#define NCURSES_NOMACROS
#include <curses.h>
#include <dlfcn.h>
#include <locale.h>
#include <sys/ioctl.h>
#include <term.h>
#include <unistd.h>

#define LIBRARY "libncursesw.so.6"

/* clang-format off */
#define EACH_FUNCTION(DO) \
	DO(newterm) DO(endwin) DO(delscreen) DO(cbreak) DO(noecho) DO(curs_set) DO(keypad) DO(nodelay) DO(set_escdelay) \
	DO(newwin) DO(wresize) DO(resizeterm) DO(getmaxx) DO(getmaxy) DO(wmove) DO(wclrtoeol) DO(wattrset) DO(mvwaddstr) \
	DO(mvwinnstr) DO(wrefresh) DO(wgetch) DO(tigetstr) DO(typeahead) DO(leaveok) \
	DO(setupterm) DO(set_curterm) DO(del_curterm)
/* clang-format on */

enum { ESCAPE_WAIT_MS = 50, LONGEST_CHARACTER = 4 };

struct screen {
	struct canvas canvas;
	SCREEN *terminal;
	WINDOW *window;    /* NULL while the screen is closed */
	size_t lines_used; /* from the top, apart from the last line. The others need no clearing or comparing */
#define DECLARE(name) __typeof__(name) *(name);
	EACH_FUNCTION(DECLARE)
};

static void put(struct canvas *canvas, size_t line, size_t column, const char *text, unsigned style)
{
	struct screen *screen = CONTAINER_OF(canvas, struct screen, canvas);
	attr_t attributes = (style & CANVAS_BOLD ? A_BOLD : 0) | (style & CANVAS_INVERSE ? A_REVERSE : 0);
	if (line + 1 < canvas->height)
		screen->lines_used = MAX(screen->lines_used, line + 1);
	screen->wattrset(screen->window, (int)attributes);
	screen->mvwaddstr(screen->window, (int)line, (int)column, text);
}

void screen_close(struct screen *screen)
{
	if (screen->terminal) {
		screen->endwin();
		screen->delscreen(screen->terminal);
	}
	screen->terminal = NULL;
	screen->window = NULL;
}

static void release(void *screen)
{
	screen_close(screen);
}

/* The library stays loaded, because it has signal handlers. */
static bool load(struct screen *screen, struct error *err)
{
	void *library = dlopen(LIBRARY, RTLD_NOW);
	size_t missing = 0;
#define FIND(name) missing += !(screen->name = dlsym(library, #name));
	if (library) {
		EACH_FUNCTION(FIND)
	}
	if (library && !missing)
		return true;
	error_set(err, 0, "watch needs " LIBRARY ": %s", dlerror() ?: "it lacks a function");
	return error_hint(err, "install it: sudo apt-get install libncursesw6");
}

/* Asked before newterm(), which would touch the terminal, and leaks if it fails. */
static bool can_move_cursor(const struct screen *screen)
{
	int reason;
	bool can = screen->setupterm(NULL, STDOUT_FILENO, &reason) == OK && screen->tigetstr("cup");
	screen->del_curterm(screen->set_curterm(NULL));
	return can;
}

struct screen *screen_open(struct pool *pool, struct error *err)
{
	struct screen *screen = pool_one(pool, struct screen);
	screen->canvas.put = put;
	pool_defer(pool, release, screen);
	if (!load(screen, err))
		return NULL;
	setlocale(LC_CTYPE, ""); /* for names that are not ASCII */
	if (can_move_cursor(screen))
		screen->terminal = screen->newterm(NULL, stdout, stdin);
	if (screen->terminal)
		screen->window = screen->newwin(0, 0, 0, 0);
	if (!screen->window) {
		screen_close(screen);
		error_set(err, 0, "cannot draw on a terminal of the type '%s'", getenv("TERM") ?: "");
		error_hint(err, "set TERM, for example to xterm; or use `pmulab stat -I 1000`");
		return NULL;
	}
	/* Until its first endwin(), ncurses makes a system call for each move of the cursor. */
	screen->endwin();
	screen->wrefresh(screen->window);
	screen->typeahead(-1);
	screen->leaveok(screen->window, true);
	screen->cbreak();
	screen->noecho();
	screen->curs_set(0);
	screen->set_escdelay(ESCAPE_WAIT_MS);
	screen->keypad(screen->window, true);
	screen->nodelay(screen->window, true);
	return screen;
}

struct canvas *screen_blank(struct screen *screen)
{
	screen->canvas.width = (size_t)screen->getmaxx(screen->window);
	screen->canvas.height = (size_t)screen->getmaxy(screen->window);
	screen->wattrset(screen->window, 0);
	for (size_t line = 0; line < screen->canvas.height; line++) {
		if (line < screen->lines_used || line + 1 == screen->canvas.height) {
			screen->wmove(screen->window, (int)line, 0);
			screen->wclrtoeol(screen->window);
		}
	}
	screen->lines_used = 0;
	return &screen->canvas;
}

void screen_show(struct screen *screen)
{
	screen->wrefresh(screen->window);
}

void screen_put_text(struct screen *screen, struct buffer *out)
{
	size_t room = screen->canvas.width * LONGEST_CHARACTER;
	for (size_t line = 0; line + 1 < screen->canvas.height; line++) {
		char *text = buffer_reserve(out, room);
		int length = screen->mvwinnstr(screen->window, (int)line, 0, text, (int)room);
		while (length > 0 && text[length - 1] == ' ')
			length--;
		if (length > 0) {
			out->length += (size_t)length;
			buffer_put_char(out, '\n');
		}
	}
}

void screen_resize(struct screen *screen)
{
	struct winsize size;
	screen->lines_used = SIZE_MAX;
	if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && screen->resizeterm(size.ws_row, size.ws_col) == OK)
		screen->wresize(screen->window, size.ws_row, size.ws_col);
}

int screen_next_key(struct screen *screen)
{
	static const int keys[][2] = {
		{ ERR, NO_KEY },
		{ KEY_LEFT, WATCH_KEY_LEFT },
		{ KEY_RIGHT, WATCH_KEY_RIGHT },
		{ KEY_UP, WATCH_KEY_UP },
		{ KEY_DOWN, WATCH_KEY_DOWN },
		{ KEY_PPAGE, WATCH_KEY_PAGE_UP },
		{ KEY_NPAGE, WATCH_KEY_PAGE_DOWN },
	};
	int key;
	do
		key = screen->wgetch(screen->window);
	while (key == KEY_RESIZE);
	array_each (pair, keys)
		if ((*pair)[0] == key)
			return (*pair)[1];
	return key;
}

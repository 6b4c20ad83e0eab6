/* document.h: what every page has: its head and style, a heading that says where it comes from, and escaped text. */
#pragma once

#include "output/html.h"

/* Declares `name` as the text of some files, one after another. mk/reports.mk makes the objects depend on them. */
#define EMBED(name, files)                                                                      \
	__asm__(".pushsection .rodata\n.globl " #name "\n.hidden " #name "\n" #name ":\n" files \
		".byte 0\n.popsection");                                                        \
	extern const char name[] __attribute__((visibility("hidden"))) /* NOLINT(bugprone-macro-parentheses) */
#define PAGE_FILE(path) ".incbin \"src/output/page/" path "\"\n"

/* Appends a user's text as the text of an element or an attribute. */
void document_put_text(struct buffer *out, const char *text);
/* The same between two pieces of markup. Appends nothing if `text` is NULL. */
void document_put_between(struct buffer *out, const char *before, const char *text, const char *after);
/* Puts commas into the number that was appended since `start`. */
void document_group_digits(struct buffer *out, size_t start);

/* Up to the end of the heading. `facts` are a few words each, such as "8 intervals". */
void document_begin(const char *title, const string_vec *facts, const struct html_about *about, struct buffer *out);
void document_put_notes(const string_vec *notes, struct buffer *out);
void document_end(struct buffer *out);

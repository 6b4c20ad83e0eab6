/* page.h: a comparison as an HTML page: each change with its interval, and the runs behind it. Pure. */
#pragma once

#include "output/html.h"
#include "tool/compare/comparison.h"

void compare_put_page(const struct comparison *comparison, const struct html_about *about, struct buffer *out);

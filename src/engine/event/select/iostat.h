/* iostat.h: the traffic through each PCIe root port, as the I/O stacks of Intel's servers count it. */
#pragma once

#include "engine/event/parse.h"

/* Appends four events and four metrics for each port of a list such as "0000:17,0:3a"; "" stands for every port. */
bool iostat_select(struct event_context *context, const char *ports, struct event_list *list, struct error *err);
/* Appends a line for each port, such as "S1-uncore_iio_0<0000:80>". */
bool iostat_list(struct machine *machine, struct buffer *out, struct error *err);

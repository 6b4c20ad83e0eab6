/* head.h: the part of a capture that is an ordinary fixture. */
#pragma once

#include "backend/files.h"
#include "engine/metric/definition.h"

/* Appends a fixture of the backend's machine, and returns a fake that has booted it. */
struct backend *capture_head_put_machine(struct buffer *out, struct backend *backend);
/* Appends the key `metrics`, unless there are none. */
void capture_head_put_metrics(struct buffer *out, const metric_definitions *metrics);

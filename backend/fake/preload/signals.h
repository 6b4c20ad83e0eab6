/* signals.h: keeps a signal for a made-up pid from the real process that has the same number. */
#pragma once

#include "backend/fake/preload/guest.h"

/* As kill, or NOT_OURS if the target is real. The fixture's `tasks` take no notice of signals. Needs the lock. */
long signal_send(pid_t target, int signal);

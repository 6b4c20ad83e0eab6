/* driven.h: lets a real program drive a run on a fixture, through --control and with signals. */
#pragma once

#include "backend/processes.h"

/* Changes the fake so that, once it is given a control channel, it takes commands and signals from `real`, and waits in
 * real time. A fixture that has control commands of its own keeps to those. */
void driven_attach(struct pool *pool, struct backend *fake, struct backend *real);

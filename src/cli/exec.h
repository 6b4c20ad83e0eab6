/* exec.h: what the subcommands that start other programs on a fixture share. */
#pragma once

#include "cli/cli.h"
#include "lab/peer/peer.h"

/* For --with: finds the preload library, and makes sure that `program` works as perf on a fixture. */
bool cli_find_peer(struct invocation *invocation, const char *program, struct peer *peer, struct error *err);

/* settings.h: the variables through which a program's launcher talks to the preload library. They are private. */
#pragma once

#define PRELOAD_LIBRARY "libpmulab-preload.so"

#define SETTING_PREFIX "PMULAB_EXEC_"
/* The fixture's absolute path. */
#define SETTING_FIXTURE SETTING_PREFIX "FIXTURE"
/* The library's absolute path, for putting it back into an environment that was cleared. */
#define SETTING_LIBRARY SETTING_PREFIX "LIBRARY"
/* Programs that get the virtual clock as perf does, each name between slashes: "/a/b/". */
#define SETTING_VIRTUAL SETTING_PREFIX "VIRTUAL"
/* Set to list each perf_event_open. */
#define SETTING_TRACE SETTING_PREFIX "TRACE"
/* Set while a stranger's case is run: whatever is started as `X stat ...` is perf, and may neither write nor run. */
#define SETTING_PEER SETTING_PREFIX "PEER"

/* Each line that the library writes to standard error begins so. */
#define PRELOAD_SIGNATURE "pmulab exec: "

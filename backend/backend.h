/* backend.h: the seam. One vtable stands where the kernel stands, and nothing above it knows which kernel answers.
 *
 * It is made of three tables, each declared in a header of its own, so a module can call only those that it includes.
 * A call that can fail returns -errno, as the kernel would; the caller, who knows the event and the CPU, words the
 * error. A backend belongs to the pool that it was made in: freeing that closes its handles and ends its workload. */
#pragma once

/* The head of each backend's own struct. One that only describes a machine, such as a copy of /sys, has only `files`.
 */
struct backend {
	const struct file_ops *files;        /* backend/files.h */
	const struct counter_ops *counters;  /* backend/counters.h */
	const struct process_ops *processes; /* backend/processes.h */
};

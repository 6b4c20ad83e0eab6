/* Which system calls stop for the supervisor, and who answers each. The seccomp filter is made from the same table. */
#include "lab/exec/supervisor/files.h"

#include "backend/fake/preload/requests.h"

#include <elf.h>
#include <fcntl.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { IS_LITTLE_ENDIAN = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, MOST_TESTS = 2 };

/* Compares some bits of one half of an argument. */
struct test {
	uint32_t offset; /* in struct seccomp_data; 0 for no test */
	uint32_t mask, comparison, value;
	bool is_negated;
};

/* clang-format off */
#define LOW(argument) (offsetof(struct seccomp_data, args[argument]) + 4 * !IS_LITTLE_ENDIAN)
#define HIGH(argument) (offsetof(struct seccomp_data, args[argument]) + 4 * IS_LITTLE_ENDIAN)
#define BITS_ARE(half, mask, value) { half, mask, BPF_JEQ, value }
#define IS(half, value) BITS_ARE(half, UINT32_MAX, value)
#define MAY_BE_COUNTER(argument) { LOW(argument), UINT32_MAX, BPF_JGE, FIRST_COUNTER_FD }
#define IS_UNMARKED { HIGH(0), UINT32_MAX, BPF_JEQ, REAL_FILE_MARK, .is_negated = true }
/* clang-format on */

static long answer_prctl(struct call *call)
{
	/* A program that could not be dumped would shut the supervisor out of its memory and descriptors. */
	if ((int)call->args[0] == PR_SET_DUMPABLE)
		return 0;
	return (int)call->args[0] == PR_PMULAB ? answer_request(call) : answer_switch_counters(call);
}

static long answer_fcntl(struct call *call)
{
	return (int)call->args[1] == F_SETFL ? answer_set_nonblocking(call) : answer_dup(call);
}

static long answer_any_ioctl(struct call *call)
{
	return (unsigned)call->args[1] == FIONBIO ? answer_set_nonblocking(call) : answer_ioctl(call);
}

static long answer_bpf(struct call *call)
{
	return call->process->program->is_sealed ? -EPERM : NOT_OURS;
}

/* A call stops if it passes all tests of any row with its number. The most frequent calls come first. */
static const struct rule {
	int number;
	call_handler *handler;
	struct test tests[MOST_TESTS];
} rules[] = {
	{ SYS_read, answer_read, { MAY_BE_COUNTER(0) } },
	{ SYS_mmap, answer_mmap, { BITS_ARE(LOW(3), MAP_SHARED | MAP_ANONYMOUS, MAP_SHARED), MAY_BE_COUNTER(4) } },
	{ SYS_lseek, answer_lseek, { IS(LOW(1), 0), IS(LOW(2), SEEK_SET) } },
	{ SYS_lseek, answer_lseek, { IS(HIGH(1), FOLDER_POSITION_TAG), IS(LOW(2), SEEK_SET) } },
	{ SYS_pread64, answer_pread, { IS(LOW(3), 0), IS(HIGH(3), 0) } },
	{ SYS_readv, answer_readv, { MAY_BE_COUNTER(0) } },
	{ SYS_preadv2, answer_readv, { MAY_BE_COUNTER(0), IS(HIGH(3), UINT32_MAX) } },
	{ SYS_ioctl, answer_any_ioctl, { IS(LOW(1), FIONBIO) } },
	{ SYS_ioctl, answer_any_ioctl, { BITS_ARE(LOW(1), _IOC_TYPEMASK << _IOC_TYPESHIFT, '$' << _IOC_TYPESHIFT) } },
	{ SYS_fcntl, answer_fcntl, { MAY_BE_COUNTER(0), IS(LOW(1), F_DUPFD) } },
	{ SYS_fcntl, answer_fcntl, { MAY_BE_COUNTER(0), IS(LOW(1), F_DUPFD_CLOEXEC) } },
	{ SYS_fcntl, answer_fcntl, { IS(LOW(1), F_SETFL), BITS_ARE(LOW(2), O_NONBLOCK, O_NONBLOCK) } },
	{ SYS_dup, answer_dup, { MAY_BE_COUNTER(0) } },
	{ SYS_dup3, answer_dup, { MAY_BE_COUNTER(0) } },
	{ SYS_perf_event_open, answer_perf_event_open },

	{ SYS_openat, answer_openat, { IS_UNMARKED } },
	{ SYS_openat2, answer_openat2 },
	{ SYS_newfstatat, answer_fstatat, { IS_UNMARKED } },
	{ SYS_fstat, answer_fstat },
	{ SYS_statx, answer_statx },
	{ SYS_faccessat, answer_faccessat },
	{ SYS_faccessat2, answer_faccessat },
	{ SYS_readlinkat, answer_readlinkat, { IS_UNMARKED } },
	{ SYS_statfs, answer_statfs },
	{ SYS_fstatfs, answer_fstatfs },
	{ SYS_getxattr, answer_getxattr },
	{ SYS_lgetxattr, answer_getxattr },
	{ SYS_listxattr, answer_listxattr },
	{ SYS_llistxattr, answer_listxattr },
	{ SYS_getdents64, answer_getdents },
#ifdef SYS_open /* newer architectures have only the calls that take a folder */
	{ SYS_open, answer_open },
	{ SYS_creat, answer_creat },
	{ SYS_stat, answer_stat },
	{ SYS_lstat, answer_lstat },
	{ SYS_access, answer_access },
	{ SYS_readlink, answer_readlink },
	{ SYS_dup2, answer_dup, { MAY_BE_COUNTER(0) } },
#endif

	{ SYS_sched_getaffinity, answer_getaffinity },
	{ SYS_sched_setaffinity, answer_setaffinity },
	{ SYS_getcpu, answer_getcpu },
	{ SYS_execve, answer_execve },
	{ SYS_execveat, answer_execveat },
	{ SYS_exit, answer_thread_exit },
	{ SYS_kill, answer_kill },
	{ SYS_tkill, answer_kill },
	{ SYS_rt_sigqueueinfo, answer_kill },
	{ SYS_tgkill, answer_tgkill },
	{ SYS_rt_tgsigqueueinfo, answer_tgkill },
	{ SYS_pidfd_open, answer_pidfd_open },
	{ SYS_rt_sigaction, answer_child_action, { IS(LOW(0), SIGCHLD) } },
	{ SYS_prctl, answer_prctl, { IS(LOW(0), PR_PMULAB) } },
	{ SYS_prctl, answer_prctl, { IS(LOW(0), PR_TASK_PERF_EVENTS_ENABLE) } },
	{ SYS_prctl, answer_prctl, { IS(LOW(0), PR_TASK_PERF_EVENTS_DISABLE) } },
	{ SYS_prctl, answer_prctl, { IS(LOW(0), PR_SET_DUMPABLE), IS(LOW(1), 0) } },
	{ SYS_bpf, answer_bpf },
};

/* The linker's name for the head of this program. */
extern const Elf64_Ehdr own_header __asm__("__ehdr_start") __attribute__((visibility("hidden")));

static uint32_t own_architecture(void)
{
	return own_header.e_machine | __AUDIT_ARCH_64BIT | (IS_LITTLE_ENDIAN ? __AUDIT_ARCH_LE : 0);
}

call_handler *handler_of(const struct seccomp_data *data)
{
	array_each (rule, rules)
		if (rule->number == data->nr && data->arch == own_architecture())
			return rule->handler;
	return NULL;
}

#define LOAD(offset) ((struct sock_filter)BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offset))
#define RETURN(action) ((struct sock_filter)BPF_STMT(BPF_RET | BPF_K, action))

enum { STEPS_PER_TEST = 3, MOST_STEPS_PER_RULE = 3 + MOST_TESTS * STEPS_PER_TEST, OTHER_STEPS = 4 };

/* Goes on if the test holds, and else jumps to `otherwise`. */
static void put_jump(struct sock_filter *step, const struct test *test, const struct sock_filter *otherwise)
{
	*step = (struct sock_filter)BPF_JUMP(BPF_JMP | test->comparison | BPF_K, test->value, 0, 0);
	*(test->is_negated ? &step->jt : &step->jf) = (uint8_t)(otherwise - step - 1);
}

static struct sock_filter *put_rule(struct sock_filter *step, const struct rule *rule)
{
	struct sock_filter *end = step + 3;
	array_each (test, rule->tests)
		end += test->offset ? STEPS_PER_TEST : 0;
	*step++ = LOAD(offsetof(struct seccomp_data, nr));
	put_jump(step++, &(struct test){ .comparison = BPF_JEQ, .value = (uint32_t)rule->number }, end);
	for (const struct test *test = rule->tests; step + 1 < end; test++) {
		*step++ = LOAD(test->offset);
		*step++ = (struct sock_filter)BPF_STMT(BPF_ALU | BPF_AND | BPF_K, test->mask);
		put_jump(step++, test, end);
	}
	*step = RETURN(SECCOMP_RET_USER_NOTIF);
	return end;
}

int supervisor_install_filter(void)
{
	struct sock_filter steps[ARRAY_LENGTH(rules) * MOST_STEPS_PER_RULE + OTHER_STEPS], *step = steps;
	*step++ = LOAD(offsetof(struct seccomp_data, arch));
	*step++ = (struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, own_architecture(), 1, 0);
	*step++ = RETURN(SECCOMP_RET_USER_NOTIF);
	array_each (rule, rules)
		step = put_rule(step, rule);
	*step++ = RETURN(SECCOMP_RET_ALLOW);

	struct sock_fprog filter = { (unsigned short)(step - steps), steps };
	unsigned long flags = SECCOMP_FILTER_FLAG_NEW_LISTENER | SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV;
	if (prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L) < 0)
		return -errno;
	return (int)or_errno(syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, &filter));
}

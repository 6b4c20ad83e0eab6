#include "api/guard.h"

#include <errno.h>
#include <locale.h>
#include <pthread.h>

static void unwind(void *guard)
{
	longjmp(((struct guard *)guard)->escape, 1);
}

struct pool *guard_pool(struct guard *guard)
{
	return pool_new_root(unwind, guard);
}

static bool run_until_exhausted(struct guard *guard, guarded_job *job, void *context, struct error *err)
{
	if (setjmp(guard->escape))
		return error_set(err, ENOMEM, "out of memory");
	return job(context, err);
}

int guard_run(struct guard *guard, guarded_job *job, void *context, struct error *err)
{
	int given_errno = errno, given_cancel_state;
	locale_t plain = newlocale(LC_ALL_MASK, "C", NULL), given_locale = uselocale(plain);
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &given_cancel_state);
	bool ok = run_until_exhausted(guard, job, context, err);
	pthread_setcancelstate(given_cancel_state, NULL);
	uselocale(given_locale);
	if (plain)
		freelocale(plain);
	errno = given_errno;
	return ok ? 0 : -(err->cause ?: EINVAL);
}

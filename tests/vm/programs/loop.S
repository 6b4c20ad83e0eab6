/* loop MILLIONS [CPU]...: runs that many million arm64 instructions, once on each CPU in turn, or once where it is.
 * It has no C library, whose start would blur the count. CPUs have one digit. */
#include <sys/syscall.h>

	.globl	_start
_start:	add	x20, sp, 16		/* the next argument */
	ldr	x1, [x20], 8
	mov	x19, 0
	mov	x3, 10
digit:	ldrb	w2, [x1], 1
	cbz	w2, parsed
	sub	x2, x2, '0'
	madd	x19, x19, x3, x2
	b	digit
parsed:	ldr	x3, =500000
	mul	x19, x19, x3		/* turns of two instructions */
	ldr	x1, [x20]
	cbz	x1, spin

move:	ldr	x1, [x20], 8
	ldrb	w2, [x1]
	sub	x2, x2, '0'
	mov	x3, 1
	lsl	x3, x3, x2
	str	x3, [sp]
	mov	x0, 0
	mov	x1, 8
	mov	x2, sp
	mov	x8, SYS_sched_setaffinity
	svc	0
	cbnz	x0, exit

spin:	mov	x0, x19
turn:	subs	x0, x0, 1
	b.ne	turn
	ldr	x1, [x20]
	cbnz	x1, move

exit:	mov	x8, SYS_exit
	svc	0

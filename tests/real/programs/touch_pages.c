/* touch_pages PAGES [CHILDREN]: each of that many children, or else the program itself, faults in so many pages. */
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static int touch(size_t pages)
{
	size_t page = (size_t)getpagesize(), size = (pages + 1) * page;
	volatile char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (memory == MAP_FAILED)
		return 1;
	madvise((void *)memory, size, MADV_NOHUGEPAGE);
	for (size_t i = 0; i < pages; i++)
		memory[i * page] = 1;
	return 0;
}

int main(int argc, char **argv)
{
	size_t pages = argc > 1 ? strtoul(argv[1], NULL, 10) : 0;
	long children = argc > 2 ? strtol(argv[2], NULL, 10) : 0;
	if (!children)
		return touch(pages);
	for (long i = 0; i < children; i++)
		if (fork() == 0)
			_exit(touch(pages));
	while (wait(NULL) > 0)
		continue;
	return 0;
}

/* Nested regions.
 *
 *   cc regions.c -o regions $(pkg-config --cflags --libs pmulab)
 *   pmulab stat --regions -e task-clock,page-faults ./regions */
#include <pmulab.h>
#include <stdlib.h>

enum { N = 100000, ROUNDS = 3 };

static int compare(const void *a, const void *b)
{
	int x = *(const int *)a, y = *(const int *)b;
	return (x > y) - (x < y);
}

int main(void)
{
	static int numbers[N];
	for (int round = 0; round < ROUNDS; round++) {
		pmulab_region_begin("round");
		for (int i = 0; i < N; i++)
			numbers[i] = i * 7919 % N;
		pmulab_region_begin("sort");
		qsort(numbers, N, sizeof *numbers, compare);
		pmulab_region_end("sort");
		pmulab_region_end("round");
	}
	return 0;
}

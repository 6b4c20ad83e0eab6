// Regions that end with their scope. With -DPMULAB_DISABLE this needs no library.
//
//   c++ guard.cpp -o guard $(pkg-config --cflags --libs pmulab)
//   pmulab stat --regions -e task-clock,page-faults ./guard
#include <algorithm>
#include <pmulab.h>
#include <vector>

static void sort_numbers(std::vector<int> &numbers)
{
	pmulab::region guard("sort");
	std::sort(numbers.begin(), numbers.end());
}

int main()
{
	for (int round = 0; round < 3; round++) {
		pmulab::region guard("round");
		std::vector<int> numbers(100000);
		for (int i = 0; i < 100000; i++)
			numbers[i] = i * 7919 % 100000;
		sort_numbers(numbers);
	}
}

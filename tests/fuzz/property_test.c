/* What holds for any input, tried on made-up ones. The seed is fixed, so a failure comes again. */
#include "engine/event/syntax.h"
#include "fuzz/fuzz.h"
#include "support/run.h"
#include "tool/stat/control.h"

#include <math.h>

enum { ROUNDS = 200, DAMAGED_INPUTS = 60 };

static unsigned short dice[3];

static void seed_dice(void)
{
	memcpy(dice, (unsigned short[]){ 1, 2, 3 }, sizeof dice);
}

static size_t roll(size_t sides)
{
	return (size_t)(erand48(dice) * (double)sides);
}

#define PICK(...)                                         \
	({                                                \
		const char *choices_[] = { __VA_ARGS__ }; \
		choices_[roll(ARRAY_LENGTH(choices_))];   \
	})

static const char *shown(const char *text)
{
	struct buffer out = { .pool = test_pool() };
	text_put_printable(&out, text);
	return buffer_text(&out);
}

/* Replaces a few bytes with nothing, with another part of the input, or with something that parsers trip over. */
static struct fuzz_input damage(struct fuzz_input input)
{
	struct buffer out = { .pool = test_pool() };
	size_t start = roll(input.length + 1), from = roll(input.length + 1), end = start + roll(4);
	end = end < input.length ? end : input.length;
	buffer_add(&out, input.bytes, start);
	if (roll(2))
		buffer_put(&out,
			   PICK("", "-1", "18446744073709551616", "1e999", "\n", ",", "\"", "{", "/", "\xff", "\033"));
	else
		buffer_add(&out, input.bytes + from, roll(input.length - from + 1) % 32);
	buffer_add(&out, input.bytes + end, roll(8) ? input.length - end : 0);
	return (struct fuzz_input){ buffer_text(&out), out.length };
}

static void damaged_input_is_taken_or_refused(void **state)
{
	const struct fuzz_target *target = *state;
	const char *folder = test_folder(), *broken;
	fuzz_inputs seeds = { 0 };
	size_t n_taken = 0;
	target->add_seeds(test_pool(), &seeds);
	assert_true(seeds.n > 0);
	seed_dice();
	for (int round = 0; round < DAMAGED_INPUTS; round++) {
		struct fuzz_input input = seeds.at[roll(seeds.n)];
		if (round % 8)
			input = damage(input);
		n_taken += fuzz_one(target, folder, input, &broken);
		if (broken)
			fail_with("not true: %s\nfor: %s", broken, shown(input.bytes));
	}
	/* Else the inputs do not reach past the parser's first check. */
	assert_true(n_taken > 0);
}

static void a_cpu_list_is_the_union_of_its_ranges(void **state UNUSED)
{
	enum { CPUS = 200 };
	seed_dice();
	for (int round = 0; round < ROUNDS; round++) {
		struct buffer text = { .pool = test_pool() };
		bool wanted[CPUS] = { false };
		for (size_t left = 1 + roll(6); left > 0; left--) {
			size_t first = roll(CPUS), last = roll(2) ? first : first + roll(CPUS - first);
			buffer_printf(&text, first == last ? "%zu" : "%zu-%zu", first, last);
			buffer_put(&text, left > 1 ? PICK(",", ", ") : PICK("", "\n"));
			memset(wanted + first, true, last - first + 1);
		}
		cpuset set;
		struct error err;
		assert_ok(cpuset_parse(test_pool(), buffer_text(&text), &set, &err), &err);
		for (int cpu = 0; cpu < CPUS; cpu++)
			if (cpuset_has(&set, (struct cpu){ cpu }) != wanted[cpu])
				fail_with("CPU %d of %s", cpu, text.data);
	}
}

static void an_event_list_comes_apart_into_its_events(void **state UNUSED)
{
	seed_dice();
	for (int round = 0; round < ROUNDS; round++) {
		struct buffer text = { .pool = test_pool() };
		string_vec written = { 0 };
		size_t n_items = 1 + roll(4), n_found = 0;
		for (size_t item = 0; item < n_items; item++) {
			size_t n_members = roll(4);
			buffer_printf(&text, "%s%s", item ? PICK(",", " , ") : "", n_members ? "{" : "");
			for (size_t i = 0; i < (n_members ?: 1); i++) {
				vec_add(test_pool(), &written,
					PICK("cycles", "r1a8:u", "cpu/event=1,umask=2/k", "cs/name='a,{b}/'/",
					     "sched:*", "mem:0x10/8:w", "a.b:ppp", "imc//"));
				buffer_printf(&text, "%s%s", i ? "," : "", *vec_last(&written));
			}
			buffer_put(&text, n_members ? PICK("}", "}:W") : "");
		}
		item_list items = { 0 };
		struct error err;
		assert_ok(syntax_parse(test_pool(), buffer_text(&text), &items, &err), &err);
		assert_int_equal(items.n, n_items);
		vec_each (item, &items) {
			vec_each (event, &item->events) {
				if (n_found == written.n)
					fail_with("more events were read than written");
				assert_string_equal(event->text, written.at[n_found++]);
			}
		}
		assert_int_equal(n_found, written.n);
	}
}

static double put_sum(struct buffer *text, int depth);

static double put_factor(struct buffer *text, int depth)
{
	size_t kind = roll(depth ? 6 : 2), number = roll(10);
	if (kind < 2) {
		buffer_printf(text, kind ? "%zu" : "faults", number);
		return kind ? (double)number : 3;
	}
	if (kind == 2) {
		buffer_put(text, " -");
		return -put_factor(text, depth - 1);
	}
	buffer_put(text, kind == 3 ? "max(" : "(");
	double value = put_sum(text, depth - 1);
	if (kind == 3) {
		buffer_put(text, ", ");
		value = fmax(value, put_sum(text, depth - 1));
	} else if (kind == 4) {
		buffer_printf(text, " if faults > %zu else ", number);
		double otherwise = put_sum(text, depth - 1);
		value = 3 > number ? value : otherwise;
	}
	buffer_put(text, ")");
	return value;
}

/* Writes an expression in which `faults` is 3, and returns its value. */
static double put_sum(struct buffer *text, int depth)
{
	double sum = 0, sign = 1;
	for (size_t left = 1 + roll(3); left > 0; left--) {
		double product = put_factor(text, depth);
		if (!roll(3)) {
			buffer_put(text, " * ");
			product *= put_factor(text, depth);
		}
		sum += sign * product;
		sign = roll(2) ? 1 : -1;
		buffer_put(text, left == 1 ? "" : sign > 0 ? " + " : " - ");
	}
	return sum;
}

static void an_expression_has_the_value_of_its_arithmetic(void **state UNUSED)
{
	seed_dice();
	for (int round = 0; round < ROUNDS / 2; round++) {
		struct buffer text = { .pool = test_pool() };
		double wanted = put_sum(&text, 2);
		struct result result = test_stat(pool_printf(test_pool(),
							     "counters: [{event: faults, rate: 3}]\n"
							     "metrics: [{name: m, expr: '%s'}]\n",
							     buffer_text(&text)),
						 "-M m true");
		assert_true(result.rows.n > 0);
		const struct result_row *row = vec_last(&result.rows);
		if (row->kind != RESULT_METRIC || row->outcome != RESULT_NUMBER || row->scale != wanted)
			fail_with("%s is %g, not:\n%s", text.data, wanted, result.output);
	}
}

static void control_commands_do_not_depend_on_how_they_are_cut(void **state UNUSED)
{
	static const char *const lines[] = {
		[CONTROL_ENABLE] = "enable cycles\n", [CONTROL_DISABLE] = "disable\r\n",
		[CONTROL_PING] = "ping\n\n",          [CONTROL_EVLIST] = "evlist -v\n",
		[CONTROL_STOP] = " stop\n",           [CONTROL_SNAPSHOT] = "snapshot\n",
		[CONTROL_UNKNOWN] = "stopp\n",
	};
	seed_dice();
	for (int round = 0; round < ROUNDS; round++) {
		struct buffer text = { .pool = test_pool() };
		struct control_reader reader = { .pending.pool = test_pool() };
		size_t verbs[8], n_found = 0;
		array_each (verb, verbs) {
			*verb = roll(ARRAY_LENGTH(lines));
			buffer_put(&text, lines[*verb]);
		}
		for (size_t at = 0, piece; at < text.length; at += piece) {
			piece = 1 + roll(text.length - at);
			control_feed(&reader, text.data + at, piece, true);
			for (struct control_command command; control_next(&reader, &command);) {
				assert_true(n_found < ARRAY_LENGTH(verbs));
				assert_int_equal(command.verb, verbs[n_found++]);
			}
		}
		assert_int_equal(n_found, ARRAY_LENGTH(verbs));
	}
}

int main(void)
{
	for (const struct fuzz_target *target = fuzz_targets; target->name; target++)
		add_test(target->name, damaged_input_is_taken_or_refused, target);
	ADD_TEST(a_cpu_list_is_the_union_of_its_ranges);
	ADD_TEST(an_event_list_comes_apart_into_its_events);
	ADD_TEST(an_expression_has_the_value_of_its_arithmetic);
	ADD_TEST(control_commands_do_not_depend_on_how_they_are_cut);
	return run_added_tests("properties");
}

#include "lab/fuzz/finding.h"

#include "base/map.h"
#include "base/words.h"
#include "lab/check/check.h"
#include "lab/fuzz/spell.h"
#include "output/number.h"

#define SIGNATURE_MARK "finding: "

bool signature_explains(struct signature known, struct signature seen)
{
	return failures_alike(known.failure, seen.failure) && !(known.traits & ~seen.traits);
}

const char *signature_name(struct pool *pool, struct signature signature)
{
	struct buffer name = { .pool = pool };
	buffer_printf(&name, "%s-%s", law_name(signature.failure.law), symptoms[signature.failure.symptom].name);
	for (size_t trait = 0; trait < traits_count(); trait++)
		if (signature.traits >> trait & 1)
			buffer_printf(&name, "-%s", trait_name(trait));
	return buffer_text(&name);
}

bool signature_parse(struct pool *pool, const char *name, struct signature *signature)
{
	string_vec words = text_split(pool, name, '-');
	if (words.n < 2)
		return false;
	*signature = (struct signature){ 0 };
	for (enum law law = 0; law < N_LAWS; law++)
		if (text_equal(words.at[0], law_name(law)))
			signature->failure.law = law;
	for (enum symptom symptom = 0; symptom < NO_SYMPTOM; symptom++)
		if (text_equal(words.at[1], symptoms[symptom].name))
			signature->failure.symptom = symptom;
	for (size_t i = 2; i < words.n; i++)
		for (size_t trait = 0; trait < traits_count(); trait++)
			signature->traits |= (trait_set)text_equal(words.at[i], trait_name(trait)) << trait;
	/* A word that is not known was passed over, and is missed here. */
	return text_equal(name, signature_name(pool, *signature));
}

bool signature_read(struct pool *pool, const char *fixture_text, struct signature *signature)
{
	const char *mark = strstr(fixture_text, "# " SIGNATURE_MARK);
	if (!mark)
		return false;
	const char *start = mark + strlen("# " SIGNATURE_MARK);
	return signature_parse(pool, text_trim(pool_strndup(pool, start, strcspn(start, "\n"))), signature);
}

static void put_side(struct buffer *out, const struct result_row *row, enum symptom symptom)
{
	if (!row) {
		buffer_put(out, "no row");
	} else if (symptom == WRONG_TIME) {
		buffer_put(out, "the time ");
		number_put_seconds(out, row->stamp_ns);
	} else if (symptom == WRONG_CPUS) {
		buffer_printf(out, "cpus %u", row->cpus);
	} else if (symptom == WRONG_RUNNING) {
		buffer_printf(out, "%.2f%% running", row->running);
	} else if (symptom == WRONG_SPREAD) {
		buffer_printf(out, "a spread of %.2f%%", row->spread);
	} else if (symptom == WRONG_STATE) {
		buffer_put(out, row->state);
	} else {
		result_put_value(out, row, row->decimals);
	}
}

const char *breach_describe(struct pool *pool, const struct breach *breach)
{
	const struct mismatch *mismatch = &breach->mismatch;
	const struct result_row *row = mismatch->wanted ?: mismatch->got;
	const char *who = breach->law == LAW_PEER ? "perf" : "pmulab";
	if (mismatch->symptom == WRONG_STATUS)
		return pool_printf(pool, "%s exits with %d: %.*s", who, breach->got.status,
				   (int)strcspn(breach->got.messages, "\n"), breach->got.messages);
	if (mismatch->symptom == LINE_UNREAD)
		return "pmulab prints a line that is no row";
	if (!row)
		return "pmulab's sums differ between two runs, each of which looks right";
	struct buffer line = { .pool = pool };
	buffer_printf(&line, "for %s%s%s, %s gives ", row->name, *row->at ? " on " : "", row->at, who);
	put_side(&line, mismatch->got, mismatch->symptom);
	buffer_put(&line, "; right is ");
	put_side(&line, mismatch->wanted, mismatch->symptom);
	return buffer_text(&line);
}

/* An event that is named twice has two equal rows, which one entry picks. */
static void write_row(struct yaml_writer *yaml, struct map *written, const struct result_row *row,
		      const struct scenario *scenario, unsigned keys)
{
	const char *key = pool_printf(written->pool, "%d %ju %s %s %s", row->when, (uintmax_t)row->stamp_ns, row->at,
				      row->cgroup ?: "", row->name);
	if (row->kind == RESULT_EVENT && !(keys & KEY_ABSENT))
		keys |= (scenario_is_by_area(scenario) && !row->cpus_unknown ? KEY_CPUS : 0) |
			(scenario->runs > 1 ? KEY_SPREAD : 0);
	struct expected_row wanted = expectation_of(written->pool, row, keys);
	if (map_add_text(written, key))
		expectation_write(yaml, &wanted);
}

static void write_expectations(struct yaml_writer *yaml, const struct breach *breach)
{
	const struct mismatch *mismatch = &breach->mismatch;
	struct map written = { .pool = yaml->out->pool };
	unsigned keys = (mismatch->symptom == WRONG_RUNNING ? KEY_RUNNING : 0) |
			(mismatch->symptom == WRONG_STATE ? KEY_STATE : 0);
	yaml_bool(yaml, "only", true);
	yaml_open_list(yaml, "expect", YAML_BLOCK);
	vec_each (row, &breach->right.rows)
		if (row->kind == RESULT_EVENT)
			write_row(yaml, &written, row, &breach->scenario, keys);
	if (mismatch->symptom == WRONG_FIGURE)
		write_row(yaml, &written, mismatch->wanted ?: mismatch->got, &breach->scenario,
			  mismatch->wanted ? KEY_BESIDE : KEY_ABSENT);
	yaml_close(yaml);
}

void breach_put_fixture(struct buffer *out, const struct breach *breach, struct signature signature, const char *origin)
{
	struct pool *pool = out->pool;
	struct yaml_writer yaml = { .out = out };
	string_vec args = spell_args(pool, &breach->scenario);
	yaml_comment(&yaml, pool_printf(pool, SIGNATURE_MARK "%s", signature_name(pool, signature)));
	yaml_u64(&yaml, "pmulab", 1);
	yaml_printf(&yaml, "about", "Found by `pmulab fuzz`, %s: %s.", origin, breach_describe(pool, breach));
	spell_fixture(&yaml, &breach->scenario);
	case_open(&yaml, law_statement(breach->law), words_quote(pool, args.at, args.n));
	write_expectations(&yaml, breach);
	/* `expect` is blind to how rows are printed, and the right layout is not ours to guess. */
	if (breach->law == LAW_FORMATS)
		yaml_lines(&yaml, "output", "The rows above are printed wrongly. Put the corrected report here.\n");
	yaml_close(&yaml);
	yaml_close(&yaml);
}

/* The page has no script. Its plots are SVG with positions in percent, so they fit any width. */
#include "tool/compare/compare.h"

#include "output/number.h"
#include "output/page/document.h"

#include <math.h>

enum {
	WIDEST_CHANGE = 100, /* in percent; one huge change must not flatten all the others */
	DOT_COLUMNS = 400,
	DOT_ROWS = 8,
	COLOURS = 8,
};

/* From 0 to 1. */
static double share_of(struct interval axis, double value)
{
	return axis.high > axis.low ? fmin(1, fmax(0, (value - axis.low) / (axis.high - axis.low))) : 0.5;
}

static void put_amount(struct buffer *out, const struct quantity *quantity, double amount)
{
	size_t start = out->length;
	number_put_fixed(out, amount, quantity->decimals);
	document_group_digits(out, start);
	document_put_between(out, " ", *quantity->unit ? quantity->unit : NULL, "");
}

static struct interval axis_of_changes(const struct comparison *comparison)
{
	double widest = 1;
	struct change change;
	vec_each (quantity, &comparison->quantities)
		for (size_t i = 0; i < comparison->commands.n; i++)
			if (quantity_change(comparison, quantity, i, USUAL_CONFIDENCE, &change) && change.has_interval)
				widest = fmax(widest, fmax(-change.low, change.high));
	widest = fmin(WIDEST_CHANGE, ceil(widest));
	return (struct interval){ -widest, widest };
}

static void put_change_plot(struct buffer *out, const struct change *change, struct interval axis)
{
	buffer_put(out,
		   "<svg class=\"plot\" aria-hidden=\"true\"><line class=\"zero\" x1=\"50%\" x2=\"50%\" y2=\"100%\"/>");
	if (change->has_interval)
		buffer_printf(out, "<line class=\"range\" x1=\"%.2f%%\" x2=\"%.2f%%\" y1=\"50%%\" y2=\"50%%\"/>",
			      100 * share_of(axis, change->low), 100 * share_of(axis, change->high));
	if (change->has_percent)
		buffer_printf(out, "<circle class=\"%s\" cx=\"%.2f%%\" cy=\"50%%\" r=\"4\"/>",
			      fabs(change->percent) > axis.high ? "beyond" : "", 100 * share_of(axis, change->percent));
	buffer_put(out, "</svg>");
}

static void put_change(struct buffer *out, const struct comparison *comparison, const struct quantity *quantity,
		       size_t pos, struct interval axis)
{
	const struct compared_command *command = &comparison->commands.at[pos];
	enum gate_result gate = quantity_gate_result(comparison, quantity, pos);
	struct change change;
	if (!quantity_change(comparison, quantity, pos, USUAL_CONFIDENCE, &change))
		return;
	buffer_printf(out, "<div class=\"change %s\">",
		      change.direction == HIGHER  ? "higher"
		      : change.direction == LOWER ? "lower"
						  : "");
	document_put_between(out, "<span>", quantity->name, "");
	buffer_printf(out, " <small>%s against %s</small></span><span class=\"value\">", command->label,
		      comparison->commands.at[command->reference].label);
	if (change.has_percent)
		buffer_printf(out, "%+.2f%%", change.percent);
	if (change.has_interval)
		buffer_printf(out, " <small>%+.2f%% to %+.2f%%</small>", change.low, change.high);
	buffer_put(out, "</span>");
	put_change_plot(out, &change, axis);
	buffer_printf(out, "<span class=\"verdict\">%s", direction_names[change.direction]);
	if (gate)
		buffer_printf(out, " <span class=\"tag %1$s\">gate %1$s</span>", gate_result_names[gate]);
	buffer_put(out, "</span></div>\n");
}

static void put_changes(struct buffer *out, const struct comparison *comparison)
{
	struct interval axis = axis_of_changes(comparison);
	buffer_printf(
		out,
		"<section id=\"changes\"><h2>Changes</h2>\n<p class=\"hint\">A dot is the change of the mean, and "
		"a bar its 95%% confidence interval. A hollow dot lies beyond the axis.</p>\n<div class=\"card\">\n"
		"<div class=\"change\"><p "
		"class=\"axis\"><span>%+.0f%%</span><span>0</span><span>%+.0f%%</span></p></div>\n",
		axis.low, axis.high);
	vec_each (quantity, &comparison->quantities)
		for (size_t i = 0; i < comparison->commands.n; i++)
			put_change(out, comparison, quantity, i, axis);
	buffer_put(out, "</div></section>\n");
}

/* Runs that would fall on the same spot share a dot, so the page stays small and no outlier is lost. */
static void put_dots(struct buffer *out, const struct samples *samples, struct interval axis)
{
	bool taken[DOT_ROWS][DOT_COLUMNS + 1] = { 0 };
	buffer_printf(out,
		      "<svg class=\"plot\" aria-hidden=\"true\"><line class=\"mean\" x1=\"%1$.2f%%\" x2=\"%1$.2f%%\" "
		      "y2=\"100%%\"/>",
		      100 * share_of(axis, samples->spread.mean));
	for (size_t i = 0; i < samples->values.n; i++) {
		size_t row = i * DOT_ROWS / samples->values.n;
		size_t column = (size_t)lround(DOT_COLUMNS * share_of(axis, samples->values.at[i]));
		if (!taken[row][column])
			buffer_printf(out, "<circle cx=\"%.2f%%\" cy=\"%.0f%%\" r=\"2.5\"/>",
				      100.0 * (double)column / DOT_COLUMNS,
				      100 * ((double)i + 0.5) / (double)samples->values.n);
		taken[row][column] = true;
	}
	buffer_put(out, "</svg>");
}

static void put_runs_of_command(struct buffer *out, const struct comparison *comparison,
				const struct quantity *quantity, size_t pos, struct interval axis)
{
	const struct compared_command *command = &comparison->commands.at[pos];
	const struct samples *samples = &quantity->of_command[pos];
	buffer_printf(out, "<div class=\"runs\" style=\"--colour: var(--line-%zu)\"><p><b>%s</b> ", pos % COLOURS,
		      command->label);
	if (!samples->values.n) {
		buffer_printf(out, "<i>%s</i></p></div>\n", quantity_absence(quantity, command));
		return;
	}
	put_amount(out, quantity, samples->spread.mean);
	buffer_printf(out, " <small>mean of %zu</small>%s</p>", samples->values.n,
		      samples->multiplexed ? " <span class=\"tag scaled\">scaled</span>" : "");
	put_dots(out, samples, axis);
	buffer_put(out, "</div>\n");
}

static void put_runs(struct buffer *out, const struct comparison *comparison, const struct quantity *quantity)
{
	size_t n_commands = comparison->commands.n;
	struct interval axis = { INFINITY, -INFINITY };
	for (size_t i = 0; i < n_commands; i++)
		vec_each (value, &quantity->of_command[i].values)
			axis = (struct interval){ fmin(axis.low, *value), fmax(axis.high, *value) };
	document_put_between(out, "<div class=\"card\"><h3>", quantity->name, "</h3>\n");
	for (size_t i = 0; i < n_commands; i++)
		put_runs_of_command(out, comparison, quantity, i, axis);
	if (axis.low < axis.high) {
		buffer_put(out, "<p class=\"axis\"><span>");
		put_amount(out, quantity, axis.low);
		buffer_put(out, "</span><span>");
		put_amount(out, quantity, axis.high);
		buffer_put(out, "</span></p>");
	}
	buffer_put(out, "</div>\n");
}

void compare_put_page(const struct comparison *comparison, const struct html_about *about, struct buffer *out)
{
	document_begin("Comparison", &(string_vec){ 0 }, about, out);
	buffer_put(out, "<section id=\"commands\"><div class=\"card\">\n");
	vec_each (command, &comparison->commands) {
		buffer_printf(out, "<p><b>%s</b> ", command->label);
		document_put_text(out, command->name);
		buffer_printf(out, " <small>%s%u runs</small></p>\n", command->stored ? "baseline, " : "",
			      command->runs);
	}
	buffer_put(out, "</div>\n");
	document_put_notes(&about->notes, out);
	buffer_put(out, "</section>\n");
	if (comparison->commands.n > 1)
		put_changes(out, comparison);
	buffer_put(out,
		   "<section id=\"runs\"><h2>Runs</h2>\n<p class=\"hint\">A dot is one run, with the first at the top. "
		   "A line marks the mean.</p>\n<div class=\"charts\">\n");
	vec_each (quantity, &comparison->quantities)
		put_runs(out, comparison, quantity);
	buffer_put(out, "</div></section>\n");
	document_end(out);
}

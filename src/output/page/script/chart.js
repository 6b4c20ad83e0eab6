// A chart over time. All charts share one zoom and one cursor, so that the same moment can be read in each.

const PLOT = { height: 160, left: 46, right: 8, top: 8, bottom: 132 };
const MOST_COLUMNS = 2000;
const blankChart = document.getElementById("chart").content.firstChild;

const timeAxis = {
	edges: whole.edges,
	start: whole.edges[0],
	end: whole.edges.at(-1),
	from: whole.edges[0],
	to: whole.edges.at(-1),
	cursor: null, // in seconds

	// Shows no less than two intervals, and nothing outside the run.
	zoom(from, to) {
		const length = this.end - this.start;
		const width = clamp(to - from, Math.min(length, 2 * length / (this.edges.length - 1)), length);
		this.from = clamp((from + to - width) / 2, this.start, this.end - width);
		this.to = this.from + width;
		document.dispatchEvent(new Event("zoom"));
	},
	zoomBy(factor) {
		const inView = this.cursor !== null && this.cursor >= this.from && this.cursor <= this.to;
		const middle = inView ? this.cursor : (this.from + this.to) / 2, half = (this.to - this.from) * factor / 2;
		this.zoom(middle - half, middle + half);
	},
	panBy(seconds) {
		this.zoom(this.from + seconds, this.to + seconds);
	},
	reset() {
		this.zoom(this.start, this.end);
	},
	point(seconds) {
		this.cursor = seconds;
		if (seconds !== null && (seconds < this.from || seconds > this.to))
			this.panBy(seconds - (this.from + this.to) / 2);
		document.dispatchEvent(new Event("cursor"));
	},
};

// The step of `edges` that holds a time.
function stepAt(edges, seconds) {
	let low = 0, high = edges.length - 2;
	while (low < high) {
		const middle = (low + high + 1) >> 1;
		[low, high] = edges[middle] <= seconds ? [middle, high] : [low, middle - 1];
	}
	return low;
}

function shape(parent, tag, attributes, text = "") {
	const node = withAttributes(document.createElementNS(blankChart.namespaceURI, tag), attributes);
	node.textContent = text;
	return parent.appendChild(node);
}

// Round numbers that cover low to high in about `count` steps.
function ticks(low, high, count) {
	const rough = (high - low || 1) / count, power = 10 ** Math.floor(Math.log10(rough));
	const step = power * [1, 2, 2.5, 5, 10].find(factor => factor * power >= rough * 0.999);
	const first = Math.floor(low / step + 1e-3), last = Math.max(first + 1, Math.ceil(high / step - 1e-3));
	return Array.from({ length: last - first + 1 }, (_, i) => +((first + i) * step).toPrecision(12));
}

// The steps of a line that are in view. If there are too many to draw, a column has the mean and extremes of several.
function columnsOf(line) {
	const { edges } = line.view, columns = [];
	const first = stepAt(edges, timeAxis.from), end = stepAt(edges, timeAxis.to - 1e-9) + 1;
	const each = Math.ceil((end - first) / MOST_COLUMNS);
	for (let from = first; from < end; from += each) {
		const to = Math.min(end, from + each);
		let sum = 0, n = 0, low = Infinity, high = -Infinity, mark = 0;
		for (let i = from; i < to; i++) {
			mark |= line.marks[i];
			if (isNaN(line.values[i]))
				continue;
			sum += line.values[i];
			n++;
			low = Math.min(low, line.low[i]);
			high = Math.max(high, line.high[i]);
		}
		columns.push({ from: edges[from], to: edges[to], value: sum / n, low, high, mark });
	}
	return columns;
}

// Turns each line's columns into a band on top of the one before.
function stack(columnsByLine) {
	const tops = columnsByLine[0].map(() => 0);
	for (const columns of columnsByLine) {
		columns.forEach((column, i) => {
			column.low = tops[i];
			column.high = tops[i] += Math.max(0, column.value || 0);
		});
	}
}

// A mark that was put together from several may be one that the data does not list.
function gradeOf(mark, hasValue) {
	const bits = Object.keys(marks).filter(key => (key & mark) === +key);
	if (!hasValue)
		return "missing";
	return bits.some(key => marks[key].grade !== "scaled") ? "partial" : bits.length ? "scaled" : null;
}

function tagsOf(mark, hasValue) {
	const grade = mark && gradeOf(mark, hasValue);
	return grade ? [tagOf(marks[mark]?.grade === grade ? marks[mark] : { grade, word: grade })] : [];
}

class Chart {
	// `content` gives { title, unit, lines, stacked }. It is called only when the chart comes into view.
	constructor(title, content) {
		this.content = content;
		this.heading = element("h3", "", title);
		this.svg = withAttributes(document.importNode(blankChart), { "aria-label": `${title} over time`, tabindex: 0 });
		this.svg.setAttribute("viewBox", `0 0 540 ${PLOT.height}`);
		this.moment = element("p", "moment");
		this.legend = element("div", "legend");
		this.remarks = element("div", "key");
		this.card = element("div", "card chart", this.heading, this.svg, this.moment, this.legend, this.remarks);
		this.card.chart = this;
		this.listen();
		Chart.observer.observe(this.card);
	}

	static observer = new IntersectionObserver(entries => entries.forEach(({ target, isIntersecting }) => {
		target.chart.inView = isIntersecting;
		if (isIntersecting)
			target.chart.refresh();
	}), { rootMargin: "300px" });

	static all = () => [...document.querySelectorAll(".chart")].map(card => card.chart);

	// Drops what depends on the lines, the zoom or the cursor. A chart that is out of view catches up later.
	static invalidate(what) {
		for (const chart of Chart.all()) {
			chart.lines = what === "lines" ? null : chart.lines;
			chart.isDrawn &&= what === "cursor";
			if (chart.inView)
				chart.refresh();
		}
	}

	refresh() {
		if (!this.lines)
			this.load();
		if (!this.isDrawn)
			this.draw();
		this.read();
	}

	load() {
		const { title, unit, lines, stacked } = this.content();
		Object.assign(this, { lines, stacked, isDrawn: false });
		this.heading.replaceChildren(title, " ", element("small", "", [unit, stacked && "stacked"].filter(Boolean).join(", ")));
		let colours = 0;
		this.legend.replaceChildren(...lines.map(line => {
			const { unit: pickable } = line.cell ?? {};
			line.colour = line.isRest ? "var(--rest)" : line.isWhole ? "var(--ink)" : `var(--line-${colours++ % 8})`;
			line.readout = element("b");
			const name = pickable?.view.noun && line.name === pickable.name
				? withAttributes(button(line.name, () => togglePick(pickable)), { tabindex: -1 })
				: element("span", "", line.name);
			const entry = element("div", "", element("i"), name, line.readout);
			entry.style.setProperty("--colour", line.colour);
			return entry;
		}));
		const remarks = summarize(lines.flatMap(line => [...new Set(line.marks)]))
			.map(mark => element("span", "", tagOf(mark), ` ${mark.why}`));
		for (const { cell, name } of lines.filter(line => line.cell?.intervalSum !== undefined)) {
			remarks.push(element("span", "", `For ${name}, the intervals add up to ${brief(cell.intervalSum)} and the total is ` +
				`${brief(cell.total)}, because each interval is scaled by its own running time, and the total by that of the run.`));
		}
		this.remarks.replaceChildren(...remarks, ...lines.length ? [] : ["Not counted for what is picked."]);
	}

	draw() {
		const { svg, lines } = this, columnsByLine = lines.map(columnsOf);
		this.isDrawn = true;
		this.width = svg.clientWidth || 540;
		svg.setAttribute("viewBox", `0 0 ${this.width} ${PLOT.height}`);
		svg.replaceChildren();
		if (this.stacked && lines.length)
			stack(columnsByLine);
		const y = this.drawAxes(columnsByLine.flat().filter(column => !isNaN(column.value)));
		this.drawMarks(columnsByLine);
		lines.forEach((line, i) => this.drawLine(line, columnsByLine[i], y));
		this.cursor = shape(svg, "path", { class: "cursor" });
	}

	x(seconds) {
		const share = clamp((seconds - timeAxis.from) / (timeAxis.to - timeAxis.from || 1), 0, 1);
		return +(PLOT.left + (this.width - PLOT.left - PLOT.right) * share).toFixed(2);
	}

	box(from, to, top, bottom) {
		return `M${this.x(from)} ${top}V${bottom}H${this.x(to)}V${top}Z`;
	}

	// Returns the function from a value to its height.
	drawAxes(columns) {
		const { svg } = this, right = this.width - PLOT.right;
		const levels = ticks(Math.min(0, least(columns.map(c => c.low))), Math.max(0, most(columns.map(c => c.high))), 4);
		const y = value => +(PLOT.bottom - (PLOT.bottom - PLOT.top) * (value - levels[0]) / (levels.at(-1) - levels[0])).toFixed(1);
		for (const level of columns.length ? levels : []) {
			shape(svg, "path", { class: "grid", d: `M${PLOT.left} ${y(level)}H${right}` });
			shape(svg, "text", { x: PLOT.left - 6, y: y(level) + 4, "text-anchor": "end" }, brief(level));
		}
		for (const at of ticks(timeAxis.from, timeAxis.to, this.width / 80).filter(at => at >= timeAxis.from && at <= timeAxis.to)) {
			const anchor = this.x(at) > right - 18 ? "end" : "middle";
			shape(svg, "text", { x: this.x(at), y: PLOT.height - 6, "text-anchor": anchor }, `${at} s`);
		}
		return y;
	}

	// A value holds for its whole interval, so lines are steps, and they break where there is no value.
	drawLine(line, columns, y) {
		let steps = "", band = "";
		columns.forEach(({ from, to, value, low, high }, i) => {
			if (isNaN(value))
				return;
			steps += `${i && !isNaN(columns[i - 1].value) ? "V" : `M${this.x(from)} `}${y(value)}H${this.x(to)}`;
			if (high > low || line.isBand)
				band += this.box(from, to, y(high), Math.max(y(low), y(high) + (line.isBand ? 2 : 0)));
		});
		const style = `--colour: ${line.colour}`;
		shape(this.svg, "path", { class: this.stacked ? "area" : "band", d: band, style });
		if (!this.stacked && !line.isBand)
			shape(this.svg, "path", { class: "line", d: steps, style });
	}

	// A strip under the plot shows where any line is an estimate or has a gap. Where all have one, the plot is shaded.
	drawMarks(columnsByLine) {
		const paths = { scaled: "", partial: "", missing: "" }, grades = new Map();
		for (const { from, to, value, mark } of columnsByLine.flat().filter(column => column.mark)) {
			const key = isNaN(value) ? -mark : mark;
			const grade = grades.get(key) ?? grades.set(key, gradeOf(mark, !isNaN(value))).get(key);
			if (grade)
				paths[grade] += this.box(from, to, PLOT.bottom + 5, PLOT.bottom + 11);
		}
		for (const [grade, d] of Object.entries(paths).filter(([, d]) => d))
			shape(this.svg, "path", { class: `flag ${grade}`, d });
		const gaps = (columnsByLine[0] ?? []).filter((_, i) => columnsByLine.every(columns => isNaN(columns[i]?.value)));
		shape(this.svg, "path", { class: "gap", d: gaps.map(({ from, to }) => this.box(from, to, PLOT.top, PLOT.bottom)).join("") });
	}

	// Fills the legend with the values under the cursor, or without one, with those of the whole run.
	read() {
		const { cursor } = timeAxis, { edges, spans } = this.lines[0]?.view ?? whole;
		const step = cursor === null ? null : stepAt(edges, cursor);
		this.cursor.setAttribute("d", step === null ? "" : this.box(edges[step], edges[step + 1], PLOT.top, PLOT.bottom));
		this.moment.textContent = step === null ? "Whole run"
			: `${+edges[step].toFixed(3)} to ${+edges[step + 1].toFixed(3)} s${spans[step] ? "" : ": counting was switched off"}`;
		for (const line of this.lines)
			line.readout.replaceChildren(...step === null ? Chart.totalOf(line) : Chart.valueOf(line, stepAt(line.view.edges, cursor)));
	}

	static totalOf({ cell, rest, track }) {
		cell ??= rest;
		if (!cell)
			return [];
		const text = cell.total === null ? "no total" : withUnit(brief(cell.total, 4), track.unit);
		return [text + (track.kind === "count" && cell.total !== null ? " in all " : " "), ...tagsOf(cell.mark, cell.total !== null)];
	}

	static valueOf({ values, low, high, marks: keys, view, track, isBand }, i) {
		const show = number => brief(number, view.digits), range = () => `${show(low[i])} to ${show(high[i])}`;
		const tags = tagsOf(keys[i], !isNaN(values[i]));
		if (isNaN(values[i]))
			return ["no value ", ...tags];
		if (isBand)
			return [`${withUnit(range(), track.unit)} `, ...tags];
		const isCount = track.kind === "count";
		const asides = [
			isCount && Math.abs(view.spans[i] - 1) > 0.01 && `${show(values[i] * view.spans[i])} in all`,
			high[i] > low[i] && range(),
		].filter(Boolean).join(", ");
		return [`${withUnit(show(values[i]), track.unit)}${isCount ? "/s" : ""} `, element("small", "", asides), " ", ...tags];
	}

	// A mouse drags to zoom. A finger moves the cursor, and zooms with the buttons.
	listen() {
		const { svg } = this;
		const timeOf = ({ clientX }) => {
			const box = svg.getBoundingClientRect(), x = (clientX - box.left) * this.width / box.width;
			const share = clamp((x - PLOT.left) / (this.width - PLOT.left - PLOT.right), 0, 0.999999);
			return timeAxis.from + (timeAxis.to - timeAxis.from) * share;
		};
		let drag = null;
		svg.onpointerdown = event => {
			timeAxis.point(timeOf(event));
			if (event.pointerType === "mouse" && !event.button) {
				drag = { x: event.clientX, seconds: timeOf(event) };
				svg.setPointerCapture(event.pointerId);
			}
		};
		svg.onpointermove = event => {
			timeAxis.point(timeOf(event));
			if (drag)
				this.cursor.setAttribute("d", this.box(drag.seconds, timeOf(event), PLOT.top, PLOT.bottom));
		};
		svg.onpointerup = event => {
			if (drag && Math.abs(event.clientX - drag.x) > 5)
				timeAxis.zoom(Math.min(drag.seconds, timeOf(event)), Math.max(drag.seconds, timeOf(event)));
			drag = null;
		};
		svg.onpointerleave = event => event.pointerType === "mouse" && document.activeElement !== svg && timeAxis.point(null);
		svg.ondblclick = () => timeAxis.reset();
		svg.onfocus = svg.onblur = ({ type }) => {
			this.refresh();
			for (const part of [this.moment, this.legend])
				part.setAttribute("aria-live", type === "focus" ? "polite" : "off");
		};
		svg.onkeydown = event => this.onKey(event);
	}

	onKey(event) {
		const { edges } = this.lines[0]?.view ?? whole;
		const goTo = step => {
			const i = clamp(step, 0, edges.length - 2);
			timeAxis.point((edges[i] + edges[i + 1]) / 2);
		};
		const move = by => goTo(timeAxis.cursor === null ? stepAt(edges, timeAxis.from)
			: stepAt(edges, timeAxis.cursor) + by * (event.shiftKey ? 10 : 1));
		const action = {
			"ArrowLeft": () => move(-1),
			"ArrowRight": () => move(1),
			"Home": () => goTo(0),
			"End": () => goTo(Infinity),
			"+": () => timeAxis.zoomBy(1 / 2),
			"=": () => timeAxis.zoomBy(1 / 2),
			"-": () => timeAxis.zoomBy(2),
			"0": () => timeAxis.reset(),
			"Escape": () => timeAxis.point(null),
		}[event.key];
		if (!action || event.ctrlKey || event.metaKey || event.altKey)
			return;
		event.preventDefault();
		action();
	}
}

document.addEventListener("pick", () => Chart.invalidate("lines"));
document.addEventListener("zoom", () => Chart.invalidate("drawing"));
document.addEventListener("cursor", () => Chart.invalidate("cursor"));
addEventListener("resize", () => Chart.invalidate("drawing"));

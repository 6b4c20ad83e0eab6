// The counts, as data.c wrote them, and what the reader has chosen. view.h explains tracks, views, units and cells.

const { tracks, views, marks } = JSON.parse(document.getElementById("data").textContent);

for (const track of tracks)
	track.title = track.detail ? `${track.name} (${track.detail})` : track.name;

for (const view of views) {
	view.hasScopes = view.units.some(unit => unit.scope);
	view.hasRegions = view.units.some(unit => unit.region);
	view.noun = { cpu: "CPU" }[view.kind] ?? (view.kind || (view.hasRegions ? "region" : view.hasScopes ? "cgroup" : ""));
	for (const unit of view.units) {
		unit.view = view;
		unit.name = [unit.label, unit.scope].filter(Boolean).join(" in ") || "all";
	}
	view.cells = new Map(Object.entries(view.cells).map(([track, cells]) => [tracks[track], new Map(
		cells.map(([unit, total, mark, running, samples, intervalSum]) =>
			[view.units[unit], { unit: view.units[unit], total, mark, running, samples, intervalSum }]))]));
}

const whole = views[0];
const cellsOf = (view, track) => [...view.cells.get(track)?.values() ?? []];

// A thread or cgroup that has no row in an interval did not run in it. A CPU that has none was not counted.
const isZeroIfAbsent = (unit, track) => track.addsUp && (unit.view.countsTasks || Boolean(unit.scope));

function cellOf(unit, track) {
	return unit.view.cells.get(track)?.get(unit) ??
		(isZeroIfAbsent(unit, track) ? { unit, total: 0, mark: 0, samples: "" } : null);
}

const explain = mark => marks[mark] ? `${marks[mark].word}: ${marks[mark].why}` : "";
const tagOf = ({ grade, word }) => element("span", `tag ${grade}`, word);

// One mark for each grade among `keys`, with all its reasons.
function summarize(keys) {
	return groupBy([...new Set(keys)].map(key => marks[key]).filter(Boolean), mark => mark.grade)
		.map(([, same]) => ({ ...same[0], why: [...new Set(same.flatMap(mark => mark.why.split("; ")))].join("; ") }));
}

// Calls visit(from, to, value, mark, low, high) for each run of equal samples. timeline.h describes the encoding.
function forEachRun(view, text, visit) {
	const BASE64 = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
	const digits = forEachRun.digits ??= Array.from({ length: 128 }, (_, c) => BASE64.indexOf(String.fromCharCode(c)));
	const [float, bits] = forEachRun.word ??= (array => [array, new Uint32Array(array.buffer)])(new Float32Array(1));
	let at = 0, step = 0, code = 0, mark = 0;
	const take = sign => text[at] === sign && ++at;
	const unsigned = () => {
		for (let number = 0, weight = 1; ; weight *= 32) {
			const digit = digits[text.charCodeAt(at++)];
			number += (digit & 31) * weight;
			if (digit < 32)
				return number;
		}
	};
	const signed = () => (number => number % 2 ? -(number + 1) / 2 : number / 2)(unsigned());
	const valueOf = code => {
		bits[0] = Math.abs(code) << view.droppedBits;
		return Math.sign(code) * float[0];
	};
	while (at < text.length) {
		if (take("."))
			step += unsigned();
		if (take("!"))
			mark = unsigned();
		const value = valueOf(code += signed());
		const ranged = take("~");
		const low = ranged ? valueOf(code - unsigned()) : value, high = ranged ? valueOf(code + unsigned()) : value;
		const end = step + 1 + (take("*") ? unsigned() : 0);
		visit(step, end, marks[mark]?.grade === "missing" ? NaN : value, mark, low, high);
		step = end;
	}
}

// A line has a value for each step of its view's time axis, and NaN where there is none.
function blankLine(view, name, value) {
	const values = () => Float64Array.from(view.spans, span => span ? value : NaN);
	return { view, name, values: values(), low: values(), high: values(), marks: new Uint16Array(view.spans.length) };
}

function lineOf(cell, track) {
	const { unit } = cell;
	const line = { ...blankLine(unit.view, unit.name, isZeroIfAbsent(unit, track) ? 0 : NaN), cell, track };
	forEachRun(unit.view, cell.samples, (from, to, value, mark, low, high) => {
		line.values.fill(value, from, to);
		line.marks.fill(mark, from, to);
		line.low.fill(isNaN(value) ? NaN : low, from, to);
		line.high.fill(isNaN(value) ? NaN : high, from, to);
	});
	return line;
}

// One line for several cells: their sum, or else only the band between their extremes.
function restOf(cells, track, asSum) {
	const { view } = cells[0].unit;
	const start = isZeroIfAbsent(cells[0].unit, track) ? 0 : NaN;
	const line = { ...blankLine(view, `the other ${cells.length}`, start), track, isRest: true, isBand: !asSum };
	for (const cell of cells) {
		forEachRun(view, cell.samples, (from, to, value, mark, low, high) => {
			for (let i = from; i < to; i++) {
				line.marks[i] |= mark;
				if (isNaN(value))
					continue;
				line.values[i] = (line.values[i] || 0) + value;
				line.low[i] = line.low[i] < low ? line.low[i] : low;
				line.high[i] = line.high[i] > high ? line.high[i] : high;
			}
		});
	}
	if (asSum) {
		line.low = line.high = line.values;
		line.rest = { total: cells.reduce((sum, cell) => sum + cell.total, 0), mark: cells.reduce((all, cell) => all | cell.mark, 0) };
	}
	return line;
}

// The units that the reader has picked. While there are any, the charts show only them.
const picked = new Set();

function togglePick(unit) {
	if (!picked.delete(unit))
		picked.add(unit);
	document.dispatchEvent(new Event("pick"));
}

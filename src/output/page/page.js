// Draws the heat map and the time lines from what data.c wrote. Names reach the page only as text nodes.
"use strict";

const { heat, time, marks } = JSON.parse(document.getElementById("data").textContent);
const blankChart = document.getElementById("chart").content.firstChild;

function element(tag, className, ...children) {
	const node = document.createElement(tag);
	if (className)
		node.className = className;
	node.append(...children.filter(child => child));
	return node;
}

function shape(parent, tag, attributes, text = "") {
	const node = parent.appendChild(document.createElementNS(blankChart.namespaceURI, tag));
	for (const [name, value] of Object.entries(attributes))
		node.setAttribute(name, value);
	node.textContent = text;
	return node;
}

function groupBy(items, keyOf) {
	const groups = new Map();
	for (const item of items) {
		const key = keyOf(item);
		(groups.get(key) ?? groups.set(key, []).get(key)).push(item);
	}
	return [...groups];
}

const least = numbers => numbers.reduce((a, b) => Math.min(a, b), Infinity);
const most = numbers => numbers.reduce((a, b) => Math.max(a, b), -Infinity);

function brief(number, digits = 3) {
	const step = Math.max(0, Math.min(6, Math.floor(Math.log10(Math.abs(number)) / 3)));
	return +(number / 1000 ** step).toPrecision(digits) + ["", "k", "M", "G", "T", "P", "E"][step];
}

const withUnit = (text, track) => track.unit ? `${text} ${track.unit}` : text;
const explain = mark => marks[mark] ? `${marks[mark].word}: ${marks[mark].why}` : "";
// One mark for each grade among `keys`, with all its reasons.
const summarize = keys => groupBy([...new Set(keys)].filter(Boolean).map(key => marks[key]), mark => mark.grade)
	.map(([, same]) => ({ ...same[0], why: [...new Set(same.flatMap(mark => mark.why.split("; ")))].join("; ") }));
const titleOf = track => [track.name, track.event && `(${track.event})`, track.cgroup && `in ${track.cgroup}`]
	.filter(Boolean).join(" ");

const tip = document.body.appendChild(element("div", "card"));
tip.id = "tip";
tip.hidden = true;

function showTip(x, y, lines) {
	tip.textContent = lines.filter(Boolean).join("\n");
	tip.hidden = false;
	tip.style.left = `${Math.max(4, Math.min(x + 14, innerWidth - tip.offsetWidth - 20))}px`;
	tip.style.top = `${y + 18 + tip.offsetHeight > innerHeight ? y - tip.offsetHeight - 10 : y + 18}px`;
}

const hideTip = () => { tip.hidden = true; };

function addFilter(section, changed) {
	const input = Object.assign(element("input"), { type: "search", placeholder: "Filter by name" });
	input.setAttribute("aria-label", "Filter by name");
	input.oninput = () => changed(text => text.toLowerCase().includes(input.value.toLowerCase()));
	section.querySelector("h2").after(input);
}

// The heat map

function tileOf(track, cell, low, high, dense) {
	const { spot, value, mark, share } = cell;
	const ownName = spot.kind === "thread" ? spot.label : spot.label.replace(/^S-?\d+-D-?\d+-/, "");
	const tile = element("div", `tile ${value === null ? "missing" : marks[mark]?.grade ?? ""}`,
		dense ? ownName.replace(/^CPU/, "") : ownName, element("b", "", value === null ? "none" : brief(value)));
	if (value !== null) {
		const warmth = high > low ? (value - low) / (high - low) : 0;
		tile.style.setProperty("--heat", `${(100 * warmth).toFixed(1)}%`);
		tile.classList.toggle("hot", warmth > 0.58);
	}
	const digits = { minimumFractionDigits: track.decimals, maximumFractionDigits: track.decimals };
	const lines = [
		spot.label + (spot.kind === "cpu" ? ` (socket ${spot.at[0]}, die ${spot.at[1]}, core ${spot.at[2]})` : ""),
		value === null ? "no value" : withUnit(value.toLocaleString("en-US", digits), track),
		value !== null && share < 100 && `ran ${share}% of the time`,
		explain(mark),
	].filter(Boolean);
	tile.tabIndex = 0;
	tile.setAttribute("role", "img");
	tile.setAttribute("aria-label", lines.join(", "));
	tile.onpointerenter = tile.onfocus = () => {
		const box = tile.getBoundingClientRect();
		showTip(box.left, box.bottom - 12, lines);
	};
	tile.onpointerleave = tile.onblur = hideTip;
	return tile;
}

// Sockets hold dies, dies hold cores, and a core's threads are stacked.
function machineOf(cells, tile) {
	const kind = cells[0].spot.kind;
	const tiles = part => element("div", "tiles", ...groupBy(part, cell => kind === "cpu" ? cell.spot.at[2] : cell)
		.map(([, core]) => element("div", "core", ...core.map(tile))));
	const boxes = (name, groups, inside) => element("div", "boxes", ...groups.map(([id, part]) =>
		element("div", `box ${name.toLowerCase()}`, element("b", "", `${name} ${id}`), inside(part))));
	if (["socket", "node", "thread"].includes(kind))
		return tiles(cells);

	cells.sort((a, b) => a.spot.at.map((id, i) => id - b.spot.at[i]).find(Boolean) ?? 0);
	return boxes("Socket", groupBy(cells, cell => cell.spot.at[0]), socket => {
		const dies = groupBy(socket, cell => cell.spot.at[1]);
		return kind === "die" || dies.length === 1 ? tiles(socket) : boxes("Die", dies, tiles);
	});
}

function drawHeat(card, track) {
	const cells = track.cells.map(([spot, value, mark, share]) => ({ spot: heat.spots[spot], value, mark, share }));
	const values = cells.map(cell => cell.value).filter(value => value !== null);
	const low = Math.min(0, least(values)), high = most(values);
	const threads = cells[0].spot.kind === "thread";
	const dense = cells.length > 64 && !threads;
	const legend = element("div", "legend",
		values.length && element("span", "", brief(low), element("i", "ramp"), withUnit(brief(high), track)),
		...summarize(cells.map(cell => cell.mark)).map(({ grade, word, why }) =>
			element("span", "", element("span", `tile ${grade}`), `${word}: ${why}`)),
		threads && cells.length < track.places && element("span", "", `the top ${cells.length} of ${track.places} threads`));
	card.className = `card ${dense ? "dense" : cells.length <= 8 ? "roomy" : ""}`;
	card.replaceChildren(machineOf(cells, cell => tileOf(track, cell, low, high, dense)), legend);
}

function showHeat(section) {
	if (!heat.tracks.length) {
		section.append(element("p", "hint", "These counts have no places. Count with -a -A or --per-thread to get a heat map."));
		return;
	}
	const select = element("select", "", ...heat.tracks.map(track => new Option(titleOf(track))));
	const card = element("div");
	select.setAttribute("aria-label", "Event or metric");
	// Begin with a map worth seeing: many places, and not the clock, which is the same on all.
	const worth = heat.tracks.map(track => track.missing || /^cpu-clock/.test(track.event ?? track.name) ? 0 : track.cells.length);
	select.selectedIndex = worth.indexOf(most(worth));
	select.onchange = () => drawHeat(card, heat.tracks[select.selectedIndex]);
	select.onchange();
	section.append(select, card);
	if (heat.leftOut)
		section.append(element("p", "hint", `To keep the page small, ${heat.leftOut} more have no heat map.`));
}

// The time lines

const CHART = { width: 540, height: 150, left: 48, right: 528, top: 10, bottom: 124 };

function pointOf(point) {
	const [mean, mark = 0, low = mean, high = mean] = Array.isArray(point) ? point : [point];
	return { mean, mark, low, high };
}

// Round numbers that cover low to high in about `count` steps.
function ticks(low, high, count) {
	const rough = (high - low || 1) / count, power = 10 ** Math.floor(Math.log10(rough));
	const step = power * [1, 2, 5, 10].find(factor => factor * power >= rough * 0.999);
	const first = Math.floor(low / step), last = Math.max(first + 1, Math.ceil(high / step - 1e-9));
	return Array.from({ length: last - first + 1 }, (_, i) => +((first + i) * step).toPrecision(12));
}

function drawAxes(svg, points) {
	const levels = ticks(Math.min(0, least(points.map(p => p.low))), Math.max(0, most(points.map(p => p.high))), 4);
	const start = time.edges[0], end = time.edges.at(-1);
	const x = seconds => +(CHART.left + (CHART.right - CHART.left) * (seconds - start) / (end - start || 1)).toFixed(1);
	const y = value => +(CHART.bottom - (CHART.bottom - CHART.top) * (value - levels[0]) / (levels.at(-1) - levels[0])).toFixed(1);
	for (const level of levels) {
		shape(svg, "path", { class: "grid", d: `M${CHART.left} ${y(level)}H${CHART.right}` });
		shape(svg, "text", { x: CHART.left - 6, y: y(level) + 4, "text-anchor": "end" }, brief(level));
	}
	for (const at of ticks(start, end, 6).filter(at => at >= start && at <= end))
		shape(svg, "text", { x: x(at), y: CHART.height - 5, "text-anchor": x(at) > CHART.right - 12 ? "end" : "middle" }, `${at} s`);
	return { x: time.edges.map(x), y };
}

// A point holds for its whole bucket, so lines are steps, and they break where there is no value.
function drawLine(svg, { x, y }, { points, colour }) {
	let line = "", band = "";
	points.forEach(({ mean, low, high }, i) => {
		if (mean === null)
			return;
		line += `${i && points[i - 1].mean !== null ? "V" : `M${x[i]} `}${y(mean)}H${x[i + 1]}`;
		if (high > low)
			band += `M${x[i]} ${y(low)}V${y(high)}H${x[i + 1]}V${y(low)}Z`;
	});
	shape(svg, "path", { class: "band", d: band }).style.setProperty("--colour", colour);
	shape(svg, "path", { class: "line", d: line }).style.setProperty("--colour", colour);
}

function drawFlags(svg, { x }, points) {
	const flagged = [...points.keys()].filter(i => points[i].mark);
	for (const [grade, buckets] of groupBy(flagged, i => marks[points[i].mark].grade)) {
		const [from, to] = grade === "missing" ? [CHART.top, CHART.bottom] : [CHART.bottom + 3, CHART.bottom + 7];
		shape(svg, "path", { class: `flag ${grade}`, d: buckets.map(i => `M${x[i]} ${from}V${to}H${x[i + 1]}V${from}Z`).join("") });
	}
}

function followPointer(svg, { x }, lines, unit) {
	const cursor = shape(svg, "path", { class: "cursor" });
	svg.onpointermove = event => {
		const box = svg.getBoundingClientRect(), at = (event.clientX - box.left) * CHART.width / box.width;
		const i = Math.min(Math.max(0, x.findLastIndex(edge => edge <= at)), x.length - 2);
		cursor.setAttribute("d", `M${(x[i] + x[i + 1]) / 2} ${CHART.top}V${CHART.bottom}`);
		showTip(event.clientX, event.clientY, [
			`${+time.edges[i].toFixed(3)} to ${+time.edges[i + 1].toFixed(3)} s`,
			...lines.map(({ place, points: { [i]: { mean, low, high } } }) => (place ? `${place}: ` : "") +
				(mean === null ? "no value" : `${brief(mean, 5)} ${unit}`) +
				(high > low ? ` (${brief(low)} to ${brief(high)})` : "")),
			...new Set(lines.map(line => explain(line.points[i].mark))),
		]);
	};
	svg.onpointerleave = () => {
		cursor.removeAttribute("d");
		hideTip();
	};
}

function chartOf(track) {
	const unit = track.kind === "count" ? `${track.unit ?? ""} per second`.trim() : track.unit ?? "";
	const whole = { points: track.points };
	const lines = (track.lines.length ? track.lines : [whole]).map((line, i) =>
		({ place: line.place, points: line.points.map(pointOf), colour: `var(--line-${i})` }));
	const across = !track.lines.length && track.places > 1 &&
		(track.kind === "count" ? "sum of all places" : "mean and range of the places");
	const card = element("div", "card",
		element("h3", "", titleOf(track), " ", element("small", "", [unit, across].filter(Boolean).join(", "))));
	const tagOf = ({ grade, word, why }) => element("span", "", element("span", `tag ${grade}`, word), ` ${why}`);
	if (track.missing) {
		card.append(element("div", "legend", tagOf(marks[track.missing])));
		return card;
	}

	const svg = card.appendChild(document.importNode(blankChart));
	svg.setAttribute("viewBox", `0 0 ${CHART.width} ${CHART.height}`);
	svg.setAttribute("aria-label", `${titleOf(track)} over time`);
	const axes = drawAxes(svg, lines.flatMap(line => line.points).filter(point => point.mean !== null));
	const overall = track.points.map(pointOf);
	drawFlags(svg, axes, overall);
	lines.forEach(line => drawLine(svg, axes, line));
	followPointer(svg, axes, lines, unit);
	const keys = lines.filter(line => line.place).map(line => {
		const key = element("span", "", element("i"), line.place);
		key.style.setProperty("--colour", line.colour);
		return key;
	});
	card.append(element("div", "legend", ...keys, ...summarize(overall.map(point => point.mark)).map(tagOf)));
	return card;
}

// Charts are drawn a batch at a time, so that thousands of cgroups do not stall the page.
function showTime(section) {
	const BATCH = 48;
	if (!time.tracks.length) {
		section.append(element("p", "hint", "These counts have no intervals. Count with -I to get time lines."));
		return;
	}
	const charts = element("div", "charts"), more = element("button");
	let tracks;
	more.onclick = () => {
		charts.append(...tracks.slice(charts.childElementCount, charts.childElementCount + BATCH).map(chartOf));
		more.textContent = `Show more (${tracks.length - charts.childElementCount} left)`;
		more.hidden = tracks.length === charts.childElementCount;
	};
	const choose = matches => {
		tracks = time.tracks.filter(track => matches(titleOf(track)));
		charts.replaceChildren();
		more.onclick();
	};
	if (time.merged > 1)
		section.append(element("span", "hint", `Each step is the mean of ${time.merged} intervals; the shade spans their extremes.`));
	section.append(charts, more);
	if (time.tracks.length > 12)
		addFilter(section, choose);
	choose(() => true);
}

function filterTotals(section) {
	const rows = [...section.querySelectorAll("tr:not(.part)")];
	if (rows.length > 24)
		addFilter(section, matches => rows.forEach(row => { row.hidden = !matches(row.firstChild.textContent); }));
}

filterTotals(document.getElementById("totals"));
showHeat(document.getElementById("heat"));
showTime(document.getElementById("time"));

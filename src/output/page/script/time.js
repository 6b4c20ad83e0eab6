// The section with a chart for each event and metric, and the controls that choose their lines and zoom.

const MOST_LINES = 8; // of more units than this, the busiest are drawn, and one line for the rest
const BUSIEST = 5;
const CHARTS_AT_ONCE = 48;
const MOST_SUGGESTIONS = 50;

const rateUnit = track => track.kind === "count" ? `${track.unit ?? ""} per second`.trim() : track.unit;

function linesOf(view, track) {
	if (picked.size)
		return { lines: [...picked].map(unit => cellOf(unit, track)).filter(Boolean).map(cell => lineOf(cell, track)) };
	const cells = cellsOf(view, track);
	if (!cells.length && view !== whole)
		return linesOf(whole, track);

	// Cgroups may hold one another, so their counts do not add up.
	const addsUp = Boolean(track.addsUp) && !view.hasScopes;
	const all = view !== whole && !view.hasScopes && !addsUp && track.kind !== "level" && cells.length > 1
		? cellsOf(whole, track).map(cell => ({ ...lineOf(cell, track), isWhole: true })) : [];
	if (cells.length <= MOST_LINES)
		return { lines: [...all, ...cells.map(cell => lineOf(cell, track))] };

	// The busiest for a metric are those that counted most of its event.
	const load = cell => view.cells.get(tracks[track.event])?.get(cell.unit) ?? cell;
	const weight = cell => load(cell).total ?? -Infinity;
	cells.sort((a, b) => weight(b) - weight(a) || 0);
	const busiest = cells.slice(0, BUSIEST).map(cell => lineOf(cell, track));
	return { lines: [...all, ...busiest, restOf(cells.slice(BUSIEST), track, addsUp)], stacked: addsUp };
}

function zoomControls() {
	const field = label => withAttributes(element("input"), { type: "number", step: "any", "aria-label": label });
	const from = field("From second"), to = field("To second");
	const show = () => {
		from.value = +timeAxis.from.toFixed(3);
		to.value = +timeAxis.to.toFixed(3);
	};
	from.onchange = to.onchange = () => +to.value > +from.value && timeAxis.zoom(+from.value, +to.value);
	document.addEventListener("zoom", show);
	show();
	const pan = sign => () => timeAxis.panBy(sign * (timeAxis.to - timeAxis.from) / 2);
	return [
		element("span", "joined", button("+", () => timeAxis.zoomBy(1 / 2), "Zoom in"),
			button("\u2212", () => timeAxis.zoomBy(2), "Zoom out"), button("\u2190", pan(-1), "Earlier"),
			button("\u2192", pan(1), "Later"), button("Reset", () => timeAxis.reset(), "Reset the zoom")),
		element("span", "span", from, "to", to, "s"),
	];
}

// A search among all units, and a button to drop each one that is picked.
function pickControls() {
	const units = views.filter(view => view.noun).flatMap(view => view.units);
	const finest = views.findLast(view => view.noun);
	if (!finest)
		return [];
	const search = searchBox(`Find a ${finest.noun}`), list = withAttributes(element("datalist"), { id: "units" });
	const chips = element("span", "chips");
	const matches = () => units.filter(unit => contains(unit.name, search.value));
	const pick = unit => {
		if (!unit)
			return;
		search.value = "";
		if (!picked.has(unit))
			togglePick(unit);
	};
	const exact = () => matches().find(unit => unit.name.length === search.value.trim().length);
	search.setAttribute("list", list.id);
	search.oninput = event => {
		// A choice from the list comes as a replacement; typing "CPU1" may be the way to "CPU12".
		if (!event.inputType || event.inputType === "insertReplacementText")
			pick(exact());
		list.replaceChildren(...matches().slice(0, MOST_SUGGESTIONS).map(unit => new Option(unit.name)));
	};
	search.onkeydown = event => {
		if (event.key === "Enter" && search.value)
			pick(exact() ?? matches()[0]);
	};
	document.addEventListener("pick", () => chips.replaceChildren(...[...picked].map(unit =>
		button(`${unit.name} \u00d7`, () => togglePick(unit), `Drop ${unit.name}`))));
	return [search, list, chips];
}

function viewControls(chosen, choose) {
	const buttons = views.map(view => withAttributes(button(view.noun ? `by ${view.noun}` : "all", event => {
		buttons.forEach(other => other.setAttribute("aria-pressed", other === event.target));
		choose(view);
	}), { "aria-pressed": view === chosen }));
	return views.length > 1 && element("span", "joined", ...buttons);
}

function showTime(section, ordered) {
	section.hidden = whole.hasRegions;
	if (!whole.spans.length) {
		section.append(element("p", "hint", "Count with -I to see how the counts change over time."));
		return;
	}
	let view = views.find(view => view.asked && view.kind) ??
		views.find(view => view.kind === "socket" && view.units.length > 1 && !view.hasScopes) ?? whole;
	const chooseView = chosen => {
		view = chosen;
		picked.clear();
		document.dispatchEvent(new Event("pick"));
	};
	const cards = new Map(), grid = element("div", "charts"), filter = searchBox("Filter charts");
	const cardOf = track => cards.get(track) ?? cards.set(track, new Chart(track.title,
		() => ({ title: track.title, unit: rateUnit(track), ...linesOf(view, track) })).card).get(track);
	const more = button("Show more", () => show(grid.childElementCount + CHARTS_AT_ONCE));
	const show = count => {
		const wanted = ordered.filter(track => contains(track.title, filter.value));
		grid.replaceChildren(...wanted.slice(0, count).map(cardOf));
		more.textContent = `Show more (${wanted.length - grid.childElementCount} left)`;
		more.hidden = wanted.length === grid.childElementCount;
		Chart.invalidate("lines");
	};
	filter.oninput = () => show(CHARTS_AT_ONCE);
	filter.hidden = ordered.length <= 8;
	addEventListener("beforeprint", () => show(Infinity));

	const merged = views.filter(view => view.merged > 1).map(view =>
		` ${view.noun ? `By ${view.noun}, each` : "Each"} step is the mean of ${view.merged} intervals, and a shade spans their extremes.`);
	section.append(
		element("div", "controls", viewControls(view, chooseView), ...zoomControls(), filter, ...pickControls()),
		element("p", "hint", element("span", "screen",
			"Point, tap or use the arrow keys to read an interval. Drag, or press + and \u2212, to zoom."), ...merged),
		grid, more);
	show(CHARTS_AT_ONCE);
}

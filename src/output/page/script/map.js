// The heat map: one event or metric over the whole run, laid out as the machine is.

const MOST_RANKED_TILES = 60;

function describeCell({ unit, total, mark, running }, track) {
	const [socket, die, core] = unit.at;
	return [
		unit.name + (unit.view.kind === "cpu" ? ` (socket ${socket}, die ${die}, core ${core})` : ""),
		total === null ? "no value" : withUnit(inFull(total, track.decimals), track.unit),
		total !== null && running < 100 && `ran ${running}% of the time`,
		explain(mark),
	].filter(Boolean).join(", ");
}

function tileOf(cell, track, [low, high], readout) {
	const { unit, total, mark } = cell;
	const inBox = !["thread", ""].includes(unit.view.kind);
	const name = inBox ? unit.label.replace(/^S-?\d+-D-?\d+-/, "") : unit.name;
	const tile = element("button", `tile item ${marks[mark]?.grade ?? ""}`,
		name, element("b", "", total === null ? "none" : brief(total)));
	if (total !== null) {
		const heat = high > low ? (total - low) / (high - low) : 0;
		tile.style.setProperty("--heat", `${(100 * heat).toFixed(1)}%`);
		tile.classList.toggle("hot", heat > 0.58);
	}
	const description = describeCell(cell, track);
	tile.onpointerenter = tile.onfocus = () => { readout.textContent = description; };
	tile.onclick = () => {
		tile.focus();
		togglePick(unit);
	};
	return withAttributes(Object.assign(tile, { unit }), { "aria-label": description, "aria-pressed": picked.has(unit) });
}

// Sockets hold dies, dies hold cores, and a core's threads are stacked.
function machineOf(cells, track, tile) {
	const { kind } = cells[0].unit.view;
	const tiles = part => element("div", "tiles", ...groupBy(part, cell => kind === "cpu" ? cell.unit.at[2] : cell)
		.map(([, core]) => element("div", "core", ...core.map(tile))));
	if (!["cpu", "core", "cache", "cluster", "die"].includes(kind))
		return tiles(cells);

	const sockets = views.filter(view => view.kind === "socket").flatMap(view => cellsOf(view, track));
	const socketValue = id => {
		const cell = sockets.find(({ unit }) => unit.at[0] === id && unit.scope === cells[0].unit.scope);
		return cell && cell.total !== null &&
			element("span", "", withUnit(brief(cell.total, 4), track.unit), " ", ...summarize([cell.mark]).map(tagOf));
	};
	const dies = socket => {
		const groups = groupBy(socket, cell => cell.unit.at[1]);
		return kind === "die" || groups.length === 1 ? tiles(socket) : element("div", "boxes",
			...groups.map(([id, die]) => element("div", "box die", element("h4", "", `Die ${id}`), tiles(die))));
	};
	cells.sort((a, b) => a.unit.at.map((id, i) => id - b.unit.at[i]).find(Boolean) ?? 0);
	return element("div", "boxes", ...groupBy(cells, cell => cell.unit.at[0]).map(([id, socket]) =>
		element("div", "box socket", element("h4", "", `Socket ${id}`, socketValue(id)), dies(socket))));
}

// Whether one CPU reads the event on behalf of each socket or die, as with a memory controller.
function isUncore(view, track) {
	const units = cellsOf(view, track).map(cell => cell.unit);
	return view.kind === "cpu" && units.length === new Set(units.map(unit => `${unit.at.slice(0, 2)} ${unit.scope}`)).size;
}

// The view that was asked for, or else the most detailed one that means something for the track.
function usualViewOf(choices, track) {
	return choices.find(view => view.asked) ?? choices.findLast(view => !isUncore(view, track)) ?? choices[0];
}

function drawMap(card, track, all) {
	if (!all.length) {
		card.replaceChildren(element("p", "hint", "Nothing was counted here."));
		return;
	}
	const { view } = all[0].unit;
	const ranked = ["thread", "cgroup"].includes(view.noun);
	const cells = ranked ? all.sort((a, b) => (b.total ?? -Infinity) - (a.total ?? -Infinity)).slice(0, MOST_RANKED_TILES) : all;
	const values = cells.map(cell => cell.total).filter(total => total !== null);
	const range = [Math.min(0, least(values)), most(values)];
	const readout = element("p", "readout", `Point at a ${view.noun} for its number.${whole.spans.length ? " Click it to chart it." : ""}`);
	card.className = `card ${ranked ? "ranked" : cells.length <= 8 ? "roomy" : cells.length > 64 ? "dense" : ""}`;
	card.replaceChildren(
		navigateByArrows(machineOf(cells, track, cell => tileOf(cell, track, range, readout))),
		element("div", "key",
			values.length && element("span", "", brief(range[0]), element("i", "ramp"), withUnit(brief(range[1]), track.unit)),
			...summarize(cells.map(cell => cell.mark)).map(({ grade, word, why }) =>
				element("span", "", element("i", `tile ${grade}`), `${word}: ${why}`)),
			cells.length < all.length && element("span", "", `the top ${cells.length} of ${all.length} ${view.noun}s`)),
		readout);
}

function showMap(section, ordered) {
	const choices = views.filter(view => view.noun && view.noun !== "region"); // the regions have their tree
	section.hidden = whole.hasRegions && !choices.length;
	if (!choices.length) {
		section.append(element("p", "hint", "Count with -a or --per-thread to see each CPU or thread."));
		return;
	}
	const scopes = [...new Set(whole.units.map(unit => unit.scope))];
	const trackChoice = selectBox("Event or metric", ordered.map(track => track.title));
	const viewChoice = selectBox("Aggregation", choices.map(view => `by ${view.noun}`));
	const scopeChoice = selectBox(`Which ${whole.noun}`, scopes.map(scope => scope ? `within ${scope}` : "in no cgroup"));
	const card = element("div", "card");
	viewChoice.hidden = choices.length === 1;
	section.append(trackChoice, viewChoice, scopeChoice, card);
	const draw = () => {
		const track = ordered[trackChoice.selectedIndex], view = choices[viewChoice.selectedIndex];
		scopeChoice.hidden = view === whole || !whole.hasScopes;
		section.querySelector("h2").textContent = `By ${view.noun}`;
		drawMap(card, track, cellsOf(view, track).filter(({ unit }) => view === whole || unit.scope === scopes[scopeChoice.selectedIndex]));
	};
	let hasChosenView = false;
	viewChoice.onchange = () => {
		hasChosenView = true;
		draw();
	};
	trackChoice.onchange = () => {
		if (!hasChosenView)
			viewChoice.selectedIndex = choices.indexOf(usualViewOf(choices, ordered[trackChoice.selectedIndex]));
		draw();
	};
	scopeChoice.onchange = draw;

	// A clock is the same on every CPU, so the page opens on it only if there is nothing else.
	const isTelling = track => cellsOf(whole, track).some(cell => cell.total) &&
		!/^(cpu-clock|duration_time)/.test(track.kind === "ratio" ? track.detail : track.name);
	trackChoice.selectedIndex = Math.max(0, ordered.findIndex(isTelling));
	trackChoice.onchange();
	document.addEventListener("pick", () => {
		card.querySelectorAll("button").forEach(tile => tile.setAttribute("aria-pressed", picked.has(tile.unit)));
	});
}

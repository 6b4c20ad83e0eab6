// The trees of the regions and of the top-down metrics.

// A node is { name, text, share, children }, and may have `tags` and `onclick`. `share`, from 0 to 1, is its bar.
function treeOf(nodes) {
	const list = (nodes, colour) => element("ul", "", ...nodes.map((node, i) => {
		const row = element(node.onclick ? "button" : "div", `node ${node.onclick ? "item" : ""}`,
			element("span", "", node.name, " ", ...node.tags ?? []), element("b", "", node.text), element("i"));
		row.onclick = node.onclick;
		row.style.setProperty("--share", `${100 * clamp(node.share ?? 0, 0, 1)}%`);
		row.style.setProperty("--colour", colour ?? `var(--line-${i % 8})`);
		return element("li", "", row, node.children.length && list(node.children, colour ?? `var(--line-${i % 8})`));
	}));
	return navigateByArrows(element("div", "card tree", list(nodes)));
}

function describeTotal(cell, track) {
	const { total = null, mark } = cell ?? {};
	return { text: total === null ? "no value" : withUnit(inFull(total, track.decimals), track.unit), tags: summarize([mark]).map(tagOf) };
}

// A bar is a region's share of all the outermost ones, or for a metric of the largest value.
function regionRoots(track) {
	const totalOf = unit => cellOf(unit, track)?.total ?? 0;
	const nodes = new Map(whole.units.map(unit => [unit.scope, { unit, children: [] }]));
	const roots = [];
	for (const [path, node] of nodes)
		(nodes.get(path.slice(0, -node.unit.region.length - 1))?.children ?? roots).push(node);
	const full = track.kind === "count" ? roots.reduce((sum, { unit }) => sum + totalOf(unit), 0) : most(whole.units.map(totalOf));
	const describe = ({ unit, children }) => {
		const { text, tags } = describeTotal(cellOf(unit, track), track);
		const calls = element("small", "", `${inFull(unit.calls, 0)} call${unit.calls === 1 ? "" : "s"}`);
		return { name: unit.region, text, tags: [calls, " ", ...tags], share: totalOf(unit) / full || 0, children: children.map(describe) };
	};
	return roots.map(describe);
}

function showRegions(section, ordered) {
	if (!whole.hasRegions)
		return;
	const choice = selectBox("Event or metric", ordered.map(track => track.title)), holder = element("div");
	choice.onchange = () => holder.replaceChildren(treeOf(regionRoots(ordered[choice.selectedIndex])));
	choice.onchange();
	section.append(choice, element("p", "hint", "A region's counts include those of the regions inside it."), holder);
	section.hidden = false;
}

// Links the metrics of one kind of core. A parent that was not counted stands in the tree with no value.
function topdownRoots(members) {
	const nodes = new Map(members.map(track => [track.name, { name: track.name, track, children: [] }]));
	const roots = [];
	for (const node of [...nodes.values()]) {
		const { parent } = node.track;
		if (parent && !nodes.has(parent))
			roots.push(nodes.set(parent, { name: parent, children: [] }).get(parent));
		(parent ? nodes.get(parent).children : roots).push(node);
	}
	return roots;
}

// The tree of one kind of core, and a chart that stacks the shares of the chosen node's children.
function topdownOf(members, pmu) {
	const roots = topdownRoots(members);
	const unit = () => [...picked].at(-1) ?? cellsOf(whole, members[0])[0]?.unit;
	const cellAt = node => node.track && unit() && cellOf(unit(), node.track);
	const titleOf = name => [name, pmu, unit()?.view.noun && unit().name].filter(Boolean).join(", ");
	let chosen = roots.every(node => node.track) ? { name: "Top level", children: roots } : roots.find(node => !node.track);

	const chart = whole.spans.length && new Chart(titleOf("Top-down shares"), () => ({
		title: titleOf(chosen.name),
		unit: members[0].unit,
		stacked: true,
		lines: chosen.children.filter(cellAt).map(node => ({ ...lineOf(cellAt(node), node.track), name: node.name })),
	}));
	const describe = parent => node => {
		return {
			name: node.name,
			...node.track && describeTotal(cellAt(node), node.track),
			share: (cellAt(node)?.total ?? 0) / (node.track?.unit === "%" ? 100 : 1),
			children: node.children.map(describe(node)),
			onclick: chart && (() => {
				chosen = node.children.length ? node : parent;
				Chart.invalidate("lines");
			}),
		};
	};
	const holder = element("div", "charts");
	const draw = () => {
		const tree = treeOf(roots.map(describe({ name: "Top level", children: roots })));
		const top = chart && button("Chart the top level", () => {
			chosen = { name: "Top level", children: roots };
			Chart.invalidate("lines");
		});
		tree.prepend(element("h3", "", titleOf("Whole run"), roots.some(node => node.children.length) && top));
		holder.replaceChildren(...[tree, chart.card].filter(Boolean));
	};
	document.addEventListener("pick", draw);
	draw();
	return holder;
}

function showTopdown(section) {
	const members = tracks.filter(track => track.shown && track.parent !== undefined);
	section.hidden = members.length < 2;
	if (!section.hidden)
		section.append(...groupBy(members, track => track.pmu).map(([pmu, same]) => topdownOf(same, pmu)));
}

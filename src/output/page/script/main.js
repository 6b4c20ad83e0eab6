// Fills the sections of the page.

const CHARTS_DRAWN_AT_ONCE = 8; // the others are drawn when they come into view

function filterTotals(section) {
	const rows = [...section.querySelectorAll("tr:not(.part)")];
	if (rows.length <= 24)
		return;
	const filter = searchBox("Filter totals");
	filter.oninput = () => rows.forEach(row => { row.hidden = !contains(row.firstChild.textContent, filter.value); });
	section.querySelector("h2").after(filter);
}

// The metrics that were asked for come first, since their events are only the means.
const ordered = [true, false].flatMap(asked => tracks.filter(track => track.shown && Boolean(track.asked) === asked));

filterTotals(document.getElementById("totals"));
showTopdown(document.getElementById("topdown"));
if (ordered.length) {
	showRegions(document.getElementById("regions"), ordered);
	showMap(document.getElementById("map"), ordered);
	showTime(document.getElementById("time"), ordered);
}
Chart.all().slice(0, CHARTS_DRAWN_AT_ONCE).forEach(chart => chart.refresh());
addEventListener("beforeprint", () => Chart.all().forEach(chart => chart.refresh()));

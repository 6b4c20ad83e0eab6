// Uses the HTML page in Chromium as a reader would, and holds what it shows against the CSV of the same run.
// PMULAB is the program. With SCREENSHOTS=FOLDER, each page is also saved there as a picture.
"use strict";
const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const { Browser } = require("./browser.js");

const work = fs.mkdtempSync(`${os.tmpdir()}/pmulab-page-`);
const browser = new Browser(`${work}/profile`);
const tests = [];
const test = (name, body) => tests.push({ name, body });
const onBothScreens = (name, body) => [false, true].forEach(phone => test(`${name}${phone ? ", on a phone" : ""}`, () => body({ phone })));

const pmulab = (...args) => execFileSync(process.env.PMULAB, args, { stdio: "pipe", encoding: "utf8" });
const range = (count, make) => Array.from({ length: count }, (_, i) => make(i));

// Rows of readings for a counter, from [count, share running] for each second.
function readings(seconds) {
	let value = 0, running = 0;
	return seconds.map(([count, share = 1], i) => [i + 1, value += count, (i + 1) * 1e9, running += share * 1e9]);
}

function fixtureFile(name, fixture) {
	if (typeof fixture === "string")
		return fixture;
	fs.writeFileSync(`${work}/${name}.yaml`, JSON.stringify({ pmulab: 1, pmus: { cpu: { type: 4 } }, ...fixture }));
	return `${work}/${name}.yaml`;
}

// The rows of CSV with intervals and a summary. `columns` stand between the time and the value.
function parseCsv(text, columns) {
	return text.split("\n").filter(line => line && line[0] !== "#").map(line => {
		const [time, ...fields] = line.split("\t");
		const [value, , event, , , metricValue, metric] = fields.slice(columns);
		return { time: +time || "summary", at: columns ? fields[0] : "all", value: parseFloat(value), event, metric, metricValue: parseFloat(metricValue) };
	});
}

// Counts on a fixture, opens the page, and returns the CSV.
async function count(name, fixture, args, screen = {}) {
	const page = `${work}/${name}.html`, csv = `${work}/${name}.csv`;
	pmulab("stat", "--fixture", fixtureFile(name, fixture), "-x", "\t", "-o", csv, "--summary", "--html", page, ...args.split(" "));
	await show(name, screen);
	return parseCsv(fs.readFileSync(csv, "utf8"), /--per-(socket|core)/.test(args) ? 2 : /-A|-thread/.test(args) ? 1 : 0);
}

async function show(name, screen = {}) {
	await browser.open(`${work}/${name}.html`, screen);
	if (process.env.SCREENSHOTS)
		await browser.screenshot(`${process.env.SCREENSHOTS}/${name}${screen.phone ? "-phone" : screen.dark ? "-dark" : ""}.png`);
}

// "43.2G/s" or "1,234.5"; NaN for "no value".
function numberIn(text) {
	const [, digits, prefix] = text.replaceAll(",", "").match(/^(-?[\d.]+(?:e-\d+)?)([kMGTPE]?)(?![a-z])/) ?? [];
	return digits * 1000 ** (prefix ? "kMGTPE".indexOf(prefix) + 1 : 0);
}

function assertNear(text, wanted, what, tolerance = 1e-5) {
	const got = numberIn(text);
	assert.ok(isNaN(wanted) ? isNaN(got) : Math.abs(got - wanted) <= tolerance * Math.abs(wanted), `${what}: the page has "${text}", and the CSV ${wanted}`);
}

const chart = title => `svg[aria-label^="${title}"]`;

// What a chart's legend says: the moment, and a text for each line.
function legendOf(title) {
	return browser.run(selector => {
		const card = document.querySelector(selector).parentNode;
		const lines = [...card.querySelectorAll(".legend > div")].map(line => [line.children[1].innerText, line.children[2].innerText]);
		return { moment: card.querySelector(".moment").innerText, lines: Object.fromEntries(lines) };
	}, chart(title));
}

// The legend at each of the first intervals, read with the keyboard.
async function readChart(title, intervals) {
	const legends = [];
	await browser.focus(chart(title));
	for (let i = 0; i < intervals; i++) {
		await browser.press(i ? "ArrowRight" : "Home");
		legends.push((await legendOf(title)).lines);
	}
	return legends;
}

async function assertChartIsCsv(event, csv, units) {
	const rows = csv.filter(row => row.event === event && row.time !== "summary" && units.includes(row.at));
	const legends = await readChart(event, rows.at(-1).time);
	for (const { time, at, value } of rows)
		assertNear(legends[time - 1][at], value, `${event} of ${at} at ${time} s`);
	return legends;
}

async function totalOf(name) {
	const names = await browser.texts("#totals tr:not(.part) th"), row = names.indexOf(name);
	assert.ok(row >= 0, `${name} is not among ${names}`);
	return { value: (await browser.texts("#totals .value"))[row], remarks: (await browser.texts("#totals .remarks"))[row] };
}

const summaryOf = (csv, event, at = "all") => csv.find(row => row.time === "summary" && row.event === event && row.at === at).value;

// Nothing is cut short or lies beyond the edge of the screen.
async function assertAllFits() {
	assert.deepEqual(await browser.run(width => [...document.querySelectorAll("header *, section *")]
		.filter(node => node instanceof HTMLElement && node.checkVisibility() && !node.matches("select, input, option"))
		.filter(node => node.getBoundingClientRect().right > width + 1 || node.scrollWidth > node.clientWidth + 1 && node.clientWidth)
		.slice(0, 5).map(node => node.outerHTML.slice(0, 100)), browser.width), []);
}

const REPORTS = "fixtures/regressions/output/reports.yaml";
const REPORTS_ARGS = "-a -e uncore_imc/cas_count_read/,instructions,cycles,cache-misses -I 1000 --interval-count 8";

onBothScreens("the totals, the map and the charts are the CSV's", async screen => {
	const csv = await count("machine", REPORTS, `${REPORTS_ARGS} --per-socket`, screen);
	assertNear((await totalOf("cycles")).value, summaryOf(csv, "cycles", "S0") + summaryOf(csv, "cycles", "S1"), "cycles", 0);
	assert.equal((await totalOf("cache-misses")).value, "not supported");
	await assertChartIsCsv("uncore_imc/cas_count_read/", csv, ["S0", "S1"]);
	await assertChartIsCsv("cycles", csv, ["S0", "S1"]);
	await assertAllFits();
	assert.match((await browser.texts("header"))[0], /2025-01-01 00:00:00 UTC.*replayed from the fixture/);
});

onBothScreens("the map shows each CPU with its mark", async screen => {
	const csv = await count("cpus", REPORTS, "-a -A -e instructions,cycles -I 1000 --interval-count 8", screen);
	const tiles = await browser.texts("button.tile");
	assert.equal(tiles.length, 32);
	for (const [cpu, value] of tiles.map(tile => tile.split(" ")))
		assertNear(value, summaryOf(csv, "instructions", cpu), cpu, 0.005);
	assert.deepEqual(await browser.texts("button.tile.scaled"), ["CPU4 30.4G", "CPU5 30.4G"]);
	assert.deepEqual(await browser.texts("button.tile.missing"), ["CPU22 none"]);
	await browser.click('.tile[aria-label^="CPU4 "]');
	assert.match((await browser.texts(".readout"))[0], /30,400,000,000, ran 50% of the time, scaled/);
	assert.deepEqual(Object.keys((await assertChartIsCsv("instructions", csv, ["CPU4"]))[0]), ["CPU4"]);
	await assertAllFits();
});

test("an offline CPU is a gap, and its tile is marked", async () => {
	const fixture = { machine: { cores: 4 }, counters: [{ event: "cycles", rate: 1e9 }], timeline: [{ at: 2, offline: 1 }] };
	const csv = await count("offline", fixture, "-a -A -e cycles -I 1000 --interval-count 4");
	const legends = await assertChartIsCsv("cycles", csv, ["CPU0", "CPU1"]);
	assert.match(legends[3].CPU1, /^no value missing/);
	assert.deepEqual(await browser.texts("button.tile.partial"), ["CPU1 2G"]);
	assert.match((await browser.texts("#map .key"))[0], /offline/);
	await count("offline-total", fixture, "-a -A -e cycles --timeout 4000");
	assert.deepEqual(await browser.texts("button.tile.partial"), ["CPU1 2G"]);
});

// Twelve of 40 threads work for two seconds, and then only one does.
const THREADS = {
	tasks: range(40, i => ({ pid: 100, tid: 100 + i, comm: "worker" })),
	counters: [{ event: "task-clock", enabled: 0 }, ...range(12, i => ({
		event: "task-clock", task: 100 + i,
		readings: [1, 2, 3, 4].map(second => [second, ...range(3, () => (i ? Math.min(second, 2) * (20 - i) * 1e7 : second * 5e8))]),
	}))],
};

onBothScreens("of many threads, the busiest and the rest add up to the load", async screen => {
	const csv = await count("threads", THREADS, "-p 100 --per-thread -e task-clock -I 1000 --interval-count 4", screen);
	const legends = await readChart("CPUs utilized", 4);
	assert.deepEqual(Object.keys(legends[0]), [...range(5, i => `worker-${100 + i}`), "the other 35"]);
	legends.forEach((legend, i) => {
		const load = csv.filter(row => row.time === i + 1).reduce((sum, row) => sum + (row.metricValue || 0), 0);
		assertNear(`${Object.values(legend).reduce((sum, text) => sum + numberIn(text), 0)}`, load, `the load at ${i + 1} s`);
	});
	assert.equal(legends[3]["worker-101"].trim(), "0");
	await browser.focus('input[list="units"]');
	await browser.press(..."-111", "Enter");
	assert.deepEqual((await readChart("task-clock", 3)).map(legend => numberIn(legend["worker-111"])), [90, 90, 0]);
	await assertAllFits();
});

test("a failed last read leaves the good intervals", async () => {
	const fixture = { counters: [{ event: "cycles", rate: 1e9, fail: { read: "EIO", after: 3.5 } }] };
	const csv = await count("failed", fixture, "-a -e cycles -I 1000 --interval-count 4");
	await assertChartIsCsv("cycles", csv, ["all"]);
	const total = await totalOf("cycles");
	assert.equal(total.value, "3,000,000,000");
	assert.match(total.remarks, /^partial .*from the intervals that were read/);
});

test("a multiplexed total says why it is not the sum of its chart", async () => {
	const fixture = { counters: [{ event: "cycles", readings: readings([[1e9, 1], [1e9, 0.1]]) }] };
	const csv = await count("multiplexed", fixture, "-a -e cycles -I 1000 --interval-count 2");
	await assertChartIsCsv("cycles", csv, ["all"]);
	const total = await totalOf("cycles");
	assertNear(total.value, summaryOf(csv, "cycles"), "the total", 0);
	assert.match(total.remarks, /intervals add up to 11,000,000,000, because/);
	assert.match((await browser.texts(".chart .key"))[0], /add up to 11G and the total is 3.64G, because/);
});

test("a metric of several controllers is offered once, by socket, and first", async () => {
	const fixture = "fixtures/regressions/reports/dram-bandwidth-per-socket.yaml", args = "-a -M DRAM_BW_Use -I 1000 --interval-count 2";
	const csv = await count("dram-sockets", fixture, `${args} --per-socket`);
	await count("dram", fixture, args);
	const offered = await browser.run(() => [...document.querySelector("#map select").options].map(option => option.text));
	assert.deepEqual(offered, await browser.texts("#totals tr:not(.part) th"));
	assert.equal(await browser.run(() => document.querySelector("#map select").value), "DRAM_BW_Use");
	const wanted = csv.filter(row => row.time === "summary" && row.metric?.endsWith("DRAM_BW_Use"));
	const tiles = await browser.texts("button.tile"), [legend] = await readChart("DRAM_BW_Use", 1);
	assert.equal(tiles.length, 2);
	wanted.forEach(({ at, metricValue }, i) => {
		assertNear(tiles[i].replace(`${at} `, ""), metricValue, at, 0.02);
		assertNear(legend[at], metricValue, at, 0.02);
	});
});

onBothScreens("top-down metrics are a tree, with their shares stacked over time", async screen => {
	await count("topdown", "sapphire-rapids", "-a --topdown --td-level 2 -M TopdownL1 -I 1000 --interval-count 4", screen);
	const top = await browser.texts(".tree > ul > li > .node span");
	assert.deepEqual(top.sort(), ["tma_backend_bound", "tma_bad_speculation", "tma_frontend_bound", "tma_retiring"]);
	assert.equal((await browser.texts(".tree ul ul .node")).length, 8);
	const [heading, ...rows] = fs.readFileSync(`${work}/topdown.csv`, "utf8").split("\n").filter(line => line.includes("\t")).map(line => line.split("\t"));
	const inCsv = name => +rows[0][heading.findIndex(column => column.endsWith(` ${name}`))];
	for (const [name, text] of Object.entries((await readChart("Top-down", 1))[0]))
		assertNear(text, inCsv(name), name, 0.02);
	await browser.click(".tree > ul > li > .node");
	assert.deepEqual(Object.keys((await legendOf("Top-down")).lines).sort(), ["tma_core_bound", "tma_memory_bound"]);
	assert.equal((await browser.texts("#time h3")).filter(title => title.startsWith("tma_retiring")).length, 1);
	await assertAllFits();
});

const LONG = { counters: [{ event: "cycles", readings: readings(range(1000, i => [i === 616 ? 9e9 : 1e9 + 1e6 * (i % 97)])) }] };

onBothScreens("one interval of a thousand can be read", async screen => {
	const csv = await count("long", LONG, "-a -e cycles -I 1000 --interval-count 1000", screen);
	await browser.click(chart("cycles"), screen.phone ? 0.65 : 0.64);
	assert.match((await legendOf("cycles")).moment, /^6\d\d to 6\d\d s$/);
	if (screen.phone) {
		for (let i = 0; i < 4; i++)
			await browser.click('[aria-label="Zoom in"]');
	} else {
		await browser.drag(chart("cycles"), 0.62, 0.68);
	}
	const [from, to] = await browser.run(() => [...document.querySelectorAll("input[type=number]")].map(field => +field.value));
	assert.ok(from < 616 && to > 617 && to - from < 100, `${from} to ${to} s are in view`);
	const share = await browser.run((selector, part) => {
		const { clientWidth } = document.querySelector(selector);
		return (PLOT.left + (clientWidth - PLOT.left - PLOT.right) * part) / clientWidth;
	}, chart("cycles"), (616.5 - from) / (to - from));
	await browser.click(chart("cycles"), share);
	const { moment, lines } = await legendOf("cycles");
	assert.equal(moment, "616 to 617 s");
	assertNear(lines.all, csv[616].value, "the spike");
});

test("past the limit, intervals are merged and keep their peak", async () => {
	const fixture = { counters: [{ event: "cycles", readings: readings(range(40000, i => [i === 1 ? 9e6 : 1e6])) }] };
	await count("merged", fixture, "-a -e cycles -I 1000 --interval-count 40000");
	assert.match((await browser.texts("#time .hint"))[0], /Each step is the mean of 2 intervals/);
	assert.deepEqual((await readChart("cycles", 2)).map(({ all }) => all.trim()), ["5M/s 10M in all, 1M to 9M", "1M/s 2M in all"]);
});

test("a recording gives the page of the live run, and a capture is called one", async () => {
	const withoutOrigin = name => fs.readFileSync(`${work}/${name}.html`, "utf8").replace(/ <span class="tag source">.*|<code>pmulab .*/g, "").replace("</p>\n\n</header>", "\n\n</header>");
	pmulab("stat", "record", "-o", `${work}/run.data`, "--fixture", REPORTS, "--html", `${work}/live.html`, "--capture", `${work}/capture.yaml`, ...REPORTS_ARGS.split(" "));
	pmulab("stat", "report", "-i", `${work}/run.data`, "--html", `${work}/recorded.html`);
	assert.equal(withoutOrigin("recorded"), withoutOrigin("live"));
	await show("recorded", { dark: true });
	assert.match((await browser.texts("header"))[0], /replayed from the recording/);
	await count("captured", `${work}/capture.yaml`, REPORTS_ARGS);
	assert.match((await browser.texts("header"))[0], /replayed from the capture/);
});

test("names stay text", async () => {
	await count("names", "fixtures/regressions/output/names.yaml", "-p 100 --per-thread -e faults -I 1000 --interval-count 2");
	assert.ok((await browser.texts("button.tile")).includes("</script><b>-103 10"));
});

test("cgroups have a line each, and an idle one is at 0", async () => {
	const fixture = { machine: { cores: 2 }, cgroups: ["web", "idle"], counters: [{ event: "cycles", rate: 1e9 }, { event: "cycles", cgroup: "idle", enabled: 0 }] };
	await count("cgroups", fixture, "-a --for-each-cgroup web,idle -e cycles -I 1000 --interval-count 2");
	assert.deepEqual(Object.values((await readChart("cycles", 1))[0]).map(numberIn), [2e9, 0]);
	assert.deepEqual(await browser.texts("button.tile"), ["web 4G", "idle 0"]);
});

onBothScreens("a comparison shows each change with its interval, and each run", async screen => {
	const fixture = {
		workload: [{ command: "old", seconds: 1, noise: 0.02 }, { command: "new", seconds: 0.9, noise: 0.02 }],
		counters: [{ event: "cycles", rate: 3e9, noise: 0.01 }, { event: "instructions", rate: 4e9, noise: 0.01 }, { event: "instructions", command: "new", rate: 5e9, noise: 0.01 }],
	};
	const rows = pmulab("compare", "--fixture", fixtureFile("compare", fixture), "-j", "-r", "8", "-e", "cycles,instructions",
		"--fail-above", "cycles=1%", "--html", `${work}/compare.html`, "old <b>", "new").trim().split("\n").map(line => JSON.parse(line));
	await show("compare", screen);
	const percent = number => `${number < 0 ? "" : "+"}${number.toFixed(2)}%`, changed = rows.filter(row => row.verdict);
	assert.deepEqual((await browser.texts(".change")).slice(1), changed.map(({ name, change, low, high, verdict, gate }) => [
		name, "B against A", change !== undefined && `${percent(change)} ${percent(low)} to ${percent(high)}`, verdict, gate && `gate ${gate}`,
	].filter(Boolean).join(" ")));
	const limit = parseFloat((await browser.texts(".change .axis span"))[2]);
	const bars = await browser.run(() => [...document.querySelectorAll(".range")].map(bar => parseFloat(bar.getAttribute("x1"))));
	changed.filter(row => "low" in row).forEach(({ low }, i) => assert.ok(Math.abs((bars[i] / 50 - 1) * limit - low) < 0.01));
	assert.equal(await browser.run(() => document.querySelectorAll(".runs circle").length), rows.reduce((sum, row) => sum + row.runs, 0));
	assert.equal((await browser.texts("#commands p"))[0], "A old <b> 8 runs");
	await assertAllFits();
});

// No command runs on a fixture, so these are this machine's page faults.
onBothScreens("regions are a tree", async screen => {
	const script = `${path.dirname(process.env.PMULAB)}/tests/api/script`, steps = "+load pages:300 +parse pages:100 -parse +parse -parse -load +save pages:100 -save";
	pmulab("stat", "--regions", "-e", "page-faults", "-x,", "-o", `${work}/regions.csv`, "--html", `${work}/regions.html`, script, ...steps.split(" "));
	await show("regions", screen);
	const rows = fs.readFileSync(`${work}/regions.csv`, "utf8").split("\n").filter(line => line.includes("page-faults")).map(line => line.split(","));
	assert.deepEqual(await browser.texts("#regions .node"), rows.map(([region, calls, value]) => `${region.split("/").at(-1)} ${calls} call${calls > 1 ? "s" : ""} ${value}`));
	assert.deepEqual(await browser.texts("#regions ul ul .node > span"), ["parse 2 calls"]);
	await assertAllFits();
});

const MANY_EVENTS = range(30, i => `r${(i + 1).toString(16)}`);
const BIG = {
	machine: { sockets: 2, cores: 96, threads: 2 },
	counters: MANY_EVENTS.map((event, i) => ({ event, rate: 3.48e8 * (i + 1), noise: 0.2, running: i === 1 ? 0.5 : 1 })),
};
const BIG_ARGS = `-a -e ${MANY_EVENTS} -I 1000 --interval-count 3`;

onBothScreens("384 CPUs fit the screen, and the keyboard gets past them", async screen => {
	await count("big", BIG, BIG_ARGS, screen);
	assert.equal((await browser.texts("button.tile")).length, 384);
	await assertAllFits();
	let presses = 0;
	for (; presses < 30 && !await browser.run(() => document.activeElement.matches("svg")); presses++)
		await browser.press("Tab");
	assert.ok(presses < 20, `the first chart took ${presses} presses`);
	await browser.press("End");
	assert.equal((await legendOf("r1 ")).moment, "2 to 3 s");
});

test("in print, all totals and charts are there, and the map has its colours", async () => {
	const csv = await count("printed", BIG, BIG_ARGS, { dark: true }), pdf = `${process.env.SCREENSHOTS ?? work}/printed.pdf`;
	await browser.print(pdf);
	const text = execFileSync("pdftotext", ["-layout", pdf, "-"], { encoding: "utf8" });
	for (const event of MANY_EVENTS) {
		assert.match(text, new RegExp(`${event} +${summaryOf(csv, event).toLocaleString("en-US")}`));
		assert.match(text, new RegExp(`${event} per second`));
	}
	assert.equal(text.match(/Whole run/g).length, MANY_EVENTS.length);
	const page = `${text.split("\f").findIndex(part => part.includes("CPU0")) + 1}`;
	const pixels = execFileSync("pdftoppm", ["-r", "30", "-f", page, "-l", page, pdf]);
	const blue = range(Math.floor(pixels.length / 3) - 10, i => pixels.at(-3 * i - 1) > pixels.at(-3 * i - 3) + 40).filter(Boolean);
	assert.ok(blue.length > pixels.length / 3 / 20, `${blue.length} pixels are blue`);
});

// Each count changes by up to a fifth from one interval to the next, so no run of equal samples saves any room.
test("384 CPUs with 30 events keep each of 1,000 intervals", async () => {
	let seed = 1;
	const noisy = () => Math.round(1e9 * (0.9 + 0.2 * (seed = seed * 48271 % 2147483647) / 2147483647));
	const counters = MANY_EVENTS.map(event => ({ event, readings: readings(range(1000, () => [noisy()])) }));
	const args = `-a -e ${MANY_EVENTS} -I 1000 --interval-count 1000`;
	const csv = await count("largest", { machine: BIG.machine, counters }, args);
	const opened = await browser.run(() => performance.getEntriesByType("navigation")[0].loadEventEnd);
	const megabytes = fs.statSync(`${work}/largest.html`).size / 1e6;
	console.log(`# ${megabytes.toFixed(1)} MB, open after ${opened.toFixed()} ms, with ${browser.openingMs.toFixed()} ms of CPU time`);
	await browser.click('.tile[aria-label^="CPU200 "]');
	await browser.focus(chart("r1 "));
	await browser.press("End", "ArrowLeft");
	const { moment, lines } = await legendOf("r1 ");
	assert.equal(moment, "998 to 999 s");
	assertNear(lines.CPU200, csv.find(row => row.time === 999 && row.event === "r1").value / 384, "CPU200", 0.006);
});

async function main() {
	const chosen = tests.filter(({ name }) => name.includes(process.argv[2] ?? ""));
	await browser.start();
	console.log(`1..${chosen.length}`);
	for (const { name, body } of chosen) {
		try {
			await body();
			assert.deepEqual(browser.complaints, []);
			console.log(`ok - ${name}`);
		} catch (error) {
			console.log(`not ok - ${name}\n${[error.stack, ...browser.complaints].join("\n").replace(/^/gm, "# ")}`);
			process.exitCode = 1;
		}
		browser.complaints = [];
	}
}

main().finally(async () => {
	await browser.close();
	fs.rmSync(work, { recursive: true, force: true, maxRetries: 5 });
});

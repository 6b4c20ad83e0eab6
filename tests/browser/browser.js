// Drives one headless Chromium through its DevTools pipe, with real mouse, touch and key events.
"use strict";
const { spawn } = require("node:child_process");
const fs = require("node:fs");

const KEY_CODES = { Tab: 9, Enter: 13, Escape: 27, End: 35, Home: 36, ArrowLeft: 37, ArrowRight: 39 };

class Browser {
	constructor(profile) {
		// Chromium refuses to use its sandbox as root.
		const flags = ["--headless", "--remote-debugging-pipe", `--user-data-dir=${profile}`, "--disable-gpu",
			"--no-first-run", "--disable-background-networking", "--disable-component-update", "--disable-sync",
			"--disable-extensions", "--hide-scrollbars", "--host-resolver-rules=MAP * ~NOTFOUND",
			...process.getuid() ? [] : ["--no-sandbox"]];
		this.child = spawn("chromium", flags, { stdio: ["ignore", "ignore", "ignore", "pipe", "pipe"] });
		this.exited = new Promise(resolve => this.child.on("exit", resolve));
		this.waiting = new Map();
		this.complaints = [];
		this.sent = 0;
		let pending = "";
		this.child.stdio[4].setEncoding("utf8").on("data", text => {
			const messages = (pending + text).split("\0");
			pending = messages.pop();
			messages.forEach(message => this.receive(JSON.parse(message)));
		});
	}

	receive({ id, method, params, result, error }) {
		if (method === "Runtime.exceptionThrown" || method === "Log.entryAdded")
			this.complaints.push(params.entry?.text ?? params.exceptionDetails.exception.description);
		const waiter = this.waiting.get(id ?? method);
		this.waiting.delete(id ?? method);
		if (error)
			waiter.reject(new Error(error.message));
		else
			waiter?.resolve(result);
	}

	expect(key) {
		return new Promise((resolve, reject) => this.waiting.set(key, { resolve, reject }));
	}

	send(method, params = {}) {
		const id = ++this.sent;
		this.child.stdio[3].write(`${JSON.stringify({ id, method, params, sessionId: this.sessionId })}\0`);
		return this.expect(id);
	}

	async start() {
		const { targetId } = await this.send("Target.createTarget", { url: "about:blank" });
		this.sessionId = (await this.send("Target.attachToTarget", { targetId, flatten: true })).sessionId;
		for (const domain of ["Page", "Runtime", "Log"])
			await this.send(`${domain}.enable`);
		await this.send("Emulation.setFocusEmulationEnabled", { enabled: true });
	}

	async close() {
		this.sessionId = undefined;
		this.send("Browser.close");
		await this.exited;
	}

	// A phone is 390 pixels wide, and has no mouse.
	async open(path, { phone = false, dark = false } = {}) {
		this.phone = phone;
		this.width = phone ? 390 : 1200;
		await this.send("Emulation.setDeviceMetricsOverride",
			{ width: this.width, height: 850, deviceScaleFactor: 1, mobile: phone });
		await this.send("Emulation.setTouchEmulationEnabled", { enabled: phone });
		await this.send("Emulation.setEmulatedMedia", { features: [{ name: "prefers-color-scheme", value: dark ? "dark" : "light" }] });
		await this.send("Performance.enable", { timeDomain: "threadTicks" });
		await Promise.all([this.expect("Page.loadEventFired"), this.send("Page.navigate", { url: `file://${path}` })]);
		await this.settle();
		const { metrics } = await this.send("Performance.getMetrics");
		this.openingMs = 1000 * metrics.find(({ name }) => name === "TaskDuration").value; // of the page's main thread
		await this.send("Performance.disable");
	}

	// Runs a function in the page.
	async run(action, ...args) {
		const { result, exceptionDetails } = await this.send("Runtime.evaluate",
			{ expression: `(${action})(...${JSON.stringify(args)})`, returnByValue: true, awaitPromise: true });
		if (exceptionDetails)
			throw new Error(exceptionDetails.exception.description);
		return result.value;
	}

	settle() {
		return this.run(() => new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done))));
	}

	// The visible text of each element that matches.
	texts(selector) {
		return this.run(selector => [...document.querySelectorAll(selector)].filter(node => node.checkVisibility())
			.map(node => node.innerText.replace(/\s+/g, " ").trim()), selector);
	}

	// Scrolls to an element, and gives the point at a share of its width.
	async pointIn(selector, share) {
		await this.run(selector => document.querySelector(selector).scrollIntoView({ block: "center" }), selector);
		await this.settle();
		return this.run((selector, share) => {
			const { left, top, width, height } = document.querySelector(selector).getBoundingClientRect();
			return { x: left + width * share, y: top + height / 2 };
		}, selector, share);
	}

	mouse(type, point) {
		return this.send("Input.dispatchMouseEvent", { type, ...point, button: "left", clickCount: 1 });
	}

	// With a finger on a phone.
	async click(selector, share = 0.5) {
		const point = await this.pointIn(selector, share);
		if (this.phone) {
			await this.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints: [point] });
			await this.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
		} else {
			await this.mouse("mousePressed", point);
			await this.mouse("mouseReleased", point);
		}
		await this.settle();
	}

	async drag(selector, from, to) {
		const start = await this.pointIn(selector, from), end = await this.pointIn(selector, to);
		await this.mouse("mousePressed", start);
		await this.mouse("mouseMoved", end);
		await this.mouse("mouseReleased", end);
	}

	async press(...keys) {
		for (const key of keys) {
			const text = key === "Enter" ? "\r" : key.length === 1 ? key : undefined;
			await this.send("Input.dispatchKeyEvent", { type: "keyDown", key, text, windowsVirtualKeyCode: KEY_CODES[key] });
			await this.send("Input.dispatchKeyEvent", { type: "keyUp", key, windowsVirtualKeyCode: KEY_CODES[key] });
		}
	}

	async focus(selector) {
		await this.run(selector => document.querySelector(selector).focus(), selector);
		await this.settle();
	}

	async screenshot(path) {
		const { width, height } = (await this.send("Page.getLayoutMetrics")).cssContentSize;
		const { data } = await this.send("Page.captureScreenshot",
			{ captureBeyondViewport: true, clip: { x: 0, y: 0, width, height: Math.min(height, 2400), scale: 1 } });
		fs.writeFileSync(path, data, "base64");
	}

	// With the browser's own default, which leaves backgrounds out.
	async print(path) {
		fs.writeFileSync(path, (await this.send("Page.printToPDF")).data, "base64");
	}
}

module.exports = { Browser };

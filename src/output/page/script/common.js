// What the other scripts share. Names reach the page only as text nodes.
"use strict";

function element(tag, className, ...children) {
	const node = document.createElement(tag);
	if (className)
		node.className = className;
	node.append(...children.filter(child => child));
	return node;
}

function withAttributes(node, attributes) {
	for (const [name, value] of Object.entries(attributes))
		node.setAttribute(name, value);
	return node;
}

function button(text, onclick, label = text) {
	return Object.assign(withAttributes(element("button", "", text), { "aria-label": label }), { onclick });
}

function searchBox(label) {
	return withAttributes(element("input"), { type: "search", placeholder: label, "aria-label": label });
}

function selectBox(label, texts) {
	return withAttributes(element("select", "", ...texts.map(text => new Option(text))), { "aria-label": label });
}

function groupBy(items, keyOf) {
	const groups = new Map();
	for (const item of items) {
		const key = keyOf(item);
		(groups.get(key) ?? groups.set(key, []).get(key)).push(item);
	}
	return [...groups];
}

const least = numbers => numbers.reduce((a, b) => b < a ? b : a, Infinity);
const most = numbers => numbers.reduce((a, b) => b > a ? b : a, -Infinity);
const clamp = (number, low, high) => Math.max(low, Math.min(high, number));
const contains = (text, part) => text.toLowerCase().includes(part.trim().toLowerCase());

// 43.2G
function brief(number, digits = 3) {
	const rounded = +number.toPrecision(digits);
	const step = clamp(Math.floor(Math.log10(Math.abs(rounded)) / 3), 0, 6);
	return +(rounded / 1000 ** step).toPrecision(digits) + ["", "k", "M", "G", "T", "P", "E"][step];
}

// 43,200,000,000
function inFull(number, decimals) {
	return number.toLocaleString("en-US", { minimumFractionDigits: decimals, maximumFractionDigits: decimals });
}

const withUnit = (text, unit) => unit ? `${text} ${unit}` : text;

// Arrow keys move among the `.item`s of a container, which is one stop for the Tab key.
function navigateByArrows(container) {
	const items = [...container.querySelectorAll(".item")];
	items.forEach((item, i) => { item.tabIndex = i ? -1 : 0; });
	container.addEventListener("focusin", ({ target }) => {
		items.forEach(item => { item.tabIndex = item === target ? 0 : -1; });
	});
	container.addEventListener("keydown", event => {
		const at = items.indexOf(event.target);
		const next = { ArrowRight: at + 1, ArrowDown: at + 1, ArrowLeft: at - 1, ArrowUp: at - 1,
			Home: 0, End: items.length - 1 }[event.key];
		if (next === undefined)
			return;
		event.preventDefault();
		items[next]?.focus();
	});
	return container;
}

"use strict";
// The page's data, and the few helpers that show it. Text reaches the page through `make` alone, and so stays text.

const $ = (selector) => document.querySelector(selector);
const data = JSON.parse($("#data").textContent);
const domains = data.domains;

const KINDS = [
  { label: "malicious", css: "malicious", verdict: "malicious" },
  { label: "inferred malicious", css: "malicious spread", verdict: "malicious" },
  { label: "unknown", css: "unknown", verdict: "unknown" },
  { label: "inferred legitimate", css: "legitimate spread", verdict: "legitimate" },
  { label: "legitimate", css: "legitimate", verdict: "legitimate" },
];
for (const state of data.states) {
  const label = state.source === "propagated" ? `inferred ${state.verdict}` : (state.verdict ?? "unknown");
  state.kind = KINDS.findIndex((kind) => kind.label === label);
}
const stateOf = (row) => data.states[domains.state[row]];

// An island is a cluster or a lone domain. Its members are the rows from `start` to `end`, the most typical first.
const islandOf = [];
const islands = data.islands.size.map((_, place) => {
  const island = { start: islandOf.length, kinds: KINDS.map(() => 0), connections: 0, first: Infinity, last: 0 };
  for (const name in data.islands) island[name] = data.islands[name][place];
  island.end = island.start + island.listed;
  const categories = new Map();
  for (let row = island.start; row < island.end; row++) {
    const { kind, category } = stateOf(row);
    islandOf.push(island);
    island.kinds[kind]++;
    island.connections += domains.connections[row];
    island.first = Math.min(island.first, domains.first_seen[row]);
    island.last = Math.max(island.last, domains.last_seen[row]);
    if (category) categories.set(category, (categories.get(category) ?? 0) + 1);
  }
  island.categories = [...categories.keys()].sort((a, b) => categories.get(b) - categories.get(a));
  island.category = island.categories.find((name) => categories.get(name) > island.listed / 2);
  island.verdicts = [...new Set(KINDS.filter((_, kind) => island.kinds[kind]).map((kind) => kind.verdict))];
  return island;
});
data.details.place.forEach((place, row) => {
  for (const name in data.details) islands[place][name] = data.details[name][row];
});

const malice = (island) => island.kinds[0] + island.kinds[1];
const membersOf = (island) => Array.from({ length: island.listed }, (_, rank) => island.start + rank);
const number = new Intl.NumberFormat("en").format;
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
const dayOf = (hour) => new Date((data.first_hour + hour) * 3.6e6).toISOString().slice(0, 10);

function make(tag, attributes, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children.flat().filter((child) => child !== null));
  return element;
}

const dot = (kind) => make("i", { class: `dot ${KINDS[kind].css}`, title: KINDS[kind].label });

function verdictText(row) {
  const { kind, category, source, reason } = stateOf(row);
  const grounds = source === "propagated" ? `${domains.confidence[row]}% sure` : source ? `source: ${source}` : reason;
  return [KINDS[kind].label, category, grounds].filter(Boolean).join(" · ");
}

function stack(island) {
  const part = (count, kind) =>
    count ? make("i", { class: KINDS[kind].css, style: `flex: ${count}`, title: `${count} ${KINDS[kind].label}` }) : null;
  return make("div", { class: "stack" }, island.kinds.map(part));
}

function timeline(counts) {
  const most = Math.max(...counts, 1);
  const bar = (count, day) =>
    make("i", { style: `height: ${count && Math.max(3, (100 * count) / most)}%`, title: `${data.days[day]}: ${number(count)}` });
  const ends = [data.days[0], `at most ${number(Math.max(...counts))}`, data.days.at(-1)];
  return [
    make("div", { class: "timeline" }, counts.map(bar)),
    make("small", { class: "ends" }, ends.map((text) => make("span", {}, text))),
  ];
}

"use strict";
// The panel on one cluster or lone domain.

const MEMBERS = 6;
const domainButton = (row) => make("button", { class: "name", "data-row": row }, domains.name[row]);
const cells = (first, ...rest) =>
  make("tr", {}, make("td", { class: "wide" }, first), rest.map((text) => make("td", { class: "number" }, text)));

function showDetail(island, row) {
  const lone = island.cluster === null;
  const part = (title, ...content) => (content.flat().length ? [make("h3", {}, title), ...content.flat()] : []);
  const seen = [...new Set([dayOf(island.first), dayOf(island.last)])].join(" to ");
  const counts = [counted(island.size, "domain"), counted(island.clients, "client"), counted(island.connections, "request")];
  $("#detail").replaceChildren(
    make("h2", {}, lone ? "A lone domain" : [`Cluster ${island.cluster}`, island.category ?? []].flat().join(" · ")),
    make("small", {}, counts.join(", ")),
    make("small", {}, `Seen ${seen}`),
    ...(lone ? [] : [stack(island), make("small", {}, tally(island))]),
    ...(lone || row !== null ? [picked(row ?? island.start)] : []),
    ...part(data.reveal ? "Sample URLs" : "URL shapes", requests(island)),
    ...part("Evidence", lone ? [] : evidence(island)),
    ...part("To look closer, and to judge", commands(island, row ?? island.start, lone || row !== null)),
    ...part("Members, the most typical first", lone ? [] : members(island, MEMBERS)),
    ...part("Clients", island.top ? clientTable(island) : []),
    ...part("Requests a day", island.timeline ? timeline(island.timeline) : []),
  );
  $("#detail").scrollTop = 0;
}

const tally = (island) =>
  island.kinds.flatMap((count, kind) => (count ? `${number(count)} ${KINDS[kind].label}` : [])).join(", ");

function picked(row) {
  const like = domains.evidence[row].flatMap((other) => [" ", dot(stateOf(other).kind), domainButton(other)]);
  return make(
    "div",
    { class: "picked" },
    make("b", {}, dot(stateOf(row).kind), domains.name[row]),
    make("small", {}, verdictText(row)),
    make("small", {}, `${counted(domains.connections[row], "request")} since ${dayOf(domains.first_seen[row])}`),
    like.length ? make("small", {}, "Nearest judged:", like) : null,
  );
}

function requests(island) {
  const agent = island.agent ? [make("small", {}, "User agent"), make("code", {}, island.agent)] : [];
  if (!island.urls) return [make("small", {}, "Left out, to keep this file small.")];
  if (!island.urls.length) return [make("small", {}, "Only host names were logged, as with TLS."), ...agent];
  return [...island.urls.map((url) => make("code", {}, url)), ...agent];
}

function evidence(island) {
  const uses = new Map();
  for (const row of membersOf(island)) {
    if (stateOf(row).source && stateOf(row).source !== "propagated") uses.set(row, uses.get(row) ?? 0);
    for (const other of domains.evidence[row].slice(0, 1)) uses.set(other, (uses.get(other) ?? 0) + 1);
  }
  if (!uses.size) return [make("small", {}, "No member is judged, and nothing judged is near.")];
  const line = ([row, count]) =>
    cells([dot(stateOf(row).kind), domainButton(row), make("small", {}, verdictText(row))], count ? `nearest to ${number(count)}` : "");
  return [make("table", {}, [...uses].sort((a, b) => b[1] - a[1]).slice(0, 3).map(line))];
}

function members(island, count) {
  const line = (row) =>
    cells([dot(stateOf(row).kind), domainButton(row)], counted(domains.clients[row], "client"));
  const list = make("div", { id: "members" }, make("table", {}, membersOf(island).slice(0, count).map(line)));
  if (count < island.listed) {
    const more = make("button", { class: "name hint" }, `Show more of the other ${number(island.listed - count)}`);
    more.onclick = () => list.replaceWith(members(island, count + 200));
    list.append(more);
  }
  return list;
}

function clientTable(island) {
  const line = (client, rank) =>
    cells(make("button", { class: "name", "data-search": data.clients[client] }, data.clients[client]), counted(island.top_sum[rank], "request"));
  const others = island.clients - island.top.length;
  return [make("table", {}, island.top.map(line)), ...(others ? [make("small", {}, `and ${number(others)} more`)] : [])];
}

function commands(island, row, forDomain) {
  const name = domains.name[row];
  const subjects = island.cluster === null ? [] : [`--cluster ${island.cluster}`];
  // A masked name has no dot. Logged names hold nothing that a shell would read, but may begin as an option does.
  if (forDomain && (data.reveal || /[.:]/.test(name))) subjects.push(name.startsWith("-") ? `-- ${name}` : name);
  const verbs = ["show", "label set malicious", "label set legitimate"];
  return subjects.flatMap((subject) => verbs.map((verb) => make("code", {}, `domclust ${verb} ${subject}`)));
}

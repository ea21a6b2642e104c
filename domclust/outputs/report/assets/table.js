"use strict";
// The searchable, sortable list of clusters and lone domains.

const PAGE = 12;
const mostlyUnknown = (island) => island.kinds[2] >= island.listed / 2;
const COLUMNS = [
  { title: "Cluster", key: (island) => island.cluster ?? Number.MAX_SAFE_INTEGER, rising: true },
  { title: "Verdict", key: (island) => malice(island) * 2 + mostlyUnknown(island) },
  { title: "Typical member and request", key: (island) => domains.name[island.start], rising: true },
  { title: "Domains", key: (island) => island.size, text: number },
  { title: "Clients", key: (island) => island.clients, text: number },
  { title: "Requests", key: (island) => island.connections, text: number },
  { title: "First seen", key: (island) => island.first, text: dayOf },
];

function drawTable(onPick) {
  const bySize = [...islands].sort((a, b) => b.size - a.size);
  let [column, rising, page, found, chosen] = [COLUMNS[1], false, 0, [], null];

  // What matches the search: each island, with the member whose name does, if any.
  function find() {
    const text = $("#search").value.trim().toLowerCase().replaceAll("[.]", ".");
    const host = text.replace(/^\w+:\/\//, "").split("/")[0];
    const verdict = $("#verdict").value;
    const id = text.match(/^(?:cluster *|#)?(\d+)$/)?.[1];
    const client = data.clients.findIndex((name) => name.toLowerCase() === text);
    const holds = (words) => words.toLowerCase().includes(text);
    const named = (name) => name.includes(text) || (host.includes(".") && `.${host}`.endsWith(`.${name}`));
    const clients = data.clients.map((name, each) => (client < 0 ? holds(name) : each === client));
    found = bySize.flatMap((island) => {
      if (verdict && !island.verdicts.includes(verdict)) return [];
      if (!text || id) return !text || island.cluster === Number(id) ? { island, row: null } : [];
      const row = membersOf(island).find((member) => named(domains.name[member])) ?? null;
      const described = island.categories.some(holds) || island.urls?.some(holds) || island.top?.some((each) => clients[each]);
      return row !== null || described ? { island, row } : [];
    });
    const sign = rising ? 1 : -1;
    found.sort((a, b) => sign * ((column.key(a.island) > column.key(b.island)) - (column.key(a.island) < column.key(b.island))));
    turnTo(0);
  }

  function heading(each) {
    const button = make("button", {}, each.title);
    button.onclick = () => {
      [column, rising] = [each, each === column ? !rising : Boolean(each.rising)];
      find();
    };
    const order = each !== column ? "none" : rising ? "ascending" : "descending";
    return make("th", { class: each.text ? "number" : "", "aria-sort": order }, button);
  }

  function line({ island, row }) {
    const verdict = malice(island) ? "malicious" : mostlyUnknown(island) ? "unknown" : "legitimate";
    const partly = malice(island) && malice(island) <= island.listed / 2;
    const pill = make("span", { class: `pill ${verdict}` }, partly ? "partly malicious" : verdict);
    const about = [island.category, island.urls?.length === 0 ? "host names only" : island.urls?.[0]].filter(Boolean).join(" · ");
    const element = make(
      "tr",
      { class: island === chosen ? "chosen" : "" },
      make("td", {}, island.cluster ?? "lone"),
      make("td", {}, pill, stack(island)),
      make("td", { class: "wide" }, make("button", {}, domains.name[row ?? island.start]), make("small", {}, about)),
      COLUMNS.filter((each) => each.text).map((each) => make("td", { class: "number" }, each.text(each.key(island)))),
    );
    element.onclick = () => onPick(island, row);
    return element;
  }

  function turnTo(wanted) {
    page = wanted;
    const [first, last] = [page * PAGE, Math.min(found.length, (page + 1) * PAGE)];
    $("#clusters thead").replaceChildren(make("tr", {}, COLUMNS.map(heading)));
    $("#clusters tbody").replaceChildren(...found.slice(first, last).map(line));
    $("#found").textContent = found.length ? `${number(first + 1)} to ${number(last)} of ${number(found.length)}` : "Nothing matches.";
    $("#previous").disabled = first === 0;
    $("#next").disabled = last === found.length;
  }

  $("#search").oninput = $("#verdict").onchange = find;
  $("#previous").onclick = () => turnTo(page - 1);
  $("#next").onclick = () => turnTo(page + 1);
  find();
  return {
    first: found[0].island,
    mark(island) {
      chosen = island;
      turnTo(page);
    },
    search(text) {
      [$("#search").value, $("#verdict").value] = [text, ""];
      find();
    },
  };
}

"use strict";
// Whatever is picked, on the map, in the table or by name, is shown in all three.

const map = drawMap($("#map"), (row) => pick(islandOf[row], row, false));
const table = drawTable((island, row) => pick(island, row, true));

function pick(island, row, travel) {
  showDetail(island, row);
  table.mark(island);
  map.mark(island, row, travel);
}

function follow({ domain, cluster, search, row }) {
  const named = domain ? domains.name.indexOf(domain) : Number(row ?? -1);
  const island = islandOf[named] ?? islands.find((each) => each.cluster === Number(cluster));
  if (island) pick(island, named < 0 ? null : named, true);
  else table.search(search ?? domain ?? cluster);
  if (row === undefined) (island ? $(".explore") : $("#search")).scrollIntoView({ behavior: "smooth" });
}

document.addEventListener("click", ({ target }) => {
  if (target.matches("[data-domain], [data-cluster], [data-search], [data-row]")) follow(target.dataset);
  if (target.matches("[data-colour]")) {
    for (const button of target.parentElement.children) button.setAttribute("aria-pressed", button === target);
    map.colourBy(target.dataset.colour);
    $("#legend").style.visibility = target.dataset.colour === "verdict" ? "" : "hidden";
  }
});
$("#zoom-in").onclick = () => map.zoom(2);
$("#zoom-out").onclick = () => map.zoom(1 / 2);
$("#zoom-all").onclick = map.showAll;
$("#legend").append(...KINDS.map((kind, place) => make("span", {}, dot(place), kind.label)));
$("#daily").append(...timeline(data.daily));
pick(table.first, null, false);

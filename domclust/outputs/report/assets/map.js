"use strict";
// The map, drawn by Bokeh on a plain canvas, since many desktops have no WebGL. Places are in tenths of a dot's room.

const DOT = 7.2;
const PALETTE = ["#3b6fd4", "#f08c2b", "#2c9f6a", "#d94f70", "#8a63d2", "#1fa9c4", "#b5892a", "#c257b6", "#7ba428"];
const LABELS = 20;
const FAR = 6; // from this scale on, a dot is too small to be told from the next

const colourOf = (css) => getComputedStyle(document.body).getPropertyValue(`--${css.replace(" ", "-")}`).trim();
const SCHEMES = {
  verdict: { colours: KINDS.map((kind) => colourOf(kind.css)), of: (row) => stateOf(row).kind },
  cluster: {
    colours: [...PALETTE, colourOf("unknown")],
    of: (row) => (islandOf[row].cluster === null ? PALETTE.length : islandOf[row].cluster % PALETTE.length),
  },
};
const ALARMING = SCHEMES.verdict.colours.slice(0, 2); // outlined from afar, so that a lone malicious domain still shows

// Colours with their circles, in the order of drawing. From afar an island is one disc of its commonest colour, with a
// dot for each member that differs.
function shapes({ colours, of }, far) {
  const [discs, dots] = [0, 1].map(() => colours.map((colour) => [colour, []]));
  for (const island of islands) {
    const [members, counts] = [membersOf(island), colours.map(() => 0)];
    for (const row of members) counts[of(row)]++;
    const commonest = far ? counts.indexOf(Math.max(...counts)) : null;
    if (far) discs[commonest][1].push(island);
    for (const row of members) {
      if (of(row) !== commonest) dots[of(row)][1].push({ x: domains.x[row], y: domains.y[row], radius: far ? 10 : DOT });
    }
  }
  return [...discs.reverse(), ...dots.reverse()].filter(([, list]) => list.length);
}

function drawMap(element, onPick) {
  const discs = islands.filter((island) => island.cluster !== null).sort((a, b) => malice(b) - malice(a) || b.size - a.size);
  const [xs, ys] = [new Bokeh.Range1d(), new Bokeh.Range1d()];
  const wheel = new Bokeh.WheelZoomTool({ modifiers: { ctrl: true }, maintain_focus: false });
  const plot = Bokeh.Plotting.figure({
    ...{ x_range: xs, y_range: ys, x_axis_type: null, y_axis_type: null, sizing_mode: "stretch_both", min_border: 0 },
    ...{ tools: ["pan", wheel], active_scroll: wheel, toolbar_location: null, outline_line_color: null },
    ...{ background_fill_color: "#fbfcfe", lod_threshold: 10000, lod_factor: 5 },
  });
  const source = (columns) => new Bokeh.ColumnDataSource({ data: columns });
  const place = { x: { field: "x" }, y: { field: "y" } };
  const outline = (list) => Object.fromEntries(["x", "y", "radius"].map((key) => [key, list.map((each) => each[key])]));
  const rings = (list, style) => plot.circle({ ...place, radius: { field: "radius" }, source: source(outline(list)), ...style });

  const shores = rings(discs, { fill_color: "#e8edf5", line_color: null, visible: false });
  const marks = rings([], { fill_color: null, line_color: "#2456c4", line_width: 2, level: "annotation" });
  const labels = plot.text({
    ...{ ...place, text: { field: "text" }, source: source({ x: [], y: [], text: [] }), level: "annotation" },
    ...{ text_font: "system-ui", text_font_size: "11px", text_color: "#17212f", text_align: "center", text_baseline: "top" },
    ...{ background_fill_color: "#ffffff", background_fill_alpha: 0.85, padding: [1, 4], border_radius: 4 },
  });

  // A layer for each colour draws several times faster than a colour for each dot.
  const layers = {};
  let scheme = "verdict";
  function paint() {
    const far = view().scale > FAR;
    const wanted = (layers[[scheme, far]] ??= shapes(SCHEMES[scheme], far).map(([colour, list]) =>
      rings(list, { fill_color: colour, line_color: far && ALARMING.includes(colour) ? colour : null, line_width: 2 }),
    ));
    for (const each of Object.values(layers)) each.forEach((layer) => (layer.visible = each === wanted));
    shores.visible = !far;
  }

  // A view is its middle, and the distance that a pixel stands for.
  const view = () => ({ x: (xs.start + xs.end) / 2, y: (ys.start + ys.end) / 2, scale: (ys.end - ys.start) / element.clientHeight });
  function look({ x, y, scale }) {
    const [across, up] = [(scale * element.clientWidth) / 2, (scale * element.clientHeight) / 2];
    xs.setv({ start: x - across, end: x + across });
    ys.setv({ start: y - up, end: y + up });
  }
  function fitting(list, margin) {
    const edge = (axis, sign) => sign * list.reduce((far, each) => Math.max(far, sign * each[axis] + each.radius), -Infinity);
    const [left, right, bottom, top] = [edge("x", -1), edge("x", 1), edge("y", -1), edge("y", 1)];
    const scale = margin * Math.max((right - left) / element.clientWidth, (top - bottom) / element.clientHeight);
    return { x: (left + right) / 2, y: (bottom + top) / 2, scale: Math.max(scale, 0.7) };
  }

  function relabel() {
    const { scale } = view();
    const shown = [];
    for (const island of discs) {
      if (shown.length === LABELS) break;
      if (island.radius < 9 * scale) continue;
      const text = (island.category ?? `cluster ${island.cluster}`).slice(0, 24);
      const label = { x: island.x, y: island.y - island.radius + 2 * scale, text, half: (3.3 * text.length + 5) * scale };
      const inside = label.x > xs.start && label.x < xs.end && label.y > ys.start && label.y < ys.end;
      const meets = (other) => Math.abs(other.x - label.x) < other.half + label.half && Math.abs(other.y - label.y) < 18 * scale;
      if (inside && !shown.some(meets)) shown.push(label);
    }
    labels.data_source.data = Object.fromEntries(["x", "y", "text"].map((key) => [key, shown.map((each) => each[key])]));
  }

  function rowAt(event) {
    const [box, { scale }] = [element.getBoundingClientRect(), view()];
    const [x, y] = [xs.start + (event.clientX - box.left - 1) * scale, ys.end - (event.clientY - box.top - 1) * scale];
    let [found, least] = [null, Math.max(2 * DOT, 6 * scale) ** 2];
    domains.x.forEach((there, row) => {
      const distance = (there - x) ** 2 + (domains.y[row] - y) ** 2;
      if (distance < least) [found, least] = [row, distance];
    });
    return found;
  }
  let pressed = null;
  element.addEventListener("pointerdown", (event) => (pressed = event), true);
  element.addEventListener("pointerleave", () => ($("#tip").hidden = true));
  element.addEventListener("click", (event) => {
    const row = rowAt(event);
    if (row !== null && Math.hypot(event.clientX - pressed.clientX, event.clientY - pressed.clientY) < 5) onPick(row);
  }, true);
  element.addEventListener("pointermove", (event) => {
    const [row, tip, box] = [event.buttons ? null : rowAt(event), $("#tip"), element.getBoundingClientRect()];
    if ((tip.hidden = row === null)) return;
    tip.replaceChildren(domains.name[row], make("small", {}, verdictText(row)));
    tip.style.left = `${Math.min(event.clientX - box.left + 12, box.width - tip.offsetWidth - 6)}px`;
    tip.style.top = `${Math.min(event.clientY - box.top + 14, box.height - tip.offsetHeight - 6)}px`;
  }, true);

  const showAll = () => look(fitting(islands, 1.1));
  showAll();
  paint();
  relabel();
  let waiting = 0;
  ys.change.connect(() => {
    paint();
    clearTimeout(waiting);
    waiting = setTimeout(relabel, 250);
  });
  new ResizeObserver(() => look(view())).observe(element);
  Bokeh.Plotting.show(plot, element).then(async (shown) => {
    await shown.ready;
    element.dataset.drawn = "";
  });

  return {
    colourBy(name) {
      scheme = name;
      paint();
    },
    showAll,
    zoom: (factor) => look({ ...view(), scale: view().scale / factor }),
    mark(island, row, travel) {
      const picked = row === null ? [] : [{ x: domains.x[row], y: domains.y[row], radius: DOT + 2 }];
      marks.data_source.data = outline([island, ...picked]);
      if (travel) look(fitting([island], 3));
    },
  };
}

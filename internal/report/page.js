// Puts the heat maps and the traces together from the layers and data in the page.
// Text enters the document only as text nodes and attribute values.
"use strict";

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const layers = byId("layers").content.children;
const blank = byId("blank").content.firstChild;
const ink = "#1b2430", soft = "#566170", empty = "#f1f3f6";

function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else element.setAttribute(name, typeof value === "number" ? +value.toFixed(2) : value);
  }
  for (const child of children.flat()) element.append(child);
  return element;
}
const html = (tag, attributes = {}, ...children) => build(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) => build(document.createElementNS(blank.namespaceURI, tag), attributes, children);
// XML forbids these characters, so a saved chart must not hold them.
const plain = (text) => text.replace(/[\p{Cc}\ufffe\uffff]/gu, " ");

function picker(label, options, chosen, choose) {
  const select = html("select", { name: label, change: () => choose(+select.value) }, options.map(([value, text]) => html("option", { value }, text)));
  select.value = chosen;
  return html("label", {}, label, select);
}

function finish(figure) {
  if (data.stamp) {
    figure.querySelector("svg").append(svg("text", { x: blank.viewBox.baseVal.width - 8, y: 15, "font-size": 11, "font-weight": "bold", "text-anchor": "end", fill: "#b23c00" }, data.stamp));
  }
  if (data.selection) {
    const chart = figure.querySelector("svg"), { width, height } = chart.viewBox.baseVal;
    build(chart, { viewBox: `0 0 ${width} ${height + 14}` }, [svg("text", { x: 2, y: height + 10, "font-size": 11, fill: soft }, plain(`where ${data.selection}`))]);
  }
  const save = () => {
    const chart = figure.querySelector("svg").cloneNode(true);
    const { width, height } = chart.viewBox.baseVal;
    build(chart, { width, height }, []);
    const href = URL.createObjectURL(new Blob([new XMLSerializer().serializeToString(chart)], { type: "image/svg+xml" }));
    html("a", { href, download: chart.getAttribute("aria-label").replace(/[^\p{L}\p{N}]+/gu, "-").slice(0, 120) + ".svg" }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60000);
  };
  figure.querySelector("figcaption").append(" ", html("button", { class: "save", click: save }, "Save SVG"));
  return figure;
}

// compose stacks layers, by their indexes, under some marks.
function compose({ frame, title, subtitle, caption, indexes, marks }) {
  const width = blank.viewBox.baseVal.width, room = width / 5.4;
  const chart = build(blank.cloneNode(true), { viewBox: `0 0 ${width} ${frame.height}`, "aria-label": plain(`${title} ${subtitle}`.trim()) }, [
    indexes.map((index) => layers[index].firstElementChild.cloneNode(true)),
    svg("text", { x: 2, y: 34, "font-size": 11 * Math.min(1, room / subtitle.length), fill: soft }, plain(subtitle)),
    marks,
  ]);
  return finish(html("figure", {}, chart, html("figcaption", {}, caption)));
}

function mark(basis, x, y, r, colour) {
  switch (basis) {
    case "measured": return svg("circle", { class: basis, cx: x, cy: y, r, fill: colour });
    case "borrowed": return svg("circle", { class: basis, cx: x, cy: y, r, fill: "none", stroke: colour });
    case "saturated":
    case "failed": return svg("path", { class: basis, d: `M${x - r},${y - r}l${2 * r},${2 * r}m0,${-2 * r}l${-2 * r},${2 * r}`, stroke: colour, "stroke-width": 1.3 });
    default: return [];
  }
}

function heatMaps({ frame, axes, across, up, held, extreme, ranks, levels, bases, about, views }, runs) {
  let chosen = -1;
  const others = () => [...axes.keys()].filter((a) => a !== across && a !== up);
  const describe = (cell) => `${axes.map((axis, a) => axis.settings[levels[cell][a]]).join(", ")}: ${views[0].title} ${about[cell]}`;
  const matching = (fixed) => [...levels.keys()].filter((cell) => fixed.every((a) => held[a] < 0 || levels[cell][a] === held[a]));

  function drawControls() {
    const names = axes.map((axis, a) => [a, axis.name]);
    const pickers = up < 0 ? [] : [
      picker("Across", names, across, (a) => { [across, up] = [a, a === up ? across : up]; draw(); }),
      picker("Up", names, up, (a) => { [across, up] = [a === across ? up : across, a]; draw(); }),
    ];
    for (const a of others()) {
      const counts = axes[a].settings.map(() => 0);
      for (const cell of matching(others().filter((b) => b !== a))) counts[levels[cell][a]] += bases[cell] === "measured";
      const options = axes[a].settings.map((setting, level) => [level, `${setting} (${counts[level]} measured)`]);
      pickers.push(picker("Held at", [...options, [-1, `any ${axes[a].name} (the ${extreme})`]], held[a], (level) => { held[a] = level; draw(); }));
    }
    // The picker in use keeps the focus, so that the arrow keys step through slices.
    const focused = [...byId("slice").querySelectorAll("select")].indexOf(document.activeElement);
    byId("slice").replaceChildren(...pickers);
    pickers[focused]?.querySelector("select").focus();
  }

  function drawView(view, cells) {
    const width = (frame.right - frame.left) / axes[across].settings.length;
    const height = (frame.bottom - frame.top) / (up < 0 ? 1 : axes[up].settings.length);
    const longest = cells.reduce((most, cell) => Math.max(most, view.labels[cell].replace(/[%≥]/g, "00").length), 1);
    const size = Math.min(13, (width - 4) / (0.6 * longest), height - 4), gap = Math.min(0.6, width / 20, height / 20);
    // Scattered cells of a fine grid are drawn large enough to see.
    const scattered = cells.length * width * height < 0.1 * (frame.right - frame.left) * (frame.bottom - frame.top);
    const [wide, high] = [width, height].map((side) => Math.max(side - 2 * gap, scattered ? 8 : 0));
    const r = Math.min(3.2, wide / 4, high / 4, Math.max(2.2, Math.min(width, height) / 12));
    const marks = cells.map((cell) => {
      const x = frame.left + width * levels[cell][across], y = frame.bottom - height * (1 + (levels[cell][up] ?? 0));
      const shade = view.shades[cell], colour = view.inks[shade] ?? ink, labelled = size >= 7;
      return svg("g", { class: "cell", "data-cell": cell, click: () => choose(cell) },
        svg("title", {}, plain(describe(cell))),
        svg("rect", { x: x + (width - wide) / 2, y: y + (height - high) / 2, width: wide, height: high, fill: view.fills[shade] ?? empty }),
        labelled ? svg("text", { x: x + width / 2, y: y + height / 2 + 0.35 * size, "font-size": size, "text-anchor": "middle", fill: colour }, plain(view.labels[cell])) : [],
        view.marked ? mark(bases[cell], labelled ? x + width - r - 3 : x + width / 2, labelled ? y + r + 3 : y + height / 2, r, colour) : []);
    });
    if (view.outlined) {
      const place = (cell, right, above) => [levels[cell][across] + right, (levels[cell][up] ?? 0) + above];
      const labels = new Map(cells.map((cell) => [`${place(cell, 0, 0)}`, view.labels[cell]]));
      const differs = (cell, ...step) => (labels.get(`${place(cell, ...step)}`) ?? view.labels[cell]) !== view.labels[cell];
      const borders = cells.map((cell) => {
        const [column, row] = place(cell, 1, 1), corner = `M${frame.left + width * column},${frame.bottom - height * row}`;
        return (differs(cell, 1, 0) ? `${corner}v${height}` : "") + (differs(cell, 0, 1) ? `${corner}h${-width}` : "");
      });
      marks.push(svg("path", { d: borders.join(""), stroke: "#fff", "stroke-width": 5, fill: "none" }));
    }
    const subtitle = [
      ...others().filter((a) => held[a] >= 0).map((a) => axes[a].settings[held[a]]),
      ...(others().some((a) => held[a] < 0) ? [`the ${extreme} ${views[0].title} over the other parameters`] : []),
    ].join(", ");
    const indexes = [view.key, axes[across].across, ...(up < 0 ? [] : [axes[up].up])];
    return compose({ frame, title: view.title, subtitle: subtitle && `at ${subtitle}`, caption: view.caption, indexes, marks });
  }

  function choose(cell) {
    chosen = cell;
    for (const g of byId("maps").querySelectorAll(".cell")) g.classList.toggle("chosen", +g.dataset.cell === cell);
    const run = runs?.configs.find((config) => config.cell === cell)?.runs[0];
    byId("chosen").className = cell < 0 ? "note" : "";
    byId("chosen").replaceChildren(cell < 0 ? "Select a cell for its figures." : `${describe(cell)}. `, run ? html("button", { "data-run": run.n }, "See its runs") : "");
  }

  function draw() {
    drawControls();
    const best = new Map();
    for (const cell of matching(others()).sort((a, b) => ranks[b] - ranks[a])) best.set(`${levels[cell][across]} ${levels[cell][up]}`, cell);
    const cells = [...best.values()].sort((a, b) => a - b);
    byId("maps").replaceChildren(...views.map((view) => drawView(view, cells)));
    choose(cells.includes(chosen) ? chosen : -1);
    if (cells.length === 0) byId("chosen").replaceChildren("The space has no configuration in this slice.");
  }
  draw();
}

function traces({ metric, frame, texts, plots, configs, opening }) {
  const words = (run) => run.w.map((index) => texts[index]);
  const rejected = (run) => !words(run)[0].startsWith("accepted");

  function drawPlot(plot, scale, config, run) {
    const x = (second) => frame.left + (frame.right - frame.left) * Math.min(1, (second - scale.from) / (scale.to - scale.from));
    const y = (value) => frame.bottom - (frame.bottom - frame.top) * value / scale.top;
    const marks = plot.lines.filter((line) => run.l[line.trace]).map((line) => {
      const heights = [...atob(run.l[line.trace])].map((level) => y(run.p[line.trace] * level.charCodeAt(0) / 255));
      const [start, end] = line.before ? [Math.max(scale.from, -heights.length * run.s), 0] : [0, run.d];
      // A point is a mean over its seconds, so it is drawn level across them.
      const edge = (i) => x(i === heights.length ? end : Math.min(end, start + i * run.s)).toFixed(1);
      const points = heights.map((height, i) => `${edge(i)},${height.toFixed(1)} ${edge(i + 1)},${height.toFixed(1)}`).join(" ");
      return svg("polyline", { points, fill: "none", stroke: line.colour, "stroke-width": heights.length > 60 ? 1.2 : 1.8, "stroke-linejoin": "round" });
    });
    if (marks.length === 0) return [];
    const limits = (scale.limits ?? []).map((limit) => svg("line", { x1: frame.left, x2: frame.right, y1: y(limit), y2: y(limit), stroke: ink, "stroke-dasharray": "5 4" }));
    return compose({
      frame, title: plot.title, subtitle: `run ${run.n}, ${words(run)[0]}: ${config.name}`, caption: run.s > 1 ? `Means over ${run.s} s.` : "",
      indexes: [plot.heading, scale.up, scale.across], marks: [...marks, ...limits],
    });
  }

  function list(config) {
    const columns = [
      ["run", "number", (run) => html("button", { "data-run": run.n }, `${run.n}`)],
      ["verdict", "", (run) => words(run)[0]],
      [metric, "number", (run) => run.v],
      ["bottleneck", "", (run) => words(run)[1]],
      ["started (UTC)", "", (run) => new Date(1000 * run.t).toISOString().slice(0, 19).replace("T", " ")],
      ["host", "", (run) => words(run)[2]],
      ["remarks", "prose", (run) => words(run)[3]],
    ].filter(([, , value]) => config.runs.some(value));
    byId("listing").replaceChildren(html("table", {},
      html("thead", {}, html("tr", {}, columns.map(([name, kind]) => html("th", { class: kind }, name)))),
      html("tbody", {}, config.runs.map((run) => html("tr", { class: rejected(run) ? "rejected" : "" }, columns.map(([, kind, value]) => html("td", { class: kind }, value(run))))))));
  }

  let listed;
  function show(number) {
    const config = configs.find((each) => each.runs.some((run) => run.n === number));
    const at = config.runs.findIndex((run) => run.n === number), run = config.runs[at];
    if (config !== listed) list(listed = config);
    byId("configuration").querySelector("select").value = configs.indexOf(config);
    const listing = byId("listing"), rows = [...listing.querySelectorAll("tbody tr")];
    rows.forEach((row, i) => row.classList.toggle("chosen", i === at));
    const top = rows[at].offsetTop - rows[0].offsetTop;
    if (top < listing.scrollTop || top > listing.scrollTop + listing.clientHeight - 2 * rows[at].offsetHeight) listing.scrollTop = top;
    byId("output").textContent = words(run)[4];
    byId("output").hidden = !words(run)[4];
    const figures = plots.flatMap((plot, i) => config.scales[i] ? drawPlot(plot, config.scales[i], config, run) : []);
    byId("plots").replaceChildren(...(figures.length ? figures : [html("p", { class: "note" }, `Run ${number} has no traces.`)]));
  }

  const options = configs.map((config, i) => {
    const count = config.runs.filter(rejected).length;
    return [i, config.name + (count ? ` (${count} rejected)` : "")];
  });
  byId("configuration").append(picker("Configuration", options, 0, (i) => show(configs[i].runs[0].n)));
  document.addEventListener("click", ({ target }) => {
    if (!target.dataset?.run) return;
    const inListing = byId("listing").contains(target);
    show(+target.dataset.run);
    if (!inListing) byId("traces").scrollIntoView();
  });
  show(opening);
}

document.querySelectorAll("figure").forEach(finish);
// In a frame without a URL of its own, following a link would leave the report.
for (const link of document.querySelectorAll("nav a")) {
  link.addEventListener("click", (event) => {
    event.preventDefault();
    byId(link.hash.slice(1)).scrollIntoView();
  });
}
if (data.maps) heatMaps(data.maps, data.runs);
if (data.runs) traces(data.runs);
// The daemon's page cannot otherwise tell a report in its frame from an error.
if (parent !== window) parent.postMessage("report", "*");

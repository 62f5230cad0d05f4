// A chart is a few SVG shapes, so that drawing it each second costs next to nothing.

// ticks returns about so many round values that span a range.
function ticks(low, high, count, finest = 0) {
  const rough = Math.max((high - low) / count, finest) || 1, power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find(factor => factor * power >= rough);
  const first = Math.floor(low / step), last = Math.max(Math.ceil(high / step), first + 1);
  return Array.from({length: last - first + 1}, (_, i) => (first + i) * step + 0);
}

// chart draws what marks(x, y, top) returns, given functions from values to pixels and the upper edge. Its y axis takes in zero.
function chart({width, xTitle, xTicks, xText, yTitle, values}, marks) {
  const yTicks = ticks(Math.min(0, ...values), Math.max(0, ...values), 4);
  const height = 210, top = 26, bottom = height - 38, right = width - 16;
  const left = 12 + 7 * Math.max(...yTicks.map(tick => number(tick).length));
  const scale = (span, from, to) => value => +(from + (to - from) * (value - span[0]) / (span.at(-1) - span[0])).toFixed(1);
  const x = scale(xTicks, left, right), y = scale(yTicks, bottom, top);
  return svg("svg", {class: "chart", width, height, role: "img", "aria-label": `${yTitle} against ${xTitle}`},
    svg("text", {x: 0, y: 12}, yTitle),
    svg("text", {x: (left + right) / 2, y: height - 3, "text-anchor": "middle"}, xTitle),
    svg("g", {}, yTicks.map(tick => [
      svg("line", {class: "grid", x1: left, x2: right, y1: y(tick), y2: y(tick)}),
      svg("text", {x: left - 8, y: y(tick) + 4, "text-anchor": "end"}, number(tick)),
    ])),
    svg("g", {}, xTicks.map(tick => svg("text", {x: x(tick), y: bottom + 18, "text-anchor": "middle"}, xText(tick)))),
    svg("g", {class: "marks"}, marks(x, y, top)));
}

// throughputChart takes strokes of {series, measuring, points}, whose points are {time, rate}.
function throughputChart(strokes, unit, width) {
  const points = strokes.flatMap(stroke => stroke.points), times = points.map(point => point.time);
  const now = Math.max(...times), age = time => (time - now) / 1000;
  return chart({
    width, xTitle: `seconds before ${clock(now)}`, xTicks: ticks(Math.min(-30, age(Math.min(...times))), 0, width / 90), xText: tick => number(Math.abs(tick)),
    yTitle: unit, values: points.map(point => point.rate),
  }, (x, y) => strokes.map(({series, measuring, points}) => svg("polyline", {
    class: `line series${series} ${measuring ? "" : "aside"}`,
    // A lone point shows only as a line to itself.
    points: [points[0], ...points].map(point => `${x(age(point.time))},${y(point.rate)}`).join(" "),
  })));
}

// errorChart takes a campaign with a history. The first estimates can be thousands of percent, so those far above the
// latest and the target are marked at the top edge, and left out of the lines.
function errorChart({error_history: history, drifts = [], goal, spent_ns}, width) {
  const target = 100 * (goal.target_error ?? 0), ceiling = Math.max(5 * target, 300 * history.at(-1).estimated_error);
  const [unit, length] = spent_ns < 180e9 ? ["seconds", 1e9] : spent_ns < 3 * 3600e9 ? ["minutes", 60e9] : ["hours", 3600e9];
  const points = history.map(point => ({
    time: point.spent_ns / length, estimated: 100 * point.estimated_error, likely: 100 * point.likely_error,
    title: `${percent(point.estimated_error)} after ${roughly(point.spent_ns)} and ${point.runs} runs`,
    // No line joins two states of a host.
    state: drifts.filter(drift => drift.before_run <= point.runs).length,
  }));
  const within = points.filter(point => point.estimated <= ceiling), xTicks = ticks(0, spent_ns / length, width / 90);
  return chart({
    width, xTitle: `machine time, ${unit}`, xTicks, xText: number,
    yTitle: "error, %", values: [target, ...within.map(point => point.estimated)],
  }, (x, y, top) => [
    target > 0 && svg("g", {class: "target"},
      svg("line", {x1: x(0), x2: x(xTicks.at(-1)), y1: y(target), y2: y(target)}),
      svg("text", {x: x(0) + 4, y: y(target) - 5}, `target ${percent(goal.target_error)}`)),
    [...new Set(within.map(point => point.state))].map(state => ["likely", "estimated"].map(kind => svg("polyline", {
      class: `line series0 ${kind === "likely" ? "aside" : ""}`,
      points: within.filter(point => point.state === state).map(point => `${x(point.time)},${y(point[kind])}`).join(" "),
    }))),
    points.map(point => point.estimated <= ceiling
      ? svg("circle", {class: "dot series0", cx: x(point.time), cy: y(point.estimated), r: 2.5}, svg("title", {}, point.title))
      : svg("path", {class: "dot series0", d: `M${x(point.time)},${top - 8}l4,7h-8z`}, svg("title", {}, point.title))),
  ]);
}

// runsChart takes runs that have a value of the metric.
function runsChart(runs, {metric, spellings}, width) {
  return chart({
    width, xTitle: "run", xTicks: ticks(runs[0].run - 1, Math.max(runs.at(-1).run, runs[0].run + 4), width / 90, 1), xText: number,
    yTitle: metric, values: runs.map(run => run.metrics[metric]),
  }, (x, y) => runs.map(run => {
    const cx = x(run.run), cy = y(run.metrics[metric]), title = svg("title", {}, `${configuration(run.config, spellings) || `run ${run.run}`}: ${number(run.metrics[metric])}`);
    return run.status === "accepted"
      ? svg("circle", {class: "dot series0", cx, cy, r: 4}, title)
      : svg("path", {class: "cross", d: `M${cx - 4},${cy - 4}l8,8m0,-8l-8,8`}, title);
  }));
}


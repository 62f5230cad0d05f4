// Each view turns the state into fresh elements.

const tones = {
  running: "good", completed: "good", accepted: "good", busy: "good", measuring: "good", live: "good",
  paused: "warn", cancelled: "warn", outlier: "warn", unsteady: "warn",
  failed: "bad", invalid: "bad", lost: "bad", refused: "bad", disconnected: "bad",
};

const badge = word => html("span", {class: `badge ${tones[word] ?? ""}`}, word);
const note = (...text) => html("p", {class: "note"}, text);
const tile = (title, value, detail) => html("div", {}, html("dt", {}, title), html("dd", {}, value), html("dd", {class: "note"}, detail));
const section = (id, title, ...contents) => html("section", {id}, html("h2", {}, title), contents);

// A bar with no value would be animated.
const progressBar = c => html("progress", {value: c.runs, max: Math.max(1, c.runs + c.runs_left), "aria-label": "runs made"});

const timeLeft = c => c.remaining_ns > 0 ? `about ${roughly(c.remaining_ns)}` : "";

const trialsOf = c => c.trials?.length ? c.trials : c.current ? [c.current] : [];

function campaignView(c) {
  const rejected = [[c.outliers, "outlier"], [c.unsteady, "unsteady"], [c.saturated, "saturated"], [c.invalid, "invalid"], [c.failed, "failed"]].filter(([count]) => count > 0);
  const estimate = c.model?.estimated_error, target = c.goal.target_error;
  return html("section", {id: "campaign"},
    html("div", {class: "heading"}, html("h2", {}, c.name), badge(c.state)),
    note(`Measures ${c.metric} with the ${c.strategy} strategy.`),
    progressBar(c),
    html("dl", {class: "tiles"},
      tile("Runs", c.runs_left > 0 ? `${number(c.runs)} of ${number(c.runs + c.runs_left)}` : number(c.runs),
        [[c.accepted, "accepted"], ...rejected].map(pair => pair.join(" ")).join(", ")),
      tile("Samples", number(c.samples), `of ${number(c.configurations)} configurations`),
      tile("Machine time", roughly(c.spent_ns), timeLeft(c) && `${timeLeft(c)} left`),
      (estimate !== undefined || target) && tile("Estimated error", estimate === undefined ? "not yet" : percent(estimate), target && `the target is ${percent(target)}`),
      c.drifts && tile("Drifts", number(c.drifts.length), `the last before run ${number(c.drifts.at(-1).before_run)}`)),
    c.message && html("p", {class: c.state === "failed" || c.stop_reason === "drift" ? "alarm" : undefined}, c.message),
    c.log && html("pre", {}, c.log),
    c.warnings && html("ul", {class: "warnings"}, c.warnings.map(warning => html("li", {}, warning))));
}

function errorView(c, width) {
  return c.error_history && section("error", "Estimated error",
    errorChart(c, width),
    note("The solid line is the estimate, which errs on the high side, and the dotted one is the likely error. A triangle is off the scale.",
      c.drifts && " The lines break where the host drifted."));
}

function trialsView(c, seen, width) {
  const trials = trialsOf(c);
  if (c.state !== "running") return null;
  return section("trials", trials.length > 1 ? "Trials in progress" : "Trial in progress",
    trials.length === 0 ? note("Waiting for a trial to start.") : table([
      {title: "Worker", cell: t => t.host && [html("span", {class: `series${seen.seriesOf(t.host)}`}, "● "), t.host]},
      {title: "Phase", cell: t => badge(t.phase)},
      {title: "Configuration", kind: "wraps", cell: t => configuration(t.config, c.spellings)},
      {title: "Started", kind: "wide", cell: t => clock(t.started)},
      {title: seen.unit, kind: "number", cell: t => number(t[seen.unit]) || (seen.strokes.length > 0 ? "–" : "")},
    ], trials),
    seen.strokes.length > 0 && [throughputChart(seen.strokes, seen.unit, width), note("Each second's rate: dotted in the warm-up, and solid in the measuring window.")]);
}

function runsView(c, seen, width) {
  if (seen.runs.length === 0) return null;
  const valued = seen.runs.filter(run => run.metrics?.[c.metric] !== undefined);
  return section("runs", "Latest runs",
    note("Those that this page has seen, with the verdict that each got at first. A cross is a rejected run."),
    valued.length > 1 && runsChart(valued, c, width),
    table([
      {title: "Run", cell: run => number(run.run)},
      {title: "Worker", kind: "wide", cell: run => c.pool && run.host},
      {title: "Configuration", kind: "wraps", cell: run => configuration(run.config, c.spellings)},
      {title: c.metric, kind: "number", cell: run => number(run.metrics?.[c.metric])},
      {title: "Verdict", cell: run => badge(run.status)},
      {title: "Held by", kind: "wide", cell: run => run.bottleneck},
      {title: "Note", kind: "wraps", cell: run => run.reason ?? run.warnings?.map(warning => warning.kind).join(", ")},
    ], seen.runs.slice(-5).reverse()));
}

function queueView(queue, chosen) {
  return section("queue", "Queue",
    queue.length === 0 ? note("There is no campaign yet. Start one with ", html("code", {}, "harnessctl run FILE"), ".") : table([
      {title: "Campaign", kind: "wraps", cell: c => html("a", {href: `#/${c.name}`}, c.name)},
      {title: "State", cell: c => badge(c.state)},
      {title: "Progress", cell: progressBar},
      {title: "Runs", kind: "number wide", cell: c => number(c.runs)},
      {title: "Samples", kind: "number wide", cell: c => `${number(c.samples)} of ${number(c.configurations)}`},
      {title: "Time left", kind: "number wide", cell: timeLeft},
    ], queue, c => ({"aria-current": c === chosen ? "true" : undefined})));
}

function workersView(workers) {
  return workers.length > 0 && section("workers", "Workers", table([
    {title: "Worker", cell: w => w.name},
    {title: "State", cell: w => badge(w.state)},
    {title: "Doing", kind: "wraps", cell: w => [w.campaign, w.current?.phase, w.message].filter(Boolean).join(": ")},
    {title: "Runs", kind: "number", cell: w => number(w.runs)},
    {title: "Pool", kind: "wide", cell: w => w.pool},
    {title: "Hardware", kind: "wraps wide", cell: w => w.hardware},
    {title: "Version", kind: "wraps wide", cell: w => w.version},
    {title: "Last seen", cell: w => w.state === "lost" ? clock(w.seen) : ""},
  ], workers));
}


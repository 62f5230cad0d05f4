// The state, the event stream that feeds it, and when to draw.

const renderSpacing = 1000, reconnectDelay = 2000, throughputSpan = 300_000, runsKept = 200;

// Sightings is what the page has seen of one campaign, and the daemon does not repeat.
class Sightings {
  strokes = [];
  runs = [];
  hosts = [];
  unit = "";

  constructor(created) { this.created = created; }

  seriesOf(host) {
    if (!this.hosts.includes(host)) this.hosts.push(host);
    return this.hosts.indexOf(host) % 6;
  }

  add(c, time) {
    if (c.last_run && c.last_run.run !== this.runs.at(-1)?.run) this.runs = [...this.runs, c.last_run].slice(-runsKept);
    for (const trial of trialsOf(c)) {
      this.unit = ["tpmC", "tps"].find(unit => unit in trial) ?? this.unit;
      if (this.unit in trial) this.addRate(trial, {time, rate: trial[this.unit]});
    }
    for (const stroke of this.strokes) stroke.points = stroke.points.filter(point => time - point.time < throughputSpan);
    this.strokes = this.strokes.filter(stroke => stroke.points.length > 0);
  }

  addRate({host, started, phase}, point) {
    const measuring = phase === "measuring", stroke = this.strokes.findLast(s => s.host === host && s.started === started);
    const last = stroke?.points.at(-1);
    if (stroke?.measuring !== measuring) this.strokes.push({host, started, measuring, series: this.seriesOf(host), points: last ? [last, point] : [point]});
    // A change elsewhere in the status repeats the rate, and only a stall gives the same one twice.
    else if (point.rate !== last.rate || point.rate === 0 && point.time - last.time > 900) stroke.points.push(point);
  }
}

const state = {connection: "connecting", campaigns: new Map(), sightings: new Map(), workers: []};

function hear(c) {
  state.campaigns.set(c.name, c);
  if (state.sightings.get(c.name)?.created !== c.created) state.sightings.set(c.name, new Sightings(c.created));
  state.sightings.get(c.name).add(c, Date.now());
}

const listeners = {
  snapshot({campaigns, workers}) {
    Object.assign(state, {connection: "live", campaigns: new Map(), workers: workers ?? []});
    campaigns.forEach(hear);
  },
  campaign: hear,
  deleted({name}) {
    state.campaigns.delete(name);
    state.sightings.delete(name);
  },
  workers({workers}) { state.workers = workers ?? []; },
};

function connect() {
  const stream = new EventSource(route("events"));
  for (const [name, listen] of Object.entries(listeners)) {
    stream.addEventListener(name, event => {
      listen(JSON.parse(event.data));
      scheduleRender();
    });
  }
  // By itself a browser gives up after a proxy's error page.
  stream.addEventListener("error", () => {
    stream.close();
    state.connection = "disconnected";
    reportPanel.abandon();
    scheduleRender();
    setTimeout(connect, reconnectDelay);
  });
}

// inQueueOrder puts first what runs, then what will, then the rest with the latest first.
function inQueueOrder(a, b) {
  const rank = c => ({running: 0, queued: 1})[c.state] ?? 2, earlier = Date.parse(a.queued_at) - Date.parse(b.queued_at);
  return rank(a) - rank(b) || (a.state === "queued" ? earlier : -earlier);
}

const view = document.getElementById("view");
let rendered = -Infinity, renderTimer = 0;

function render() {
  clearTimeout(renderTimer);
  [rendered, renderTimer] = [performance.now(), 0];
  const queue = [...state.campaigns.values()].sort(inQueueOrder), live = state.connection === "live";
  const c = state.campaigns.get(location.hash.slice(2)) ?? queue[0], seen = state.sightings.get(c?.name);
  const title = c ? `${c.name}: ${c.state === "running" ? `${c.runs} of ${c.runs + c.runs_left} runs` : c.state} · harness` : "harness";
  if (document.title !== title) document.title = title;
  if (document.hidden) return;
  const width = view.querySelector("#queue h2")?.clientWidth;
  patch(view, html("div", {id: "view", class: live ? undefined : "stale"},
    html("div", {class: "heading"}, html("h1", {}, "harness"), html("span", {id: "connection", role: "status"}, badge(state.connection))),
    state.connection === "disconnected" && html("p", {class: "alarm"}, "The daemon does not answer, so what follows may be old. The page keeps trying."),
    c && campaignView(c), c && width && [errorView(c, width), trialsView(c, seen, width), runsView(c, seen, width)],
    workersView(state.workers), state.connection !== "connecting" && queueView(queue, c)));
  // Charts are as wide as a section, which the first drawing has only now laid out.
  if (c && !width) scheduleRender();
  if (live) reportPanel.follow(c);
}

function scheduleRender() {
  renderTimer ||= setTimeout(render, rendered + renderSpacing - performance.now());
}

addEventListener("hashchange", () => {
  render();
  scrollTo(0, 0);
});
addEventListener("resize", scheduleRender);
document.addEventListener("visibilitychange", render);
connect();

// The report is a document of its own, in a sandboxed frame. A newer one loads out of sight, behind it.

// While a campaign runs, a report is kept this long or until the runs have doubled, because showing one is this page's only real work.
const reportLifetime = 60_000;

// A URL that holds a password cannot be the base of a request.
const route = path => new URL(`v1/${path}`, location.origin + location.pathname).href;

const reportPanel = {
  panel: document.getElementById("report"),
  frames: document.getElementById("frames"),
  note: document.getElementById("report-note"),
  newer: document.getElementById("newer"),
  // subject is the campaign shown; edition and runs are what it had reached when its report was asked for.
  subject: "", edition: "", runs: 0, arrived: -Infinity, failed: -Infinity, loading: false,

  follow(c) {
    const subject = c?.runs > 0 ? `${c.name} ${c.created}` : "", edition = `${c?.state} ${c?.runs}`;
    if (subject !== this.subject) {
      this.abandon();
      this.frames.replaceChildren();
      Object.assign(this, {subject, edition: "", arrived: -Infinity, failed: -Infinity});
      this.panel.hidden = !subject;
    }
    const due = c?.state !== "running" || Date.now() - this.arrived > reportLifetime || c.runs > 2 * this.runs;
    if (subject && edition !== this.edition && due && !this.loading && Date.now() - this.failed > reportLifetime) this.load(c, edition);
  },

  load(c, edition) {
    this.abandon();
    Object.assign(this, {edition, runs: c.runs, loading: true});
    const src = route(`campaigns/${encodeURIComponent(c.name)}/report`);
    const frame = html("iframe", {src, class: "waiting", title: `The report on ${c.name}`, sandbox: "allow-scripts allow-downloads"});
    // A report says that it has come. An error only loads, and is asked for again later.
    frame.addEventListener("load", () => setTimeout(() => frame.isConnected && this.loading && frame.matches(".waiting") && this.fail(), 3000));
    document.getElementById("alone").href = src;
    if (this.frames.childElementCount === 0) this.note.textContent = "It is drawn between trials, so it comes when none is being measured.";
    this.frames.append(frame);
  },

  fail() {
    this.abandon();
    this.failed = Date.now();
    this.note.textContent = "The latest report could not be drawn. Open it alone for the reason.";
  },

  arrive() {
    Object.assign(this, {loading: false, arrived: Date.now()});
    const shown = this.frames.querySelector(":not(.waiting)");
    // A reader keeps their place.
    if (shown && (shown === document.activeElement || this.frames.matches(":hover"))) this.newer.hidden = false;
    else this.reveal();
    scheduleRender();
  },

  reveal() {
    this.frames.querySelector(":not(.waiting)")?.remove();
    this.frames.firstChild.classList.remove("waiting");
    this.newer.hidden = true;
    this.note.textContent = `As of ${clock(this.arrived)}.`;
  },

  // abandon drops a report that is on its way, or is waiting to be shown.
  abandon() {
    const waiting = this.frames.querySelector(".waiting");
    waiting?.remove();
    Object.assign(this, {loading: false, edition: waiting ? "" : this.edition});
    this.newer.hidden = true;
  },
};

addEventListener("message", ({source}) => {
  if (reportPanel.loading && source === reportPanel.frames.querySelector(".waiting")?.contentWindow) reportPanel.arrive();
});
reportPanel.newer.addEventListener("click", () => reportPanel.reveal());


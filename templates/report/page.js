"use strict";
const { status: state, memories, today } = JSON.parse(document.getElementById("data").textContent);
const PAGE = 100;
const KINDS = ["knowledge", "lesson", "decision", "candidate", "record"];
const byId = (id) => document.getElementById(id);
const number = (n) => n.toLocaleString("en");
const noun = (n, one, many = `${one}s`) => (n === 1 ? one : many);
const counted = (n, one, many) => `${number(n)} ${noun(n, one, many)}`;
const total = (counts) => Object.values(counts).reduce((a, b) => a + b, 0);
const fold = (text) => text.toLowerCase().normalize("NFD").replace(/[\u0300-\u036f]/g, "").replace(/đ/g, "d");

// Stored text only ever becomes text nodes.
function element(tag, attributes, ...children) {
  const isSvg = ["svg", "path", "line", "text"].includes(tag);
  const node = isSvg ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

const empty = (text) => element("p", { class: "empty" }, text);

function drawCards(id, cards) {
  for (const [name, count, about] of cards) {
    byId(id).append(element("div", {}, element("small", {}, name), element("strong", {}, number(count)), element("small", {}, about)));
  }
}

// What stands between backticks is a command.
const withCode = (text) => text.split("`").map((part, n) => (n % 2 ? element("code", {}, part) : part));

function drawAlerts() {
  const alert = (level, title, text) => byId("alerts").append(element("p", { class: level }, element("strong", {}, title), " ", ...withCode(text)));
  for (const { host, status, detail, remedy } of state.hooks) {
    if (status !== "ok") alert(status, host ? `Hooks for ${host}:` : "Hooks:", `${detail} ${remedy}`);
  }
  if (state.thinker_error) alert("problem", "The model is failing:", `${state.thinker_error} Then run \`tiers upkeep\`.`);
  if (state.left_out.length) {
    alert("note", `The budget has no room for ${counted(state.left_out.length, "note")}.`, "Pin what matters, forget what does not, or raise `budget`.");
  }
}

function drawWeek() {
  const { learned, briefed, recalled, stopped } = state.week;
  drawCards("week", [
    ["Learned", learned, "notes and lessons"],
    ["Briefed", briefed, `${noun(briefed, "agent")}, at the start`],
    ["Recalled", recalled, "for a prompt, file or error"],
    ["Stopped", stopped, `${noun(stopped, "call")} that met a guard`],
  ]);
}

function drawTiers() {
  const cards = [
    ["1 · Session", state.messages, `${noun(state.messages, "message")} in ${counted(state.transcripts, "transcript")}`],
    ["2 · Semantic", total(state.knowledge), `${noun(total(state.knowledge), "note")}, using ${Math.round((100 * state.budget_used) / (state.budget || 1))}% of the budget`],
    ["3 · Reflexion", total(state.lessons), `${noun(total(state.lessons), "lesson")}, which helped ${counted(state.lessons_helped, "time")}`],
    ["4 · Transient", state.candidates + state.records, "candidates and records"],
  ];
  drawCards("tiers", cards);
  const waiting = state.proposals + state.questions;
  const facts = [`Memory on ${today}`];
  const working = state.hooks.filter((hook) => hook.status === "ok").map((hook) => hook.host);
  if (working.length && state.hooks.every((hook) => hook.host)) facts.push(`hooks on for ${working.join(", ")}`);
  if (waiting) facts.push(`${number(waiting)} to review with \`tiers optimize\``);
  byId("subtitle").append(...withCode(facts.join(" · ")));
}

function drawGrowth() {
  const series = KINDS.slice(0, 2).map((kind) => [kind, memories.filter((m) => m.kind === kind).map((m) => Date.parse(m.created)).sort((a, b) => a - b)]);
  const most = Math.max(...series.map(([, days]) => days.length));
  if (!most) return byId("growth").append(empty("Nothing has been learned yet."));
  const [left, right, top, bottom, day] = [46, 470, 10, 160, 864e5];
  const last = Math.max(Date.parse(today), ...series.map(([, days]) => days.at(-1) ?? 0));
  const first = Math.min(last - 6 * day, ...series.map(([, days]) => days[0] ?? last)) - day;
  const x = (time) => left + ((right - left) * (time - first)) / (last - first);
  const y = (count) => bottom - ((bottom - top) * count) / most;
  const date = (time) => new Date(time).toISOString().slice(0, 10);
  const chart = element("svg", { viewBox: "0 0 480 185", role: "img", "aria-label": "Knowledge and lessons over time" });
  for (const count of new Set([0, Math.round(most / 2), most])) {
    chart.append(element("line", { x1: left, x2: right, y1: y(count), y2: y(count) }));
    chart.append(element("text", { x: left - 8, y: y(count) + 4, "text-anchor": "end" }, number(count)));
  }
  chart.append(element("text", { x: left, y: 180 }, date(first)), element("text", { x: right, y: 180, "text-anchor": "end" }, date(last)));
  for (const [kind, days] of series) {
    const steps = [...new Map(days.map((time, n) => [time, n + 1]))].map(([time, count]) => `H${x(time)}V${y(count)}`);
    chart.append(element("path", { class: kind, d: `M${left} ${bottom}${steps.join("")}H${right}` }));
  }
  const legend = [element("span", { class: "knowledge" }, "― Knowledge"), element("span", { class: "lesson" }, "― Lessons")];
  byId("growth").append(chart, element("div", { class: "legend" }, ...legend));
}

// Each row is [title, times, how many of them ended well].
function drawBars(id, rows, none, labels = []) {
  if (!rows.length) return byId(id).append(empty(none));
  for (const [title, times, good] of rows.sort((a, b) => b[1] - a[1]).slice(0, 5)) {
    const share = element("div", { style: `width:${(100 * good) / times}%` });
    const bar = element("div", { class: "bar", style: `width:${(100 * times) / rows[0][1]}%` }, share);
    byId(id).append(element("div", { class: "error" }, element("span", { title }, title), element("small", {}, `${times}×`), bar));
  }
  const legend = labels.map((label, n) => element("span", { class: ["good", "lesson"][n] }, `■ ${label}`));
  byId(id).append(element("div", { class: "legend" }, ...legend));
}

function drawOutcomes() {
  const errors = memories.filter((m) => m.occurred > 1).map((m) => [m.title, m.occurred, m.helped]);
  drawBars("errors", errors, "No error has come back.", ["The lesson helped", "Other times"]);
  const stops = state.guards.filter((g) => g.stopped).map((g) => [g.guard.replaceAll("`", ""), g.stopped, g.heeded]);
  drawBars("guards", stops, `None yet, with ${counted(state.guards.length, "guard")} in force.`, ["Heeded", "Overridden, or not known"]);
  drawBars("repeated", state.repeated.map((rule) => [rule.title, rule.times, 0]), "None so far.");
}

function story(memory) {
  const guard = state.guards.find(({ id }) => id === memory.id);
  const guarding = guard && `guards ${guard.guard.replaceAll("`", "")}: ${counted(guard.stopped, "stop")}, ${guard.heeded} heeded`;
  const facts = [memory.id, memory.path, memory.pinned && "pinned", memory.mentions > 1 && `said ${memory.mentions} times`, memory.stale, guarding, ...memory.tags.map((tag) => `#${tag}`)];
  const events = memory.story.length ? memory.story : [[memory.created, "Written by hand, or in another clone"]];
  const items = events.map(([at, what]) => element("li", {}, element("time", {}, at.slice(0, 10)), what));
  // A single line is already whole in the summary.
  const text = memory.text.includes("\n") ? [element("p", { class: "text" }, memory.text)] : [];
  return element("div", {}, ...text, element("small", {}, facts.filter(Boolean).join(" · ")), element("ol", {}, ...items));
}

function row(memory) {
  const line = memory.text.includes("\n") ? memory.title : memory.text;
  const parts = [element("span", { class: memory.kind }, memory.kind), element("span", {}, line), element("small", {}, `${memory.scope} · ${memory.created}`)];
  if (memory.misfit) parts[2].prepend(element("em", {}, memory.misfit), " · ");
  const node = element("details", {}, element("summary", {}, ...parts));
  node.addEventListener("toggle", () => node.append(story(memory)), { once: true });
  return node;
}

function drawDecisions() {
  const byFile = new Map();
  for (const memory of memories.filter((m) => m.kind === "decision")) {
    for (const file of memory.files.length ? memory.files : ["Not tied to a file"]) {
      if (!byFile.has(file)) byFile.set(file, []);
      byFile.get(file).push(memory);
    }
  }
  byId("decided").hidden = !byFile.size;
  for (const file of [...byFile.keys()].sort()) {
    const own = byFile.get(file);
    const node = element("details", { class: "file" }, element("summary", {}, element("code", {}, file), element("small", {}, counted(own.length, "decision"))));
    node.addEventListener("toggle", () => node.append(...own.map(row)), { once: true });
    byId("decisions").append(node);
  }
}

let matching = [];

function showMore() {
  const list = byId("memories");
  list.append(...matching.slice(list.children.length, list.children.length + PAGE).map(row));
  byId("more").hidden = list.children.length >= matching.length;
}

function search() {
  const words = fold(byId("query").value).split(/\s+/);
  const kind = byId("kind").value;
  matching = memories.filter((m) => (!kind || m.kind === kind || (kind === "misfit" && m.misfit)) && words.every((word) => m.folded.includes(word)));
  const none = memories.length ? "Nothing matches." : "No memories yet. Work with your agent as usual, or run tiers remember.";
  byId("count").textContent = matching.length ? counted(matching.length, "memory", "memories") : none;
  byId("memories").replaceChildren();
  showMore();
}

for (const memory of memories) memory.folded = fold([memory.id, memory.title, memory.text, ...memory.tags, ...memory.files].join(" "));
memories.sort((a, b) => KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind) || b.created.localeCompare(a.created));
byId("query").addEventListener("input", search);
byId("kind").addEventListener("change", search);
byId("more").addEventListener("click", showMore);
drawAlerts();
drawWeek();
drawTiers();
drawGrowth();
drawOutcomes();
drawDecisions();
search();

"use strict";
const { status: state, memories, today } = JSON.parse(document.getElementById("data").textContent);
const PAGE = 100;
const KINDS = ["knowledge", "decision", "lesson", "candidate", "record"];
const NAMES = { knowledge: "rule", lesson: "fix", candidate: "remark" };
const byId = (id) => document.getElementById(id);
const number = (n) => n.toLocaleString("en");
const noun = (n, one, many = `${one}s`) => (n === 1 ? one : many);
const counted = (n, one, many) => `${number(n)} ${noun(n, one, many)}`;
const total = (counts) => Object.values(counts).reduce((a, b) => a + b, 0);
const fold = (text) => text.toLowerCase().normalize("NFD").replace(/[\u0300-\u036f]/g, "").replace(/đ/g, "d");

// Stored text only ever becomes text nodes.
function element(tag, attributes, ...children) {
  const node = document.createElement(tag);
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
  if (state.contradictions) alert("problem", `A model has found ${counted(state.contradictions, "contradiction")}.`, "`tiers lint` names them.");
  const away = state.on_other_branches.length;
  if (away) alert("note", `This branch lacks ${counted(away, "note")} that you shared on another.`, "Merge or rebase.");
  const waiting = state.proposals + state.questions;
  if (waiting) alert("note", `${counted(waiting, "thing")} to review.`, "Run `tiers optimize`.");
  if (state.left_out.length) {
    alert("note", `The budget has no room for ${counted(state.left_out.length, "note")}.`, "Pin what matters, forget what does not, or raise `budget`.");
  }
}

function drawHelped() {
  const heeded = total(state.guards.map((guard) => guard.heeded));
  const { briefed, recalled } = state.week;
  drawCards("helped", [
    ["Changed course", heeded, `of ${counted(total(state.guards.map((guard) => guard.stopped)), "stop")} by a guard`],
    ["A known fix worked", state.lessons_helped, `of ${counted(state.lessons_shown, "time")} that one was given`],
    ["Started with your rules", briefed, `${noun(briefed, "agent")}, this week`],
    ["Came when needed", recalled, `${noun(recalled, "note")}, this week`],
  ]);
}

function drawContents() {
  drawCards("contents", [
    ["Rules", total(state.knowledge) - state.decisions, `using ${Math.round((100 * state.budget_used) / (state.budget || 1))}% of the room at an agent's start`],
    ["Decisions", state.decisions, "given with their code"],
    ["Fixes", total(state.lessons), "given when their error comes back"],
    ["Sessions", state.sessions, `with ${counted(state.messages, "message")} to search`],
  ]);
  const facts = [`Memory on ${today}`];
  const working = state.hooks.filter((hook) => hook.status === "ok").map((hook) => hook.host);
  if (working.length && state.hooks.every((hook) => hook.host)) facts.push(`hooks on for ${working.join(", ")}`);
  byId("subtitle").append(...withCode(facts.join(" · ")));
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
  drawBars("errors", errors, "No error has come back.", ["The fix worked", "Other times"]);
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
  const parts = [element("span", { class: memory.kind }, NAMES[memory.kind] ?? memory.kind), element("span", {}, line), element("small", {}, `${memory.scope} · ${memory.created}`)];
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
drawHelped();
drawContents();
drawOutcomes();
drawDecisions();
search();

"use strict";
// A sitting is one person's answers to this list. It gets its code at its first answer, only the tab that holds it
// writes it, and saving closes it once every question is answered. Nothing deletes one.
const byId = (id) => document.getElementById(id);
const { survey, list } = document.body.dataset;
const questions = [...document.querySelectorAll("fieldset")];
const answerOf = (question) => question.querySelector("input:checked")?.value ?? "";
const unanswered = () => questions.filter((question) => !answerOf(question));
const invited = new URLSearchParams(location.search).get("participant")?.trim();
// This tab's sitting: its code, and the stamp that this tab last gave it.
let participant, stamp;

// The browser's storage. Pages that are already in use write these keys too, so each must keep its meaning.
//   opened            written first, to learn whether the storage works
//   participant       the last code. Other lists offer it, so that the import notices someone who answers two.
//   CODE/QUESTION     an answer
//   CODE/QUESTION/sent "yes" if the answer is in a saved file, and so cannot change
//   CODE/LIST         "saved", or empty once the sitting has gone on
//   CODE/LIST/stamp   the time of the last write, and a random part. The tab that knows it holds the sitting.
const PREFIX = `connectives-survey-1/${survey}/`;
let storage;

// Where the storage is forbidden or full, the page keeps its sittings in memory, and says so.
function write(key, value) {
  try {
    storage ??= localStorage;
    storage[PREFIX + key] = value;
  } catch {
    storage = { ...storage, [PREFIX + key]: value };
    byId("no-storage").hidden = false;
  }
}
const read = (key) => storage[PREFIX + key];
write("opened", "yes");

// Sittings

const stampOf = (code) => read(`${code}/${list}/stamp`);
const timeOf = (code) => parseInt(stampOf(code) ?? 0);
const isUnsaved = (code) => !read(`${code}/${list}`);
const answerCount = (code) => questions.filter((question) => read(`${code}/${question.name}`)).length;
const isClosed = (code) => !isUnsaved(code) && answerCount(code) === questions.length;

// The codes with answers to this list, the latest first, and the last code of any list.
function sittings() {
  const answer = new RegExp(`^${PREFIX}(.+)/${survey}L\\d+Q\\d+$`, "s");
  const codes = new Set(Object.keys(storage).flatMap((key) => key.match(answer)?.[1] ?? []));
  return [...codes].filter((code) => answerCount(code) || code === read("participant")).sort((a, b) => timeOf(b) - timeOf(a));
}

// The letter in front keeps a spreadsheet from reading the code as a number.
function newCode() {
  const bytes = crypto.getRandomValues(new Uint8Array(6));
  return "p" + [...bytes].map((byte) => byte.toString(16).padStart(2, "0")).join("");
}

// Writes the sitting with a new stamp, which takes it from any other tab. The history carries it over a reload.
function store() {
  participant ||= newCode();
  stamp = `${Date.now()}/${newCode()}`;
  write(`${participant}/${list}/stamp`, stamp);
  write("participant", participant);
  for (const question of questions.filter(answerOf)) write(`${participant}/${question.name}`, answerOf(question));
  history.replaceState({ participant, stamp }, "");
}

// Whether this tab may still write its sitting. If another has taken it, this one says so and asks who is there.
function holdsSitting() {
  if (byId("sitting").hidden) return false;
  if (!participant || !stampOf(participant) || stampOf(participant) === stamp) return true;
  askWho();
  byId("moved").hidden = false;
  return false;
}

// The three views: who is answering, the questions, and the thanks after saving

function show(view) {
  for (const id of ["who", "sitting", "saved"]) byId(id).hidden = id !== view;
  byId("intro").hidden = view !== "sitting";
  byId("status").hidden = view === "who";
  byId("moved").hidden = byId("incomplete").hidden = true;
  history.replaceState(null, "");
  scrollTo(0, 0);
}

function showCount(element, answered) {
  element.textContent = element.dataset.text.replace("{answered}", answered).replace("{total}", questions.length);
}

function choiceOf(code) {
  const kind = isClosed(code) ? "saved" : answerCount(code) ? "unsaved" : "other-list";
  const choice = byId(`${kind}-choice`).content.cloneNode(true);
  choice.querySelector("button bdi").textContent = code;
  choice.querySelector("button").addEventListener("click", () => enter(code));
  showCount(choice.querySelector("[data-text]"), answerCount(code));
  if (timeOf(code)) choice.querySelector("time").textContent = new Date(timeOf(code)).toLocaleString();
  return choice;
}

function listSittings() {
  const inOrder = sittings().sort((a, b) => (b === invited) - (a === invited) || isClosed(a) - isClosed(b));
  byId("earlier").replaceChildren(...inOrder.map(choiceOf));
  // The link's own sitting is the likeliest choice, so it stands before "someone new".
  byId("invited").replaceChildren(...(inOrder[0] === invited && invited ? [byId("earlier").firstElementChild] : []));
}

function askWho() {
  show("who");
  listSittings();
  byId("restart").hidden = true;
}

// Opens the sitting with this code, or an empty one without a code. A closed one only gives its file again.
function enter(code = "") {
  [participant, stamp] = [code, undefined];
  for (const question of questions) {
    const answer = read(`${code}/${question.name}`);
    for (const input of question.elements) input.checked = input.value === answer;
    if (answer && !isUnsaved(code)) write(`${code}/${question.name}/sent`, "yes");
    question.disabled = Boolean(read(`${code}/${question.name}/sent`));
  }
  if (isClosed(code)) return download();
  if (!isUnsaved(code)) write(`${code}/${list}`, "");
  show("sitting");
  if (answerCount(code)) store();
  showProgress();
}

// Progress

let visited = null;

function goTo(question) {
  visited = question;
  // Not an option, which a stray key would choose.
  question.tabIndex = -1;
  question.focus({ preventScroll: true });
  question.scrollIntoView({ block: "start" });
}

function linkTo(question) {
  const link = document.createElement("a");
  link.href = "#";
  link.textContent = questions.indexOf(question) + 1;
  link.addEventListener("click", () => goTo(question));
  return link;
}

function showProgress() {
  const missing = unanswered();
  const answered = questions.length - missing.length;
  document.querySelector("progress").value = answered;
  showCount(byId("progress"), answered);
  byId("participant").textContent = participant;
  byId("own").hidden = byId("restart").hidden = !answered;
  byId("go-on").hidden = !missing.length;
  const marked = byId("incomplete").hidden ? [] : missing;
  for (const question of questions) question.classList.toggle("missing", marked.includes(question));
  byId("numbers").replaceChildren(...marked.flatMap((question) => [linkTo(question), " "]));
  byId("nothing").hidden = answered > 0;
  byId("unanswered").hidden = byId("save-anyway").hidden = !answered || !missing.length;
  byId("next").hidden = !missing.length;
  byId("save-all").hidden = missing.length > 0;
  const longest = Math.max(...sittings().filter(isUnsaved).map(answerCount));
  showCount(byId("longer"), longest);
  byId("longer").hidden = longest <= answered;
}

// Saving

// The apostrophe keeps a spreadsheet from running the text as a formula, and the import removes it.
function cell(text) {
  const safe = /^'*\s*[=+\-@]/.test(text) ? `'${text}` : text;
  return /[",;\t\r\n]/.test(safe) ? `"${safe.replaceAll('"', '""')}"` : safe;
}

// ASCII survives any mail program and archive. Where the code loses something by it, its FNV-1a hash tells it apart.
function fileName() {
  if (/^[\w-]{1,40}$/.test(participant)) return `answers-${survey}-${list}-${participant}.csv`;
  const bytes = new TextEncoder().encode(participant);
  const hash = bytes.reduce((value, byte) => Math.imul(value ^ byte, 0x01000193), 0x811c9dc5) >>> 0;
  const kept = participant.replace(/[^\w-]/g, "").slice(0, 30);
  return `answers-${survey}-${list}-${kept && `${kept}-`}${hash.toString(16).padStart(8, "0")}.csv`;
}

function download() {
  const rows = questions.map((question) => [participant, question.name, answerOf(question)]);
  const text = [["participant", "question", "answer"], ...rows].map((row) => row.map(cell).join(",") + "\r\n").join("");
  const link = document.createElement("a");
  // Without a byte-order mark, Excel garbles Arabic.
  link.href = URL.createObjectURL(new Blob(["\ufeff", text], { type: "text/csv;charset=utf-8" }));
  link.download = byId("file").textContent = fileName();
  link.click();
  byId("copy").value = text;
  byId("copied").hidden = true;
  show("saved");
  showProgress();
  byId("saved").focus({ preventScroll: true });
}

function save() {
  if (!holdsSitting()) return;
  store();
  write(`${participant}/${list}`, "saved");
  download();
}

// Events

const form = document.querySelector("form");
form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("change", (event) => {
  if (!holdsSitting()) return;
  store();
  showProgress();
  // After a click or a tap, keys are meant for the page.
  if (!event.target.matches(":focus-visible")) event.target.blur();
});

// Up and Down scroll, as elsewhere on the page. Left, Right and Space choose.
form.addEventListener("keydown", (event) => {
  // From the skipped question that the panel led to, Tab leads back to the panel.
  const isLeaving = event.key === "Tab" && !event.shiftKey && event.target.matches("input");
  if (isLeaving && !byId("incomplete").hidden && visited?.contains(event.target)) {
    event.preventDefault();
    byId(unanswered().length ? "next" : "save-all").focus({ preventScroll: true });
  }
  const step = { ArrowUp: -40, ArrowDown: 40 }[event.key];
  if (!step || !event.target.matches("input")) return;
  event.preventDefault();
  scrollBy(0, step);
});

// A button or a link changes what is under the finger, so a shield there takes the second tap of a double one.
let shieldTimer;
addEventListener("click", (event) => {
  if (!event.detail || !event.target.closest("button, a")) return;
  Object.assign(byId("shield").style, { display: "block", left: `${event.x}px`, top: `${event.y}px` });
  clearTimeout(shieldTimer);
  shieldTimer = setTimeout(() => (byId("shield").style.display = "none"), 700);
});
byId("shield").addEventListener("mousedown", (event) => event.preventDefault());

byId("save").addEventListener("click", () => {
  if (!unanswered().length) return save();
  visited = null;
  byId("incomplete").hidden = false;
  showProgress();
  byId("next").focus({ preventScroll: true });
});
for (const id of ["save-anyway", "save-all"]) byId(id).addEventListener("click", save);
for (const id of ["restart", "longer"]) byId(id).addEventListener("click", askWho);
byId("someone-new").addEventListener("click", () => enter());
byId("again").addEventListener("click", download);
byId("go-on").addEventListener("click", () => {
  enter(participant);
  if (unanswered().length) goTo(unanswered()[0]);
});
byId("copy-all").addEventListener("click", () => {
  byId("copy").select();
  // The Clipboard API is missing on a page that is served without HTTPS.
  byId("copied").hidden = !document.execCommand("copy");
});

function closePanel() {
  byId("incomplete").hidden = true;
  showProgress();
  (visited ?? byId("save")).focus({ preventScroll: true });
}
byId("close").addEventListener("click", closePanel);
addEventListener("keydown", (event) => event.key === "Escape" && !byId("incomplete").hidden && closePanel());

// Following a link would add to the tab's history.
byId("incomplete").addEventListener("click", (event) => event.preventDefault());
byId("next").addEventListener("click", () => {
  const missing = unanswered();
  goTo(missing.find((question) => questions.indexOf(question) > questions.indexOf(visited)) ?? missing[0]);
});

addEventListener("storage", () => {
  if (!byId("who").hidden) listSittings();
  else if (holdsSitting()) showProgress();
});
addEventListener("beforeunload", (event) => {
  if (!byId("no-storage").hidden && sittings().filter(isUnsaved).some(answerCount)) event.preventDefault();
});

// Only a reload is surely the same person. Any other opening asks, unless nobody has answered, or the link's code is unused.
function arrive(before) {
  if (before?.stamp && before.stamp === stampOf(before.participant)) enter(before.participant);
  else if (invited ? answerCount(invited) : sittings().length) askWho();
  else enter(invited);
}
addEventListener("pageshow", (event) => event.persisted && arrive());
arrive(performance.getEntriesByType("navigation")[0]?.type === "reload" ? history.state : null);

"use strict";
const byId = (id) => document.getElementById(id);
const { survey, list } = document.body.dataset;
const questions = [...document.querySelectorAll("fieldset")];
const answerOf = (question) => question.querySelector("input:checked")?.value ?? "";
const unanswered = () => questions.filter((question) => !answerOf(question));
const filled = (text, values) => text.replace(/\{(\w+)\}/g, (_, name) => values[name]);
const invited = new URLSearchParams(location.search).get("participant")?.trim();
let participant;

// The browser's storage. Earlier releases wrote the first two kinds of key, which must keep their meaning.
//   participant       the last code. Lists share it, so that the import notices someone who answers two of them.
//   CODE/QUESTION     an answer. Each has an entry, so that a second tab cannot overwrite the others.
//   CODE/LIST         "saved", until an answer changes
//   LIST/participant  the last code to answer on that list
const PREFIX = `connectives-survey-1/${survey}/`;

// A browser may forbid storage, and the page must then still work.
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    byId("no-storage").hidden = false;
    return null;
  }
}
const read = (key) => withStorage((storage) => storage.getItem(PREFIX + key));
const write = (key, value) => withStorage((storage) => storage.setItem(PREFIX + key, value));
const forget = (key) => withStorage((storage) => storage.removeItem(PREFIX + key));
const isSaved = (code) => Boolean(read(`${code}/${list}`));
const answerCount = (code) => questions.filter((question) => read(`${code}/${question.name}`)).length;

// Who is answering

// The letter in front keeps a spreadsheet from reading the code as a number.
function newCode() {
  const bytes = crypto.getRandomValues(new Uint8Array(6));
  return "p" + [...bytes].map((byte) => byte.toString(16).padStart(2, "0")).join("");
}

// Those who may be coming back: the last to answer, and all who left this list unsaved.
function earlierCodes() {
  if (invited) return isSaved(invited) ? [invited] : [];
  const answer = new RegExp(`^${PREFIX}(p[0-9a-f]{12})/${survey}L`);
  const codes = new Set((withStorage(Object.keys) ?? []).flatMap((key) => key.match(answer)?.[1] ?? []));
  const last = [read(`${list}/participant`), read("participant")];
  const unsaved = [...codes].filter((code) => answerCount(code) && !isSaved(code));
  return [...new Set([...last.filter((code) => codes.has(code)), ...unsaved])];
}

function askWho(codes) {
  history.replaceState(null, "");
  const choices = codes.map((code) => {
    const choice = byId("earlier-choice").content.cloneNode(true);
    const [button, note] = [choice.querySelector("button"), choice.querySelector(".note")];
    const answered = answerCount(code);
    choice.querySelector("bdi").textContent = code;
    const text = note.dataset[isSaved(code) ? "saved" : answered ? "unsaved" : "otherList"];
    note.textContent = filled(text, { answered, total: questions.length });
    button.addEventListener("click", () => begin(code));
    return choice;
  });
  byId("earlier").replaceChildren(...choices);
  byId("who").hidden = false;
  byId("sitting").hidden = byId("status").hidden = true;
}

// The tab's history carries a sitting over a reload, until it is saved. Any other opening may be another person's.
function claim() {
  history.replaceState({ participant }, "");
  if (!invited) write("participant", participant);
}

function begin(code) {
  participant = code;
  claim();
  for (const question of questions) {
    const answer = read(`${participant}/${question.name}`);
    for (const input of question.elements) input.checked = input.value === answer;
  }
  byId("participant").textContent = participant;
  byId("who").hidden = byId("saved").hidden = byId("incomplete").hidden = true;
  byId("sitting").hidden = byId("status").hidden = false;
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
  byId("progress").textContent = filled(byId("progress").dataset.text, { answered, total: questions.length });
  const marked = byId("incomplete").hidden ? [] : missing;
  for (const question of questions) question.classList.toggle("missing", marked.includes(question));
  byId("numbers").replaceChildren(...marked.flatMap((question) => [linkTo(question), " "]));
  byId("nothing").hidden = answered > 0;
  byId("unanswered").hidden = byId("save-anyway").hidden = !answered || !missing.length;
  byId("next").hidden = !missing.length;
  byId("save-all").hidden = missing.length > 0;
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

function save() {
  const rows = questions.map((question) => [participant, question.name, answerOf(question)]);
  const text = [["participant", "question", "answer"], ...rows].map((row) => row.map(cell).join(",") + "\r\n").join("");
  const link = document.createElement("a");
  // Without a byte-order mark, Excel garbles Arabic.
  link.href = URL.createObjectURL(new Blob(["\ufeff", text], { type: "text/csv;charset=utf-8" }));
  link.download = fileName();
  link.click();
  write(`${participant}/${list}`, "saved");
  history.replaceState(null, "");
  byId("copy").value = text;
  byId("incomplete").hidden = true;
  byId("saved").hidden = false;
  showProgress();
  byId("saved").focus({ preventScroll: true });
  byId("saved").scrollIntoView({ block: "center" });
}

// Events

// A first click may move the page, and the second of a double click would then hit whatever came under the pointer.
// Touch screens do not always count clicks, so after a button the same moment and place also make a second click.
let first = null;
function dropSecondClick(event) {
  if (!event.detail) return;
  const control = event.target.closest("label, button, a");
  const afterButton = first?.control?.matches("button");
  const near = afterButton && event.timeStamp - first.time < 500 && Math.hypot(event.x - first.x, event.y - first.y) < 16;
  if (near || (event.detail > 1 && (afterButton || control !== first?.control))) {
    event.preventDefault();
    event.stopPropagation();
  } else {
    first = { control, time: event.timeStamp, x: event.x, y: event.y };
  }
}
addEventListener("click", dropSecondClick, { capture: true });

document.querySelector("form").addEventListener("submit", (event) => event.preventDefault());
document.querySelector("form").addEventListener("change", (event) => {
  const question = event.target.closest("fieldset");
  write(`${participant}/${question.name}`, answerOf(question));
  forget(`${participant}/${list}`);
  if (!invited) write(`${list}/participant`, participant);
  if (!history.state) claim();
  byId("saved").hidden = true;
  showProgress();
});

byId("save").addEventListener("click", () => {
  if (!unanswered().length) return save();
  visited = null;
  byId("saved").hidden = true;
  byId("incomplete").hidden = false;
  showProgress();
  byId("next").focus({ preventScroll: true });
});
byId("save-anyway").addEventListener("click", save);
byId("save-all").addEventListener("click", save);

// Following a link would add to the tab's history.
byId("incomplete").addEventListener("click", (event) => event.preventDefault());
byId("next").addEventListener("click", () => {
  const missing = unanswered();
  goTo(missing.find((question) => questions.indexOf(question) > questions.indexOf(visited)) ?? missing[0]);
});

byId("someone-new").addEventListener("click", () => begin(newCode()));

byId("restart").hidden = Boolean(invited);
byId("restart").addEventListener("click", () => {
  if (!confirm(byId("restart").dataset.text)) return;
  for (const key of [list, ...questions.map((question) => question.name)]) forget(`${participant}/${key}`);
  begin(newCode());
  scrollTo(0, 0);
});

// Once this participant has saved in another tab, whoever turns to this one may be the next person.
addEventListener("storage", (event) => {
  const codes = event.newValue === "saved" ? earlierCodes() : [];
  if (codes.length && event.key.startsWith(`${PREFIX}${participant}/`)) askWho(codes);
});

const reloaded = performance.getEntriesByType("navigation")[0]?.type !== "navigate" && history.state?.participant;
if (reloaded && !isSaved(reloaded)) begin(reloaded);
else if (earlierCodes().length) askWho(earlierCodes());
else begin(invited || read("participant") || newCode());

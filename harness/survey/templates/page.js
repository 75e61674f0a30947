"use strict";
const byId = (id) => document.getElementById(id);
const { survey, list } = document.body.dataset;
const questions = [...document.querySelectorAll("fieldset")];
const answerOf = (question) => question.querySelector("input:checked")?.value ?? "";
const unanswered = () => questions.filter((question) => !answerOf(question));

// A browser may forbid storage, and the page must then still work.
function stored(key, value) {
  const name = `connectives-survey-1/${survey}/${key}`;
  try {
    if (value === undefined) return localStorage.getItem(name);
    if (value === null) localStorage.removeItem(name);
    else localStorage.setItem(name, value);
  } catch {
    byId("no-storage").hidden = false;
  }
  return null;
}

// The letter in front keeps a spreadsheet from reading the code as a number.
function newParticipant() {
  const bytes = crypto.getRandomValues(new Uint8Array(6));
  const code = "p" + [...bytes].map((byte) => byte.toString(16).padStart(2, "0")).join("");
  stored("participant", code);
  return code;
}

// All lists of a survey share the code, so that the import notices someone who answers two of them.
const invited = new URLSearchParams(location.search).get("participant")?.trim();
let participant = invited || stored("participant") || newParticipant();
// One entry for each answer, so that a second tab cannot overwrite the others.
const keyOf = (question) => `${participant}/${question.name}`;

function fill(element, values) {
  element.textContent = element.dataset.text.replace(/\{(\w+)\}/g, (_, name) => values[name]);
}

function showProgress() {
  const count = unanswered().length;
  const answered = questions.length - count;
  document.querySelector("progress").value = answered;
  fill(byId("progress"), { answered, total: questions.length });
  fill(byId("unanswered"), { count });
  if (!count) byId("incomplete").hidden = true;
}

function restore() {
  for (const question of questions) {
    const answer = stored(keyOf(question));
    for (const input of question.elements) input.checked = input.value === answer;
    question.classList.remove("missing");
  }
  byId("participant").textContent = participant;
  byId("saved").hidden = byId("incomplete").hidden = true;
  showProgress();
}

// The apostrophe keeps a spreadsheet from running the text as a formula, and the import removes it.
function cell(text) {
  const safe = /^'*\s*[=+\-@]/.test(text) ? `'${text}` : text;
  return /[",;\t\r\n]/.test(safe) ? `"${safe.replaceAll('"', '""')}"` : safe;
}

function save() {
  const rows = questions.map((question) => [participant, question.name, answerOf(question)]);
  const text = [["participant", "question", "answer"], ...rows].map((row) => row.map(cell).join(",") + "\r\n").join("");
  const link = document.createElement("a");
  // Without a byte-order mark, Excel garbles Arabic.
  link.href = URL.createObjectURL(new Blob(["\ufeff", text], { type: "text/csv;charset=utf-8" }));
  link.download = `answers-${survey}-${list}-${participant.replace(/[^\w-]/g, "_").slice(0, 40)}.csv`;
  link.click();
  byId("copy").value = text;
  byId("incomplete").hidden = true;
  byId("saved").hidden = false;
  byId("saved").scrollIntoView({ block: "center" });
}

document.querySelector("form").addEventListener("change", (event) => {
  const question = event.target.closest("fieldset");
  stored(keyOf(question), answerOf(question));
  question.classList.remove("missing");
  byId("saved").hidden = true;
  showProgress();
});

byId("save").addEventListener("click", () => {
  const missing = unanswered();
  if (!missing.length) return save();
  for (const question of missing) question.classList.add("missing");
  byId("incomplete").hidden = false;
  missing[0].querySelector("input").focus({ preventScroll: true });
  missing[0].scrollIntoView({ block: "center" });
});

byId("save-anyway").addEventListener("click", save);

byId("restart").hidden = Boolean(invited);
byId("restart").addEventListener("click", () => {
  if (!confirm(byId("restart").dataset.text)) return;
  for (const question of questions) stored(keyOf(question), null);
  participant = newParticipant();
  restore();
  scrollTo(0, 0);
});

restore();

"use strict";
// A marker's page. Students' text is already in the page, cleaned. Nothing here makes HTML from text.

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const articles = [...document.querySelectorAll("article")];
const [markBox, commentBox, reuse] = ["mark", "comment", "reuse"].map(byId);
const BLANK = { earned: null, mark: "", comment: "", time: 0 };

// Each answer has a key of its own in the browser's storage, so two tabs cannot undo each other.
const prefix = `linlab ${data.page} `;
const kept = new Map();
let isKept = true;

function recall() {
  try {
    for (const key of Object.keys(localStorage).filter((key) => key.startsWith(prefix))) {
      kept.set(key.slice(prefix.length), JSON.parse(localStorage.getItem(key)));
    }
  } catch {
    storageFailed();
  }
}

function keep(key, value) {
  kept.set(String(key), value);
  try {
    localStorage.setItem(prefix + key, JSON.stringify(value));
  } catch {
    storageFailed();
  }
}

function storageFailed() {
  isKept = false;
  warn("This browser cannot keep your work. Press S to save it before you close or reload the page.");
}

function warn(text) {
  byId("warning").textContent = text;
  byId("warning").hidden = !text;
}

// Marks

const workOn = (index) => kept.get(String(index)) ?? BLANK;
const rubricOf = (index) => data.rubrics[data.answers[index].question];
const places = data.answers.map((_, index) => index);
const unsaved = () => places.filter((index) => workOn(index).isUnsaved).length;

/** Null while it is unmarked, and NaN if what was typed is no mark. */
function scoreOf(index) {
  const { earned, mark } = workOn(index);
  const { most } = data.answers[index];
  if (mark) {
    const typed = /^(\d+[.,]?\d*|[.,]\d+)$/.test(mark) ? Number(mark.replace(",", ".")) : NaN;
    return typed <= most ? typed : NaN;
  }
  if (!earned) return null;
  const total = earned.reduce((sum, item) => sum + rubricOf(index)[item].points, 0);
  return Number(Math.min(Math.max(total, 0), most).toFixed(4));
}

const isMarked = (index) => Number.isFinite(scoreOf(index));

function change(fields) {
  // The later of two saved files must win even if the clock is put back.
  const time = Math.max(Date.now(), workOn(at).time + 1);
  keep(at, { ...workOn(at), ...fields, time, isUnsaved: true });
  showMarks();
}

function toggleItem(item) {
  if (item >= rubricOf(at).length) return;
  const earned = new Set(workOn(at).earned);
  if (!earned.delete(item)) earned.add(item);
  // Taking the last tick back must not leave a mark of 0 that nobody meant.
  change({ earned: earned.size ? [...earned].sort((a, b) => a - b) : null, mark: "" });
}

function toggleNothing() {
  change({ earned: workOn(at).earned?.length === 0 ? null : [], mark: "" });
}

function onDigit(digit) {
  if (reuse.classList.contains("choosing")) reuse.querySelectorAll("button")[digit - 1]?.click();
  else if (!rubricOf(at).length) change({ mark: workOn(at).mark === `${digit}` ? "" : `${digit}` });
  else if (digit === 0) toggleNothing();
  else toggleItem(digit - 1);
}

// Comments

const linesOf = (comment) => comment.split("\n").map((line) => line.trim()).filter(Boolean);

/** Each line written for this question, in the order of the answers, so that its digit stays. */
function earlierComments() {
  const same = places.filter((index) => data.answers[index].question === data.answers[at].question);
  return [...new Set(same.flatMap((index) => linesOf(workOn(index).comment)))];
}

function toggleComment(line) {
  const lines = workOn(at).comment.split("\n");
  const others = lines.filter((other) => other.trim() !== line);
  change({ comment: (others.length < lines.length ? others : [...lines, line]).join("\n").trim() });
}

function commentButton(line, index) {
  const [button, key, text] = ["button", "kbd", "span"].map((tag) => document.createElement(tag));
  key.textContent = index < 9 ? index + 1 : "";
  text.textContent = line;
  text.dir = "auto";
  button.append(key, text);
  button.ariaPressed = linesOf(workOn(at).comment).includes(line);
  button.addEventListener("click", () => toggleComment(line));
  return button;
}

// The screen

function showEvidence(article) {
  const place = article.querySelector(".evidence");
  place.replaceChildren(byId(place.dataset.from).content.cloneNode(true));
}

function go(index) {
  articles[at].hidden = articles[at].closest("section").hidden = true;
  at = Math.min(Math.max(index, 0), articles.length - 1);
  const section = articles[at].closest("section");
  articles[at].hidden = section.hidden = false;
  section.querySelector(".place").append(byId("controls"));
  document.activeElement.blur();
  showEvidence(articles[at]);
  scrollTo(0, 0);
  keep("at", at);
  showMarks();
}

function goToUnmarked() {
  const open = places.filter((index) => !isMarked(index));
  go(open.find((index) => index > at) ?? open[0] ?? at);
}

const goOn = () => (at + 1 < articles.length ? go(at + 1) : goToUnmarked());

function showMarks() {
  const [work, score, { most }] = [workOn(at), scoreOf(at), data.answers[at]];
  const section = articles[at].closest("section");
  section.querySelectorAll(".item").forEach((button, item) => {
    button.ariaPressed = work.earned?.includes(item) ?? false;
  });
  section.querySelector(".nothing")?.setAttribute("aria-pressed", work.earned?.length === 0);
  const problem = score === null ? "Not marked" : `A mark is a number from 0 to ${most}`;
  byId("score").textContent = isMarked(at) ? `${score} / ${most}` : problem;
  byId("score").classList.toggle("lost", Number.isNaN(score));
  if (document.activeElement !== markBox) markBox.value = work.mark;
  if (document.activeElement !== commentBox) commentBox.value = work.comment;
  byId("preview").hidden = !work.comment.trim();
  byId("preview").lastElementChild.textContent = work.comment.trim();
  if (document.activeElement !== commentBox) showComments();
  showProgress();
}

function showComments() {
  const comments = earlierComments();
  reuse.hidden = !comments.length;
  reuse.lastElementChild.replaceChildren(...comments.map(commentButton));
}

function showProgress() {
  const [marked, changes] = [places.filter(isMarked).length, unsaved()];
  const done = marked === places.length ? "All are marked." : `${marked} marked.`;
  byId("progress").textContent = `Answer ${at + 1} of ${places.length}. ${done}`;
  const saved = places.some((index) => workOn(index).time) ? `Saved as ${data.file}.` : "";
  byId("unsaved").textContent = changes ? `${changes} not yet saved to a file.` : saved;
  byId("unsaved").classList.toggle("lost", changes > 0);
}

// The file for `linlab marks --read`

function save() {
  const touched = places.filter((index) => workOn(index).time);
  const answers = touched.map((index) => {
    const [{ question, codes }, { earned, mark, comment, time }] = [data.answers[index], workOn(index)];
    return { number: index + 1, question, codes, earned, mark, comment, time };
  });
  const { page, marker, round, rubrics } = data;
  const text = JSON.stringify({ linlab_marks: 1, page, marker, round, rubrics, answers }, null, 1);
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text], { type: "application/json" }));
  link.download = data.file;
  link.click();
  for (const index of touched) keep(index, { ...workOn(index), isUnsaved: false });
  showProgress();
}

function isSound({ number, earned, mark, comment, time }) {
  const isItem = (item) => Number.isInteger(item) && item in rubricOf(number - 1);
  const isText = typeof mark === "string" && typeof comment === "string";
  return number - 1 in places && (earned ?? []).every(isItem) && isText && Number.isInteger(time);
}

/** To carry on in another browser. What was marked here since the file was saved stays. */
async function load(file) {
  try {
    const { page, answers } = JSON.parse(await file.text());
    if (page !== data.page || !answers.every(isSound)) throw new TypeError();
    for (const { number, earned, mark, comment, time } of answers) {
      if (time > workOn(number - 1).time) keep(number - 1, { earned, mark, comment, time });
    }
    if (isKept) warn("");
  } catch {
    warn(`${file.name} was not saved from this page, or is damaged. Nothing was changed.`);
  }
  byId("file").value = "";
  showMarks();
}

// Keys and clicks

const KEYS = {
  enter: goOn,
  arrowright: () => go(at + 1),
  arrowleft: () => go(at - 1),
  u: goToUnmarked,
  c: () => commentBox.focus(),
  m: () => (markBox.focus(), markBox.select()),
  r: () => reuse.classList.add("choosing"),
  s: save,
  o: () => byId("file").click(),
};

/** By its place on the keyboard, where the layout has no Latin letter or digit there. */
function nameOf(event) {
  const isNamed = /^([a-z0-9]|\w\w+)$/i.test(event.key);
  return (isNamed ? event.key : event.code.replace(/^(Key|Digit)/, "")).toLowerCase();
}

function onKey(event) {
  const [key, isCommand] = [nameOf(event), event.ctrlKey || event.metaKey];
  if (isCommand && key === "s") {
    event.preventDefault(); // The browser's own Save would save the page without the marks.
    save();
  } else if (event.target === commentBox || event.target === markBox) {
    if (key === "escape" && !event.isComposing) event.target.blur();
    if (key === "enter" && (isCommand || event.target === markBox)) goOn();
  } else if (!isCommand && !event.altKey) {
    const isPress = key === "enter" && event.target.matches("button, summary");
    const action = /^\d$/.test(key) ? () => onDigit(Number(key)) : !isPress && KEYS[key];
    if (action) event.preventDefault();
    if (action && (!event.repeat || key.startsWith("arrow"))) action();
    if (key !== "r" && key !== "shift") reuse.classList.remove("choosing");
  }
}

document.addEventListener("keydown", onKey);
// A button that the mouse has pressed would otherwise take the next Enter.
document.addEventListener("click", (event) => event.detail && event.target.closest("button")?.blur());
for (const section of document.querySelectorAll("section")) {
  section.querySelectorAll(".item").forEach((button, item) => {
    button.addEventListener("click", () => toggleItem(item));
  });
  section.querySelector(".nothing")?.addEventListener("click", toggleNothing);
}
const BUTTONS = { save: "s", open: "o", back: "arrowleft", onward: "enter", unmarked: "u" };
for (const [id, key] of Object.entries(BUTTONS)) byId(id).addEventListener("click", KEYS[key]);
markBox.addEventListener("input", () => {
  // A mark that is typed with no item ticked says nothing of the items.
  change({ mark: markBox.value.trim(), earned: workOn(at).earned?.length ? workOn(at).earned : null });
});
commentBox.addEventListener("input", () => change({ comment: commentBox.value }));
byId("file").addEventListener("change", (event) => load(event.target.files[0]));
addEventListener("storage", () => (recall(), showMarks()));
addEventListener("beforeprint", () => articles.forEach(showEvidence));
addEventListener("beforeunload", (event) => !isKept && unsaved() && event.preventDefault());

let at = 0;
recall();
go(kept.get("at") ?? 0);

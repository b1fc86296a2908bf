// The script of the instructor's page: the marker's own points and comments.
//
// Each change goes to the browser's storage at once, with the rows that the page was written with.
// A later page may have been written with other rows, from `--adjust`. It starts from its own, and
// then makes the same additions and removals.

/** @typedef {{student: string, points: string, comment: string, file: string, line: string}} Row */
/** @typedef {{points: number, comment: string, file: string | null, line: number | null}} Adjustment */
/** @typedef {{student: string, score: number | null, maxScore: number, adjustments: Adjustment[]}} Marked */
/** @typedef {{version: number, base: Row[], rows: Row[]}} Draft */

const VERSION = Number(document.body.dataset.version);
const STORAGE_KEY = `rlisp adjustments ${VERSION} ${location.pathname} ${document.body.dataset.title}`;
const POINTS_PATTERN = String.raw`\s*([+\-]?(\d{1,4}(\.\d*)?|\.\d+|\d{1,4},\d{1,2}))?\s*`;
/** @type {(keyof Row)[]} */
const COLUMNS = ["student", "points", "comment", "file", "line"];

/**
 * @param {ParentNode} parent
 * @param {string} selector
 * @returns {HTMLElement[]}
 */
function all(parent, selector) {
  return [...parent.querySelectorAll(selector)].filter((found) => found instanceof HTMLElement);
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 */
function element(tag, properties, ...children) {
  const made = document.createElement(tag);
  Object.assign(made, properties);
  made.append(...children);
  return made;
}

/** @param {Row} row */
function isValid(row) {
  return new RegExp(`^${POINTS_PATTERN}$`).test(row.points);
}

/** @param {Row} row */
function pointsOf(row) {
  return isValid(row) ? Number(row.points.replace(",", ".")) : 0;
}

/**
 * What is the same in a row as it was typed and as rlisp reads it back.
 * @param {Row} row
 */
function keyOf(row) {
  const points = isValid(row) ? Math.round(1000 * pointsOf(row)) : row.points;
  return JSON.stringify([row.student, points, row.comment.replaceAll("\u00a0", " ").trim(), row.file, row.line]);
}

/**
 * `rows`, less one for each of `others` that is like it.
 * @param {Row[]} rows
 * @param {Row[]} others
 */
function without(rows, others) {
  const keys = others.map(keyOf);
  return rows.filter((row) => {
    const position = keys.indexOf(keyOf(row));
    if (position >= 0) keys.splice(position, 1);
    return position < 0;
  });
}

const students = all(document, ".student").map((view) => ({
  view,
  marked: /** @type {Marked} */ (JSON.parse(view.dataset.student ?? "")),
}));

/** @type {Row[]} */
const base = students.flatMap(({ marked }) =>
  marked.adjustments.map(({ points, comment, file, line }) => ({
    student: marked.student,
    points: points === 0 ? "" : String(points),
    comment,
    file: file ?? "",
    line: String(line ?? ""),
  })),
);

/** The page's own rows, with the changes that the browser has stored. */
function restored() {
  const own = structuredClone(base);
  try {
    /** @type {Draft | null} */
    const draft = JSON.parse(localStorage.getItem(STORAGE_KEY) ?? "null");
    if (!draft) return own;
    const added = without(without(draft.rows, draft.base), without(own, draft.base));
    return [...without(own, without(draft.base, draft.rows)), ...added];
  } catch {
    return own;
  }
}

let rows = restored();
let isStored = true;

/** The rows that the file gets: those that say something about a student on this page. */
function rowsToSave() {
  const names = new Set(students.map(({ marked }) => marked.student));
  return rows.filter((row) => names.has(row.student) && (row.points + row.comment).trim() !== "");
}

/** @param {string} text */
function say(text) {
  for (const status of all(document, "#status")) status.textContent = text;
}

function showTotals() {
  for (const { view, marked } of students) {
    const own = rows.filter((row) => row.student === marked.student);
    const adjustment = own.reduce((sum, row) => sum + pointsOf(row), 0);
    if (marked.score !== null) {
      const score = Math.max(0, marked.score + adjustment).toFixed(2);
      for (const cell of all(view, ".score")) cell.textContent = `${score} of ${marked.maxScore}`;
    }
    for (const line of all(view, ".line")) {
      const file = line.parentElement?.dataset.file;
      line.classList.toggle("noted", own.some((row) => row.file === file && row.line === line.dataset.number));
    }
  }
  const saved = rowsToSave();
  const isNew = without(saved, base).length + without(base, saved).length > 0;
  if (!isStored) say("This browser will not keep your changes, so save them before you leave.");
  else if (isNew) say("There are changes that the gradebook lacks. Save them, and mark again with --adjust.");
  else say("");
}

function store() {
  try {
    localStorage.setItem(STORAGE_KEY, JSON.stringify({ version: VERSION, base, rows }));
    isStored = true;
  } catch {
    isStored = false;
  }
  showTotals();
}

/** @param {Row} row */
function editorOf(row) {
  const place = [row.file, row.line && `line ${row.line}`].filter(Boolean).join(", ") || "The whole work";
  const points = element("input", { value: row.points, pattern: POINTS_PATTERN, placeholder: "-0.5", ariaLabel: "Points" });
  const comment = element("textarea", { value: row.comment, placeholder: "Comment", ariaLabel: "Comment" });
  const remove = element("button", {}, "Remove");
  const editor = element("div", { className: "adjustment" }, element("small", {}, place), points, comment, remove);
  editor.addEventListener("input", () => {
    row.points = points.value;
    row.comment = comment.value;
    store();
  });
  remove.addEventListener("click", () => {
    rows = rows.filter((other) => other !== row);
    editor.remove();
    store();
  });
  return editor;
}

function showRows() {
  for (const { view, marked } of students) {
    const own = rows.filter((row) => row.student === marked.student);
    for (const list of all(view, ".adjustments")) list.replaceChildren(...own.map(editorOf));
  }
  showTotals();
}

/**
 * @param {HTMLElement} view
 * @param {Pick<Row, "student" | "file" | "line">} place
 */
function addRow(view, place) {
  const row = { ...place, points: "", comment: "" };
  const editor = editorOf(row);
  rows.push(row);
  for (const list of all(view, ".adjustments")) list.append(editor);
  editor.querySelector("textarea")?.focus();
  store();
}

/**
 * Gives each line of a student's code its number, as a button. A class has too many to do at once.
 * @param {HTMLElement} view
 * @param {string} student
 */
function numberLines(view, student) {
  for (const listing of all(view, ".listing:not(:has(.line))")) {
    const texts = (listing.textContent ?? "").replace(/\n$/, "").split("\n");
    listing.replaceChildren();
    for (const [index, text] of texts.entries()) {
      const place = { student, file: listing.dataset.file ?? "", line: String(index + 1) };
      const button = element("button", { title: "Comment on this line" }, place.line);
      button.addEventListener("click", () => addRow(view, place));
      const line = element("span", { className: "line" }, button, element("span", {}, text));
      line.dataset.number = place.line;
      listing.append(line);
    }
  }
}

/**
 * A cell of text, which a spreadsheet will not run as a formula.
 * @param {string} text
 */
function textCell(text) {
  return `"${text.trim().replace(/^'*[=+\-@]/, "'$&").replaceAll('"', '""')}"`;
}

function save() {
  const saved = rowsToSave();
  const wrong = saved.find((row) => !isValid(row));
  if (wrong) {
    say(`Nothing was saved: "${wrong.points}", for ${wrong.student}, is not a number such as 2 or -0.5.`);
    return;
  }
  const cellsOf = (/** @type {Row} */ row) =>
    COLUMNS.map((column) => (column === "points" ? pointsOf(row) : textCell(row[column])));
  const lines = [[...COLUMNS, "version"], ...saved.map((row) => [...cellsOf(row), VERSION])];
  // Without the byte order mark, some spreadsheets misread accents.
  const file = new Blob(["\ufeff", ...lines.map((cells) => `${cells.join(",")}\r\n`)], { type: "text/csv" });
  element("a", { href: URL.createObjectURL(file), download: "adjustments.csv" }).click();
  say("Saved. Mark again with --adjust adjustments.csv.");
}

for (const { view, marked } of students) {
  for (const opener of all(view, ".opener")) {
    opener.addEventListener("click", () => {
      opener.ariaExpanded = String(opener.ariaExpanded === "false");
      numberLines(view, marked.student);
      showTotals();
    });
  }
  for (const button of all(view, ".add")) {
    button.addEventListener("click", () => addRow(view, { student: marked.student, file: "", line: "" }));
  }
}
for (const button of all(document, "#save")) button.addEventListener("click", save);
for (const footer of all(document, "footer")) footer.hidden = false;
// Another tab may show the same page.
addEventListener("storage", (event) => {
  if (event.key !== STORAGE_KEY) return;
  rows = restored();
  showRows();
});
addEventListener("beforeunload", (event) => {
  if (!isStored) event.preventDefault();
});
showRows();

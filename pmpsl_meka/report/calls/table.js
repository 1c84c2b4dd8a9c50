// The table of proteins. Only one page of rows is drawn at a time, and text is only ever set as text.
"use strict";

const PAGE = 25;
const byId = id => document.getElementById(id);
const all = selector => [...document.querySelectorAll(selector)];
const form = byId("filters");
const { locations, rows, texts, column } = JSON.parse(byId("data").textContent);
const proteins = rows.map(([id, name, calls, known, sure, evidence, note, trained, loan]) => ({
  id, name, sure, trained,
  calls: calls.map(([index, score, reasons]) => (
    { index, location: locations[index], score, reasons: reasons.map(reason => texts[reason]) }
  )),
  known: known.map(location => texts[location]),
  evidence: texts[evidence],
  note: texts[note],
  loan: loan || [],
}));
let ordered = proteins, shown = proteins, page = 0;

const predicted = protein => protein.calls.map(call => call.location);
const reasons = protein => protein.calls.filter(call => call.reasons.length)
  .map(call => `${call.location}: ${call.reasons.join("; ")}`).join(" | ");
const lower = text => text.toLowerCase();
const isCalled = (protein, location) => predicted(protein).map(lower).includes(lower(location));
const predictable = new Set(locations.map(lower));

// Filters: each takes its field's value, and gives a test of a protein.

const FILTERS = {
  location: value => {
    const wanted = value.split(",").map(Number);
    return ({ calls }) => value === "none" ? !calls.length : calls.some(call => wanted.includes(call.index));
  },
  band: value => {
    const [low, high] = value.split(",").map(Number);
    return ({ sure }) => sure !== null && low <= sure && sure < high;
  },
  evidence: value => protein => protein.calls.length && protein.evidence === value,
  only: value => ({
    known: protein => protein.known.length,
    missed: protein => protein.known.some(name => predictable.has(lower(name)) && !isCalled(protein, name)),
    unseen: protein => !protein.trained,
  })[value],
  search: value => {
    const words = lower(value).split(/\s+/);
    return protein => {
      const { id, name, known, note, evidence, loan } = protein;
      protein.words ??= lower([id, name, predicted(protein), known, reasons(protein), note, evidence, loan[0]].join(" "));
      return words.every(word => protein.words.includes(word));
    };
  },
};
const valueOf = control => control.dataset.value ?? control.value;

function filter() {
  const set = Object.keys(FILTERS).filter(name => form.elements[name].value);
  shown = set.reduce((kept, name) => kept.filter(FILTERS[name](form.elements[name].value)), ordered);
  for (const control of all("[data-filter]")) {
    const chosen = form.elements[control.dataset.filter].value === valueOf(control);
    control.classList.toggle("chosen", chosen);
    if (control.hasAttribute("aria-pressed")) control.setAttribute("aria-pressed", chosen);
  }
  byId("clear").hidden = !set.length;
  draw(0);
}

// A bar or a compartment lists just the proteins that it counts, so it clears the other filters.
function choose(control) {
  const field = form.elements[control.dataset.filter], again = field.value === valueOf(control);
  form.reset();
  if (!again) field.value = valueOf(control);
  filter();
  if (!again) {
    byId("proteins").scrollIntoView();
    byId("proteins").focus({ preventScroll: true });
  }
}

// Sorting. Empty cells come last in both directions.

const KEYS = {
  id: protein => protein.id,
  predicted: protein => predicted(protein).join(";"),
  known: protein => protein.known.join(";"),
  sure: protein => protein.sure ?? "",
  evidence: protein => protein.evidence,
  reasons,
};

function sort(button) {
  const heading = button.parentElement, key = button.dataset.sort, before = heading.getAttribute("aria-sort");
  const down = before ? before === "ascending" : key === "sure";
  const compare = key === "sure" ? (a, b) => a - b : new Intl.Collator("en", { numeric: true }).compare;
  for (const other of all("#calls th")) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", down ? "descending" : "ascending");
  ordered = proteins.map(protein => [KEYS[key](protein), protein])
    .sort(([a], [b]) => (a === "") - (b === "") || (down ? compare(b, a) : compare(a, b)))
    .map(([, protein]) => protein);
  filter();
}

// Drawing.

const count = number => number.toLocaleString("en");
// Rounded down, so that 99.6% never reads as certain and a figure stays in its band.
const hundredths = share => Math.floor(100 * share + 1e-9);
const percent = share => `${hundredths(share)}%`;
const colours = new Map(all(".bars .bar").map(bar => [Number(bar.value), bar.classList[1]]));

function element(tag, style, ...children) {
  const made = document.createElement(tag);
  made.className = style;
  made.append(...children.filter(Boolean));
  return made;
}
const line = (style, text) => text && element("div", style, text);

function borrowed([donor, identity, coverage]) {
  const figures = Object.entries({ identity, coverage }).filter(([, share]) => share != null);
  return donor && [`from ${donor}`, ...figures.map(([name, share]) => `${percent(share)} ${name}`)].join(", ");
}

function row(protein) {
  const { id, name, calls, known, sure, evidence, note, trained, loan } = protein;
  const explained = calls.filter(call => call.reasons.length);
  return element("tr", "",
    element("td", "id", element("b", "", id), line("soft", name), trained && element("span", "tag", "in training")),
    element("td", "predicted",
      ...calls.map(call => element("span", `chip ${colours.get(call.index)}`, call.location)),
      !calls.length && line("soft", "No call")),
    element("td", "known", ...known.map(name => line(isCalled(protein, name) ? "agrees" : "", name))),
    element("td", "sure", sure !== null && (column === "score" ? (hundredths(sure) / 100).toFixed(2) : percent(sure))),
    element("td", "evidence", line("", evidence), line("soft", borrowed(loan))),
    element("td", "reasons",
      ...explained.map(call => element("div", "",
        calls.length > 1 && element("b", "", `${call.location}: `), call.reasons.join("; "))),
      line("note", note)));
}

function draw(number) {
  const pages = Math.ceil(shown.length / PAGE);
  page = Math.max(0, Math.min(number, pages - 1));
  byId("calls").tBodies[0].replaceChildren(...shown.slice(page * PAGE, (page + 1) * PAGE).map(row));
  byId("status").textContent = `${count(shown.length)} of ${count(proteins.length)} proteins`;
  byId("page").textContent = `Page ${count(page + 1)} of ${count(pages)}`;
  byId("pages").hidden = pages < 2;
  byId("previous").setAttribute("aria-disabled", page === 0);
  byId("next").setAttribute("aria-disabled", page === pages - 1);
}

function turn(step) {
  draw(page + step);
  byId("status").scrollIntoView({ block: "nearest" });
}

// The download. As in every table that pmpsl writes, text that could run as a formula gets an apostrophe.

const COLUMNS = {
  id: KEYS.id,
  name: protein => protein.name,
  predicted: KEYS.predicted,
  scores: protein => protein.calls.map(call => call.score).join(";"),
  known: KEYS.known,
  [column]: KEYS.sure,
  evidence: KEYS.evidence,
  donor: protein => protein.loan[0],
  identity: protein => protein.loan[1],
  coverage: protein => protein.loan[2],
  in_training: protein => protein.trained ? "yes" : "no",
  reasons,
  note: protein => protein.note,
};

function cell(value) {
  const text = String(value ?? "").replace(/^(?='*\s*[=+\-@])/, "'");
  return /["\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

function download() {
  const getters = Object.values(COLUMNS);
  const lines = [Object.keys(COLUMNS), ...shown.map(protein => getters.map(get => cell(get(protein))))];
  const file = new Blob(lines.map(cells => `${cells.join("\t")}\n`), { type: "text/tab-separated-values" });
  Object.assign(document.createElement("a"), { href: URL.createObjectURL(file), download: "locations.tsv" }).click();
}

form.oninput = filter;
form.onsubmit = event => event.preventDefault();
for (const control of all("[data-filter]")) control.onclick = () => choose(control);
for (const label of all(".cell [role=button]")) {
  label.onkeydown = event => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    choose(label);
  };
}
for (const button of all("[data-sort]")) button.onclick = () => sort(button);
byId("clear").onclick = () => {
  form.reset();
  filter();
  byId("proteins").focus({ preventScroll: true });
};
byId("download").onclick = download;
byId("previous").onclick = () => turn(-1);
byId("next").onclick = () => turn(1);
filter();

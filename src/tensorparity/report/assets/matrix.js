// Draws the rows that pass the filters, a page at a time. Text only ever enters through textContent.
const PAGE = 150;
const AGREEING = ["same", "baseline", "not_run"];
const [TARGET, DTYPE, AS_WRITTEN, REWRITTEN, ASPECTS] = [0, 1, 2, 3, 4];
const data = JSON.parse(document.getElementById("data").textContent);
const form = document.getElementById("filters");
const table = document.getElementById("matrix");
const more = document.getElementById("more");
let matches = [];
let targets = [];

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function badge(outcome) {
  return document.getElementById(`badge-${outcome}`).content.cloneNode(true);
}

function worst(entries, field) {
  return data.outcomes.find((outcome) => entries.some((entry) => entry[field] === outcome));
}

function cell(target, entries) {
  const made = element("td");
  made.dataset.label = target;
  if (!entries.length) return made;
  const [asWritten, rewritten] = [worst(entries, AS_WRITTEN), worst(entries, REWRITTEN)];
  made.append(badge(asWritten));
  if (rewritten !== asWritten) made.append(" ", element("span", { className: "then" }, "→ ", badge(rewritten)));
  const parting = entries.filter((entry) => !AGREEING.includes(entry[AS_WRITTEN]));
  if (parting.length && parting.length < entries.length) {
    made.append(element("small", {}, `only ${parting.map((entry) => entry[DTYPE]).join(", ")}`));
  }
  return made;
}

function drawMore() {
  const body = table.tBodies[0];
  for (const { row, entries } of matches.slice(body.rows.length, body.rows.length + PAGE)) {
    const name = element("th", { scope: "row" }, element("a", { href: row.page }, row.api));
    name.append(element("small", {}, row.names.join(", ")));
    const cells = targets.map((target) => cell(target, entries.filter((entry) => entry[TARGET] === target)));
    body.append(element("tr", {}, name, ...cells));
  }
  more.hidden = body.rows.length === matches.length;
}

function applyFilters() {
  const chosen = Object.fromEntries(new FormData(form));
  const words = chosen.q.toLowerCase().split(/\s+/).filter(Boolean);
  const shown = (entry) =>
    (!chosen.target || entry[TARGET] === chosen.target) && (!chosen.dtype || entry[DTYPE] === chosen.dtype);
  const wanted = (entry) =>
    (!chosen.aspect || entry[ASPECTS].includes(chosen.aspect)) &&
    (!chosen.outcome || entry[AS_WRITTEN] === chosen.outcome) &&
    (!chosen.differ || !AGREEING.includes(entry[AS_WRITTEN]));
  const exact = (row) => words.some((word) => row.lastNames.includes(word.split(".").pop()));
  matches = data.rows
    .filter((row) => words.every((word) => row.text.includes(word)))
    .filter((row) => !chosen.family || row.families.includes(chosen.family))
    .sort((a, b) => exact(b) - exact(a))
    .map((row) => ({ row, entries: row.entries.filter(shown) }))
    .filter(({ entries }) => entries.some(wanted));
  targets = chosen.target ? [chosen.target] : data.targets;
  const heads = ["API", ...targets].map((text) => element("th", { scope: "col" }, text));
  table.tHead.replaceChildren(element("tr", {}, ...heads));
  table.tBodies[0].replaceChildren();
  drawMore();
  document.getElementById("count").textContent = `${matches.length} of ${data.rows.length} rows match.`;
  const query = new URLSearchParams(Object.entries(chosen).filter(([, value]) => value)).toString();
  history.replaceState(null, "", query ? `?${query}` : location.pathname);
}

for (const row of data.rows) {
  const names = [row.api, ...row.names].map((name) => name.toLowerCase());
  const short = names.map((name) => name.replace(/^\w+\.nn\.functional/, "f").replace(/^jittor/, "jt"));
  row.text = [...names, ...short].join(" ");
  row.lastNames = names.map((name) => name.split(".").pop());
}
const allEntries = data.rows.flatMap((row) => row.entries);
const distinct = (values) => [...new Set(values)].sort();
const choices = {
  family: distinct(data.rows.flatMap((row) => row.families)),
  target: data.targets,
  dtype: distinct(allEntries.map((entry) => entry[DTYPE])),
  aspect: distinct(allEntries.flatMap((entry) => entry[ASPECTS])),
  outcome: data.outcomes,
};
const asked = new URLSearchParams(location.search);
for (const [name, values] of Object.entries(choices)) {
  form.elements[name].append(...values.map((value) => new Option(value.replaceAll("_", " "), value)));
  form.elements[name].value = values.includes(asked.get(name)) ? asked.get(name) : "";
}
form.elements.q.value = asked.get("q") ?? "";
form.elements.differ.checked = asked.has("differ");
form.addEventListener("input", applyFilters);
form.addEventListener("submit", (event) => event.preventDefault());
more.addEventListener("click", () => {
  const firstNew = table.tBodies[0].rows.length;
  drawMore();
  table.tBodies[0].rows[firstNew].querySelector("a").focus();
});
applyFilters();

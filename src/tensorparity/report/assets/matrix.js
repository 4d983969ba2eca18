// Draws the matrix from the data of report/matrix_data.py. Text only ever enters through textContent.
const data = JSON.parse(document.getElementById("data").textContent);
const table = document.getElementById("matrix");
const fails = (outcome) => !["same", "baseline", "not_run"].includes(outcome);
const spaced = (text) => text.replaceAll("_", " ");
const distinct = (values) => [...new Set(values)];
const counted = (rows) => distinct(rows.map((row) => row.counts_as)).length;
let targets = [];

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function badge(outcome) {
  return document.getElementById(`badge-${outcome}`).content.cloneNode(true);
}

function cell(target, { row, dtype, findings }) {
  const made = element("td");
  made.dataset.label = target;
  const outcomes = row.cells[target]?.[dtype];
  if (!outcomes) return made;
  const [asWritten, rewritten, beside] = outcomes;
  made.append(badge(asWritten));
  if (rewritten !== asWritten) made.append(" ", element("span", { className: "then" }, `${data.how[target]} `, badge(rewritten)));
  const asked = findings.filter((finding) => finding.target === target);
  const notes = distinct(asked.map(({ outcome, inputs }) => spaced(`${outcome} on ${inputs} input`)));
  if (!notes.length && fails(beside) && !fails(asWritten)) notes.push(`${beside} on edge input${dtype ? "" : " or in other dtypes"}`);
  if (row.not_run[target]) notes.push(row.not_run[target]);
  made.append(...notes.map((note) => element("small", {}, note)));
  return made;
}

function draw(match) {
  const { api, page, native, counts_as } = match.row;
  const notes = [native.join(", "), counts_as === api ? "" : `counts as ${counts_as}`].filter(Boolean);
  const name = element("th", { scope: "row" }, element("a", { href: page }, api), ...notes.map((note) => element("small", {}, note)));
  return element("tr", {}, name, ...targets.map((target) => cell(target, match)));
}

function select(chosen) {
  targets = chosen.target ? [chosen.target] : data.targets;
  const [run, standing] = chosen.verdict.split(":");
  const asksForAFinding = chosen.aspect || chosen.outcome || chosen.inputs;
  const isAsked = (finding) =>
    targets.includes(finding.target) && ["dtype", "aspect", "outcome", "inputs"].every((key) => !chosen[key] || finding[key] === chosen[key]);
  const fits = (row, target) => {
    const outcomes = row.cells[target]?.[chosen.dtype];
    return outcomes && (!chosen.differ || fails(outcomes[0])) && (!standing || row.standings[target][run] === standing);
  };
  const matches = find(chosen.q, data.rows)
    .filter((row) => (!chosen.family || row.family === chosen.family) && targets.some((target) => fits(row, target)))
    .map((row) => ({ row, dtype: chosen.dtype, findings: asksForAFinding ? row.findings.filter(isAsked) : [] }))
    .filter(({ findings }) => !asksForAFinding || findings.length);
  table.tHead.replaceChildren(element("tr", {}, ...["API", ...targets].map((text) => element("th", { scope: "col" }, text))));
  document.getElementById("count").textContent = `${counted(matches.map(({ row }) => row))} of ${counted(data.rows)} APIs match.`;
  document.getElementById("nothing").hidden = matches.length > 0;
  return matches;
}

for (const row of data.rows) {
  row.findings = row.findings.map(([target, dtype, aspect, outcome, inputs]) => ({ target, dtype, aspect, outcome, inputs }));
}
listing(table.tBodies[0], select, draw);

// Finds an API by what people type, in any dialect. It mirrors report/search.py, and a test compares the two.
const MODULES = ["torch", "paddle", "jittor", "jt", "nn", "F"];

function nameIn(typed) {
  const text = typed.trim().replace(/^[\w, ]+=(?!=)/, "").split("(")[0].trim();
  const subscript = text.match(/^\w*\[.*?\]\s*(=?).*$/);
  if (subscript) return `[]${subscript[1]}`;
  return text.match(/^\w*\s*([-+*/%@&|^~<>=!]+)[\s\w.]*$/)?.[1] ?? text.replace(/^\.+|\.+$/g, "");
}

function looseEnd(name) {
  return name.split(".").pop().toLowerCase().replace(/_(?=.)/g, "");
}

function rank(name, names) {
  const last = looseEnd(name);
  const endsAlike = last !== "" && names.some((one) => looseEnd(one) === last);
  const isMethod = /\.(Tensor|Module)\./.test(names[0]);
  const onAnObject = name.includes(".") && !MODULES.includes(name.split(".")[0]);
  const all = names.join(" ").toLowerCase();
  return [
    `.${names[0]}`.endsWith(`.${name}`),
    names.some((one) => `.${one}`.endsWith(`.${name}`)),
    endsAlike && isMethod === onAnObject,
    endsAlike,
    name.toLowerCase().split(/\s+/).every((word) => all.includes(word)),
  ].indexOf(true);
}

// The rows whose `names` fit, the best first.
function find(typed, rows) {
  if (!typed.trim()) return rows;
  const name = nameIn(typed);
  return rows
    .map((row) => ({ row, fit: rank(name, row.names) }))
    .filter(({ fit }) => fit >= 0)
    .sort((a, b) => a.fit - b.fit || a.row.api.length - b.row.api.length || (a.row.api < b.row.api ? -1 : 1))
    .map(({ row }) => row);
}

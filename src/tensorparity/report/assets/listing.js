// A list that a form filters, drawn a page at a time. The URL holds the filters and the rows drawn, so Back keeps both.
const PAGE = 100;

// `select(chosen)` gives the matches, and `draw(match)` an element for one.
function listing(container, select, draw) {
  const form = document.getElementById("filters");
  const more = document.getElementById("more");
  const asked = new URLSearchParams(location.search);
  let matches = [];

  function drawUpTo(count) {
    container.append(...matches.slice(container.children.length, count).map(draw));
    more.hidden = container.children.length === matches.length;
    const query = new URLSearchParams([...new FormData(form)].filter(([, value]) => value));
    if (count > PAGE) query.set("rows", count);
    history.replaceState(null, "", `${location.pathname}${String(query) && "?"}${query}${location.hash}`);
  }

  function filter(count) {
    matches = select(Object.fromEntries(new FormData(form)));
    container.replaceChildren();
    drawUpTo(count);
  }

  for (const field of form.querySelectorAll("[name]")) {
    if (field.type === "checkbox") field.checked = asked.has(field.name);
    else field.value = asked.get(field.name) ?? "";
    if (field.selectedIndex < 0) field.value = "";
    if (asked.has(field.name)) field.closest("details")?.setAttribute("open", "");
  }
  form.addEventListener("input", () => filter(PAGE));
  form.addEventListener("submit", (event) => event.preventDefault());
  more.addEventListener("click", () => {
    const firstNew = container.children.length;
    drawUpTo(firstNew + PAGE);
    container.children[firstNew].querySelector("a").focus();
  });
  filter(Math.max(PAGE, Number(asked.get("rows")) || 0));
}

// Filters the list of causes, which is whole in the page.
const list = document.getElementById("causes");
const causes = [...list.children];

// A link from before causes had pages of their own.
const linked = causes.find((cause) => `#${cause.id}` === location.hash);
if (linked) location.replace(linked.querySelector("a").href);

function select({ q, ...facets }) {
  const words = q.toLowerCase().replace(/\(\)/g, "").split(/\s+/).filter(Boolean);
  const matches = causes.filter((cause) => {
    const text = `${cause.id} ${cause.textContent} ${cause.dataset.names}`.toLowerCase();
    const fits = Object.entries(facets).every(([name, value]) => !value || cause.dataset[name] === value);
    return fits && words.every((word) => text.includes(word));
  });
  document.getElementById("count").textContent = `${matches.length} of ${causes.length} causes match.`;
  return matches;
}

listing(list, select, (cause) => cause);

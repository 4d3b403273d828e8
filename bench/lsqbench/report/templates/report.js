const dataset = document.getElementById("dataset");
const filter = document.getElementById("filter");
const cells = document.getElementById("cells");

function show() {
  const words = filter.value.toLowerCase().split(/\s+/);
  for (const element of document.querySelectorAll("[data-dataset]")) {
    const text = cells.contains(element) && [...element.cells].map(cell => cell.textContent).join(" ").toLowerCase();
    const filteredOut = text && !words.every(word => text.includes(word));
    element.hidden = filteredOut || (dataset.value !== "" && element.dataset.dataset !== dataset.value);
  }
}

function sortBy(header) {
  const sign = header.ariaSort === "ascending" ? -1 : 1;
  for (const other of header.parentNode.cells) other.ariaSort = null;
  header.ariaSort = sign > 0 ? "ascending" : "descending";
  const compare = (first, second) => {
    const [a, b] = [first, second].map(row => row.cells[header.cellIndex]);
    if (a.dataset.sort === undefined) return sign * a.textContent.localeCompare(b.textContent);
    // Cells with no value go last, whichever the direction.
    return (a.dataset.sort === "") - (b.dataset.sort === "") || sign * (a.dataset.sort - b.dataset.sort);
  };
  cells.tBodies[0].append(...[...cells.tBodies[0].rows].sort(compare));
}

dataset.addEventListener("change", show);
filter.addEventListener("input", show);
for (const header of cells.tHead.rows[0].cells) header.addEventListener("click", () => sortBy(header));
show();

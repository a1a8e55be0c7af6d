"use strict";

function sortBy(heading) {
  const body = heading.closest("table").tBodies[0];
  const isText = heading.classList.contains("text");
  const isAscending = heading.ariaSort ? heading.ariaSort === "descending" : isText;
  const compareText = new Intl.Collator("en", { numeric: true }).compare;
  const rows = [...body.rows].map((row) => ({ row, cell: row.cells[heading.cellIndex] }));
  const isEmpty = ({ cell }) => cell.textContent.trim() === "";
  const compare = (a, b) => (a.dataset.v ? a.dataset.v - b.dataset.v : compareText(a.textContent, b.textContent));
  rows.sort((a, b) => isEmpty(a) - isEmpty(b) || (isAscending ? 1 : -1) * compare(a.cell, b.cell));
  body.append(...rows.map(({ row }) => row));
  for (const other of heading.parentNode.cells) other.ariaSort = null;
  heading.ariaSort = isAscending ? "ascending" : "descending";
}

for (const box of document.querySelectorAll(".table")) {
  for (const button of box.querySelectorAll("th button")) button.onclick = () => sortBy(button.parentNode);
  box.querySelector("input")?.addEventListener("input", ({ target }) => {
    const wanted = target.value.toLowerCase();
    for (const row of box.querySelector("tbody").rows) row.hidden = !row.textContent.toLowerCase().includes(wanted);
  });
  box.querySelector(".save").onclick = () => {
    const csv = new Blob([box.querySelector("template").content.textContent], { type: "text/csv" });
    Object.assign(document.createElement("a"), { href: URL.createObjectURL(csv), download: `${box.dataset.name}.csv` }).click();
  };
}

for (const key of document.querySelectorAll("[data-legend]")) {
  const series = key.closest("svg").querySelector(`[data-series="${key.dataset.legend}"]`);
  key.onclick = () => [key, series].forEach((part) => part.classList.toggle("off"));
}

const tip = document.getElementById("tip");
document.addEventListener("pointermove", ({ target, clientX, clientY }) => {
  const isCut = target.matches("td") && target.scrollWidth > target.clientWidth;
  tip.textContent = target.dataset?.tip ?? (isCut ? target.textContent : "");
  tip.hidden = tip.textContent === "";
  tip.style.left = `${Math.max(0, Math.min(clientX + 12, innerWidth - tip.offsetWidth - 24))}px`;
  tip.style.top = `${clientY + 16}px`;
});

function drawIcicle(box) {
  const ROW = 24;
  const NARROWEST = 0.002;
  const top = { children: [], seconds: 0, depth: -1 };
  const nodes = JSON.parse(box.dataset.nodes).map(([name, parent, seconds, time]) => ({ name, parent, seconds, time, children: [] }));
  for (const node of nodes) {
    node.parent = nodes[node.parent] ?? top;
    node.depth = node.parent.depth + 1;
    node.parent.children.push(node);
  }
  const sum = (children) => children.reduce((seconds, child) => seconds + child.seconds, 0);
  const hue = (name) => [205, 40, 165, 320][[...name].reduce((hash, c) => hash + c.codePointAt(0), 0) % 4];

  function zoom(focus) {
    const bars = [];
    let rows = 0;
    const bar = (node, left, width) => {
      const button = Object.assign(document.createElement("button"), { textContent: node.name });
      button.dataset.tip = `${node.name} · ${node.time}`;
      button.onclick = () => zoom(node === focus ? node.parent : node);
      button.classList.toggle("outer", node.depth < focus.depth);
      Object.assign(button.style, {
        left: `${100 * left}%`,
        width: `${100 * width}%`,
        top: `${ROW * node.depth}px`,
        background: `hsl(${hue(node.name)} 55% var(--lightness))`,
      });
      bars.push(button);
      rows = Math.max(rows, node.depth + 1);
    };
    const below = (node, left, width) => {
      // Children on different ranks, or with other callers, can add up to more than their parent.
      const scale = width / Math.max(node.seconds, sum(node.children));
      for (const child of node.children.sort((a, b) => b.seconds - a.seconds)) {
        if (!(child.seconds * scale >= NARROWEST)) break;
        bar(child, left, child.seconds * scale);
        below(child, left, child.seconds * scale);
        left += child.seconds * scale;
      }
    };
    for (let node = focus; node !== top; node = node.parent) bar(node, 0, 1);
    below(focus, 0, 1);
    box.replaceChildren(...bars);
    box.style.height = `${ROW * rows}px`;
  }
  zoom(top);
}
document.querySelectorAll(".icicle").forEach(drawIcicle);

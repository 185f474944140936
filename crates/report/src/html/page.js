addEventListener("DOMContentLoaded", () => {
  const all = (selector) => [...document.querySelectorAll(selector)];
  const [search] = all("nav input"), [cause] = all("nav select"), nodes = all("details");

  const reveal = () => {
    const target = document.getElementById(location.hash.slice(1));
    for (let node = target; node; node = node.parentElement) node.open = true;
    target?.scrollIntoView();
  };
  addEventListener("hashchange", reveal);
  reveal();

  const load = (link) => link.replaceWith(Object.assign(document.createElement("iframe"), { src: link.href }));
  addEventListener("click", (event) => {
    const link = event.target.closest("a.more");
    if (link) { event.preventDefault(); load(link); }
    if (event.target.matches(".diff td:nth-child(odd)")) location.hash = event.target.parentElement.id;
  });
  if (!search) return;

  // A node stays if its path and its causes match, and so do the nodes around it.
  const filter = () => {
    const words = search.value.toLowerCase(), paths = new Map();
    for (const node of nodes) {
      paths.set(node, `${paths.get(node.parentElement) ?? ""}/${node.querySelector("span").textContent.toLowerCase()}`);
      const hasCause = !cause.value || node.dataset.kinds.split(" ").includes(cause.value);
      node.hidden = !(hasCause && paths.get(node).includes(words));
    }
    for (const node of nodes.toReversed()) if (!node.hidden) node.parentElement.hidden = false;
  };
  search.oninput = cause.onchange = filter;
  for (const kind of all(".causes i")) kind.onclick = () => { cause.value = kind.textContent; filter(); };

  document.getElementById("fold").onclick = () => {
    const leaves = nodes.filter((node) => !node.querySelector("details")), open = !leaves.some((node) => node.open);
    for (const node of open ? nodes : leaves) node.open = open;
  };
  document.getElementById("theme").onclick = () => {
    const style = document.documentElement.style;
    const isDark = style.colorScheme ? style.colorScheme == "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
    style.colorScheme = isDark ? "light" : "dark";
  };
  addEventListener("keydown", (event) => {
    if (event.key == "Escape") search.blur();
    if (event.target.matches("input, select") || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key == "/") { event.preventDefault(); search.focus(); }
    const step = { j: 1, k: -1 }[event.key];
    if (!step) return;
    const titles = all("summary").filter((title) => title.checkVisibility());
    titles[Math.max(0, titles.indexOf(document.activeElement) + step)]?.focus();
  });
  for (const control of all("nav, #theme")) control.hidden = false;
});

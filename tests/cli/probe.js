// Works the filters of the report in the frame, and replaces this page's body by what it saw.
window.addEventListener("load", () => {
  const page = document.querySelector("iframe").contentDocument;
  const all = (selector) => [...page.querySelectorAll(selector)];
  const visibleCauses = () =>
    all("article")
      .filter((cause) => cause.checkVisibility())
      .map((cause) => cause.classList[0]);
  const seen = {
    activeElements: all("script, img, link, iframe, [src], [href]").length,
    scrollsSideways: page.documentElement.scrollWidth > page.documentElement.clientWidth,
    nodes: all("svg g").map((node) => [...node.querySelectorAll("text")].map((text) => text.textContent).join(" ")),
    nodeColours: new Set(all("svg rect").map((box) => getComputedStyle(box).fill)).size,
    marked: page.querySelector("mark").textContent,
    text: page.body.textContent,
    causes: { start: visibleCauses() },
  };
  for (const box of all("input")) {
    box.click();
    seen.causes[box.id] = visibleCauses();
    box.click();
  }
  for (const option of all("option").slice(1)) {
    option.selected = true;
    seen.causes[option.value] = visibleCauses();
  }
  document.body.textContent = encodeURIComponent(JSON.stringify(seen));
});

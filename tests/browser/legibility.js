// The body of a script for Selenium. It returns a sentence for each line of text on the page that is under
// 10 px, cut off, outside its card or on top of another.
const faults = [];
const lines = [];
const slack = 1;
const walker = document.createTreeWalker(document.querySelector("main"), NodeFilter.SHOW_TEXT);
while (walker.nextNode()) {
  const node = walker.currentNode;
  const parent = node.parentElement;
  const text = node.data.trim();
  const range = document.createRange();
  range.selectNode(node);
  const boxes = [...range.getClientRects()].filter((box) => box.width > 0);
  if (!text || boxes.length === 0) continue;

  const size = parseFloat(getComputedStyle(parent).fontSize) * (parent.getScreenCTM?.().a ?? 1);
  if (size < 10) faults.push(`"${text}" is ${size} px`);
  const frames = [new DOMRect(0, -scrollY, arguments[0], Infinity)];
  for (let around = parent; around !== document.body; around = around.parentElement) {
    const bounds = around.matches("figure, section, td, th, button") || getComputedStyle(around).overflow !== "visible";
    if (bounds) frames.push(around.getBoundingClientRect());
  }
  for (const box of boxes) {
    const beyond = (frame) =>
      Math.max(frame.left - box.left, box.right - frame.right, frame.top - box.top, box.bottom - frame.bottom);
    if (frames.some((frame) => beyond(frame) > slack)) faults.push(`"${text}" leaves its frame`);
    lines.push({ node, text, box });
  }
}

lines.sort((a, b) => a.box.top - b.box.top);
lines.forEach((a, i) => {
  for (let j = i + 1; j < lines.length && lines[j].box.top < a.box.bottom - slack; j++) {
    const b = lines[j];
    const shared = Math.min(a.box.right, b.box.right) - Math.max(a.box.left, b.box.left);
    if (a.node !== b.node && shared > slack) faults.push(`"${a.text}" overlaps "${b.text}"`);
  }
});
for (const table of document.querySelectorAll("table")) {
  const card = table.closest("figure, section");
  const room = card.getBoundingClientRect().right - parseFloat(getComputedStyle(card).paddingRight);
  if (table.getBoundingClientRect().right > room + slack) faults.push(`a table runs off "${card.innerText.slice(0, 30)}"`);
}
if (document.documentElement.scrollWidth > arguments[0]) faults.push("the page scrolls sideways");
return lines.length > 0 ? faults : ["the page has no text"];

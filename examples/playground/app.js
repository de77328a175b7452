// The points, the controls, and the redraw that follows each change.
import { drawCanvas } from "./canvas.js";
import { drawOverlay } from "./overlay.js";
import { element, extent } from "./plane.js";
import { presets, sample } from "./presets.js";

const mostPoints = 5000;
const dragSpacing = 0.2;

/** @type {Separa | undefined} */
let separa;
/** @type {Point[]} */
let points = [];
/** @type {Point[][]} The points before each stroke, clear or preset. */
const earlier = [];

/**
 * @param {string} name
 * @param {string} filter
 */
const radio = (name, filter) => /** @type {HTMLInputElement} */ (document.querySelector(`[name=${name}]${filter}`));

/** @param {string} name */
const chosen = (name) => radio(name, ":checked").value;

/** @param {number | undefined} share */
const percent = (share) => (share === undefined ? "–" : `${(100 * share).toFixed(1)}%`);

/** @param {Scene} scene */
function showNumbers(scene) {
  const full = points.length >= mostPoints ? `The playground holds at most ${mostPoints} points.` : "";
  const texts = {
    status: scene.message || full,
    count: `${points.length} point${points.length === 1 ? "" : "s"}`,
    formula: scene.shapes.length > 2 ? "J(w) = wᵀBw / wᵀWw." : "J(w) = (wᵀ(m₂ − m₁))² / wᵀWw.",
    "lda-criterion": scene.lda?.criterion?.toPrecision(3) ?? "–",
    "pca-criterion": scene.pca?.criterion?.toPrecision(3) ?? "–",
    "lda-accuracy": percent(scene.lda?.accuracy),
    "pca-accuracy": percent(scene.pca?.accuracy),
    "model-name": `${chosen("model").toUpperCase()} regions`,
    "model-accuracy": percent(scene.regions?.accuracy),
  };
  for (const [id, text] of Object.entries(texts)) element(id).textContent = text;
  element("model-row").hidden = chosen("model") === "none";
  element("undo").toggleAttribute("disabled", earlier.length === 0);
  element("clear").toggleAttribute("disabled", points.length === 0);
}

function redraw() {
  if (!separa) return;
  const table = new Float64Array(3 * points.length);
  points.forEach(({ x, y, group }, i) => table.set([x, y, group], 3 * i));
  const scene = separa.analyze(table, chosen("model"));
  drawCanvas(points, scene.regions, { lda: scene.lda, pca: scene.pca }[chosen("projection")]);
  drawOverlay(scene);
  showNumbers(scene);
}

/**
 * One step that Undo takes back.
 * @param {Point[]} next
 * @param {string} [lesson]
 */
function setPoints(next, lesson = "") {
  earlier.push(points);
  points = next;
  element("lesson").textContent = lesson;
  redraw();
}

function undo() {
  points = earlier.pop() ?? points;
  element("lesson").textContent = "";
  redraw();
}

/**
 * The point under the pointer, if there is room for it.
 * @param {PointerEvent} event
 * @returns {Point | undefined}
 */
function pointAt(event) {
  const box = element("plot").getBoundingClientRect();
  const x = (extent * (event.clientX - box.left)) / box.width;
  const y = (extent * (box.bottom - event.clientY)) / box.height;
  const fits = Math.min(x, y) >= 0 && Math.max(x, y) <= extent && points.length < mostPoints;
  return fits ? { x, y, group: Number(chosen("group")) } : undefined;
}

element("plot").addEventListener("pointerdown", (event) => {
  const point = pointAt(event);
  if (event.button !== 0 || !event.isPrimary || !point) return;
  element("plot").setPointerCapture(event.pointerId);
  setPoints([...points, point]);
});

element("plot").addEventListener("pointermove", (event) => {
  if (!event.isPrimary || !element("plot").hasPointerCapture(event.pointerId)) return;
  const point = pointAt(event);
  const last = points.at(-1);
  if (!point || !last || Math.hypot(point.x - last.x, point.y - last.y) < dragSpacing) return;
  points.push(point);
  redraw();
});

/** @param {(typeof presets)[number]} preset */
function showPreset({ model, lesson, clouds }) {
  radio("model", `[value=${model}]`).checked = true;
  setPoints(sample(clouds), lesson);
}

for (const preset of presets) {
  const button = element("presets").appendChild(document.createElement("button"));
  button.textContent = preset.name;
  button.addEventListener("click", () => showPreset(preset));
}
element("undo").addEventListener("click", undo);
element("clear").addEventListener("click", () => setPoints([]));
addEventListener("keydown", (event) => {
  if ((event.ctrlKey || event.metaKey) && event.key === "z") undo();
});
addEventListener("change", redraw);
addEventListener("resize", redraw);

loadSepara().then(
  (module) => {
    separa = module;
    showPreset(presets[1]);
    window.playground = { redraw, setPoints };
  },
  (error) => (element("status").textContent = `This browser cannot run the WebAssembly module: ${error}`),
);

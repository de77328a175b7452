// The points, the controls, and the redraw that follows each change.
import { drawCanvas } from "./canvas.js";
import { drawOverlay } from "./overlay.js";
import { element, extent } from "./plane.js";
import { presets, sample } from "./presets.js";

const mostPoints = 5000;
const dragSpacing = 0.2;
/** @type {Record<string, [number, number] | undefined>} */
const arrows = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowDown: [0, -1], ArrowUp: [0, 1] };

/** @type {Separa | undefined} */
let separa;
/** @type {Point[]} */
let points = [];
/** @typedef {{points: Point[], lesson: string, model: string, robust: boolean}} Page */
/** @type {Page[]} The page before each stroke, clear or preset. */
const earlier = [];
const cursor = { x: extent / 2, y: extent / 2 };
const robustSwitch = /** @type {HTMLInputElement} */ (element("robust"));

/**
 * @param {string} name
 * @param {string} filter
 */
const radio = (name, filter) => /** @type {HTMLInputElement} */ (document.querySelector(`[name=${name}]${filter}`));

/** @param {string} name */
const chosen = (name) => radio(name, ":checked").value;

/**
 * It never rounds an error away.
 * @param {number | undefined} share
 */
const percent = (share) => (share === undefined ? "–" : `${(share < 1 ? Math.min(100 * share, 99.9) : 100).toFixed(1)}%`);

/** @param {number | undefined} value */
function threeDigits(value) {
  if (value === undefined) return "–";
  return value < 1e-4 ? "< 0.0001" : value.toLocaleString("en", { minimumSignificantDigits: 3, maximumSignificantDigits: 3 });
}

/** @param {Scene} scene */
function showNumbers(scene) {
  const full = points.length >= mostPoints ? `The playground holds at most ${mostPoints} points.` : "";
  const leftOut = scene.outliers.length > 0 ? `, ${scene.outliers.length} left out` : "";
  const texts = {
    status: scene.message || full,
    count: `${points.length} point${points.length === 1 ? "" : "s"}${leftOut}`,
    formula: scene.shapes.length > 2 ? "J(w) = wᵀBw / wᵀWw" : "J(w) = (wᵀ(m₂ − m₁))² / wᵀWw",
    "lda-criterion": threeDigits(scene.lda?.criterion),
    "pca-criterion": threeDigits(scene.pca?.criterion),
    "lda-accuracy": percent(scene.lda?.accuracy),
    "pca-accuracy": percent(scene.pca?.accuracy),
    "model-name": `${radio("model", ":checked").nextElementSibling?.textContent} regions`,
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
  const scene = separa.analyze(table, chosen("model"), robustSwitch.checked);
  drawCanvas(points, scene, { lda: scene.lda, pca: scene.pca }[chosen("projection")]);
  drawOverlay(scene);
  showNumbers(scene);
}

/** @returns {Page} */
const currentPage = () => ({
  points,
  lesson: element("lesson").textContent ?? "",
  model: chosen("model"),
  robust: robustSwitch.checked,
});

/** @param {Page} page */
function show(page) {
  points = page.points;
  element("lesson").textContent = page.lesson;
  radio("model", `[value=${page.model}]`).checked = true;
  robustSwitch.checked = page.robust;
  redraw();
}

/**
 * One step that Undo takes back.
 * @param {Partial<Page>} changes
 */
function step(changes) {
  earlier.push(currentPage());
  show({ ...currentPage(), lesson: "", ...changes });
}

/** @param {Point[]} next */
const setPoints = (next) => step({ points: next });

const undo = () => show(earlier.pop() ?? currentPage());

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

/**
 * @param {number} dx
 * @param {number} dy
 */
function moveCursor(dx, dy) {
  cursor.x = Math.min(Math.max(cursor.x + dx, 0), extent);
  cursor.y = Math.min(Math.max(cursor.y + dy, 0), extent);
  element("cursor").setAttribute("transform", `translate(${cursor.x} ${cursor.y})`);
}

element("plot").addEventListener("keydown", (event) => {
  const arrow = arrows[event.key];
  const adds = event.key === "Enter" || event.key === " ";
  if (event.altKey || event.ctrlKey || event.metaKey || !(arrow || adds)) return;
  event.preventDefault();
  const stride = event.shiftKey ? 1 : 0.25;
  if (arrow) moveCursor(stride * arrow[0], stride * arrow[1]);
  if (adds && points.length < mostPoints) setPoints([...points, { ...cursor, group: Number(chosen("group")) }]);
});
moveCursor(0, 0);

/** @param {(typeof presets)[number]} preset */
const showPreset = ({ model, robust = false, lesson, clouds }) => step({ points: sample(clouds), lesson, model, robust });

for (const preset of presets) {
  const button = element("presets").appendChild(document.createElement("button"));
  button.textContent = preset.name;
  button.addEventListener("click", () => {
    showPreset(preset);
    // The style sheet keeps these within one screen's height.
    for (const id of ["figures", "lesson", "plot"]) element(id).scrollIntoView({ block: "nearest" });
  });
}
element("undo").addEventListener("click", undo);
// A preset may have turned the outlier switch on, which would drop a cluster of the next drawing.
element("clear").addEventListener("click", () => step({ points: [], robust: false }));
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

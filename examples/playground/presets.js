/**
 * A Gaussian cloud: its group, size, center, standard deviations, and tilt in degrees.
 * @typedef {[group: number, count: number, x: number, y: number, along: number, across: number, tilt: number]} Cloud
 */

/**
 * Small clouds along a circle around the plane's center.
 * @param {number} group
 * @param {number} radius
 * @param {number} count
 * @returns {Cloud[]}
 */
const ring = (group, radius, count) =>
  Array.from({ length: count }, (_, i) => {
    const angle = (2 * Math.PI * i) / count;
    return [group, 1, 5 + radius * Math.cos(angle), 5 + radius * Math.sin(angle), 0.28, 0.28, 0];
  });

/** @type {{name: string, model: string, robust?: boolean, lesson: string, clouds: Cloud[]}[]} */
export const presets = [
  {
    name: "Well separated",
    model: "lda",
    lesson: "The gap between the classes is also the widest spread, so the two axes nearly agree.",
    clouds: [
      [0, 70, 3, 3.6, 0.8, 0.6, 20],
      [1, 70, 7, 6.4, 0.8, 0.6, 20],
    ],
  },
  {
    name: "PCA fails",
    model: "lda",
    lesson: "Most of the spread lies along the classes. PCA follows it and mixes them; LDA cuts across it.",
    clouds: [
      [0, 90, 4.5, 5.85, 1.7, 0.33, 30],
      [1, 90, 5.5, 4.15, 1.7, 0.33, 30],
    ],
  },
  {
    name: "Unequal covariances",
    model: "qda",
    lesson: "One class is tight and the other broad. LDA must draw a line; QDA can close a curve.",
    clouds: [
      [0, 130, 4.7, 4.8, 1.8, 1.5, 30],
      [1, 80, 5.9, 5.5, 0.5, 0.3, -40],
    ],
  },
  {
    name: "Two phenotypes",
    model: "mda",
    lesson: "Class B is two groups, and its mean describes neither. No line separates it; MDA finds both groups.",
    clouds: [
      [0, 100, 5, 5, 0.65, 0.65, 0],
      [1, 50, 2.6, 7.4, 0.65, 0.65, 0],
      [1, 50, 7.4, 2.6, 0.65, 0.65, 0],
    ],
  },
  {
    name: "Two rings",
    model: "kernel",
    lesson: "The rings have one mean, so no line parts them. The kernel discriminant bends its border around.",
    clouds: [...ring(0, 1.8, 90), ...ring(1, 3.6, 150)],
  },
  {
    name: "A few wild points",
    model: "lda",
    robust: true,
    lesson: "Unless they are left out, five wild points of class A turn LDA's border through both classes.",
    clouds: [
      [0, 50, 2.9, 6.1, 1.0, 0.18, 60],
      [1, 50, 3.9, 5.9, 1.0, 0.18, 60],
      [0, 5, 8.5, 1.8, 0.45, 0.45, 0],
    ],
  },
];

/**
 * Draws the clouds' points inside the plane, the same ones every time.
 * @param {Cloud[]} clouds
 * @returns {Point[]}
 */
export function sample(clouds) {
  let state = 20240229;
  const uniform = () => (state = (state * 48271) % 2147483647) / 2147483647;
  const normal = () => Math.sqrt(-2 * Math.log(uniform())) * Math.cos(2 * Math.PI * uniform());
  const points = clouds.flatMap(([group, count, x, y, along, across, tilt]) => {
    const [cos, sin] = [Math.cos((tilt * Math.PI) / 180), Math.sin((tilt * Math.PI) / 180)];
    return Array.from({ length: count }, () => {
      const [u, v] = [along * normal(), across * normal()];
      return { x: x + cos * u - sin * v, y: y + sin * u + cos * v, group };
    });
  });
  return points.filter(({ x, y }) => Math.min(x, y) > 0 && Math.max(x, y) < 10);
}

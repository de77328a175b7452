// What scene.cpp hands to the page. The plane is 10 by 10, with y upward.

interface Point {
  x: number;
  y: number;
  group: number;
}

interface Axis {
  /** The mean of all points, and a unit direction. */
  x: number;
  y: number;
  dx: number;
  dy: number;
  /** Each point's signed distance along the axis, but for the outliers. */
  scores: Float64Array;
  /** Absent where the classes have no spread along the axis, which makes it infinite. */
  criterion?: number;
  accuracy?: number;
}

interface ClassShape extends Point {
  /** The 95% ellipse: its half axes, and the major one's angle in radians. */
  major: number;
  minor: number;
  angle: number;
  /** Whether its points lie on more than one spot. */
  hasSpread: boolean;
}

interface Regions {
  /** The groups that have points. */
  groups: Int32Array;
  /** The grid has side x side nodes, from corner to corner, by rows from y = 0. */
  side: number;
  /** For each node, one value a group. */
  logPosteriors: Float64Array;
  accuracy: number;
}

/** The arrays are views into the module's memory, valid until its next call. */
interface Scene {
  /** What is missing for the parts that are absent. */
  message: string;
  /** The positions of the points that were left out. All the rest describes the other points. */
  outliers: Int32Array;
  shapes: ClassShape[];
  pca?: Axis;
  lda?: Axis;
  regions?: Regions;
}

interface Separa {
  /** `points` is x, y and group for each point in turn; `model` is "none", "lda", "qda", "mda" or "kernel". */
  analyze(points: Float64Array, model: string, leavesOutliersOut: boolean): Scene;
}

declare function loadSepara(): Promise<Separa>;

interface Window {
  /** For the tests and the benchmark. */
  playground: { redraw(): void; setPoints(points: Point[]): void };
}

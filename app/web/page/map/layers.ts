import { blankCanvas } from "../dom";
import { BLUE_RED, MAGMA, type Ramp, VIRIDIS } from "./palette";
import type { Grid, Layers, PackedLayer, Point } from "../types";

/** A further layer goes by its own name, after a prefix that keeps it from the others. */
export type LayerName = "mean" | "sd" | "truth" | "error" | `extra:${string}`;

const LAYER_TITLES: Partial<Record<LayerName, string>> = {
  mean: "Estimated mean",
  sd: "Uncertainty (1 SD)",
  truth: "Simulated truth",
  error: "Error (estimate − truth)",
};

export const titleOf = (name: LayerName) => LAYER_TITLES[name] ?? name.slice("extra:".length);

export interface Scale {
  ramp: Ramp;
  low: number;
  high: number;
  /** Some values lie beyond its ends. */
  openEnded?: boolean;
}

export const isInUnitsOfReadings = (name: LayerName) => name === "mean" || name === "truth";

export const shareOf = ({ low, high }: Scale, value: number) =>
  high > low ? (value - low) / (high - low) : 0.5;

const NO_VALUE = 0xffff;

function unpack(packed: PackedLayer, grid: Grid): Float64Array {
  const bytes = atob(packed.steps);
  const values = new Float64Array(grid.columns * grid.rows).fill(NaN);
  const perStep = (packed.high - packed.low) / (NO_VALUE - 1);
  for (let run = 0, at = 0; run < grid.runs.length; run += 2) {
    for (let cell = grid.runs[run]; cell < grid.runs[run + 1]; cell++, at += 2) {
      const step = bytes.charCodeAt(at) | (bytes.charCodeAt(at + 1) << 8);
      if (step !== NO_VALUE) values[cell] = packed.low + step * perStep;
    }
  }
  return values;
}

/** Gives each dry cell beside the water its neighbours' mean, so colour reaches the shoreline. */
function spreadAshore(values: Float64Array, columns: number): Float64Array {
  return values.map((value, cell) => {
    if (!Number.isNaN(value)) return value;
    const column = cell % columns;
    let [sum, wet] = [0, 0];
    for (const step of [-columns, columns, column > 0 ? -1 : 0, column < columns - 1 ? 1 : 0]) {
      if (!Number.isFinite(values[cell + step])) continue;
      sum += values[cell + step];
      wet++;
    }
    return sum / wet;
  });
}

/** The whole range of the values or, if their tails are long, that of the middle 98%. */
function bulkOf(values?: Float64Array): Omit<Scale, "ramp"> {
  const sorted = values?.filter(Number.isFinite).sort();
  if (!sorted?.length) return { low: Infinity, high: -Infinity };
  const at = (share: number) => sorted[Math.round(share * (sorted.length - 1))];
  const openEnded = at(1) - at(0) > 1.3 * (at(0.99) - at(0.01)) && at(0.99) > at(0.01);
  return openEnded ? { low: at(0.01), high: at(0.99), openEnded } : { low: at(0), high: at(1) };
}

/** One parameter's maps at one moment. */
export class Surfaces {
  /** A value for each cell of the grid, row by row from the north-west. NaN where there is none. */
  readonly values: Partial<Record<LayerName, Float64Array>> = {};

  constructor(
    readonly grid: Grid,
    readonly layers: Layers,
  ) {
    for (const name of ["mean", "sd", "truth"] as const) {
      const packed = layers[name];
      if (packed) this.values[name] = unpack(packed, grid);
    }
    for (const { name, layer } of layers.extra ?? []) {
      if (layer) this.values[`extra:${name}`] = unpack(layer, grid);
    }
    const { mean, truth } = this.values;
    if (mean && truth) this.values.error = mean.map((value, cell) => value - truth[cell]);
  }

  has(name: LayerName): boolean {
    return name in this.values;
  }

  at(name: LayerName, { x, y }: Point): number {
    const { west, north, cell_m, columns } = this.grid;
    const column = Math.floor((x - west) / cell_m);
    if (column < 0 || column >= columns) return NaN;
    return this.values[name]?.[Math.floor((north - y) / cell_m) * columns + column] ?? NaN;
  }

  /** Mean and truth share a scale. A few extreme cells of the truth must not wash out the rest. */
  scale(name: LayerName): Scale {
    if (name === "sd") return { ramp: MAGMA, low: 0, high: this.layers.sd?.high ?? 1 };
    if (name === "error") {
      const { low, high, openEnded } = bulkOf(this.values.error);
      const reach = Math.max(-low, high);
      return { ramp: BLUE_RED, low: -reach, high: reach, openEnded };
    }
    if (!isInUnitsOfReadings(name)) return { ramp: MAGMA, ...bulkOf(this.values[name]) };
    const { mean } = this.layers;
    const { low, high, openEnded } = bulkOf(this.values.truth);
    return {
      ramp: VIRIDIS,
      low: Math.min(low, mean?.low ?? Infinity),
      high: Math.max(high, mean?.high ?? -Infinity),
      openEnded,
    };
  }

  /** One pixel a cell. */
  picture(name: LayerName, scale: Scale, toShore: boolean): HTMLCanvasElement {
    const { columns, rows } = this.grid;
    let values = this.values[name] ?? new Float64Array();
    if (toShore) values = spreadAshore(spreadAshore(values, columns), columns);
    const pen = blankCanvas(columns, rows);
    const image = pen.createImageData(columns, rows);
    const pixels = new Uint32Array(image.data.buffer);
    values.forEach((value, cell) => {
      if (!Number.isNaN(value)) pixels[cell] = scale.ramp.pixel(shareOf(scale, value));
    });
    pen.putImageData(image, 0, 0);
    return pen.canvas;
  }
}

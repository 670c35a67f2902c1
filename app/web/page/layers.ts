import { blankCanvas } from "./dom";
import { BLUE_RED, MAGMA, type Ramp, VIRIDIS } from "./palette";
import type { Grid, Layers, PackedLayer, Point } from "./types";

export type LayerName = "mean" | "sd" | "truth" | "error";

export const LAYER_TITLES: Record<LayerName, string> = {
  mean: "Estimated mean",
  sd: "Uncertainty (1 standard deviation)",
  truth: "Simulated truth",
  error: "Error (estimate − truth)",
};

export interface Scale {
  ramp: Ramp;
  low: number;
  high: number;
}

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

/** One parameter's maps at one moment. */
export class Surfaces {
  private readonly values: Partial<Record<LayerName, Float64Array>> = {};

  constructor(
    readonly grid: Grid,
    readonly layers: Layers,
  ) {
    for (const name of ["mean", "sd", "truth"] as const) {
      const packed = layers[name];
      if (packed) this.values[name] = unpack(packed, grid);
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

  /** Mean and truth share the scale of the `latest` maps, so colours compare across a replay. */
  scale(name: LayerName, latest: Layers): Scale {
    if (name === "sd") return { ramp: MAGMA, low: 0, high: this.layers.sd?.high ?? 1 };
    if (name === "error") {
      const errors = this.values.error ?? new Float64Array();
      const high = errors.reduce((most, error) => Math.max(most, Math.abs(error) || 0), 0);
      return { ramp: BLUE_RED, low: -high, high };
    }
    const shown = [latest.mean, latest.truth].flatMap((layer) => layer ?? []);
    return {
      ramp: VIRIDIS,
      low: Math.min(...shown.map((layer) => layer.low)),
      high: Math.max(...shown.map((layer) => layer.high)),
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

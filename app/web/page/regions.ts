// The Voronoi partition by way of water, for display. It is worked out here, on a grid, so that it
// follows the time slider exactly and costs the coordinator nothing.
import { blankCanvas } from "./dom";
import { clamp } from "./numbers";
import type { Lake } from "./shapes";
import type { Point } from "./types";

const NOBODY = -1;

/** The cells that a boat may enter, counted from the south-west, with a dry border round them. */
export class Waterway {
  readonly columns: number;
  readonly open: Uint8Array;
  readonly cell_m: number;
  readonly corner: Point;

  constructor(lake: Lake, cells: number) {
    const [west, south, east, north] = lake.setting.bounds;
    const cell_m = (this.cell_m = Math.sqrt(((east - west) * (north - south)) / cells));
    const corner = (this.corner = { x: west - 2 * cell_m, y: south - 2 * cell_m });
    this.columns = Math.ceil((east - west) / cell_m) + 4;
    const rows = Math.ceil((north - south) / cell_m) + 4;
    const pen = blankCanvas(this.columns, rows);
    pen.scale(1 / cell_m, 1 / cell_m);
    pen.translate(-corner.x, -corner.y);
    pen.fill(lake.water, "evenodd");
    pen.globalCompositeOperation = "destination-out";
    pen.fill(lake.keepOut, "evenodd");
    const pixels = pen.getImageData(0, 0, this.columns, rows).data;
    this.open = Uint8Array.from({ length: pixels.length / 4 }, (_, i) => +(pixels[4 * i + 3] > 8));
  }
}

/** Where a straight stretch of a shortest way begins: a boat, or a turn round land. In cells. */
interface Anchor extends Point {
  owner: number;
  way: number;
}

/**
 * Dijkstra's search with buckets (Dial, 1969), in which a cell measures straight to its
 * neighbour's anchor unless land intervenes, so that borders in open water are true bisectors.
 */
function nearestOwners({ columns, open, cell_m, corner }: Waterway, seeds: Point[]): Int32Array {
  const ways = new Float64Array(open.length).fill(Infinity);
  const anchors = new Array<Anchor | undefined>(open.length).fill(undefined);
  const buckets: (number[] | undefined)[] = [];
  let bucket = 0;
  const offer = (cell: number, anchor: Anchor) => {
    const [dx, dy] = [(cell % columns) - anchor.x, Math.floor(cell / columns) - anchor.y];
    const way = anchor.way + Math.sqrt(dx * dx + dy * dy);
    if (!(way < ways[cell] - 1e-6)) return;
    ways[cell] = way;
    anchors[cell] = anchor;
    (buckets[Math.max(Math.floor(way), bucket)] ??= []).push(cell);
  };
  const sees = (cell: number, anchor: Anchor) => {
    const [dx, dy] = [anchor.x - (cell % columns), anchor.y - Math.floor(cell / columns)];
    const steps = Math.max(Math.abs(dx), Math.abs(dy));
    if (steps < 2) return true;
    const towards = cell + Math.round(dx / steps) + columns * Math.round(dy / steps);
    return anchors[towards] !== undefined && anchors[towards].way <= anchor.way;
  };

  seeds.forEach((seed, owner) => {
    const [x, y] = [(seed.x - corner.x) / cell_m - 0.5, (seed.y - corner.y) / cell_m - 0.5];
    const cell = Math.round(y) * columns + clamp(Math.round(x), 0, columns - 1);
    if (open[cell]) offer(cell, { x, y, owner, way: 0 });
  });
  const neighbours = [-1, 1, -columns, columns];
  for (; bucket < buckets.length; bucket++) {
    for (const cell of buckets[bucket] ?? []) {
      const anchor = anchors[cell] as Anchor;
      for (const step of neighbours) {
        const next = cell + step;
        if (!open[next] || anchors[next] === anchor) continue;
        const [x, y] = [cell % columns, Math.floor(cell / columns)];
        offer(next, sees(next, anchor) ? anchor : { x, y, owner: anchor.owner, way: ways[cell] });
      }
    }
  }
  const owners = new Int32Array(open.length);
  anchors.forEach((anchor, cell) => (owners[cell] = anchor?.owner ?? NOBODY));
  return owners;
}

/** The cell edges between owners, with their steps smoothed as in Gibson's surface nets (1998). */
export function regionBorders(waterway: Waterway, seeds: Point[]): Path2D {
  const { columns, cell_m, corner } = waterway;
  const owners = nearestOwners(waterway, seeds);
  const joints = new Map<number, Point & { links: Point[] }>();
  const joint = (at: number) => {
    const [column, row] = [at % columns, Math.floor(at / columns)];
    const fresh = { x: corner.x + column * cell_m, y: corner.y + row * cell_m, links: [] };
    return joints.get(at) ?? (joints.set(at, fresh), fresh);
  };
  const edges: [Point, Point][] = [];
  const divide = (cell: number, step: number, along: number) => {
    const [here, there] = [owners[cell], owners[cell + step]];
    if (here === there || there === NOBODY) return;
    const [from, to] = [joint(cell + step), joint(cell + step + along)];
    (from.links as Point[]).push(to);
    (to.links as Point[]).push(from);
    edges.push([from, to]);
  };
  owners.forEach((owner, cell) => {
    if (owner === NOBODY) return;
    divide(cell, 1, columns);
    divide(cell, columns, 1);
  });

  for (let round = 0; round < 8; round++) {
    for (const point of joints.values()) {
      if (point.links.length !== 2) continue;
      point.x = (2 * point.x + point.links[0].x + point.links[1].x) / 4;
      point.y = (2 * point.y + point.links[0].y + point.links[1].y) / 4;
    }
  }
  const path = new Path2D();
  for (const [from, to] of edges) {
    path.moveTo(from.x, from.y);
    path.lineTo(to.x, to.y);
  }
  return path;
}

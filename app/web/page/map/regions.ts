// The borders of regions, each of which is the water nearest to some places, going round land.
import { blankCanvas } from "../dom";
import { clamp } from "../numbers";
import type { Lake } from "./shapes";
import type { FlatPath, Point } from "../types";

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

/** Where a straight stretch of a shortest way begins: a place, or a turn round land. In cells. */
interface Anchor extends Point {
  owner: number;
  way: number;
}

function wayTo(cell: number, anchor: Anchor, columns: number): number {
  const dx = (cell % columns) - anchor.x;
  const dy = Math.floor(cell / columns) - anchor.y;
  return anchor.way + Math.sqrt(dx * dx + dy * dy);
}

/**
 * Dijkstra's search with buckets (Dial, 1969), in which a cell measures straight to its
 * neighbour's anchor unless land intervenes, so that borders in open water are true bisectors.
 */
function nearestAnchors({ columns, open, cell_m, corner }: Waterway, regions: FlatPath[]) {
  const ways = new Float64Array(open.length).fill(Infinity);
  const anchors = new Array<Anchor | undefined>(open.length).fill(undefined);
  const buckets: (number[] | undefined)[] = [];
  let bucket = 0;
  const offer = (cell: number, anchor: Anchor) => {
    const way = wayTo(cell, anchor, columns);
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

  regions.forEach((places, owner) => {
    for (let i = 0; i < places.length; i += 2) {
      const x = (places[i] - corner.x) / cell_m - 0.5;
      const y = (places[i + 1] - corner.y) / cell_m - 0.5;
      const cell = Math.round(y) * columns + clamp(Math.round(x), 0, columns - 1);
      if (open[cell]) offer(cell, { x, y, owner, way: 0 });
    }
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
  return anchors;
}

/** Marching squares over the cells' centres, crossing where two boats' ways are equally long. */
export function regionBorders(waterway: Waterway, regions: FlatPath[]): FlatPath[] {
  const { columns, cell_m, corner } = waterway;
  const anchors = nearestAnchors(waterway, regions);
  const crossing = (from: number, across: number, up: number): FlatPath | undefined => {
    const to = from + across + up * columns;
    const [near, far] = [anchors[from], anchors[to]];
    if (!near || !far || near.owner === far.owner) return undefined;
    const lead = (cell: number) => wayTo(cell, far, columns) - wayTo(cell, near, columns);
    const share = clamp(lead(from) / (lead(from) - lead(to) || 1), 0, 1);
    return [
      corner.x + ((from % columns) + 0.5 + share * across) * cell_m,
      corner.y + (Math.floor(from / columns) + 0.5 + share * up) * cell_m,
    ];
  };
  const legs: FlatPath[] = [];
  for (let cell = 0; cell + columns + 1 < anchors.length; cell++) {
    const here = anchors[cell];
    const above = cell + columns;
    if (here === anchors[cell + 1] && here === anchors[above] && here === anchors[above + 1])
      continue;
    const sides = [
      crossing(cell, 1, 0),
      crossing(cell, 0, 1),
      crossing(above, 1, 0),
      crossing(cell + 1, 0, 1),
    ];
    const [first, ...others] = sides.filter((side) => side !== undefined);
    for (const other of others) legs.push([...first, ...other]);
  }
  return legs;
}

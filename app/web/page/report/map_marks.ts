import { makeSvg } from "../dom";
import { CROWD, isOut } from "../map/draw_fleet";
import type { MapSnapshot } from "../map/map_panel";
import { clamp } from "../numbers";
import { ALARM, INK } from "../map/palette";
import type { Boat, FlatPath, Point } from "../types";
import type { MapFrame } from "./map_frame";
import { group } from "./svg";

const MAX_NAMED_BOATS = 12;
const MAX_SAMPLES = 20_000;
/** The rims of more would run together. */
const MAX_RIMMED_SAMPLES = 1500;
const PLAIN = "#4a5861";

/** A line of the key. `symbol` draws round the place that it is given. */
export interface KeyEntry {
  label: string;
  symbol: (at: Point) => Element;
}

const byName = new Intl.Collator("en", { numeric: true });
export const inOrderOfName = (boats: Boat[]) =>
  [...boats].sort((a, b) => byName.compare(a.name, b.name));

const move = ({ x, y }: Point) => `M${x.toFixed(1)} ${y.toFixed(1)}`;

const cased = (d: string, stroke: string, width: number) =>
  group({ fill: "none" }, [
    makeSvg("path", { d, stroke: INK, "stroke-opacity": 0.55, "stroke-width": width + 1.4 }),
    makeSvg("path", { d, stroke, "stroke-width": width }),
  ]);

const dot = ({ x, y }: Point, r: number, fill: string) =>
  makeSvg("circle", { cx: x.toFixed(1), cy: y.toFixed(1), r: r.toFixed(1), fill });

const cross = (at: Point) => cased(`${move(at)}m-4 -4l8 8m0 -8l-8 8`, "#ff6b5e", 2);

const diamond = (at: Point, fill: string) =>
  makeSvg("path", { d: `${move(at)}m0 -6l6 6l-6 6l-6 -6z`, fill, stroke: INK });

function hull({ x, y }: Point, heading_rad: number, fill: string, size: number): Element {
  const transform = `translate(${x} ${y}) rotate(${(-heading_rad * 180) / Math.PI}) scale(${size})`;
  return makeSvg("path", { d: "M10 0L-7 6V-6z", fill, stroke: INK, transform });
}

/** All that is drawn over the field, as shapes, and the key to it. */
export class MapMarks {
  readonly shapes: Element[] = [];
  readonly key: KeyEntry[] = [];

  constructor(
    private readonly frame: MapFrame,
    private readonly shown: MapSnapshot,
  ) {
    if (shown.tracks) this.addTracks();
    this.addSamples();
    this.addOverlays();
    this.addBoats();
  }

  private line(points: Point[]): string {
    return points
      .map((point, i) => move(this.frame.place(point)).replace("M", i ? "L" : "M"))
      .join("");
  }

  private flatLine(flat: FlatPath): string {
    const corner = (_: unknown, i: number) => ({ x: flat[2 * i], y: flat[2 * i + 1] });
    return this.line(Array.from({ length: flat.length / 2 }, corner));
  }

  private addTracks(): void {
    const { boats, scene } = this.shown;
    for (const boat of boats) {
      const own = scene.history.ofBoat(boat.name);
      const d = this.line([...own.fixes.slice(0, own.fixesBy(scene.time_s)), boat]);
      const faint = { d, fill: "none", stroke: INK, "stroke-opacity": 0.25, "stroke-width": 0.6 };
      this.shapes.push(boats.length > CROWD ? makeSvg("path", faint) : cased(d, own.colour, 1.1));
    }
  }

  private addSamples(): void {
    const inSight = this.shown.samples.filter((sample) => this.frame.shows(sample));
    const stride = Math.ceil(inSight.length / MAX_SAMPLES);
    const radius = clamp(40 / Math.sqrt(inSight.length), 1.6, 4);
    const [rims, dots]: Element[][] = [[], []];
    inSight.forEach((sample, i) => {
      const at = this.frame.place(sample);
      if (!sample.colour) return void dots.push(cross(at));
      if (i % stride) return;
      (inSight.length > MAX_RIMMED_SAMPLES ? rims : dots).push(dot(at, radius * 1.33, "#fff"));
      dots.push(dot(at, radius, sample.colour));
    });
    this.shapes.push(group({}, rims), group({ class: "samples" }, dots));
    if (inSight.length) this.key.push({ label: "Samples", symbol: (at) => dot(at, 4, PLAIN) });
    if (inSight.some(({ colour }) => !colour))
      this.key.push({ label: "Flagged reading", symbol: cross });
  }

  private addOverlays(): void {
    for (const { name, lines, points, colour } of this.shown.overlays) {
      const stroke = (d: string) => cased(d, colour, 2.2);
      const marks = points.map((point) => diamond(this.frame.place(point), colour));
      this.shapes.push(stroke(lines.map((line) => this.flatLine(line)).join("")), group({}, marks));
      if (lines.length)
        this.key.push({ label: name, symbol: (at) => stroke(`${move(at)}m-9 0h18`) });
      else if (points.length) this.key.push({ label: name, symbol: (at) => diamond(at, colour) });
    }
  }

  private addBoats(): void {
    const { boats, scene } = this.shown;
    const crowded = boats.length > CROWD;
    for (const boat of inOrderOfName(boats)) {
      const own = crowded ? "#fff" : scene.history.ofBoat(boat.name).colour;
      const fill = isOut(boat) ? ALARM : own;
      this.shapes.push(hull(this.frame.place(boat), boat.heading_rad, fill, crowded ? 0.4 : 0.9));
      const label = isOut(boat) ? `${boat.name} (${boat.state})` : boat.name;
      if (boats.length <= MAX_NAMED_BOATS)
        this.key.push({ label, symbol: (at) => hull(at, 0, own, 0.8) });
    }
  }
}

import { drawLabel, labelWidth, strokeCased } from "./draw_lake";
import type { History, Sample } from "../history";
import { drawDots } from "./dots";
import type { Sheet } from "./map_view";
import { clamp } from "../numbers";
import { ALARM, INK } from "./palette";
import type { Boat, FlatPath, Point } from "../types";

/** Past this many boats in sight, names and colours would hide the map. */
export const CROWD = 40;
/** Past this many, a boat is a dot, and tracks, routes and regions would be a blur. */
export const SWARM = 1500;
const NAMED_BOATS = 12;
const MAX_TRACK_LEGS = 6000;
const MAX_SAMPLE_MARKS = 20000;
const MAX_ROUND_MARKS = 1500;
const MAP_BUTTONS_PX = 46;
const LOW_BATTERY = 0.15;
const LONGEST_CAUSE = 28;
const FADED = "#8b959c";

const HULL = new Path2D("M10 0Q4 6 -7 5.2L-7 -5.2Q4 -6 10 0z");

export interface FleetScene {
  time_s: number;
  boats: Boat[];
  history: History;
  selected?: string;
}

export const batteryShare = (boat: Boat, history: History) =>
  clamp(boat.range_left_m / history.ofBoat(boat.name).fullRange_m, 0, 1);

export const isOut = (boat: Boat) => boat.state === "lost" || boat.state === "dropped";

function lineThrough({ place }: Sheet, points: Point[]): Path2D {
  const path = new Path2D();
  for (const { x, y } of points.map(place)) path.lineTo(x, y);
  return path;
}

function strokeFor(sheet: Sheet, scene: FleetScene, boat: Boat, points: Point[]): void {
  const { pen } = sheet;
  const path = lineThrough(sheet, points);
  const selected = boat.name === scene.selected;
  if (selected || scene.boats.length <= CROWD) {
    return strokeCased(sheet, path, scene.history.ofBoat(boat.name).colour, selected ? 3 : 1.6);
  }
  pen.strokeStyle = "rgba(10, 18, 26, 0.35)";
  pen.lineWidth = 0.7;
  pen.stroke(path);
}

/** In a crowd each boat shows only the end of its track, unless it is selected. */
export function drawTracks(sheet: Sheet, scene: FleetScene): void {
  const tail = scene.boats.length > CROWD ? Math.ceil(MAX_TRACK_LEGS / scene.boats.length) : 1e9;
  for (const boat of scene.boats) {
    const track = scene.history.ofBoat(boat.name);
    const end = track.fixesBy(scene.time_s);
    const start = boat.name === scene.selected ? 0 : Math.max(end - tail, 0);
    strokeFor(sheet, scene, boat, [...track.fixes.slice(start, end), boat]);
  }
}

/** A route as given starts where the boat was; this is the part that lies ahead of it. */
function stillAhead(route: FlatPath, boat: Boat): Point[] {
  const points: Point[] = [];
  for (let i = 0; i < route.length; i += 2) points.push({ x: route[i], y: route[i + 1] });
  const gap = (a: Point, b: Point) => Math.hypot(a.x - b.x, a.y - b.y);
  let [next, least] = [0, Infinity];
  for (let i = 1; i < points.length; i++) {
    const leg = gap(points[i - 1], points[i]);
    const detour = gap(points[i - 1], boat) + gap(boat, points[i]) - leg;
    if (detour < least && detour < 0.1 * leg + 5) [next, least] = [i, detour];
  }
  return points.slice(next);
}

export function drawRoutes(sheet: Sheet, scene: FleetScene): void {
  for (const boat of scene.boats) {
    if (isOut(boat) || !boat.route.length) continue;
    sheet.pen.setLineDash([5, 5]);
    const replayed = boat.silent_s === undefined;
    const ahead = stillAhead(replayed ? [boat.x, boat.y, ...boat.route] : boat.route, boat);
    strokeFor(sheet, scene, boat, [boat, ...ahead]);
  }
  sheet.pen.setLineDash([]);
}

/** `colourOf` gives nothing for a flagged reading, which is drawn as a cross. */
export function drawSamples(
  sheet: Sheet,
  samples: Sample[],
  colourOf: (sample: Sample) => string | undefined,
): void {
  const { pen } = sheet;
  const radius = clamp(45 / Math.sqrt(samples.length), 2, 4.5);
  const stride = Math.ceil(samples.length / MAX_SAMPLE_MARKS);
  const crosses = new Path2D();
  const good: (Point & { colour: string })[] = [];
  for (let i = 0; i < samples.length; i += stride) {
    const colour = colourOf(samples[i]);
    if (colour) {
      good.push({ x: samples[i].x, y: samples[i].y, colour });
    } else {
      const { x, y } = sheet.place(samples[i]);
      crosses.addPath(new Path2D(`M${x - 4} ${y - 4}l8 8m0 -8l-8 8`));
    }
  }
  if (good.length > MAX_ROUND_MARKS) {
    drawDots(sheet, good, ({ colour }) => colour, "rgba(255, 255, 255, 0.6)");
  } else {
    for (const sample of good) {
      const { x, y } = sheet.place(sample);
      const dot = new Path2D();
      dot.arc(x, y, radius, 0, 2 * Math.PI);
      strokeCased(sheet, dot, "#fff", radius > 3 ? 2 : 1);
      pen.fillStyle = sample.colour;
      pen.fill(dot);
    }
  }
  strokeCased(sheet, crosses, "#ff6b5e", 2);
}

/** The ring round a boat: its battery or, dashed, a link that is silent or, in red, lost. */
function drawRing(sheet: Sheet, boat: Boat, history: History): void {
  const lost = boat.state === "lost";
  const silent = lost || boat.silence !== undefined;
  const share = silent ? 1 : batteryShare(boat, history);
  const ring = new Path2D();
  ring.arc(0, 0, 14, -Math.PI / 2, -Math.PI / 2 + 2 * Math.PI * share);
  sheet.pen.setLineDash(silent ? [4, 4] : []);
  strokeCased(sheet, ring, lost || share < LOW_BATTERY ? "#ff6b5e" : "#fff", 2.2);
  sheet.pen.setLineDash([]);
}

function labelOf(boat: Boat): string {
  const [cause] = (isOut(boat) ? boat.state : (boat.silence?.state ?? boat.concern ?? "")).split(
    ":",
  );
  const brief = cause.length > LONGEST_CAUSE ? `${cause.slice(0, LONGEST_CAUSE - 1)}…` : cause;
  return brief ? `${boat.name} · ${brief}` : boat.name;
}

/** On whichever side of the boat is clear of the `taken` places, which it adds to. */
function drawName(sheet: Sheet, boat: Boat, taken: Point[]): void {
  const at = sheet.place(boat);
  const text = labelOf(boat);
  const width = labelWidth(sheet, text);
  const isClear = (from: number) =>
    from > 0 &&
    from + width < sheet.width_px - MAP_BUTTONS_PX &&
    !taken.some(({ x, y }) => Math.abs(y - at.y) < 18 && x > from - 10 && x < from + width + 10);
  const left = [at.x + 19, at.x - 19 - width].find(isClear);
  if (left === undefined) return;
  taken.push(...[0, 0.5, 1].map((share) => ({ x: left + share * width, y: at.y })));
  drawLabel(sheet, text, { x: left, y: at.y }, boat.concern ? ALARM : "rgba(20, 33, 43, 0.82)");
}

const fillOf = (boat: Boat, own: string) =>
  boat.concern ? ALARM : boat.silence || boat.state === "dropped" ? FADED : own;

function drawHull(sheet: Sheet, boat: Boat, history: History, detailed: boolean): void {
  const { pen } = sheet;
  const { x, y } = sheet.place(boat);
  pen.save();
  pen.translate(x, y);
  if (detailed && boat.state !== "dropped") drawRing(sheet, boat, history);
  pen.rotate(-boat.heading_rad);
  if (!detailed) pen.scale(0.38, 0.38);
  pen.fillStyle = fillOf(boat, detailed ? history.ofBoat(boat.name).colour : "#fff");
  pen.strokeStyle = INK;
  pen.lineWidth = detailed ? 1.4 : 2;
  pen.fill(HULL);
  pen.stroke(HULL);
  pen.restore();
}

/** The selected boat and those in trouble keep their size in a crowd, and lie on top. */
export function drawBoats(sheet: Sheet, { boats, history, selected }: FleetScene): void {
  const troubled = boats.filter((boat) => boat.concern);
  const chosen = boats.filter((boat) => boat.name === selected);
  const upTo = (most: number) =>
    new Set([
      ...chosen,
      ...(troubled.length > most ? [] : troubled),
      ...(boats.length > most ? [] : boats),
    ]);
  const detailed = upTo(CROWD);
  const small = boats.filter((boat) => !detailed.has(boat));
  if (small.length > SWARM) drawDots(sheet, small, (boat) => fillOf(boat, "#fff"), INK);
  else for (const boat of small) drawHull(sheet, boat, history, false);
  for (const boat of [...detailed].reverse()) drawHull(sheet, boat, history, true);
  const named = [...upTo(NAMED_BOATS)];
  const taken = named.map(sheet.place);
  for (const boat of named) drawName(sheet, boat, taken);
}

// What an operator has marked on the map, and the radio's reach.
import { drawKeepOut, drawLabel, strokeCased } from "./draw_lake";
import type { Sheet } from "./map_view";
import { ALARM, INK } from "./palette";
import { pathOf } from "./shapes";
import type { Point, Radio, Zone } from "../types";

const PRIORITY = "#ff9de2";
const RADIO = "#7fdbff";

export function drawZones(sheet: Sheet, zones: Zone[]): void {
  for (const { name, ring, weight } of zones) {
    const outline = pathOf([ring], true);
    if (weight === undefined) drawKeepOut(sheet, outline);
    else strokeCased(sheet, sheet.project(outline), PRIORITY, 2.5);
    let top = 0;
    for (let i = 2; i < ring.length; i += 2) if (ring[i + 1] > ring[top + 1]) top = i;
    const { x, y } = sheet.place({ x: ring[top], y: ring[top + 1] });
    const label = weight === undefined ? name : `${name} ×${weight}`;
    drawLabel(sheet, label, { x, y: y - 11 }, weight === undefined ? ALARM : INK);
  }
}

/** The corners so far of an area that is being drawn. */
export function drawSketch(sheet: Sheet, corners: Point[]): void {
  const [outline, handles] = [new Path2D(), new Path2D()];
  for (const { x, y } of corners.map(sheet.place)) {
    outline.lineTo(x, y);
    handles.rect(x - 2, y - 2, 4, 4);
  }
  outline.closePath();
  sheet.pen.fillStyle = "rgba(255, 255, 255, 0.3)";
  sheet.pen.fill(outline);
  strokeCased(sheet, outline, "#fff", 1.5);
  strokeCased(sheet, handles, "#fff", 4);
}

export function drawRadio(sheet: Sheet, radio: Radio): void {
  const { x, y } = sheet.place(radio);
  const reach = new Path2D();
  reach.arc(x, y, radio.range_m * sheet.matrix.a, 0, 2 * Math.PI);
  sheet.pen.setLineDash([10, 6]);
  strokeCased(sheet, reach, RADIO, 2);
  sheet.pen.setLineDash([]);
  strokeCased(sheet, new Path2D(`M${x} ${y}v-16m-6 -4l6 7l6 -7`), RADIO, 2);
}

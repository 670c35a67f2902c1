import { blankCanvas } from "../dom";
import type { Sheet } from "./map_view";
import { ALARM, INK } from "./palette";
import type { Lake } from "./shapes";
import type { Grid, Overlay, Point } from "../types";

const UNMAPPED_WATER = "#a9c6d8";
const OVERLAY_COLOURS = ["#ff5fa2", "#00e0ff", "#ffffff"];

export const overlayColour = (index: number) => OVERLAY_COLOURS[index % OVERLAY_COLOURS.length];

export interface Picture {
  image: HTMLCanvasElement;
  grid: Grid;
}

/** A line with a dark edge, which shows on any colour of the map. */
export function strokeCased({ pen }: Sheet, path: Path2D, colour: string, width: number): void {
  pen.strokeStyle = "rgba(10, 18, 26, 0.55)";
  pen.lineWidth = width + 1.6;
  pen.stroke(path);
  pen.strokeStyle = colour;
  pen.lineWidth = width;
  pen.stroke(path);
}

function hatching(): HTMLCanvasElement {
  const pen = blankCanvas(8, 8);
  pen.fillStyle = "rgba(255, 255, 255, 0.35)";
  pen.fillRect(0, 0, 8, 8);
  pen.strokeStyle = ALARM;
  pen.stroke(new Path2D("M0 8L8 0"));
  return pen.canvas;
}

/** The width of the label that `drawLabel` would draw. */
export function labelWidth({ pen }: Sheet, text: string): number {
  pen.font = `600 11px ${getComputedStyle(document.body).fontFamily}`;
  return pen.measureText(text).width + 10;
}

/** `at` is the middle of its left side, in pixels. */
export function drawLabel(sheet: Sheet, text: string, at: Point, background: string): void {
  const { pen } = sheet;
  pen.fillStyle = background;
  pen.fillRect(at.x, at.y - 9, labelWidth(sheet, text), 17);
  pen.fillStyle = "#fff";
  pen.fillText(text, at.x + 5, at.y + 3.5);
}

export function drawKeepOut(sheet: Sheet, outline: Path2D): void {
  const { pen } = sheet;
  const path = sheet.project(outline);
  pen.fillStyle = pen.createPattern(hatching(), "repeat") ?? ALARM;
  pen.fill(path, "evenodd");
  Object.assign(pen, { strokeStyle: ALARM, lineWidth: 1 });
  pen.stroke(path);
}

/** With an `opacity` under 1, what is on the sheet already shows through the water. */
export function drawLake(sheet: Sheet, lake: Lake, picture?: Picture, opacity = 1): void {
  const { pen } = sheet;
  const water = sheet.project(lake.water);
  pen.globalAlpha = opacity;
  pen.fillStyle = UNMAPPED_WATER;
  if (opacity === 1 || !picture) pen.fill(water, "evenodd");
  if (picture) {
    const { west, north, cell_m, columns, rows } = picture.grid;
    const { x, y } = sheet.place({ x: west, y: north });
    const cell = cell_m * sheet.matrix.a;
    pen.save();
    if (lake.hasShore) pen.clip(water, "evenodd");
    pen.imageSmoothingEnabled = lake.hasShore;
    pen.drawImage(picture.image, x, y, columns * cell, rows * cell);
    pen.restore();
  }
  pen.globalAlpha = 1;
  pen.strokeStyle = "#3c4a52";
  pen.stroke(water);
  drawKeepOut(sheet, lake.keepOut);
}

export function drawRegions(sheet: Sheet, borders: Path2D, crowded: boolean): void {
  const path = sheet.project(borders);
  sheet.pen.lineCap = "round";
  sheet.pen.globalAlpha = crowded ? 0.45 : 0.9;
  if (!crowded) return strokeCased(sheet, path, "#fff", 1.3);
  sheet.pen.strokeStyle = "#fff";
  sheet.pen.stroke(path);
}

export function drawOverlay(sheet: Sheet, overlay: Overlay, lines: Path2D, colour: string): void {
  const { pen } = sheet;
  strokeCased(sheet, sheet.project(lines), colour, 2.5);
  for (const point of overlay.points) {
    const { x, y } = sheet.place(point);
    const diamond = new Path2D(`M${x} ${y - 9}l9 9l-9 9l-9 -9z`);
    Object.assign(pen, { fillStyle: colour, strokeStyle: INK, lineWidth: 1.5 });
    pen.fill(diamond);
    pen.stroke(diamond);
  }
}

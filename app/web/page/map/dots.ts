import { blankCanvas } from "../dom";
import type { Sheet } from "./map_view";
import type { Point } from "../types";

const pixels = new Map<string, number>();
let scratch: { pen: CanvasRenderingContext2D; image: ImageData } | undefined;

/** A CSS colour as the bytes of an image hold it. */
function pixelOf(colour: string): number {
  let pixel = pixels.get(colour);
  if (pixel === undefined) {
    const pen = blankCanvas(1, 1);
    pen.fillStyle = colour;
    pen.fillRect(0, 0, 1, 1);
    pixel = new Uint32Array(pen.getImageData(0, 0, 1, 1).data.buffer)[0];
    pixels.set(colour, pixel);
  }
  return pixel;
}

/**
 * Small squares, each in its own colour with an edge. They are written straight into an image,
 * which takes a tenth of the time of as many calls to the canvas. No edge hides another's colour.
 */
export function drawDots<T extends Point>(
  sheet: Sheet,
  things: T[],
  colourOf: (thing: T) => string,
  edge: string,
): void {
  const [width, height] = [sheet.width_px, sheet.height_px];
  if (!things.length || !width || !height) return;
  if (scratch?.image.width !== width || scratch.image.height !== height) {
    scratch = { pen: blankCanvas(width, height), image: new ImageData(width, height) };
  }
  const cells = new Uint32Array(scratch.image.data.buffer).fill(0);
  const { a: scale, e: left_px, f: top_px } = sheet.matrix;
  const square = (thing: T, reach_px: number, pixel: number) => {
    const x = Math.floor(left_px + thing.x * scale);
    const y = Math.floor(top_px - thing.y * scale);
    const right = Math.min(x + reach_px, width - 1);
    const bottom = Math.min(y + reach_px, height - 1);
    for (let row = Math.max(y - reach_px, 0); row <= bottom; row++) {
      for (let column = Math.max(x - reach_px, 0); column <= right; column++) {
        cells[row * width + column] = pixel;
      }
    }
  };
  const edgePixel = pixelOf(edge);
  for (const thing of things) square(thing, 2, edgePixel);
  for (const thing of things) square(thing, 1, pixelOf(colourOf(thing)));
  scratch.pen.putImageData(scratch.image, 0, 0);
  sheet.pen.imageSmoothingEnabled = false;
  sheet.pen.drawImage(scratch.pen.canvas, 0, 0);
}

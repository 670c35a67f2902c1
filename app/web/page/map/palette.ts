// Every scheme here stays readable with the common kinds of colour blindness.
import { blankCanvas } from "../dom";
import { clamp } from "../numbers";

export const INK = "#14212b";
export const ALARM = "#d1342b";

/** Okabe and Ito's set, without black, and with a white for the eighth boat. */
const BOAT_COLOURS = "#e69f00 #56b4e9 #cc79a7 #f0e442 #d55e00 #009e73 #ffffff #0072b2".split(" ");

export const boatColour = (index: number) => BOAT_COLOURS[index % BOAT_COLOURS.length];

export class Ramp {
  readonly css: string;
  /** 256 colours, as the bytes of an image hold them. */
  private readonly pixels: Uint32Array;
  private readonly colours: string[];

  constructor(stops: string) {
    const colours = stops.split(" ");
    this.css = `linear-gradient(to right, ${colours.join(",")})`;
    const pen = blankCanvas(256, 1);
    const gradient = pen.createLinearGradient(0, 0, 256, 0);
    colours.forEach((colour, i) => gradient.addColorStop(i / (colours.length - 1), colour));
    pen.fillStyle = gradient;
    pen.fillRect(0, 0, 256, 1);
    const bytes = pen.getImageData(0, 0, 256, 1).data;
    this.pixels = new Uint32Array(bytes.buffer);
    this.colours = Array.from(
      this.pixels,
      (_, i) => `rgb(${bytes.slice(4 * i, 4 * i + 3).join()})`,
    );
  }

  pixel(share: number): number {
    return this.pixels[level(share)];
  }

  colour(share: number): string {
    return this.colours[level(share)];
  }
}

const level = (share: number) => Math.round(255 * clamp(share, 0, 1));

/** Smith and van der Walt's viridis and magma, and Brewer's blue to red. */
export const VIRIDIS = new Ramp(
  "#440154 #472d7b #3b528b #2c728e #21918c #28ae80 #5ec962 #addc30 #fde725",
);
export const MAGMA = new Ramp("#1d1147 #51127c #822681 #b63679 #e65164 #fb8861 #fec287 #fcfdbf");
export const BLUE_RED = new Ramp(
  "#2166ac #4393c3 #92c5de #d1e5f0 #f7f7f7 #fddbc7 #f4a582 #d6604d #b2182b",
);

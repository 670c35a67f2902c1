import { blankCanvas, make } from "../dom";

/** A whole picture, and the name of its file with no extension. */
export interface Figure {
  name: string;
  svg: string;
}

/** About 250 dots an inch across a page of A4. */
export const PNG_ZOOM = 2;

export const svgAddress = (svg: string) =>
  `data:image/svg+xml;charset=utf-8,${encodeURIComponent(svg)}`;

async function rasterise(svg: string): Promise<Blob> {
  const image = Object.assign(make("img"), { src: svgAddress(svg) });
  await image.decode();
  const pen = blankCanvas(image.width * PNG_ZOOM, image.height * PNG_ZOOM);
  pen.drawImage(image, 0, 0, pen.canvas.width, pen.canvas.height);
  const png = await new Promise<Blob | null>((done) => pen.canvas.toBlob(done));
  if (!png) throw new Error("this browser cannot make a PNG");
  return png;
}

async function save({ name, svg }: Figure, format: "png" | "svg"): Promise<void> {
  const file = format === "png" ? await rasterise(svg) : new Blob([svg], { type: "image/svg+xml" });
  const href = URL.createObjectURL(file);
  const stem = name.replace(/[^\p{L}\p{N}_.]+/gu, "-").replace(/^-|-$/g, "");
  Object.assign(make("a"), { href, download: `${stem}.${format}` }).click();
  // The download reads it some time after the click.
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** `what` is "map" or "plot". `figure` is asked when a button is pressed. */
export function saveButtons(what: string, figure: () => Figure | undefined): HTMLElement {
  const buttons = (["png", "svg"] as const).map((format) => {
    const button = make("button", "", format.toUpperCase());
    button.title = button.ariaLabel = `Save this ${what} as ${format.toUpperCase()}`;
    button.onclick = () => {
      const chosen = figure();
      if (chosen) save(chosen, format).catch((error) => alert(`It was not saved: ${error}`));
    };
    return button;
  });
  return make("div", "save", `Save ${what}`, ...buttons);
}

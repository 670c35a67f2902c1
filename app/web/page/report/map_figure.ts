import { blankCanvas, context, make, makeSvg } from "../dom";
import { drawLake } from "../map/draw_lake";
import type { MapSnapshot } from "../map/map_panel";
import { clock, count } from "../numbers";
import { ALARM } from "../map/palette";
import type { Lake } from "../map/shapes";
import type { Point, Setting } from "../types";
import { MapFrame, newId } from "./map_frame";
import { type KeyEntry, MapMarks } from "./map_marks";
import { type Figure, PNG_ZOOM } from "./save";
import { fileText, group, page, PAGE_WIDTH, textAt, titleAt } from "./svg";

const LAND = "#efede6";
const MARGIN = 0.03;
const [KEY_GAP, KEY_LINE, KEY_SYMBOL, LETTER_WIDTH] = [72, 20, 26, 7.2];

type Bounds = Setting["bounds"];

/** All the water with a margin or, if a view is given, as much of that as is in it. */
function boundsToShow([west, south, east, north]: Bounds, view?: Bounds): Bounds {
  const [dx, dy] = [MARGIN * (east - west), MARGIN * (north - south)];
  const whole: Bounds = [west - dx, south - dy, east + dx, north + dy];
  if (!view) return whole;
  const both = whole.map((edge, i) => (i < 2 ? Math.max : Math.min)(edge, view[i])) as Bounds;
  return both[0] < both[2] && both[1] < both[3] ? both : view;
}

/** The land, the water and the field on it, as the screen draws them. */
function paintField(frame: MapFrame, lake: Lake, { layer }: MapSnapshot): HTMLCanvasElement {
  const { box, northWest, pixelsPerMetre: scale } = frame;
  const pen = blankCanvas(box.width * PNG_ZOOM, box.height * PNG_ZOOM);
  pen.scale(PNG_ZOOM, PNG_ZOOM);
  pen.fillStyle = LAND;
  pen.fillRect(0, 0, box.width, box.height);
  const matrix = new DOMMatrix([scale, 0, 0, -scale, -northWest.x * scale, northWest.y * scale]);
  const project = (path: Path2D) => {
    const projected = new Path2D();
    projected.addPath(path, matrix);
    return projected;
  };
  const place = (point: Point) => matrix.transformPoint(point);
  const sheet = { pen, matrix, place, project, width_px: box.width, height_px: box.height };
  drawLake(sheet, lake, layer);
  return pen.canvas;
}

/** In as many lines as it needs. Also returns where it ends. */
function layOutKey(entries: KeyEntry[], start: Point): [Element[], number] {
  let { x, y } = start;
  const parts = entries.flatMap(({ label, symbol }) => {
    const width = 1.7 * KEY_SYMBOL + LETTER_WIDTH * label.length;
    if (x > start.x && x + width > PAGE_WIDTH) [x, y] = [start.x, y + KEY_LINE];
    const drawn = [
      symbol({ x: x + 9, y }),
      textAt({ x: x + KEY_SYMBOL, y: y + 4 }, "start", label),
    ];
    x += width;
    return drawn;
  });
  return [parts, y + KEY_LINE];
}

function captionOf({ title, mission }: Setting, { scene, layer }: MapSnapshot): string {
  const readings = scene.frame?.parameters[scene.parameter].readings ?? 0;
  const time = mission ? [`mission time ${clock(scene.time_s)}`] : [];
  return [title, ...time, layer ? `mapped from ${count(readings)} readings` : "no map"].join(" · ");
}

/** A map with its coordinates, colour bar, scale and key. */
export class MapFigure {
  private readonly frame: MapFrame;
  private readonly field: HTMLCanvasElement;
  private readonly svg: Element;
  private readonly height: number;

  /** It shows all the water, unless it is `asInView`. */
  constructor(
    private readonly lake: Lake,
    private readonly shown: MapSnapshot,
    asInView: boolean,
  ) {
    const { setting } = lake;
    const { parameter, title, layer } = shown;
    const frame = new MapFrame(boundsToShow(setting.bounds, asInView ? shown.bounds : undefined));
    const marks = new MapMarks(frame, shown);
    if (setting.keep_out.length) {
      const swatch = { width: 16, height: 10, fill: "#fbe3e1", stroke: ALARM };
      const symbol = ({ x, y }: Point) => makeSvg("rect", { x: x - 8, y: y - 5, ...swatch });
      marks.key.push({ label: "Keep out", symbol });
    }
    const [key, height] = layOutKey(marks.key, { x: frame.box.x, y: frame.bottom + KEY_GAP });
    const id = newId("frame");
    const barLabel = parameter.unit ? `${title} (${parameter.unit})` : title;
    this.svg = page(height, [
      ...titleAt(frame.box.x, `${parameter.name}: ${title}`, captionOf(setting, shown)),
      group({ id }, [makeSvg("rect", frame.box)], "clipPath"),
      group({ "clip-path": `url(#${id})` }, marks.shapes),
      ...frame.coordinates(lake),
      ...(layer ? frame.colourBar(layer.scale, barLabel) : []),
      ...frame.scaleBar(),
      ...key,
    ]);
    [this.frame, this.height, this.field] = [frame, height, paintField(frame, lake, shown)];
  }

  toFile(): Figure {
    const { parameter, title, scene } = this.shown;
    const image = makeSvg("image", this.frame.box);
    // Older editors know only this name for the link.
    image.setAttributeNS("http://www.w3.org/1999/xlink", "xlink:href", this.field.toDataURL());
    const time = this.lake.setting.mission ? `-${Math.floor(scene.time_s)}s` : "";
    return { name: `${parameter.name}-${title}${time}`, svg: fileText(this.svg, image) };
  }

  /** The field stays a canvas: an image might still be loading when the page is printed. */
  toElement(): HTMLElement {
    const { x, y, width } = this.frame.box;
    // Chromium prints a canvas by drawing its shapes again, and not quite to scale. Pixels stay put.
    const pen = context(this.field);
    pen.putImageData(pen.getImageData(0, 0, this.field.width, this.field.height), 0, 0);
    Object.assign(this.field.style, {
      left: `${(100 * x) / PAGE_WIDTH}%`,
      top: `${(100 * y) / this.height}%`,
      width: `${(100 * width) / PAGE_WIDTH}%`,
    });
    return make("figure", "", this.field, this.svg);
  }
}

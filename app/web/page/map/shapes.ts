import { blankCanvas } from "../dom";
import { clamp } from "../numbers";
import type { FlatPath, Point, Setting } from "../types";

export function pathOf(lines: FlatPath[], closed: boolean): Path2D {
  const path = new Path2D();
  for (const line of lines) {
    path.moveTo(line[0], line[1]);
    for (let i = 2; i < line.length; i += 2) path.lineTo(line[i], line[i + 1]);
    if (closed) path.closePath();
  }
  return path;
}

/** The lake's fixed shapes, in metres. */
export class Lake {
  readonly water: Path2D;
  readonly keepOut: Path2D;
  readonly overlays: Path2D[];
  private readonly probe = blankCanvas(1, 1);

  constructor(readonly setting: Setting) {
    this.water = pathOf(setting.water, true);
    this.keepOut = pathOf(setting.keep_out, true);
    this.overlays = setting.overlays.map((overlay) => pathOf(overlay.lines, false));
  }

  get hasShore(): boolean {
    return this.setting.water.length > 0;
  }

  isWater({ x, y }: Point): boolean {
    return this.probe.isPointInPath(this.water, x, y, "evenodd");
  }

  /** Longitude and latitude, or x and y in metres where there is no georeference. */
  coordinates({ x, y }: Point): [number, number] {
    const { graticule, bounds } = this.setting;
    if (!graticule) return [x, y];
    const { steps } = graticule;
    const across = ((x - bounds[0]) / (bounds[2] - bounds[0])) * steps;
    const up = ((y - bounds[1]) / (bounds[3] - bounds[1])) * steps;
    const [column, row] = [across, up].map((at) => clamp(Math.floor(at), 0, steps - 1));
    const blend = (values: number[]) => {
      const [south, north] = [row, row + 1].map((line) => {
        const at = line * (steps + 1) + column;
        return values[at] + (across - column) * (values[at + 1] - values[at]);
      });
      return south + (up - row) * (north - south);
    };
    return [blend(graticule.lon), blend(graticule.lat)];
  }

  placeName(point: Point): string {
    const [x, y] = this.coordinates(point);
    if (!this.setting.graticule) return `x ${x.toFixed(0)} m, y ${y.toFixed(0)} m`;
    const degrees = (value: number, sides: string) =>
      `${Math.abs(value).toFixed(5)}° ${sides[value < 0 ? 1 : 0]}`;
    return `${degrees(y, "NS")}, ${degrees(((x + 540) % 360) - 180, "EW")}`;
  }
}

import { makeSvg } from "../dom";
import { type Scale, shareOf } from "../map/layers";
import { ticks } from "../numbers";
import { INK } from "../map/palette";
import type { Lake } from "../map/shapes";
import type { Point, Setting } from "../types";
import { group, PAGE_WIDTH, textAt, uprightTextAt } from "./svg";

const [LEFT, TOP, WIDTH] = [100, 62, 670];
const [MIN_HEIGHT, MAX_HEIGHT] = [240, 720];
const BAR_THICKNESS = 16;
const RAMP_STOPS = 32;
const RULE = { fill: "none", stroke: INK };

/** Ids must differ among the maps of one printed page. */
let ids = 0;
export const newId = (stem: string) => `${stem}-${ids++}`;

/** Each is a share of the way along the edge. `sides` is "EW", "NS" or, for metres, empty. */
function edgeTicks(from: number, to: number, wanted: number, sides: string): [number, string][] {
  const marks = ticks(from, to, wanted);
  const step = marks.length > 1 ? marks[1][0] - marks[0][0] : to - from;
  const decimals = Math.max(0, -Math.floor(Math.log10(step) + 1e-6));
  return marks.map(([value]) => {
    const degrees = ((value + 540) % 360) - 180;
    const label = sides
      ? `${Math.abs(degrees).toFixed(decimals)}° ${sides[degrees < 0 ? 1 : 0]}`
      : `${value.toFixed(decimals).replace("-", "−")} m`;
    return [(value - from) / (to - from), label];
  });
}

/** Where a map lies on its page, and all that stands round it. */
export class MapFrame {
  /** In pixels. */
  readonly box: { x: number; y: number; width: number; height: number };
  readonly pixelsPerMetre: number;
  /** The corners that are shown, in metres. */
  readonly northWest: Point;
  private readonly southEast: Point;

  constructor([west, south, east, north]: Setting["bounds"]) {
    const scale = Math.min(WIDTH / (east - west), MAX_HEIGHT / (north - south));
    const height = Math.max(Math.round((north - south) * scale), MIN_HEIGHT);
    this.box = { x: LEFT, y: TOP, width: WIDTH, height };
    this.pixelsPerMetre = scale;
    const [x, y] = [(west + east - WIDTH / scale) / 2, (south + north + height / scale) / 2];
    this.northWest = { x, y };
    this.southEast = { x: x + WIDTH / scale, y: y - height / scale };
  }

  get bottom(): number {
    return TOP + this.box.height;
  }

  /** From metres to pixels. */
  place({ x, y }: Point): Point {
    const { northWest, pixelsPerMetre } = this;
    return {
      x: LEFT + (x - northWest.x) * pixelsPerMetre,
      y: TOP + (northWest.y - y) * pixelsPerMetre,
    };
  }

  shows({ x, y }: Point): boolean {
    const { northWest, southEast } = this;
    return x >= northWest.x && x <= southEast.x && y <= northWest.y && y >= southEast.y;
  }

  /** Longitude and latitude along two edges, or metres where there is no georeference. */
  coordinates(lake: Lake): Element[] {
    const { bottom, box, northWest, southEast } = this;
    const [left, low] = lake.coordinates({ x: northWest.x, y: southEast.y });
    const [right, high] = [lake.coordinates(southEast)[0], lake.coordinates(northWest)[1]];
    const [across, up] = lake.setting.graticule ? ["EW", "NS"] : ["", ""];
    const parts: Element[] = [makeSvg("rect", { ...box, ...RULE })];
    for (const [share, label] of edgeTicks(left, right, WIDTH / 110, across)) {
      const x = LEFT + share * WIDTH;
      parts.push(makeSvg("path", { d: `M${x} ${bottom}v5`, ...RULE }));
      parts.push(textAt({ x, y: bottom + 19 }, "middle", label));
    }
    for (const [share, label] of edgeTicks(low, high, box.height / 70, up)) {
      const y = bottom - share * box.height;
      parts.push(makeSvg("path", { d: `M${LEFT} ${y}h-5`, ...RULE }));
      parts.push(textAt({ x: LEFT - 8, y: y + 4 }, "end", label));
    }
    return parts;
  }

  /** Its ends are pointed if values lie past them. */
  colourBar(scale: Scale, label: string): Element[] {
    const { bottom } = this;
    const { height } = this.box;
    const [id, left, half] = [newId("ramp"), LEFT + WIDTH + BAR_THICKNESS, BAR_THICKNESS / 2];
    const stops = Array.from({ length: RAMP_STOPS + 1 }, (_, i) =>
      makeSvg("stop", { offset: i / RAMP_STOPS, "stop-color": scale.ramp.colour(i / RAMP_STOPS) }),
    );
    const upwards = { id, gradientUnits: "userSpaceOnUse", x1: 0, x2: 0, y1: bottom, y2: TOP };
    const tip = scale.openEnded ? half : 0;
    const outline = `M${left} ${TOP}l${half} ${-tip}l${half} ${tip}V${bottom}l${-half} ${tip}l${-half} ${-tip}z`;
    const parts = [
      group(upwards, stops, "linearGradient"),
      makeSvg("path", { class: "colour-bar", d: outline, fill: `url(#${id})` }),
      uprightTextAt({ x: PAGE_WIDTH - 12, y: TOP + height / 2 }, label),
    ];
    for (const [value, text] of ticks(scale.low, scale.high, 7)) {
      const [x, y] = [left + BAR_THICKNESS, bottom - shareOf(scale, value) * height];
      parts.push(makeSvg("path", { d: `M${x} ${y}h4`, ...RULE }));
      parts.push(textAt({ x: x + 7, y: y + 4 }, "start", text));
    }
    return parts;
  }

  /** With the north arrow, under the map. */
  scaleBar(): Element[] {
    const [, [length_m]] = ticks(0, WIDTH / this.pixelsPerMetre, 10);
    const [length, y, arrow] = [
      length_m * this.pixelsPerMetre,
      this.bottom + 48,
      LEFT + WIDTH - 20,
    ];
    const label = length_m < 1000 ? `${length_m} m` : `${length_m / 1000} km`;
    return [
      makeSvg("path", { d: `M${LEFT} ${y - 6}v6h${length}v-6`, "stroke-width": 1.5, ...RULE }),
      textAt({ x: LEFT + length + 7, y: y + 1 }, "start", label),
      makeSvg("path", { d: `M${arrow} ${y - 2}l-6 4l6 -18l6 18z` }),
      textAt({ x: arrow + 10, y: y + 1 }, "start", "N"),
    ];
  }
}

import { find, makeSvg, setText } from "./dom";
import { ticks } from "./numbers";
import { INK } from "./map/palette";
import { group, MUTED, page, PAGE_WIDTH, textAt, titleAt, uprightTextAt } from "./report/svg";
import type { Layers, Parameter } from "./types";

export interface CurvePoint {
  travelled_m: number;
  layers: Layers;
}

interface Frame {
  left: number;
  right: number;
  top: number;
  bottom: number;
}

const LINES = {
  rmse: { label: "Root-mean-square error", style: { stroke: "#0072b2", "stroke-width": 2.2 } },
  sd: {
    label: "Mean uncertainty",
    style: { stroke: "#d55e00", "stroke-width": 1.8, "stroke-dasharray": "5 3" },
  },
};

/** The map's error, where the truth is known, and its own uncertainty, against distance. */
class Chart {
  readonly series: [keyof typeof LINES, number[]][];
  readonly hasTruth: boolean;
  readonly title: string;

  constructor(
    readonly points: CurvePoint[],
    private readonly now_m: number,
    readonly parameter: Parameter,
  ) {
    const errors = points.map(({ layers }) => layers.score?.rmse ?? NaN);
    this.hasTruth = errors.some(Number.isFinite);
    this.series = [["sd", points.map(({ layers }) => layers.mean_sd)]];
    if (this.hasTruth) this.series.push(["rmse", errors]);
    this.title = `${this.hasTruth ? "Error" : "Uncertainty"} against distance`;
  }

  /** There must be a point. */
  draw({ left, right, top, bottom }: Frame, lineHeight: number): Element[] {
    const { points, now_m, series } = this;
    const far_m = Math.max(now_m, points[points.length - 1].travelled_m, 1);
    const most = 1.08 * Math.max(...series.flatMap(([, all]) => all).filter(Number.isFinite)) || 1;
    const x = (metres: number) => left + (metres / far_m) * (right - left);
    const y = (value: number) => bottom - (value / most) * (bottom - top);
    const [rules, labels]: Element[][] = [[], []];
    for (const [value, label] of ticks(0, most, 5)) {
      rules.push(makeSvg("path", { d: `M${left} ${y(value)}H${right}`, stroke: "#e6eaec" }));
      labels.push(textAt({ x: left - 6, y: y(value) + 4 }, "end", label));
    }
    const [per_m, unit] = far_m < 2000 ? [1, "m"] : [1000, "km"];
    const under = (metres: number, lines: number, text: string) =>
      labels.push(textAt({ x: x(metres), y: bottom + lines * lineHeight }, "middle", text));
    for (const [value, label] of ticks(0, far_m / per_m, 7)) under(value * per_m, 1, label);
    under(far_m / 2, 2, `Distance travelled by the fleet (${unit})`);
    const lines = series.map(([kind, values]) => {
      const corners = points.flatMap(({ travelled_m }, i) =>
        Number.isFinite(values[i]) ? `${x(travelled_m)},${y(values[i])}` : [],
      );
      return makeSvg("polyline", { points: corners.join(" "), ...LINES[kind].style });
    });
    const now = { d: `M${x(now_m)} ${top}V${bottom}`, stroke: INK, "stroke-dasharray": "2 2" };
    return [
      group({ fill: MUTED }, labels),
      group({ fill: "none", "stroke-linejoin": "round" }, [
        ...rules,
        ...lines,
        makeSvg("path", now),
      ]),
    ];
  }
}

let shown: Chart | undefined;

export function drawChart(points: CurvePoint[], now_m: number, parameter: Parameter): void {
  // A map of an earlier time that was made from later readings is no part of the survey's progress.
  const inTurn = points.filter(
    ({ layers }, i) => layers.readings <= (points[i + 1]?.layers.readings ?? Infinity),
  );
  const chart = (shown = new Chart(inTurn, now_m, parameter));
  const { name, unit } = parameter;
  const svg = find<SVGSVGElement>("chart");
  find("rmse-key").hidden = !chart.hasTruth;
  setText(find("chart-title"), chart.title);
  setText(find("chart-unit"), unit ? `${name}, ${unit}` : name);
  find("save-plot").hidden = !points.length;
  if (!points.length) {
    const middle = { x: "50%", y: "45%", "text-anchor": "middle", fill: MUTED };
    return svg.replaceChildren(makeSvg("text", middle, "It begins with the first map."));
  }
  const frame = { left: 46, right: svg.clientWidth - 14, top: 8, bottom: svg.clientHeight - 34 };
  svg.replaceChildren(...chart.draw(frame, 15));
}

/** The chart that is shown, with its title and key, to save or print. Undefined if it is empty. */
export function chartPage(caption: string): Element | undefined {
  if (!shown?.points.length) return undefined;
  const { name, unit } = shown.parameter;
  const frame = { left: 100, right: PAGE_WIDTH - 30, top: 62, bottom: 290 };
  const key = shown.series.flatMap(([kind], i) => {
    const [x, y] = [frame.left + 220 * i, frame.bottom + 60];
    const line = makeSvg("path", { d: `M${x} ${y}h20`, ...LINES[kind].style });
    return [line, textAt({ x: x + 26, y: y + 4 }, "start", LINES[kind].label)];
  });
  return page(frame.bottom + 76, [
    ...titleAt(frame.left, `${name}: ${shown.title}`, caption),
    uprightTextAt({ x: 30, y: (frame.top + frame.bottom) / 2 }, unit ? `${name} (${unit})` : name),
    ...shown.draw(frame, 19),
    ...key,
  ]);
}

import { find, makeSvg, setText } from "./dom";
import { ticks } from "./numbers";
import type { Layers, Parameter } from "./types";

export interface CurvePoint {
  travelled_m: number;
  layers: Layers;
}

const MARGIN = { left: 46, right: 14, top: 8, bottom: 34 };

/** The map's error, where the truth is known, and its own uncertainty, against distance sailed. */
export function drawChart(points: CurvePoint[], now_m: number, { name, unit }: Parameter): void {
  const svg = find<SVGSVGElement>("chart");
  const [right, bottom] = [svg.clientWidth - MARGIN.right, svg.clientHeight - MARGIN.bottom];
  const series = {
    sd: points.map(({ layers }) => layers.mean_sd),
    rmse: points.map(({ layers }) => layers.score?.rmse ?? NaN),
  };
  const hasTruth = series.rmse.some(Number.isFinite);
  find("rmse-key").hidden = !hasTruth;
  setText(find("chart-title"), `${hasTruth ? "Error" : "Uncertainty"} against distance`);
  setText(find("chart-unit"), unit ? `${name}, ${unit}` : name);
  if (!points.length) {
    const middle = { x: "50%", y: "45%", "text-anchor": "middle" };
    return svg.replaceChildren(makeSvg("text", middle, "It begins with the first map."));
  }

  const far_m = Math.max(now_m, points[points.length - 1].travelled_m, 1);
  const top = 1.08 * Math.max(...[...series.sd, ...series.rmse].filter(Number.isFinite)) || 1;
  const x = (metres: number) => MARGIN.left + (metres / far_m) * (right - MARGIN.left);
  const y = (value: number) => bottom - (value / top) * (bottom - MARGIN.top);
  const parts: Element[] = [];
  for (const [value, label] of ticks(0, top, 5)) {
    parts.push(
      makeSvg("path", { class: "rule", d: `M${MARGIN.left} ${y(value)}H${right}` }),
      makeSvg("text", { x: MARGIN.left - 6, y: y(value) + 4, "text-anchor": "end" }, label),
    );
  }
  const [per_m, lengthUnit] = far_m < 2000 ? [1, "m"] : [1000, "km"];
  const centred = (at: number, below: number, text: string) =>
    makeSvg("text", { x: at, y: bottom + below, "text-anchor": "middle" }, text);
  for (const [value, label] of ticks(0, far_m / per_m, 7)) {
    parts.push(centred(x(value * per_m), 15, label));
  }
  parts.push(centred(x(far_m / 2), 30, `Distance sailed by the fleet (${lengthUnit})`));
  for (const [kind, values] of Object.entries(series)) {
    const corners = points.flatMap(({ travelled_m }, i) =>
      Number.isFinite(values[i]) ? `${x(travelled_m)},${y(values[i])}` : [],
    );
    parts.push(makeSvg("polyline", { class: kind, points: corners.join(" ") }));
  }
  parts.push(makeSvg("path", { class: "now", d: `M${x(now_m)} ${MARGIN.top}V${bottom}` }));
  svg.replaceChildren(...parts);
}

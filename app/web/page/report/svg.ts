// Pictures that stand alone, in the layout of those from the command line.
import { makeSvg } from "../dom";
import { INK } from "../map/palette";
import type { Point } from "../types";

export const PAGE_WIDTH = 900;
export const MUTED = "#5a6872";

type Attributes = Record<string, string | number>;

export function group(attributes: Attributes, parts: Element[], tag = "g"): Element {
  const element = makeSvg(tag, attributes);
  for (const part of parts) element.append(part);
  return element;
}

/** XML allows next to no control characters. */
export const textAt = ({ x, y }: Point, anchor: string, text: string, more: Attributes = {}) =>
  makeSvg("text", { x, y, "text-anchor": anchor, ...more }, text.replace(/\p{Cc}/gu, " "));

export const uprightTextAt = ({ x, y }: Point, text: string) =>
  textAt({ x, y }, "middle", text, { transform: `rotate(-90 ${x} ${y})` });

const cut = (text: string, length: number) => [...text].slice(0, length).join("");

export const titleAt = (x: number, title: string, subtitle: string) => [
  textAt({ x, y: 26 }, "start", cut(title, 80), { "font-size": 16, "font-weight": "bold" }),
  textAt({ x, y: 46 }, "start", cut(subtitle, 115), { fill: MUTED }),
];

/** It has no background, so that a canvas can lie under it. */
export const page = (height: number, parts: Element[]) =>
  group(
    {
      width: PAGE_WIDTH,
      height,
      viewBox: `0 0 ${PAGE_WIDTH} ${height}`,
      role: "img",
      fill: INK,
      "font-family": "sans-serif",
      "font-size": 13,
      "stroke-linejoin": "round",
    },
    parts,
    "svg",
  );

/** The text of its file, with white and then `under` beneath it. */
export function fileText(svg: Element, ...under: Element[]): string {
  svg.prepend(makeSvg("rect", { width: "100%", height: "100%", fill: "#fff" }), ...under);
  return new XMLSerializer().serializeToString(svg);
}

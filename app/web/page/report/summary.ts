import { find, make, setText } from "../dom";
import type { Setting } from "../types";
import type { Block, SummaryReport } from "./findings";
import { saveButtons, svgAddress } from "./save";

/** More would push the map off the screen. */
const MAX_OPENING_WARNINGS = 3;
const MAX_UNBROKEN_LETTERS = 24;

/** The first row is the heading. */
export function makeTable(rows: string[][], numeric: boolean[] = []): HTMLElement {
  const classOf = (cell: string, column: number) =>
    numeric[column] ? "number" : cell.length > MAX_UNBROKEN_LETTERS ? "long" : "";
  const rowOf = (tag: "th" | "td") => (cells: string[]) =>
    make("tr", "", ...cells.map((cell, i) => make(tag, classOf(cell, i), cell)));
  const body = make("tbody");
  for (const row of rows.slice(1)) body.append(rowOf("td")(row));
  const table = make("table", "", make("thead", "", rowOf("th")(rows[0])), body);
  return Object.assign(make("div", "table", table), { tabIndex: 0 });
}

function makePlot(name: string, svg: string): HTMLElement {
  const alt = new DOMParser().parseFromString(svg, "image/svg+xml").querySelector("text");
  const image = Object.assign(make("img"), { src: svgAddress(svg), alt: alt?.textContent ?? name });
  return make(
    "figure",
    "",
    image,
    saveButtons("plot", () => ({ name, svg })),
  );
}

export function makeBlock(block: Block): HTMLElement {
  if (block.kind === "table") return makeTable(block.rows, block.numeric);
  if (block.kind === "plot") return makePlot(block.name, block.svg);
  if (block.kind === "heading") return make("h2", "", block.text);
  return block.kind === "code" ? make("pre", "", block.text) : make("p", block.kind, block.text);
}

/** The answer with the details and warnings that follow it, and then the rest. */
export function splitOpening(summary: Block[]): [opening: Block[], rest: Block[]] {
  const follows = ({ kind }: Block) => kind === "detail" || kind === "warning";
  let end = 1;
  while (end <= MAX_OPENING_WARNINGS && end < summary.length && follows(summary[end])) end++;
  return [summary.slice(0, end), summary.slice(end)];
}

export const makeOpening = (opening: Block[]) =>
  make("section", "summary opening", ...opening.map(makeBlock));

/** The answer goes above the map, unless a headline is there already, and the rest under it. */
export function showSummary(summary: Block[], { headline, mission }: Setting): void {
  const [opening, rest] = headline ? [[], summary] : splitOpening(summary);
  const main = document.querySelector("main") as HTMLElement;
  if (opening.length) main.before(Object.assign(makeOpening(opening), { id: "answer" }));
  const section = make("section", "summary", make("h2", "", "Summary"), ...rest.map(makeBlock));
  if (!mission) section.append(find("facts"));
  main.after(Object.assign(section, { id: "findings" }));
}

export function showSummaryReport({ title, summary }: SummaryReport): void {
  document.title = `${title} · Flotilla`;
  setText(find("title"), title);
  const [opening, rest] = splitOpening(summary);
  const section = Object.assign(make("section", "summary"), { id: "findings" });
  for (const block of rest) section.append(makeBlock(block));
  document.body.className = "document";
  const header = make("header", "", find("title"));
  for (const part of document.querySelectorAll("body > :not(script)")) part.remove();
  document.body.prepend(header, Object.assign(makeOpening(opening), { id: "answer" }), section);
}

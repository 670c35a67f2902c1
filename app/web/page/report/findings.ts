// What a report has that the live page does not: see report/findings.cpp.
import type { Setting } from "../types";

export type Block =
  | { kind: "line" | "detail" | "warning" | "heading" | "code"; text: string }
  | { kind: "table"; rows: string[][]; numeric: boolean[] }
  | { kind: "plot"; name: string; svg: string };

export interface Outage {
  from_s: number;
  /** Null if the coordinator never came back. */
  until_s: number | null;
  cause: string;
}

export interface Findings {
  /** What the terminal prints. The first block is the answer. */
  summary: Block[];
  /** For each parameter, figures that hold from `scores_from_s` on. */
  scores: [label: string, value: string][][];
  scores_from_s: number;
  outages: Outage[];
  failed_at_s?: number;
}

/** A report with no map. */
export interface SummaryReport {
  title: string;
  summary: Block[];
}

/** Undefined on the live page. */
export const findingsOf = (setting: Setting) => setting.findings as Findings | undefined;

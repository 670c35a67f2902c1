import { find, make } from "../dom";
import type { Findings } from "./findings";

/** Heads the page with the scores at readings that the map was not fitted to, if it has any. */
export function showScores({ scores, scores_from_s }: Findings, time_s: number): void {
  const own = scores[find<HTMLSelectElement>("parameter").selectedIndex] ?? [];
  for (const old of find("figures").querySelectorAll(".score")) old.remove();
  const figures = own.map(([label, value]) =>
    make(
      "div",
      "score",
      make("dt", "", label),
      make("dd", "", (time_s >= scores_from_s && value) || "–"),
    ),
  );
  find("figures").append(...figures);
  // The model's own uncertainty may be far smaller, and would pass for the map's error.
  (find("figure-sd").parentElement as HTMLElement).hidden = own.length > 0;
}

// What the reader had chosen to look at outlasts a reload, and Back and Forward.
import type { LayerName } from "./layers";
import type { Setting } from "../types";

export interface Choices {
  layer: LayerName;
  /** Absent while the map fits itself. */
  bounds?: Setting["bounds"];
  selected?: string;
  following: boolean;
}

interface Memory {
  choices: Choices;
  controls: Record<string, string | boolean | undefined>;
}

const CONTROLS = "#parameter, #shown input, #boat-search, #event-filter, #tabs input";
const KEY = `flotilla-view ${location.pathname}`;

const controls = () => document.querySelectorAll<HTMLInputElement>(CONTROLS);
const isSwitch = ({ type }: HTMLInputElement) => type === "checkbox" || type === "radio";

function recall(identity: string): Memory | undefined {
  const [arrival] = performance.getEntriesByType("navigation") as PerformanceNavigationTiming[];
  if (arrival?.type === "navigate") return undefined;
  try {
    return (JSON.parse(sessionStorage.getItem(KEY) ?? "{}") as Record<string, Memory>)[identity];
  } catch {
    return undefined; // A browser may refuse storage.
  }
}

/** Puts the controls as they were, and returns the other choices, if the page is the same. */
export function keepView({ title, facts }: Setting, choices: () => Choices): Choices | undefined {
  const identity = JSON.stringify([title, facts]);
  addEventListener("pagehide", () => {
    const memory: Memory = { choices: choices(), controls: {} };
    for (const one of controls()) memory.controls[one.id] = isSwitch(one) ? one.checked : one.value;
    try {
      sessionStorage.setItem(KEY, JSON.stringify({ [identity]: memory }));
    } catch {
      // The page then starts afresh.
    }
  });
  const memory = recall(identity);
  for (const control of controls()) {
    const value = memory?.controls[control.id];
    if (typeof value === "boolean") control.checked = value;
    else if (value !== undefined) control.value = value;
  }
  return memory?.choices;
}

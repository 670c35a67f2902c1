// What is printed. The screen's map is a window, and its lists hold only the rows in sight.
import { chartPage } from "../chart";
import type { Dashboard } from "../dashboard";
import { find, make } from "../dom";
import { batteryShare } from "../map/draw_fleet";
import type { MapSnapshot } from "../map/map_panel";
import { clock, distance } from "../numbers";
import { findingsOf } from "./findings";
import { MapFigure } from "./map_figure";
import { inOrderOfName } from "./map_marks";
import { makeBlock, makeOpening, makeTable, splitOpening } from "./summary";

/** The chosen parameter's map and plot, and then the others'. */
function figuresOfEachParameter(dashboard: Dashboard): HTMLElement[][] {
  const select = find<HTMLSelectElement>("parameter");
  const { layer } = dashboard.map;
  const chosen = select.selectedIndex;
  const show = (parameter: number) => {
    select.selectedIndex = parameter;
    dashboard.map.layer = layer; // The map leaves it for a parameter that lacks it.
    dashboard.draw();
  };
  const others = [...select.options].map((_, i) => i).filter((i) => i !== chosen);
  const figures = [chosen, ...others].map((parameter) => {
    show(parameter);
    const map = new MapFigure(dashboard.lake, dashboard.map.snapshot() as MapSnapshot, false);
    const chart = dashboard.setting.mission && chartPage(dashboard.setting.title);
    return [map.toElement(), ...(chart ? [make("figure", "", chart)] : [])];
  });
  show(chosen);
  return figures;
}

function fleetAndEvents({ history, map }: Dashboard): HTMLElement[] {
  const { boats, scene } = map.snapshot() as MapSnapshot;
  const fleet = inOrderOfName(boats).map((boat) => [
    boat.name,
    boat.trouble ? `${boat.state}: ${boat.trouble}` : boat.state,
    `${(100 * batteryShare(boat, history)).toFixed(0)}%`,
    distance(boat.travelled_m),
    `${boat.samples}`,
  ]);
  const events = history.events.map((one) => [clock(one.time_s), one.boat, one.kind, one.reason]);
  const columns = ["Name", "State", "Battery", "Distance", "Samples"];
  return [
    make("h2", "", `Fleet at ${clock(scene.time_s)}`),
    makeTable([columns, ...fleet], [false, false, true, true, true]),
    make("h2", "", "Events"),
    makeTable([["Time", "Who", "Event", "Reason"], ...events]),
  ];
}

function makePaper(dashboard: Dashboard): HTMLElement {
  const { title, headline, facts, mission } = dashboard.setting;
  const summary = findingsOf(dashboard.setting)?.summary ?? [];
  const [opening, rest] = splitOpening(
    headline ? [{ kind: "warning", text: headline }, ...summary] : summary,
  );
  const [[map, ...chart], ...otherFigures] = figuresOfEachParameter(dashboard);
  const paper = make(
    "article",
    "summary",
    make("h1", "", title),
    makeOpening(opening),
    map,
    ...rest.map(makeBlock),
    ...chart,
    ...otherFigures.flat(),
    ...(mission ? fleetAndEvents(dashboard) : []),
    make("h2", "", "Settings"),
    makeTable([["Setting", "Value"], ...facts]),
    ...(mission ? [make("pre", "settings", mission.toml)] : []),
  );
  return Object.assign(paper, { id: "paper" });
}

export function preparePrinting(dashboard: Dashboard): void {
  const clear = () => document.querySelector("#paper")?.remove();
  addEventListener("beforeprint", () => {
    clear();
    document.body.append(makePaper(dashboard));
  });
  addEventListener("afterprint", clear);
}

import { chartPage } from "../chart";
import type { Dashboard } from "../dashboard";
import { find } from "../dom";
import { MapFigure } from "./map_figure";
import { preparePrinting } from "./paper";
import { saveButtons } from "./save";
import { fileText } from "./svg";

/** Lets the map and the plot of a report or a live page be saved, and the whole be printed. */
export function offerPictures(dashboard: Dashboard): void {
  const map = saveButtons("map", () => {
    const shown = dashboard.map.snapshot();
    return shown && new MapFigure(dashboard.lake, shown, true).toFile();
  });
  const plot = saveButtons("plot", () => {
    const chart = chartPage(dashboard.setting.title);
    const name = `${find<HTMLSelectElement>("parameter").value}-against-distance`;
    return chart && { name, svg: fileText(chart) };
  });
  find("legend").append(Object.assign(map, { id: "save-map" }));
  find("chart-unit").after(Object.assign(plot, { id: "save-plot" }));
  preparePrinting(dashboard);
}

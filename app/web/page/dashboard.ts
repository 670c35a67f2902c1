import { drawChart } from "./chart";
import { announce, find, make, setText } from "./dom";
import { isOut } from "./draw_fleet";
import { EventList } from "./event_list";
import { FleetTable } from "./fleet_table";
import { History, type MissionEvent } from "./history";
import { MapPanel } from "./map_panel";
import { clock, count, distance, figure, withUnit } from "./numbers";
import { Lake } from "./shapes";
import type { Boat, Layers, Maps, Setting } from "./types";

/** All that the live page and the report share: the views of one moment of a mission. */
export class Dashboard {
  readonly history: History;
  readonly lake: Lake;
  readonly map: MapPanel;
  maps: Maps = { grids: [], frames: [], flags: {} };
  selected?: string;
  onPickEvent: (event: MissionEvent) => void = ({ boat }) => this.select(boat);
  onDrawn: (selected?: Boat) => void = () => {};
  private time_s = 0;
  private boats: Boat[] = [];
  private readonly table: FleetTable;
  private readonly events: EventList;
  private readonly parameter = find<HTMLSelectElement>("parameter");
  private drawing = false;

  constructor(
    readonly setting: Setting,
    private readonly live: boolean,
  ) {
    document.body.dataset.mode = live ? "live" : setting.mission ? "replay" : "map";
    this.showSetting();
    const redraw = () => this.redraw();
    this.history = new History();
    this.lake = new Lake(setting);
    this.map = new MapPanel(this.lake, redraw, (boat) => this.select(boat));
    this.events = new EventList(redraw, (event) => this.onPickEvent(event));
    this.table = new FleetTable(this.history, live, redraw, (boat) => {
      this.select(boat.name === this.selected ? undefined : boat.name);
      this.map.view.reveal(boat);
    });
    this.parameter.onchange = redraw;
    find("tabs").onchange = ({ target }) => {
      find("side").dataset.tab = (target as HTMLInputElement).value;
      redraw();
    };
    addEventListener("resize", redraw);
    document.dispatchEvent(new CustomEvent("flotilla:ready", { detail: this }));
  }

  show(time_s: number, boats: Boat[]): void {
    this.time_s = time_s;
    this.boats = boats;
    this.redraw();
  }

  select(boat?: string): void {
    this.selected = boat;
    this.redraw();
  }

  /** Draws before the next frame. */
  redraw(): void {
    if (this.drawing) return;
    this.drawing = true;
    requestAnimationFrame(() => {
      this.drawing = false;
      this.draw();
    });
  }

  private showSetting(): void {
    const { title, headline, parameters, facts, mission, graticule } = this.setting;
    document.title = `${title} · Flotilla`;
    setText(find("title"), title);
    const brief = facts.slice(0, 2).map(([label, value]) => `${label} ${value}`);
    setText(find("subtitle"), mission ? brief.join(" · ") : "Map from measured samples");
    announce("headline", headline);
    parameters.forEach(({ name }) => this.parameter.append(make("option", "", name)));
    const frame = graticule ? "WGS84" : "Local metres: the map has no georeference";
    for (const [label, value] of [...facts, ["Positions", frame]]) {
      find("facts").append(make("dt", "", label), make("dd", "", value));
    }
    setText(find("toml"), mission?.toml ?? "");
  }

  /** Draws at once, as printing needs. */
  draw(): void {
    const { time_s, boats, history, maps, selected } = this;
    const parameter = this.parameter.selectedIndex;
    // Live, a boat's clock may be a little ahead of the status that gave the time.
    const isPast = (thing: { time_s: number }) => this.live || thing.time_s <= time_s;
    const frame = maps.frames.filter(isPast).pop();
    const samples = history.samples.filter(isPast);
    this.map.show({ time_s, boats, history, selected, parameter, maps, frame, samples });
    this.table.show(boats, selected);
    this.events.show(history.events, time_s);

    const travelled_m = boats.reduce((sum, boat) => sum + boat.travelled_m, 0);
    const curve = maps.frames
      .filter(({ parameters }) => parameters[parameter].mean_sd > 0)
      .map((one) => ({
        travelled_m: history.travelledBy(one.time_s),
        layers: one.parameters[parameter],
      }));
    drawChart(curve, travelled_m, this.setting.parameters[parameter]);
    this.showFigures(samples.length, travelled_m, frame?.parameters[parameter]);
    this.onDrawn(boats.find((boat) => boat.name === selected));
  }

  private showFigures(samples: number, travelled_m: number, layers?: Layers): void {
    const { unit } = this.setting.parameters[this.parameter.selectedIndex];
    const { length } = this.boats;
    const present = this.boats.filter((boat) => !isOut(boat)).length;
    const figures = {
      time: clock(this.time_s),
      boats: present < length ? `${count(present)} of ${count(length)}` : count(length),
      samples: count(samples),
      sailed: distance(travelled_m),
      sd: layers?.mean_sd ? withUnit(figure(layers.mean_sd, 2), unit) : "–",
      r2: layers?.score?.r2?.toFixed(3).replace("-", "−") ?? "–",
    };
    for (const [name, text] of Object.entries(figures)) setText(find(`figure-${name}`), text);
    const simulated = this.maps.frames.some(({ parameters }) => parameters[0].truth);
    find("r2").hidden = !simulated;
  }
}

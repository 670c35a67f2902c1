import { drawChart } from "./chart";
import { announce, find, make, setText } from "./dom";
import { isOut } from "./map/draw_fleet";
import { EventList } from "./fleet/event_list";
import { showBoatCard } from "./fleet/boat_card";
import { assess } from "./fleet/concerns";
import { FleetTable } from "./fleet/fleet_table";
import { History, type MissionEvent } from "./history";
import { keepView } from "./map/view_memory";
import { MapPanel } from "./map/map_panel";
import { clock, count, distance, figure, rSquared, withUnit } from "./numbers";
import { Lake } from "./map/shapes";
import type { Boat, Frame, Layers, Maps, Setting } from "./types";

/** Tracks reach the page a little after the samples, so the latest distances are not yet final. */
const UNSETTLED_FRAMES = 3;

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
  private following = false;
  private readonly travelled_m = new Map<number, number>();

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
    this.table = new FleetTable(this.history, live, redraw, (boat, toggles) => {
      this.select(toggles && boat.name === this.selected ? undefined : boat.name);
      this.map.view.reveal(boat);
    });
    this.parameter.onchange = redraw;
    find("tabs").onchange = redraw;
    find("deselect").onclick = () => this.select();
    find("follow").onclick = () => {
      this.follow(!this.following);
      if (this.following) this.map.view.closeIn();
    };
    this.map.view.onPan = () => this.follow(false);
    find("fit").addEventListener("click", () => this.follow(false));
    addEventListener("resize", redraw);
    this.restoreView();
    document.dispatchEvent(new CustomEvent("flotilla:ready", { detail: this }));
  }

  show(time_s: number, boats: Boat[]): void {
    this.time_s = time_s;
    this.boats = boats;
    this.redraw();
  }

  select(boat?: string): void {
    if (boat !== this.selected) this.follow(false);
    if (boat) find<HTMLInputElement>("tab-fleet").checked = true;
    this.selected = boat;
    this.redraw();
  }

  private follow(following: boolean): void {
    this.following = following;
    find("follow").ariaPressed = `${following}`;
    this.redraw();
  }

  private restoreView(): void {
    const { map } = this;
    const choices = keepView(this.setting, () => {
      const { selected, following } = this;
      return { layer: map.layer, bounds: map.view.chosenView, selected, following };
    });
    if (!choices) return;
    map.layer = choices.layer;
    map.view.chosenView = choices.bounds;
    this.selected = choices.selected;
    this.follow(choices.following);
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
    const samples = this.live ? history.samples : history.samples.filter(isPast);
    const chosen = boats.find((boat) => boat.name === selected);
    assess(boats, history, maps, this.live ? Infinity : time_s);
    find("side").dataset.tab = find("tabs").querySelector<HTMLInputElement>(":checked")?.value;
    showBoatCard(chosen, history, this.lake);
    if (chosen && this.following) this.map.view.centreOn(chosen);
    this.map.show({ time_s, boats, history, selected, parameter, maps, frame, samples });
    this.table.show(boats, selected);
    this.events.show(history.events, time_s);

    const travelled_m = boats.reduce((sum, boat) => sum + boat.travelled_m, 0);
    const curve = maps.frames
      .filter(({ parameters }) => parameters[parameter].mean_sd > 0)
      .map((one, i, { length }) => ({
        travelled_m: this.travelledBy(one, i < length - UNSETTLED_FRAMES),
        layers: one.parameters[parameter],
      }));
    drawChart(curve, travelled_m, this.setting.parameters[parameter]);
    this.showFigures(samples.length, travelled_m, frame?.parameters[parameter]);
    this.onDrawn(chosen);
  }

  /** Kept once it is settled, as it takes a look at every boat. */
  private travelledBy({ time_s }: Frame, settled: boolean): number {
    const travelled_m = this.travelled_m.get(time_s) ?? this.history.travelledBy(time_s);
    if (settled) this.travelled_m.set(time_s, travelled_m);
    return travelled_m;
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
      r2: rSquared(layers?.score?.r2),
    };
    for (const [name, text] of Object.entries(figures)) setText(find(`figure-${name}`), text);
    const simulated = this.maps.frames.some(({ parameters }) => parameters[0].truth);
    find("r2").hidden = !simulated;
  }
}

import { find, make, setText } from "../dom";
import { CROWD, drawBoats, drawRoutes, drawSamples, drawTracks, SWARM } from "./draw_fleet";
import type { FleetScene } from "./draw_fleet";
import { drawLake, drawOverlay, drawRegions, overlayColour, type Picture } from "./draw_lake";
import type { Sample } from "../history";
import {
  isInUnitsOfReadings,
  type LayerName,
  type Scale,
  shareOf,
  Surfaces,
  titleOf,
} from "./layers";
import { drawRadio } from "./draw_zones";
import { Popup } from "./popup";
import { MapView, type Sheet } from "./map_view";
import { clock, count, figure, ticks, withUnit } from "../numbers";
import { regionBorders, Waterway } from "./regions";
import { type Lake, pathOf } from "./shapes";
import type { Boat, Frame, Grid, Layers, Maps, Overlay, Parameter, Point, Setting } from "../types";

const PICK_RADIUS_PX = 14;

export interface MapScene extends FleetScene {
  parameter: number;
  maps: Maps;
  frame?: Frame;
  samples: Sample[];
}

/** What the map shows at this moment, for saving and printing. What is switched off is absent. */
export interface MapSnapshot {
  scene: MapScene;
  bounds: Setting["bounds"];
  /** The parameter's name, and the unit of the layer. */
  parameter: Parameter;
  title: string;
  /** `image` has one pixel a cell. Absent where there is no map yet. */
  layer?: { name: LayerName; grid: Grid; values: Float64Array; scale: Scale } & Picture;
  boats: Boat[];
  /** A flagged reading has no colour. */
  samples: (Sample & { colour?: string })[];
  overlays: (Overlay & { colour: string })[];
  tracks: boolean;
  routes: boolean;
}

const isSwitchedOn = (name: string) => find<HTMLInputElement>(`show-${name}`).checked;

/** The map with its switches, legend and read-out. */
export class MapPanel {
  readonly view: MapView;
  /** Draws under the water, and returns the opacity that the water's colours are to have. */
  below: (sheet: Sheet) => number = () => 1;
  /** Each draws over the water, and under the boats. */
  readonly above: ((sheet: Sheet) => void)[] = [];
  layer: LayerName = "mean";
  private tool: { onPlace?: (point: Point) => void; onDoubleClick?: () => void } = {};
  private readonly popup: Popup;
  private scene?: MapScene;
  private painted?: { layers?: Layers; layer: LayerName };
  private surfaces?: Surfaces;
  private scale?: Scale;
  private picture?: Picture;
  private lakeIsStale = true;
  private waterways: Partial<Record<"fine" | "coarse", Waterway>> = {};
  private regions = { key: "", count: 0, borders: new Path2D() };
  private flags = new Map<Sample, string>();

  constructor(
    private readonly lake: Lake,
    private readonly redraw: () => void,
    select: (boat?: string) => void,
  ) {
    this.view = new MapView(find("map"), lake.setting.bounds);
    this.popup = new Popup(redraw);
    this.view.onMove = () => this.repaint();
    this.view.onHover = () => this.showReadout();
    this.view.onClick = (point, again) => {
      const { onPlace, onDoubleClick } = this.tool;
      if (onPlace) return again ? onDoubleClick?.() : onPlace(point);
      const boat = this.nearest<Boat>(this.scene?.boats ?? [], point);
      select(boat?.name);
      if (boat) this.popup.close();
      else this.explain(point);
    };
    const { ground } = lake.setting;
    find("fit").title = `Show all the ${ground}`;
    find("regions-switch").title = `The ${ground} that is nearest to each working boat`;
    find("fit").onclick = () => this.fit();
    find("layers").onchange = ({ target }) => {
      this.layer = (target as HTMLInputElement).value as LayerName;
      redraw();
    };
    lake.setting.overlays.forEach(({ name }, i) => {
      const box = Object.assign(make("input"), { type: "checkbox", id: `show-overlay-${i}` });
      const key = make("i", "key");
      Object.assign(box, { checked: true, autocomplete: "off" });
      key.style.borderColor = overlayColour(i);
      find("shown").append(make("label", "", box, key, name));
    });
    find("shown").oninput = () => this.repaint();
    const radio = lake.setting.mission?.radio;
    find("radio-switch").hidden = !radio;
    if (radio) this.above.push((sheet) => isSwitchedOn("radio") && drawRadio(sheet, radio));
    find("keep-out-key").hidden = !lake.setting.keep_out.length;
  }

  /** Hands the clicks on the map to a tool or, with none, takes them back. */
  take(onPlace?: (point: Point) => void, onDoubleClick?: () => void): void {
    this.tool = { onPlace, onDoubleClick };
    this.view.zoomsOnDoubleClick = !onPlace;
    find("map").classList.toggle("placing", !!onPlace);
    if (onPlace) this.popup.close();
  }

  /** Draws again, and the water too, which is otherwise kept. */
  repaint(): void {
    this.lakeIsStale = true;
    this.redraw();
  }

  show(scene: MapScene): void {
    this.matchFlags(scene);
    this.scene = scene;
    this.paint(scene);
    const regionsBefore = this.regions;
    this.partition(scene, isSwitchedOn("regions"));
    if (this.lakeIsStale || this.regions !== regionsBefore) {
      const { count: regionCount, borders } = this.regions;
      setText(find("region-count"), regionCount ? `(${count(regionCount)})` : "");
      drawRegions(this.view.sheet("regions"), borders, regionCount > CROWD);
    }
    if (this.lakeIsStale) {
      const sheet = this.view.sheet("lake");
      drawLake(sheet, this.lake, this.picture, this.below(sheet));
    }
    this.lakeIsStale = false;

    const sheet = this.view.sheet("fleet");
    // Zooming into a crowd brings back each boat's colour, name and whole track.
    const near =
      scene.boats.length > CROWD ? { ...scene, boats: this.view.inSight(scene.boats) } : scene;
    const isChosen = (boat: Boat) => boat.name === scene.selected;
    const lined =
      near.boats.length > SWARM ? { ...near, boats: near.boats.filter(isChosen) } : near;
    if (isSwitchedOn("tracks")) drawTracks(sheet, lined);
    if (isSwitchedOn("routes")) drawRoutes(sheet, lined);
    if (isSwitchedOn("samples"))
      drawSamples(sheet, this.view.inSight(scene.samples), (one) => this.colourOf(one, scene));
    this.lake.setting.overlays.forEach((overlay, i) => {
      (find(`show-overlay-${i}`).parentElement as HTMLElement).hidden = !this.applies(overlay);
      if (this.isDrawn(overlay, i))
        drawOverlay(sheet, overlay, this.lake.overlays[i], overlayColour(i));
    });
    for (const draw of this.above) draw(sheet);
    drawBoats(sheet, near);
    this.popup.draw(sheet);
    this.showReadout();
  }

  private showReadout(): void {
    const { aim } = this.view;
    setText(find("readout"), aim ? this.valuesAt(aim).join("  ·  ") : "");
  }

  /** Brings all the water into view. */
  fit(): void {
    this.view.fit();
  }

  /** Undefined before the first drawing. */
  snapshot(): MapSnapshot | undefined {
    const { scene, scale, picture, layer: name } = this;
    if (!scene) return undefined;
    const values = this.surfaces?.values[name];
    const samples = isSwitchedOn("samples") ? scene.samples : [];
    return {
      scene,
      bounds: this.view.inView,
      parameter: this.quantity(scene.parameter),
      title: titleOf(name),
      layer: values && scale && picture && { name, values, scale, ...picture },
      boats: scene.boats,
      samples: samples.map((sample) => ({ ...sample, colour: this.colourOf(sample, scene) })),
      overlays: this.lake.setting.overlays.flatMap((overlay, i) =>
        this.isDrawn(overlay, i) ? { ...overlay, colour: overlayColour(i) } : [],
      ),
      tracks: isSwitchedOn("tracks"),
      routes: isSwitchedOn("routes"),
    };
  }

  private applies({ parameter, from_s = -Infinity }: Overlay): boolean {
    const { scene } = this;
    return !!scene && (parameter ?? scene.parameter) === scene.parameter && from_s <= scene.time_s;
  }

  private isDrawn(overlay: Overlay, index: number): boolean {
    return this.applies(overlay) && isSwitchedOn(`overlay-${index}`);
  }

  private quantity(parameter: number): Parameter {
    const { name, unit } = this.lake.setting.parameters[parameter];
    const extra = this.painted?.layers?.extra?.find((one) => `extra:${one.name}` === this.layer);
    return { name, unit: extra?.unit ?? unit };
  }

  /** Offers the further layers of this parameter, and leaves any layer that it does not have. */
  private offerLayers(layers?: Layers): void {
    const names = (layers?.extra ?? []).map(({ name }): LayerName => `extra:${name}`);
    const offered = [...find("layers").querySelectorAll<HTMLInputElement>(".extra input")];
    if (names.join() !== offered.map(({ value }) => value).join()) {
      for (const input of offered) input.parentElement?.remove();
      for (const value of names) {
        const radio = { type: "radio", name: "layer", value, autocomplete: "off" };
        find("layers").append(
          make("label", "extra", Object.assign(make("input"), radio), titleOf(value)),
        );
      }
    }
    const needsTruth = this.layer === "truth" || this.layer === "error";
    const isAbsent = needsTruth
      ? !layers?.truth
      : this.layer.startsWith("extra:") && !names.includes(this.layer);
    if (layers && isAbsent) this.layer = "mean";
    for (const input of find("layers").querySelectorAll("input")) {
      input.checked = input.value === this.layer;
    }
  }

  private matchFlags({ maps, history }: MapScene): void {
    const flagged = Object.entries(maps.flags);
    this.flags = new Map(flagged.map(([index, text]) => [history.samples[+index], text ?? ""]));
    find("flag-key").hidden = !flagged.length;
  }

  /** A planner that states no partition is shown with the Voronoi regions of its working boats. */
  private partition({ history, time_s, boats }: MapScene, drawn: boolean): void {
    const changes = history.regionChangesBy(time_s);
    const positions = changes ? [] : boats.filter((b) => b.holds_water).map(({ x, y }) => [x, y]);
    const key = [drawn, changes, positions.length > SWARM ? positions.length : positions].join(" ");
    if (key === this.regions.key) return;
    const regions = changes ? history.partitionAfter(changes) : positions;
    const crowded = regions.length > CROWD;
    const waterway = (this.waterways[crowded ? "fine" : "coarse"] ??= new Waterway(
      this.lake,
      crowded ? 100_000 : 40_000,
    ));
    const borders =
      drawn && regions.length > 1 && regions.length <= SWARM
        ? regionBorders(waterway, regions)
        : [];
    this.regions = { key, count: regions.length, borders: pathOf(borders, false) };
  }

  private paint({ maps, frame, parameter }: MapScene): void {
    const last = maps.frames[maps.frames.length - 1] as Frame | undefined;
    const latest = last?.parameters[parameter];
    for (const label of find("layers").querySelectorAll<HTMLElement>(".needs-truth")) {
      label.hidden = !latest?.truth;
    }
    this.offerLayers(latest);
    const layers = frame?.parameters[parameter];
    if (this.painted && layers === this.painted.layers && this.layer === this.painted.layer) return;
    this.painted = { layers, layer: this.layer };
    this.lakeIsStale = true;
    this.surfaces = this.scale = this.picture = undefined;
    const surfacesOf = (one?: Frame) =>
      one?.grid === undefined
        ? undefined
        : new Surfaces(maps.grids[one.grid], one.parameters[parameter]);
    this.surfaces = surfacesOf(frame);
    if (this.surfaces?.has(this.layer)) {
      // Mean and truth keep the last maps' scale, so that colours compare across a replay.
      const kept = frame !== last && isInUnitsOfReadings(this.layer) ? surfacesOf(last) : undefined;
      this.scale = (kept ?? this.surfaces).scale(this.layer);
      const image = this.surfaces.picture(this.layer, this.scale, this.lake.hasShore);
      this.picture = { image, grid: this.surfaces.grid };
    }
    this.showLegend(parameter, layers?.readings ?? 0);
  }

  private showLegend(parameter: number, readings: number): void {
    const { name, unit } = this.quantity(parameter);
    const { scale } = this;
    setText(find("legend-name"), unit ? `${name} (${unit})` : name);
    const source = this.layer === "truth" ? "" : `, from ${count(readings)} readings`;
    const absent = readings ? "Samples only: there is no map" : "No map yet";
    setText(find("legend-layer"), scale ? titleOf(this.layer) + source : absent);
    find("legend-ramp").style.background = scale?.ramp.css ?? "none";
    find("legend-ramp").classList.toggle("open-ended", scale?.openEnded ?? false);
    const marks = (scale ? ticks(scale.low, scale.high, 6) : []).map(([value, label]) => {
      const mark = make("span", "", label);
      mark.style.left = `${100 * shareOf(scale as Scale, value)}%`;
      return mark;
    });
    find("legend-ticks").replaceChildren(...marks);
  }

  private colourOf(sample: Sample, { parameter }: MapScene): string | undefined {
    const { name } = this.lake.setting.parameters[parameter];
    const flags = this.flags.get(sample);
    if (flags && ` ${flags}`.includes(` ${name}:`)) return undefined;
    const value = sample.values[parameter] ?? null;
    if (value === null || !this.scale || !isInUnitsOfReadings(this.layer)) return "#4a5861";
    return this.scale.ramp.colour(shareOf(this.scale, value));
  }

  private nearest<T extends Point>(things: T[], { x, y }: Point): T | undefined {
    let nearest: T | undefined;
    let least_m = PICK_RADIUS_PX * this.view.metresPerPixel;
    for (const thing of things) {
      const gap_m = Math.hypot(thing.x - x, thing.y - y);
      if (gap_m < least_m) [nearest, least_m] = [thing, gap_m];
    }
    return nearest;
  }

  private valuesAt(point: Point): string[] {
    const lines = [this.lake.placeName(point)];
    if (!this.scene || !this.surfaces) return lines;
    if (this.lake.hasShore && !this.lake.isWater(point)) return lines;
    const { name, unit } = this.lake.setting.parameters[this.scene.parameter];
    const { surfaces } = this;
    const [mean, sd, truth] = (["mean", "sd", "truth"] as const).map((n) => surfaces.at(n, point));
    if (!isNaN(mean)) lines.push(withUnit(`${name} ${figure(mean, 4)} ± ${figure(sd, 2)}`, unit));
    if (!isNaN(truth)) lines.push(withUnit(`truth ${figure(truth, 4)}`, unit));
    for (const extra of surfaces.layers.extra ?? []) {
      const value = surfaces.at(`extra:${extra.name}`, point);
      if (!isNaN(value)) lines.push(withUnit(`${extra.name} ${figure(value)}`, extra.unit));
    }
    return lines;
  }

  private describe(sample: Sample): string[] {
    const { parameters, mission } = this.lake.setting;
    const flags = this.flags.get(sample);
    return [
      mission ? `Sample by ${sample.boat} at ${clock(sample.time_s)}` : "Sample",
      this.lake.placeName(sample),
      ...parameters.map((one, i) =>
        withUnit(`${one.name} ${figure(sample.values[i], 4)}`, one.unit),
      ),
      ...(flags ? [`Kept out of the maps: ${flags}`] : []),
    ];
  }

  /** A pop-up for the marked place, the sample or the water that was clicked. */
  private explain(point: Point): void {
    const marks = this.lake.setting.overlays.flatMap((overlay, i) =>
      this.isDrawn(overlay, i) ? overlay.points.map((one) => ({ ...one, overlay, i })) : [],
    );
    const mark = this.nearest(marks, point);
    const sample = isSwitchedOn("samples") && this.nearest(this.scene?.samples ?? [], point);
    if (mark) {
      const lines = [mark.overlay.name, ...mark.label.split("\n")];
      this.popup.open(mark, () => (this.isDrawn(mark.overlay, mark.i) ? lines : undefined));
    } else if (sample) {
      const lines = () =>
        this.scene?.samples.includes(sample) ? this.describe(sample) : undefined;
      this.popup.open(sample, lines);
    } else {
      this.popup.open(point, () => this.valuesAt(point));
    }
  }
}

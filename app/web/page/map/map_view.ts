import type * as Leaflet from "leaflet";
import { context, make } from "../dom";
import type { Point, Setting } from "../types";

declare const L: typeof Leaflet;

const SHEETS = ["lake", "regions", "fleet"] as const;
const KEY_STEP_PX = { plain: 16, shifted: 96 };
const ARROWS: Record<string, [number, number] | undefined> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};
/** Two taps within these make a double click, which not every browser says itself. */
const DOUBLE_CLICK = { ms: 400, px: 8 };
/** Following a boat zooms in at least this far from the whole. */
const FOLLOW_ZOOM_LEVELS = 2;
export type SheetName = (typeof SHEETS)[number];

/** A cleared canvas over the map, in CSS pixels. */
export interface Sheet {
  pen: CanvasRenderingContext2D;
  width_px: number;
  height_px: number;
  /** From metres to pixels. */
  matrix: DOMMatrix;
  place: (point: Point) => Point;
  project: (path: Path2D) => Path2D;
}

const pointOf = ({ lng, lat }: Leaflet.LatLng) => ({ x: lng, y: lat });
const boxOf = ([west, south, east, north]: Setting["bounds"]) =>
  L.latLngBounds([south, west], [north, east]);

/** Leaflet pans and zooms a plane in metres. A canvas, unlike markers, bears a thousand boats. */
export class MapView {
  private readonly map: Leaflet.Map;
  private readonly canvases = new Map<SheetName, HTMLCanvasElement>();
  private movedByUser = false;
  onMove = () => {};
  onPan = () => {};
  /** `again` marks the second click of a double one. */
  onClick: (point: Point, again: boolean) => void = () => {};
  onHover = () => {};
  private hovered?: Point;

  constructor(
    private readonly element: HTMLElement,
    private readonly bounds: Setting["bounds"],
  ) {
    const map = (this.map = L.map(element, {
      crs: L.CRS.Simple,
      minZoom: -16,
      maxZoom: 7,
      zoomSnap: 0,
      zoomAnimation: false,
      zoomControl: false,
      trackResize: false,
      attributionControl: false,
    }));
    this.fit();
    L.control.scale({ imperial: false, position: "bottomright", maxWidth: 140 }).addTo(map);
    L.control.zoom({ position: "topright" }).addTo(map);
    for (const name of SHEETS) {
      const canvas = Object.assign(make("canvas", "sheet"), { id: `${name}-sheet` });
      map.getPanes().overlayPane.append(canvas);
      this.canvases.set(name, canvas);
    }
    map.on("move zoom", () => this.onMove());
    map.on("zoomstart", () => (this.movedByUser = true));
    this.listenToPointer();
    this.listenToKeys();
    new ResizeObserver(() => {
      const keep = this.movedByUser;
      map.invalidateSize();
      if (!keep) this.fit();
    }).observe(element);
  }

  private panned(): void {
    this.movedByUser = true;
    this.onPan();
  }

  private hover(point?: Point): void {
    this.hovered = point;
    this.onHover();
  }

  private listenToPointer(): void {
    const { map } = this;
    let last = { at: L.point(0, 0), time_ms: -Infinity };
    map.on("dragstart", () => this.panned());
    map.on("mousemove", ({ latlng }: Leaflet.LeafletMouseEvent) => this.hover(pointOf(latlng)));
    map.on("mouseout", () => this.hover());
    map.on("click", ({ latlng, containerPoint: at, originalEvent }: Leaflet.LeafletMouseEvent) => {
      const { timeStamp: time_ms, detail } = originalEvent;
      const isSoon = detail > 1 || time_ms - last.time_ms < DOUBLE_CLICK.ms;
      const again = isSoon && at.distanceTo(last.at) < DOUBLE_CLICK.px;
      last = { at, time_ms };
      this.onClick(pointOf(latlng), again);
    });
  }

  /** The arrows move the map under a crosshair, and Enter clicks there. */
  private listenToKeys(): void {
    const { element } = this;
    const aim = (aiming: boolean) => {
      element.classList.toggle("aiming", aiming);
      this.hover();
    };
    element.addEventListener("focus", () => aim(element.matches(":focus-visible")));
    element.addEventListener("blur", () => aim(false));
    element.addEventListener("pointerdown", () => aim(false));
    element.addEventListener("keydown", (event) => {
      const arrow = ARROWS[event.key];
      if (event.target !== element || event.altKey || event.ctrlKey || event.metaKey) return;
      if (!arrow && event.key !== "Enter") return;
      // Leaflet's own arrows glide, and drop any key that is pressed meanwhile.
      event.stopPropagation();
      event.preventDefault();
      aim(true);
      if (arrow) {
        const step_px = event.shiftKey ? KEY_STEP_PX.shifted : KEY_STEP_PX.plain;
        this.map.panBy(L.point(arrow).multiplyBy(step_px), { animate: false });
        this.panned();
      } else if (!event.repeat) {
        this.onClick(pointOf(this.map.getCenter()), false);
      }
    });
  }

  /** The place under the pointer, or else under the keyboard's crosshair. */
  get aim(): Point | undefined {
    const isAiming = this.element.classList.contains("aiming");
    return this.hovered ?? (isAiming ? pointOf(this.map.getCenter()) : undefined);
  }

  set zoomsOnDoubleClick(zooms: boolean) {
    this.map.doubleClickZoom[zooms ? "enable" : "disable"]();
  }

  fit(): void {
    this.map.fitBounds(boxOf(this.bounds), { padding: [28, 28], animate: false });
    this.movedByUser = false;
  }

  /** What is in view, if the user has chosen it. */
  get chosenView(): Setting["bounds"] | undefined {
    return this.movedByUser ? this.inView : undefined;
  }

  set chosenView(bounds: Setting["bounds"] | undefined) {
    if (!bounds) return;
    this.map.invalidateSize();
    this.map.fitBounds(boxOf(bounds), { animate: false });
    this.movedByUser = true;
  }

  /** Leaves the map alone if the point is in the middle already. */
  centreOn({ x, y }: Point): void {
    const middle = pointOf(this.map.getCenter());
    this.movedByUser = true;
    if (Math.hypot(x - middle.x, y - middle.y) > 2 * this.metresPerPixel)
      this.map.panTo([y, x], { animate: false });
  }

  closeIn(): void {
    const zoom = this.map.getBoundsZoom(boxOf(this.bounds)) + FOLLOW_ZOOM_LEVELS;
    if (this.map.getZoom() < zoom) this.map.setZoom(zoom, { animate: false });
  }

  /** What is in view, in metres. */
  get inView(): Setting["bounds"] {
    const box = this.map.getBounds();
    return [box.getWest(), box.getSouth(), box.getEast(), box.getNorth()];
  }

  inSight<T extends Point>(things: T[]): T[] {
    const [west, south, east, north] = this.inView;
    return things.filter(({ x, y }) => x >= west && x <= east && y >= south && y <= north);
  }

  reveal(point: Point): void {
    if (!this.inSight([point]).length) this.centreOn(point);
  }

  get metresPerPixel(): number {
    return 2 ** -this.map.getZoom();
  }

  sheet(name: SheetName): Sheet {
    const canvas = this.canvases.get(name) as HTMLCanvasElement;
    const size = this.map.getSize();
    L.DomUtil.setPosition(canvas, this.map.containerPointToLayerPoint([0, 0]));
    Object.assign(canvas, { width: size.x * devicePixelRatio, height: size.y * devicePixelRatio });
    Object.assign(canvas.style, { width: `${size.x}px`, height: `${size.y}px` });
    const pen = context(canvas);
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.lineJoin = "round";

    const scale = 1 / this.metresPerPixel;
    const corner = this.map.containerPointToLatLng([0, 0]);
    const [left, top] = [-corner.lng * scale, corner.lat * scale];
    const matrix = new DOMMatrix([scale, 0, 0, -scale, left, top]);
    return {
      pen,
      width_px: size.x,
      height_px: size.y,
      matrix,
      place: ({ x, y }) => ({ x: left + x * scale, y: top - y * scale }),
      project: (path) => {
        const projected = new Path2D();
        projected.addPath(path, matrix);
        return projected;
      },
    };
  }
}

import type * as Leaflet from "leaflet";
import { context, make } from "./dom";
import type { Point, Setting } from "./types";

declare const L: typeof Leaflet;

const SHEETS = ["lake", "regions", "fleet"] as const;
export type SheetName = (typeof SHEETS)[number];

/** A cleared canvas over the map, in CSS pixels. */
export interface Sheet {
  pen: CanvasRenderingContext2D;
  /** From metres to pixels. */
  matrix: DOMMatrix;
  place: (point: Point) => Point;
  project: (path: Path2D) => Path2D;
}

/** Leaflet pans and zooms a plane in metres. A canvas, unlike markers, bears a thousand boats. */
export class MapView {
  private readonly map: Leaflet.Map;
  private readonly canvases = new Map<SheetName, HTMLCanvasElement>();
  private movedByUser = false;
  onMove = () => {};
  onHover: (point?: Point) => void = () => {};
  onClick: (point: Point) => void = () => {};

  constructor(
    element: HTMLElement,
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
    const pointOf = ({ latlng }: Leaflet.LeafletMouseEvent) => ({ x: latlng.lng, y: latlng.lat });
    map.on("move zoom", () => this.onMove());
    map.on("dragstart zoomstart", () => (this.movedByUser = true));
    map.on("mousemove", (event: Leaflet.LeafletMouseEvent) => this.onHover(pointOf(event)));
    map.on("mouseout", () => this.onHover());
    map.on("click", (event: Leaflet.LeafletMouseEvent) => this.onClick(pointOf(event)));
    new ResizeObserver(() => {
      const keep = this.movedByUser;
      map.invalidateSize();
      if (!keep) this.fit();
    }).observe(element);
  }

  fit(): void {
    const [west, south, east, north] = this.bounds;
    const box = L.latLngBounds([south, west], [north, east]);
    this.map.fitBounds(box, { padding: [28, 28], animate: false });
    this.movedByUser = false;
  }

  /** What is in view, in metres. */
  get inView(): Setting["bounds"] {
    const box = this.map.getBounds();
    return [box.getWest(), box.getSouth(), box.getEast(), box.getNorth()];
  }

  inSight<T extends Point>(things: T[]): T[] {
    const box = this.map.getBounds();
    return things.filter(({ x, y }) => box.contains([y, x]));
  }

  reveal(point: Point): void {
    if (!this.inSight([point]).length) this.map.panTo([point.y, point.x]);
  }

  get metresPerPixel(): number {
    return 2 ** -this.map.getZoom();
  }

  popup({ x, y }: Point, content: HTMLElement): void {
    this.map.openPopup(content, [y, x], { autoPan: false });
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

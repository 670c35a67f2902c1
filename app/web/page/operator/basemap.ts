import { find } from "../dom";
import type { MapPanel } from "../map/map_panel";
import type { Sheet } from "../map/map_view";
import type { Setting } from "../types";
import { askForFile } from "./server";

const SETTLE_MS = 200;
const RETRY_MS = 5000;
/** The server's limit. */
const MAX_SIDE_PX = 2048;

interface Piece {
  bounds: Setting["bounds"];
  image: ImageBitmap;
}

/** The user's image or tiles. The server projects whatever is in view, once the map is still. */
export class Basemap {
  /** The first view, which fills the gaps while the map moves, and the latest. */
  private pieces: Piece[] = [];
  private wanted = "";
  private timer = 0;
  private turn: Promise<void> = Promise.resolve();

  constructor(private readonly map: MapPanel) {
    find("basemap-switch").hidden = false;
    map.below = (sheet) => this.draw(sheet);
  }

  /** Returns how much of the values' colour is to cover it. */
  private draw(sheet: Sheet): number {
    if (!find<HTMLInputElement>("show-basemap").checked) return 1;
    for (const { bounds, image } of this.pieces) {
      const [west, south, east, north] = bounds;
      const { x, y } = sheet.place({ x: west, y: north });
      sheet.pen.drawImage(
        image,
        x,
        y,
        (east - west) * sheet.matrix.a,
        (north - south) * sheet.matrix.a,
      );
    }
    this.want(sheet);
    return find<HTMLInputElement>("cover").valueAsNumber;
  }

  private want({ width_px, height_px }: Sheet): void {
    const bounds = this.map.view.inView;
    const sharpness = Math.min(devicePixelRatio, MAX_SIDE_PX / Math.max(width_px, height_px));
    const size = [width_px, height_px].map((side) => Math.max(Math.floor(side * sharpness), 1));
    const view = [...bounds, ...size].join(",");
    if (view === this.wanted) return;
    this.wanted = view;
    this.loadLater(view, bounds, SETTLE_MS);
  }

  private loadLater(view: string, bounds: Piece["bounds"], wait_ms: number): void {
    clearTimeout(this.timer);
    const load = () => (this.turn = this.turn.then(() => this.load(view, bounds)));
    this.timer = setTimeout(() => void load(), wait_ms);
  }

  private async load(view: string, bounds: Piece["bounds"]): Promise<void> {
    if (view !== this.wanted) return;
    try {
      const file = await askForFile(`page/basemap?view=${encodeURIComponent(view)}`);
      this.pieces = [...this.pieces.slice(0, 1), { bounds, image: await createImageBitmap(file) }];
      this.map.repaint();
    } catch {
      if (view === this.wanted) this.loadLater(view, bounds, RETRY_MS);
    }
  }
}

import { find, make } from "../dom";
import { strokeCased } from "./draw_lake";
import type { Sheet } from "./map_view";
import { clamp } from "../numbers";
import type { Point } from "../types";

const GAP_PX = 12;
const EDGE_PX = 4;

/** Says something of a place. Its text is asked for at each drawing, so it is never old. */
export class Popup {
  private subject?: { point: Point; lines: () => string[] | undefined };
  private text = "";

  constructor(private readonly redraw: () => void) {
    find("popup-close").onclick = () => this.close();
    addEventListener("keydown", ({ key }) => key === "Escape" && this.close());
  }

  /** It closes once `lines` gives none. The first is the heading. */
  open(point: Point, lines: () => string[] | undefined): void {
    this.subject = { point, lines };
    this.redraw();
  }

  close(): void {
    this.subject = undefined;
    this.redraw();
  }

  /** Rings the place, and keeps the whole box inside the map. */
  draw(sheet: Sheet): void {
    const box = find("popup");
    const lines = this.subject?.lines();
    if (!lines) this.subject = undefined;
    const { x, y } = this.subject ? sheet.place(this.subject.point) : { x: -1, y: -1 };
    box.hidden = x < 0 || y < 0 || x > sheet.width_px || y > sheet.height_px;
    if (!lines || box.hidden) return;
    if (lines.join("\n") !== this.text) {
      find("popup-text").replaceChildren(
        ...lines.map((line, i) => make(i ? "div" : "b", "", line)),
      );
      this.text = lines.join("\n");
    }
    const { offsetWidth: width, offsetHeight: height } = box;
    const top = y - GAP_PX - height >= EDGE_PX ? y - GAP_PX - height : y + GAP_PX;
    box.style.left = `${clamp(x - width / 2, EDGE_PX, sheet.width_px - width - EDGE_PX)}px`;
    box.style.top = `${clamp(top, EDGE_PX, sheet.height_px - height - EDGE_PX)}px`;
    const ring = new Path2D();
    ring.arc(x, y, 7, 0, 2 * Math.PI);
    strokeCased(sheet, ring, "#fff", 2);
  }
}

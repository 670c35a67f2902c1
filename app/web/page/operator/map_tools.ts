// The commands that need a place, which is given by a click on the map.
import type { Dashboard } from "../dashboard";
import { find, setText } from "../dom";
import { drawSketch } from "../map/draw_zones";
import type { Point, Zone } from "../types";
import { notify, onPress, send, submitted } from "./commands";

const FEWEST_CORNERS = 3;
/** So many still fit in one command. */
const MAX_CORNERS = 100;

export type ZoneKind = "keep-out" | "priority";

interface Tool {
  /** The button that takes it up, and puts it down. */
  button: string;
  hint: string;
  onPlace: (point: Point) => void;
  /** Set for one that gathers corners. */
  onDone?: () => void;
}

export class MapTools {
  private tool?: Tool;
  private corners: Point[] = [];
  zones: Zone[] = [];

  constructor(private readonly dashboard: Dashboard) {
    dashboard.map.above.push((sheet) => drawSketch(sheet, this.corners));
    addEventListener("keydown", ({ key }) => key === "Escape" && this.use(undefined));
    onPress(find("tool-cancel"), () => this.use(undefined));
    onPress(find("tool-done"), () => this.tool?.onDone?.());
    find("tool-undo").onclick = () => this.setCorners(this.corners.slice(0, -1));
  }

  isUsing(button: string): boolean {
    return this.tool?.button === button;
  }

  /** Puts down a tool whose command can no longer apply. */
  review(): void {
    const button = this.tool && find(this.tool.button);
    if (button && (button.matches(":disabled") || button.closest("#boat-card[hidden]")))
      this.use(undefined);
  }

  addBoats(): void {
    const onPlace = (point: Point) => {
      if (!this.checkPlace(point)) return;
      const launch = `launch=[${this.wordsFor(point).join(",")}]`;
      void send(["fault", "join", launch], "A boat is launched.");
    };
    const hint = `Click the ${this.dashboard.setting.ground} to launch a simulated boat.`;
    this.toggle({ button: "add-boat", hint, onPlace });
  }

  sendBoat(boat: string): void {
    const onPlace = (point: Point) => {
      if (!this.checkPlace(point)) return;
      this.use(undefined);
      void send(["goto", boat, ...this.wordsFor(point)], `${boat} is sent there.`);
    };
    this.toggle({ button: "goto", hint: `Click where ${boat} is to go and measure.`, onPlace });
  }

  markZone(kind: ZoneKind): void {
    this.toggle({
      button: kind,
      hint: `Click each corner of the ${kind} area, and the last one twice.`,
      onPlace: (point) => {
        if (this.corners.length < MAX_CORNERS) this.setCorners([...this.corners, point]);
        else notify(`An area that is drawn here has at most ${MAX_CORNERS} corners.`, true);
      },
      onDone: () => void this.nameZone(kind),
    });
  }

  private toggle(tool: Tool): void {
    this.use(this.isUsing(tool.button) ? undefined : tool);
  }

  private use(tool?: Tool): void {
    if (this.tool) find(this.tool.button).ariaPressed = "false";
    this.tool = tool;
    this.dashboard.map.take(tool?.onPlace, tool?.onDone);
    find("hint").hidden = !tool;
    this.setCorners([]);
    if (!tool) return;
    find(tool.button).ariaPressed = "true";
    setText(find("hint-text"), tool.hint);
    for (const id of ["tool-done", "tool-undo"]) find(id).hidden = !tool.onDone;
    find("map-frame").scrollIntoView({ block: "nearest" });
    find("map").focus({ preventScroll: true });
  }

  private setCorners(corners: Point[]): void {
    this.corners = corners;
    find<HTMLButtonElement>("tool-done").disabled = corners.length < FEWEST_CORNERS;
    find<HTMLButtonElement>("tool-undo").disabled = !corners.length;
    this.dashboard.redraw();
  }

  private checkPlace(point: Point): boolean {
    const { lake, setting } = this.dashboard;
    if (!lake.isWater(point)) notify(`That is off the mapped ${setting.ground}.`, true);
    return lake.isWater(point);
  }

  private wordsFor(point: Point): string[] {
    return this.dashboard.lake.coordinates(point).map((value) => value.toFixed(6));
  }

  /** The corners stay if the area is refused, so that they can be mended. */
  private async nameZone(kind: ZoneKind): Promise<void> {
    if (this.corners.length < FEWEST_CORNERS) return;
    const [name, weight] = ["name", "weight"].map((id) => find<HTMLInputElement>(`zone-${id}`));
    let number = 1;
    while (this.zones.some((zone) => zone.name === `${kind}-${number}`)) number++;
    name.value = `${kind}-${number}`;
    weight.disabled = find("zone-priority").hidden = kind !== "priority";
    find("zone-keep-out").hidden = kind !== "keep-out";
    const places = this.corners.flatMap((corner) => this.wordsFor(corner));
    if (!(await submitted("zone-dialog"))) return;
    const options = weight.disabled ? [] : [`weight=${weight.value}`];
    if (await send([kind, name.value, ...places, ...options], `Added ${name.value}.`))
      this.use(undefined);
  }
}

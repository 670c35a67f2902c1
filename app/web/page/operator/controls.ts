import type { Dashboard } from "../dashboard";
import { find, setText } from "../dom";
import { drawZones } from "../map/draw_zones";
import { named } from "../numbers";
import type { Boat, Fleet, Served } from "../types";
import { allow, confirmed, onPress, send } from "./commands";
import { FaultForm } from "./fault_form";
import { InForce } from "./in_force";
import { MapTools } from "./map_tools";

const FINISHING = "The mission is finishing";
const AT_RESERVE = "It is at its reserve, or is leaving";
const DROPPED = "It is dropped";

const isDone = (boat: Boat) => boat.state === "home" && !boat.recharging;
const canRecall = (boat: Boat) => !boat.recalled && boat.state !== "dropped" && !isDone(boat);

/** The operator's buttons. Each sends the words that `flotilla ctl` takes, if they can apply. */
export class Controls {
  private fleet?: Fleet;
  private readonly timeScale = find<HTMLInputElement>("time-scale");
  private readonly tools: MapTools;
  private readonly inForce = new InForce();

  constructor(
    private readonly dashboard: Dashboard,
    private readonly served: Served,
  ) {
    dashboard.map.above.push((sheet) => drawZones(sheet, this.fleet?.zones ?? []));
    this.tools = new MapTools(dashboard);
    const faultForm = new FaultForm(dashboard.setting.mission?.fault_kinds ?? []);
    const boat = () => dashboard.selected ?? "";
    const actions: Record<string, () => unknown> = {
      hold: () =>
        this.fleet?.stage === "held"
          ? send(["end-hold"], "The hold is over.")
          : send(["hold"], "Working boats keep station."),
      "recall-all": async () =>
        (await confirmed("Call every boat home?", "Recall all")) &&
        send(["recall"], "Every boat is called home."),
      "resume-all": () => send(["resume"], "The recalled boats go out again."),
      finish: () => this.finish(),
      fault: () =>
        faultForm.open(this.simulated(), dashboard.selected, this.mayStrikeCoordinator()),
      "add-boat": () => this.addBoats(),
      "keep-out": () => this.tools.markZone("keep-out"),
      priority: () => this.tools.markZone("priority"),
      goto: () => this.tools.sendBoat(boat()),
      "hold-boat": () => send(["hold", boat()], `${boat()} keeps station.`),
      recall: () => send(["recall", boat()], `${boat()} is called home.`),
      resume: () => send(["resume", boat()], `${boat()} goes out again.`),
      drop: () => this.drop(boat()),
    };
    for (const [id, action] of Object.entries(actions)) onPress(find(id), action);
    this.timeScale.onchange = () => {
      const scale = this.timeScale.value;
      void send(["time-scale", scale], `The time scale is ${scale}.`);
      this.timeScale.blur();
    };
    dashboard.onDrawn = (selected) => {
      if (selected) this.offerFor(selected);
      this.tools.review();
    };
  }

  show(fleet: Fleet): void {
    const { stage, time_scale, boats, zones } = (this.fleet = fleet);
    this.tools.zones = zones;
    this.inForce.show(fleet);
    const ending = this.endingObstacle();
    for (const id of ["hold", "add-boat", "priority", "finish"]) allow(id, ending);
    setText(find("hold"), stage === "held" ? "End hold" : "Hold");
    allow("recall-all", ending || (!boats.some(canRecall) && "No boat is left to recall"));
    const recalled = boats.filter((boat) => boat.recalled);
    find("resume-all").hidden = !recalled.length || !!ending;
    allow(
      "resume-all",
      (stage === "held" && "End the hold first") ||
        (recalled.every((boat) => boat.exhausted) && "Each recalled boat is at its reserve"),
    );
    const hasTarget = this.simulated().length > 0 || this.mayStrikeCoordinator();
    allow("fault", !hasTarget && "Faults strike only simulated boats");
    allow("time-scale", this.hasRealBoat() && "Real boats keep real time");
    if (document.activeElement !== this.timeScale) this.timeScale.valueAsNumber = time_scale;
  }

  /** The areas stay on the map. */
  end(): void {
    this.inForce.show(undefined);
  }

  private offerFor(boat: Boat): void {
    const ending = this.endingObstacle();
    const dropped = boat.state === "dropped" && DROPPED;
    const recalled = boat.recalled && "It is recalled";
    const exhausted = boat.exhausted && AT_RESERVE;
    allow("goto", ending || dropped || recalled || exhausted);
    allow("hold-boat", ending || dropped || exhausted || (boat.held && "It is held"));
    allow("recall", ending || dropped || recalled || (isDone(boat) && "It is home"));
    const isFree = !boat.held && !recalled && !dropped;
    allow("resume", ending || (isFree && "It is not held, recalled or dropped") || exhausted);
    allow("drop", dropped);
  }

  private endingObstacle(): string | false {
    return this.fleet?.stage !== "running" && this.fleet?.stage !== "held" && FINISHING;
  }

  private simulated(): Boat[] {
    return this.fleet?.boats.filter((boat) => !boat.real) ?? [];
  }

  private hasRealBoat(): boolean {
    return this.fleet?.boats.some((boat) => boat.real) ?? false;
  }

  private mayStrikeCoordinator(): boolean {
    return this.served.coordinator_is_simulated && !this.hasRealBoat();
  }

  private async addBoats(): Promise<void> {
    const question =
      "This mission has real boats. A simulated one would put made-up readings into their maps.";
    const needsLeave = this.hasRealBoat() && !this.tools.isUsing("add-boat");
    if (!needsLeave || (await confirmed(question, "Add all the same"))) this.tools.addBoats();
  }

  private async drop(boat: string): Promise<void> {
    const question = `Drop ${boat}? Its ${this.dashboard.setting.ground} passes to the others.`;
    if (await confirmed(question, "Drop")) await send(["drop", boat], `${boat} is dropped.`);
  }

  private async finish(): Promise<void> {
    const stuck = this.fleet?.boats.filter(({ state }) => state === "lost" || state === "stranded");
    const warning = stuck?.length ? ` It will end without ${named(stuck)}.` : "";
    const question = `Finish the mission? Boats go home, and it cannot resume.${warning}`;
    if (await confirmed(question, "Finish"))
      await send(["finish"], "Every boat is called home.", "page/finish");
  }
}

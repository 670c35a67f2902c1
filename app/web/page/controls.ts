import type { Dashboard } from "./dashboard";
import { announce, find, make, setText } from "./dom";
import { distance } from "./numbers";
import { ask, Refusal } from "./server";
import type { Boat, FaultKind, Fleet, Point } from "./types";

const NOTICE_MS = 6000;

/** Resolves with whether the dialog was closed by its main button. */
function confirmed(id: string): Promise<boolean> {
  const dialog = find<HTMLDialogElement>(id);
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => (dialog.onclose = () => resolve(dialog.returnValue === "yes")));
}

/** The operator's buttons. Each sends the words that `flotilla ctl` takes. */
export class Controls {
  private stage = "";
  private noticeTimer = 0;
  private readonly timeScale = find<HTMLInputElement>("time-scale");

  constructor(private readonly dashboard: Dashboard) {
    const boat = () => dashboard.selected ?? "";
    const on = (id: string, action: () => unknown) => (find(id).onclick = () => void action());
    on("hold", () => this.send(this.stage === "held" ? "end-hold" : "hold"));
    on("recall-all", () => this.sendIfSure("Call every boat home?", "Recall all", "recall"));
    on("resume-all", () => this.send("resume"));
    on("finish", () =>
      this.sendIfSure(
        "Finish the mission? Boats go home, and it cannot resume.",
        "Finish",
        "finish",
      ),
    );
    on("recall", () => this.send("recall", boat()));
    on("resume", () => this.send("resume", boat()));
    on("drop", () =>
      this.sendIfSure(`Drop ${boat()}? Its water passes to the others.`, "Drop", "drop", boat()),
    );
    on("fault", () => this.injectFault(dashboard.setting.mission?.fault_kinds ?? []));
    on("add-boat", () => this.setAdding(!dashboard.map.onPlace));
    addEventListener("keydown", ({ key }) => key === "Escape" && this.setAdding(false));
    this.timeScale.onchange = () => {
      void this.send("time-scale", this.timeScale.value);
      this.timeScale.blur();
    };
    dashboard.onDrawn = (selected) => this.showSelected(selected);
  }

  show({ stage, time_scale, boats }: Fleet): void {
    this.stage = stage;
    setText(find("hold"), stage === "held" ? "Resume" : "Hold");
    const recalled = boats.length > 0 && !boats.some((boat) => boat.holds_water);
    find("recall-all").hidden = recalled;
    find("resume-all").hidden = !recalled || stage === "held";
    if (document.activeElement !== this.timeScale) this.timeScale.valueAsNumber = time_scale;
  }

  private showSelected(boat?: Boat): void {
    find("boat-actions").hidden = !boat;
    if (!boat) return;
    setText(find("boat-name"), boat.name);
    setText(
      find("boat-note"),
      boat.trouble || `${distance(boat.range_left_m)} left, with the reserve`,
    );
  }

  private notify(text: string, failed: boolean): void {
    announce("notice", text);
    find("notice").classList.toggle("failed", failed);
    clearTimeout(this.noticeTimer);
    this.noticeTimer = setTimeout(() => announce("notice", ""), NOTICE_MS);
  }

  private async send(...command: string[]): Promise<void> {
    try {
      const { note } = await ask<{ note?: string }>("api/command", { command });
      this.notify(note ?? `Done: ${command.join(" ")}`, false);
    } catch (error) {
      const refused = error instanceof Refusal && error.status < 500;
      const cause = error instanceof Refusal ? error.message : "no answer";
      const unsure = `"${command[0]}" is not confirmed: ${cause}. Check the events.`;
      this.notify(refused ? `Refused: ${error.message}` : unsure, true);
    }
  }

  private async sendIfSure(question: string, answer: string, ...command: string[]): Promise<void> {
    setText(find("question"), question);
    setText(find("yes"), answer);
    if (await confirmed("confirm-dialog")) await this.send(...command);
  }

  private setAdding(adding: boolean): void {
    this.dashboard.map.onPlace = adding ? (point) => this.addBoat(point) : undefined;
    find("add-boat").ariaPressed = `${adding}`;
    find("map").classList.toggle("adding", adding);
    announce("hint", adding ? "Click the water to launch a simulated boat. Esc ends this." : "");
  }

  private addBoat(point: Point): void {
    const { lake } = this.dashboard;
    if (!lake.isWater(point)) return this.notify("That is land. Click the water.", true);
    const place = lake.coordinates(point).map((value) => value.toFixed(6));
    void this.send("fault", "join", `launch=[${place.join(",")}]`);
  }

  private async injectFault(kinds: FaultKind[]): Promise<void> {
    const [kind, target] = ["kind", "target"].map((id) => find<HTMLSelectElement>(`fault-${id}`));
    const [length, size] = ["length", "size"].map((id) => find<HTMLInputElement>(`fault-${id}`));
    if (!kind.length) kind.append(...kinds.map(({ name }) => make("option", "", name)));
    const { selected } = this.dashboard;
    target.replaceChildren(
      ...(selected ? [new Option(selected, selected)] : []),
      new Option("every simulated boat", ""),
      new Option("the coordinator", "coordinator"),
    );
    const fitFields = () => {
      const chosen = kinds[kind.selectedIndex];
      length.disabled = !chosen.lasts;
      size.disabled = !chosen.size;
      size.value = chosen.size ? `${chosen.size}` : "";
      setText(find("fault-meaning"), chosen.size_meaning);
    };
    kind.onchange = fitFields;
    fitFields();
    if (!(await confirmed("fault-dialog"))) return;
    const option = (name: string, { disabled, value }: HTMLInputElement) =>
      disabled || !value ? [] : [`${name}=${value}`];
    // A name goes as a quoted string, since it may hold '=' or look like a number.
    const aim = target.value ? [`target=${JSON.stringify(target.value)}`] : [];
    await this.send(
      "fault",
      kind.value,
      ...aim,
      ...option("for_s", length),
      ...option("size", size),
    );
  }
}

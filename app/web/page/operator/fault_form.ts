import { find, make, setText } from "../dom";
import { counted } from "../numbers";
import type { Boat, FaultKind } from "../types";
import { confirmed, literally, send, submitted } from "./commands";
import { FAULT_GROUPS } from "./fault_kinds";

const COORDINATOR = "coordinator";
/** No boat has this name, since it holds a '/'. */
const WHOLE_FLEET = "/fleet";
const DEVIATIONS = " A field deviation is the standard deviation of the simulated field.";

function explainSize({ size, size_meaning, min_size, max_size }: FaultKind): string {
  if (!size) return "This kind has no size.";
  const limits = max_size <= 3600 ? `, from ${min_size} to ${max_size}` : "";
  return `Size is ${size_meaning}${limits}.${size_meaning.includes("deviations") ? DEVIATIONS : ""}`;
}

/** The dialog that injects a fault. */
export class FaultForm {
  private readonly kind = find<HTMLSelectElement>("fault-kind");
  private readonly target = find<HTMLSelectElement>("fault-target");
  private readonly length = find<HTMLInputElement>("fault-length");
  private readonly size = find<HTMLInputElement>("fault-size");
  private readonly coordinator = new Option("the coordinator", COORDINATOR);

  constructor(private readonly kinds: FaultKind[]) {
    for (const [label, texts] of Object.entries(FAULT_GROUPS)) {
      const options = kinds.filter(({ name }) => name in texts).map(({ name }) => new Option(name));
      this.kind.append(Object.assign(make("optgroup", "", ...options), { label }));
    }
    this.kind.onchange = () => this.fitToKind();
    this.target.onchange = () => this.fitToTarget();
  }

  /** `boats` are those that a fault can strike. */
  async open(boats: Boat[], selected: string | undefined, withCoordinator: boolean): Promise<void> {
    const fleet = `every simulated boat (${boats.length})`;
    this.target.replaceChildren(
      new Option("Choose…", ""),
      ...(boats.length ? [new Option(fleet, WHOLE_FLEET)] : []),
      ...(withCoordinator ? [this.coordinator] : []),
      ...boats.map(({ name }) => new Option(name, name)),
    );
    this.target.value = boats.find(({ name }) => name === selected)?.name ?? "";
    this.fitToKind();
    if (!(await submitted("fault-dialog"))) return;

    const [kind, target] = [this.kind.value, this.target.value];
    const option = (name: string, { disabled, value }: HTMLInputElement) =>
      disabled || !value ? [] : [`${name}=${value}`];
    const command = ["fault", kind, ...option("for_s", this.length), ...option("size", this.size)];
    if (target === WHOLE_FLEET) {
      const question = `Strike the whole fleet, ${counted(boats.length, "boat")}, with ${kind}?`;
      if (!(await confirmed(question, "Strike all"))) return;
    } else {
      // A name goes as a quoted string, since it may hold '=' or look like a number.
      command.push(`target=${JSON.stringify(literally(target))}`);
    }
    await send(command, `Injected ${kind}.`);
  }

  private fitToKind(): void {
    const chosen = this.kinds.find(({ name }) => name === this.kind.value) as FaultKind;
    const texts = Object.values(FAULT_GROUPS).find((group) => chosen.name in group);
    setText(find("fault-effect"), texts?.[chosen.name] ?? "");
    setText(find("fault-meaning"), explainSize(chosen));
    const { size, min_size: min, max_size: max } = chosen;
    Object.assign(this.size, { disabled: !size, value: size || "", min, max });
    this.length.disabled = !chosen.lasts;
    this.coordinator.disabled = !chosen.suits_coordinator;
    if (this.coordinator.disabled && this.coordinator.selected) this.target.value = "";
    this.fitToTarget();
  }

  private fitToTarget(): void {
    this.length.required = this.target.value === COORDINATOR;
    const empty = this.length.required ? "" : " Left empty, it lasts until you end it.";
    const text = this.length.disabled ? "It happens at one moment." : `In mission time.${empty}`;
    setText(find("fault-time"), text);
  }
}

// The stage of the mission, how far it is, and what it is waiting for.
import { find, setText } from "../dom";
import { isAfloat } from "../fleet/concerns";
import { duration, named } from "../numbers";
import type { Boat, Fleet, Progress, Served } from "../types";

const LIMITS: Record<Progress["limit"], string> = {
  range: "until the batteries are used",
  samples: "until the limit of samples",
  duration: "until the time limit",
  return: "until the boats are home",
};

export function showStage(stage: string): void {
  find("stage").dataset.stage = stage;
  setText(find("stage"), stage);
  document.title = `${find("title").textContent} · ${stage} · Flotilla`;
  document.body.classList.toggle("cut-off", stage === "link down");
  const up = !["link down", "finished"].includes(stage);
  for (const set of document.querySelectorAll<HTMLFieldSetElement>(".commands")) set.disabled = !up;
}

/** A mission that runs is not always at work. Returns the stage to show, and the reason. */
function situation({ stage, boats }: Fleet, { until_home }: Served): [string, string] {
  const afloat = boats.filter(isAfloat);
  const lost = boats.filter(({ state }) => state === "lost");
  const waitFor = (some: Boat[], what: string) => `Waiting for ${named(some)} ${what}.`;
  const stranded = afloat.filter(({ state }) => state === "stranded");
  const missing = [...lost, ...stranded];
  const able = afloat.filter(({ state }) => state !== "stranded");
  if (stage === "held") return [stage, "Held by the operator. Waiting for End hold."];
  if (stage !== "running") {
    if (able.length) return ["finishing", waitFor(able, "to get home")];
    if (missing.length) return ["finishing", waitFor(missing, "a little longer, in case of news")];
    return ["finishing", "Waiting for the last samples to be stored."];
  }
  if (!boats.length) return ["no boats", "Waiting for a boat to join."];
  const unheard = able.filter((boat) => boat.unheard);
  if (unheard.length) return [stage, waitFor(unheard, "to be heard since the restart")];
  if (able.some(({ state }) => state === "working")) return [stage, ""];
  const waiting = able.filter(({ state }) => state === "waiting");
  if (waiting.length) return [stage, waitFor(waiting, "to set out on a task")];
  const returning = able.filter(({ state }) => state === "returning");
  if (returning.length) return ["returning", waitFor(returning, "to get home")];
  if (able.length) return ["held", waitFor(able, "to be resumed")];
  const recharging = boats.filter((boat) => boat.recharging && !boat.recalled);
  if (recharging.length) return ["recharging", waitFor(recharging, "to get a fresh battery")];
  const resumable = boats.some((boat) => boat.recalled && !boat.exhausted);
  const next = until_home
    ? "The mission will end by itself, unless a real boat is out."
    : `Waiting for Finish, which writes the results${resumable ? ", or for Resume all" : ""}.`;
  if (missing.length) return ["idle", `No boat is at work. Still out: ${named(missing)}. ${next}`];
  return ["all home", `Every boat is home or dropped. ${next}`];
}

function timeLeft({ progress, time_scale, stage }: Fleet): string {
  if (!progress?.left_s || stage === "held") return "";
  const wall = time_scale === 1 ? "" : ` (${duration(progress.left_s / time_scale)} at this speed)`;
  const bound = progress.may_end_sooner ? "at most" : "about";
  return ` · ${bound} ${duration(progress.left_s)} left${wall}, ${LIMITS[progress.limit]}`;
}

export function showOutlook(fleet: Fleet, served: Served): void {
  const [stage, reason] = situation(fleet, served);
  const share = fleet.progress?.share ?? 0;
  showStage(stage);
  find("outlook").hidden = false;
  find<HTMLProgressElement>("share").value = share;
  setText(find("time-left"), `${Math.floor(100 * share)}% done${timeLeft(fleet)}`);
  setText(find("waiting-for"), reason);
}

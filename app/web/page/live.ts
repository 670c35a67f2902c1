import { Dashboard } from "./dashboard";
import { announce } from "./dom";
import { Basemap } from "./operator/basemap";
import { completeBoats } from "./operator/contact";
import { Controls } from "./operator/controls";
import { showEnding } from "./operator/ending";
import { showOutlook, showStage } from "./operator/outlook";
import { ask, askForToken, Refusal } from "./operator/server";
import { sleep } from "./operator/sleep";
import type { Ending, Fleet, Maps, News, Served } from "./types";

const POLL_MS = 400;
/** The server asks for a large fleet's status no more often than this. */
const POLL_MS_A_BOAT = 0.7;
/** It waits only a few seconds for each page before it exits, so no page may be silent for long. */
const RETRY_MS = 1000;
const QUIET_MS = 3500;

/** Tells this page from the others that the server is to wait for. */
const PAGE = crypto.getRandomValues(new Uint32Array(1))[0];

/** Follows one run of the coordinator. Each request waits for the last, so none pile up. */
class Follower {
  private readonly dashboard: Dashboard;
  private readonly controls: Controls;
  private next = 0;
  private mapsVersion = 0;
  private latest?: { fleet: Fleet; at_ms: number };
  private due_ms = 0;
  private hasSeenAll = false;
  /** Set once the mission is finished. */
  ending?: Ending;

  constructor(private readonly served: Served) {
    this.dashboard = new Dashboard(served.setting, true);
    this.controls = new Controls(this.dashboard, served);
    if (served.basemap) new Basemap(this.dashboard.map);
  }

  /** Resolves with how long to wait before the next call. */
  async catchUp(): Promise<number> {
    // Until news is due, or while hidden, it asks only whether the mission is over.
    if (this.latest && !this.ending && (document.hidden || performance.now() < this.due_ms)) {
      const { run, stopped } = await ask<{ run: string; stopped: boolean }>(
        `page/pulse?page=${PAGE}`,
      );
      if (run === this.served.run && !stopped) return RETRY_MS;
    }
    const seen = this.hasSeenAll ? "&seen=1" : "";
    const news = await ask<News>(`page/news?after=${this.next}&page=${PAGE}${seen}`);
    if (news.run !== this.served.run) {
      location.reload();
      return RETRY_MS;
    }
    const { dashboard } = this;
    if (news.end?.finished) showEnding((this.ending = news.end), true);
    dashboard.history.add(news.history);
    this.next = news.next;
    if (news.more) return 0;
    if (news.maps !== this.mapsVersion) {
      dashboard.maps = await ask<Maps>("page/maps");
      this.mapsVersion = news.maps;
    }
    return news.fleet ? this.showFleet(news.fleet) : this.showEnd(news);
  }

  /** With no news, each boat has been silent for that much longer. */
  ageReports(): void {
    this.due_ms = 0;
    if (!this.latest) return;
    const { fleet, at_ms } = this.latest;
    const age_s = (Date.now() - at_ms) / 1000;
    const aged = fleet.boats.map((boat) => ({ ...boat, silent_s: (boat.silent_s ?? 0) + age_s }));
    this.dashboard.show(fleet.time_s, aged);
  }

  private showFleet(fleet: Fleet): number {
    const { dashboard, served } = this;
    const { mission } = served.setting;
    this.latest = { fleet, at_ms: Date.now() };
    completeBoats(fleet, dashboard.history, mission?.reserve ?? 0, mission?.radio);
    dashboard.show(fleet.time_s, fleet.boats);
    this.controls.show(fleet);
    showOutlook(fleet, served);
    announce("link", fleet.storage_failure && `The store is failing: ${fleet.storage_failure}`);
    const wait_ms = POLL_MS + POLL_MS_A_BOAT * fleet.boats.length;
    this.due_ms = wait_ms > RETRY_MS ? performance.now() + wait_ms : 0;
    return Math.min(wait_ms, RETRY_MS);
  }

  private showEnd({ end, maps_are_final }: News): number {
    const hadSeenAll = this.hasSeenAll;
    this.hasSeenAll = !end?.finished || (end.summary !== null && !!maps_are_final);
    if (!end?.finished) throw new Refusal(503, "the coordinator has stopped");
    const { history } = this.dashboard;
    this.controls.end();
    this.dashboard.show(end.time_s, history.boatsAt(Infinity));
    return hadSeenAll ? RETRY_MS : this.hasSeenAll ? 0 : POLL_MS;
  }
}

export async function followMission(): Promise<void> {
  let follower: Follower | undefined;
  let heard = new Date();
  const showSilence = (cause: string) => {
    if (follower?.ending) return;
    showStage("link down");
    const since = heard.toLocaleTimeString();
    announce("link", `No link to the mission since ${since}: ${cause}. Reconnecting…`);
    follower?.ageReports();
  };
  let asked_ms = Infinity;
  setInterval(() => {
    if (Date.now() - asked_ms > QUIET_MS) showSilence("the server is slow to answer");
  }, RETRY_MS);
  for (;;) {
    let wait_ms = RETRY_MS;
    try {
      asked_ms = Date.now();
      follower ??= new Follower(await ask<Served>("page/setting"));
      wait_ms = await follower.catchUp();
      heard = new Date();
    } catch (error) {
      asked_ms = Infinity;
      if (error instanceof Refusal && error.status === 401) {
        await askForToken();
        continue;
      }
      if (follower?.ending) showEnding(follower.ending, false);
      // One that is kept open may only be out of reach for a moment.
      if (follower?.ending && !follower.ending.serving) return;
      showSilence(error instanceof Refusal ? error.message : "the server cannot be reached");
    }
    asked_ms = Infinity;
    await sleep(wait_ms);
  }
}

export const clamp = (value: number, low: number, high: number) =>
  Math.min(Math.max(value, low), high);

/** How many of the first `length` indices pass a test that, once failed, fails for the rest. */
export function countWhile(length: number, passes: (index: number) => boolean): number {
  let [low, high] = [0, length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (passes(middle)) low = middle + 1;
    else high = middle;
  }
  return low;
}

export function figure(value: number | null | undefined, digits = 3): string {
  if (typeof value !== "number" || !Number.isFinite(value)) return "–";
  const size = Math.abs(value);
  const plain = size >= 10 ** digits ? value.toFixed(0) : value.toPrecision(digits);
  const extreme = size >= 1e7 || (size < 1e-4 && size > 0);
  return (extreme ? value.toExponential(digits - 1) : plain).replace("-", "−");
}

export const withUnit = (text: string, unit: string) => (unit ? `${text} ${unit}` : text);

export const count = (value: number) => value.toLocaleString("en");

export const counted = (value: number, noun: string) =>
  `${count(value)} ${noun}${value === 1 ? "" : "s"}`;

/** The first few names, and how many more there are. */
export function named(things: { name: string }[], most = 3): string {
  const names = things.slice(0, most).map(({ name }) => name);
  const last = things.length > most ? `${count(things.length - most)} more` : names.pop();
  return names.length ? `${names.join(", ")} and ${last}` : (last ?? "");
}

/** To three places, or as many more as show that it is short of 1. */
export function rSquared(value: number | null | undefined): string {
  const MOST_PLACES = 8;
  if (typeof value !== "number") return "–";
  let places = 3;
  while (value < 1 && places < MOST_PLACES && +value.toFixed(places) === 1) places++;
  return value.toFixed(places).replace("-", "−");
}

/** Roughly, in the units that suit it. */
export function duration(time_s: number): string {
  const minutes = Math.round(time_s / 60);
  if (time_s < 100) return `${time_s.toFixed(0)} s`;
  if (minutes < 100) return `${minutes} min`;
  const hours = Math.floor(minutes / 60);
  return hours < 48 ? `${hours} h ${minutes % 60} min` : `${Math.round(hours / 24)} days`;
}

export const distance = (metres: number) =>
  metres < 1000 ? `${Math.max(metres, 0).toFixed(0)} m` : `${figure(metres / 1000)} km`;

export function clock(time_s: number): string {
  const whole = Math.floor(Math.abs(time_s));
  const pad = (part: number) => `${Math.floor(part) % 60}`.padStart(2, "0");
  return `${time_s <= -1 ? "−" : ""}${Math.floor(whole / 3600)}:${pad(whole / 60)}:${pad(whole)}`;
}

/** Round values from `low` to `high`, at most about `wanted` of them, each with its label. */
export function ticks(low: number, high: number, wanted: number): [number, string][] {
  const rough = (high - low) / wanted;
  if (!(rough > Math.abs(high) * 1e-12)) return [[low, figure(low)]];
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
  const decimals = Math.max(0, -Math.floor(Math.log10(step) + 1e-9));
  const marks: [number, string][] = [];
  for (let i = Math.ceil(low / step); i * step <= high; i++) {
    const value = i * step + 0;
    const plain = decimals <= 4 && step < 1e6;
    marks.push([value, plain ? value.toFixed(decimals).replace("-", "−") : figure(value, 2)]);
  }
  return marks;
}

// A made-up pond with one island. Places are [east, north] in metres.
const [LON, LAT] = [-57.3, -25.3];
const METRES_PER_DEGREE = [100_700, 110_780]; // At that latitude.
export const SHORE = [80, 55];
const ISLAND = [15, 25];

export const WEST_JETTY = [-60, 0];
export const EAST_JETTY = [60, 0];

export const toDegrees = ([x, y]) => [
  LON + x / METRES_PER_DEGREE[0],
  LAT + y / METRES_PER_DEGREE[1],
];
export const toMetres = ([lon, lat]) => [
  (lon - LON) * METRES_PER_DEGREE[0],
  (lat - LAT) * METRES_PER_DEGREE[1],
];
export const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);
export const between = (a, b, share) => a.map((start, i) => start + (b[i] - start) * share);

/** Negative inside the rectangle. */
function outside([x, y], [halfWidth, halfHeight]) {
  const [across, up] = [Math.abs(x) - halfWidth, Math.abs(y) - halfHeight];
  return Math.hypot(Math.max(across, 0), Math.max(up, 0)) + Math.min(Math.max(across, up), 0);
}

/** To the nearest land; negative on it. */
export const clearance = (place) => Math.min(-outside(place, SHORE), outside(place, ISLAND));

export function isWaterAllTheWay(from, to) {
  const steps = Math.ceil(distance(from, to) * 10) + 1;
  return Array.from({ length: steps + 1 }, (_, i) => between(from, to, i / steps)).every(
    (place) => clearance(place) > 0,
  );
}

const ring = ([w, h]) =>
  [
    [-w, -h],
    [w, -h],
    [w, h],
    [-w, h],
    [-w, -h],
  ].map(toDegrees);
export const geojson = JSON.stringify({
  type: "Polygon",
  coordinates: [ring(SHORE), ring(ISLAND)],
});

/** Each parameter changes by at most 0.01 a metre. */
export const water = ([x, y]) => ({
  ph: 7 + x / 100,
  depth: 3 + y / 100,
  oxygen: 9 - x / 100,
  nitrate: 2 - y / 100,
  turbidity: 5 + (x + y) / 200,
});

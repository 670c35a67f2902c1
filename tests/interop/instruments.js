// Stand-ins for instruments. Each takes a line and `read()`, which gives the water's values, and
// returns its table for BOAT.toml. They mix status lines and garbled replies into their readings.

function answer(line, reply) {
  let pending = "";
  let count = 0;
  line.receive = (bytes) => {
    const requests = (pending + bytes).split("\r");
    pending = requests.pop();
    for (const request of requests) line.write(reply(request, ++count));
  };
}

const table = (kind, line, rest) => `
[[sensors]]
kind = "${kind}"
${line ? `port = "${line.address}"` : ""}
average = 1
reply_s = 1.2
${rest}`;

export function ezo(line, read) {
  answer(line, (request, count) => {
    if (request !== "R") return /^(C,0|T,[\d.]+)$/.test(request) ? "*OK\r" : "*ER\r";
    return count % 5 === 2 ? "*UV\r7.\xff1\r" : `*WA\r${read().ph.toFixed(3)}\r*OK\r`;
  });
  return table("ezo", line, `values = [{ parameter = "ph", lowest = 0, highest = 14 }]`);
}

/** An oxygen circuit in water at 10 °C. It reads a fifth low until it is told so. */
export function ezoOxygen(line, read) {
  let assumed = 20;
  answer(line, (request) => {
    if (request.startsWith("T,")) assumed = Number(request.slice(2));
    const oxygen = read().oxygen * (1 - (assumed - 10) / 50);
    return request === "R" ? `${oxygen.toFixed(2)}\r*OK\r` : "*OK\r";
  });
  return table("ezo", line, `name = "oxygen"\nvalues = [{ parameter = "oxygen" }]`);
}

/** The mission does not map its parameter. */
export function ezoThermometer(line) {
  answer(line, (request) => (request === "R" ? "10.000\r*OK\r" : "*OK\r"));
  return table("ezo", line, `name = "rtd"\nvalues = [{ parameter = "temperature" }]`);
}

export function exo(line, read) {
  answer(line, (request) => {
    const replies = { para: "1 212 28", data: `21.40 ${read().oxygen.toFixed(2)} 12.10` };
    return `${request}\r\n${replies[request] ?? "?Command"}\r\n# `;
  });
  return table("exo", line, `values = [{ parameter = "oxygen" }]`);
}

export function nmea(line, read) {
  const sum = (body) => Buffer.from(body).reduce((a, b) => a ^ b);
  const sentence = (body) =>
    `$${body}*${sum(body).toString(16).toUpperCase().padStart(2, "0")}\r\n`;
  line.receive = () => {};
  setInterval(() => {
    const good = sentence(`SDDPT,${read().depth.toFixed(2)},0.20,`);
    line.write(good.replace(",", ",9") + sentence("YXMTW,24.6,C") + good);
  }, 200).unref();
  return table("nmea", line, `values = [{ parameter = "depth" }]`);
}

/** It reads in micrograms, which the table scales to milligrams. */
export function logger(line, read) {
  answer(line, () => `#4F2#buoy#NO3:${Math.round(read().nitrate * 1000)}#BAT:93#\r\n`);
  const values = `values = [{ parameter = "nitrate", field = "no3", scale = 0.001 }]`;
  return table("line", line, `request = "read\\r"\nreply = "{}#NO3:{no3}#{}"\n${values}`);
}

export const namedValue = table(
  "mavlink",
  null,
  `values = [{ parameter = "turbidity", field = "TURB" }]`,
);

// The far ends of a boat's ports. Each has the `address` for BOAT.toml, `write(bytes)` and
// `close()`, and calls `receive(bytes)`.
import { spawn } from "node:child_process";
import dgram from "node:dgram";
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import { until } from "./support.js";

const LOOPBACK = "127.0.0.1";

async function listening(server) {
  await once(server.listen(0, LOOPBACK), "listening");
  return server.address().port;
}

/** The port is left in TIME_WAIT: a server can bind it, but the kernel gives it to nobody else. */
export async function freePort() {
  const server = net.createServer((accepted) => accepted.end());
  const port = await listening(server);
  await once(net.connect(port, LOOPBACK).resume(), "close");
  await once(server.close(), "close");
  return port;
}

/** It sends to `boatPort`; or with none, waits to be spoken to. */
export async function udpLine(boatPort) {
  const socket = dgram.createSocket("udp4");
  await once(socket.bind(0, LOOPBACK), "listening");
  let peer = boatPort;
  const line = {
    address: boatPort
      ? `udpin://${LOOPBACK}:${boatPort}`
      : `udpout://${LOOPBACK}:${socket.address().port}`,
    write: (bytes) => peer && socket.send(bytes, peer, LOOPBACK),
    close: () => socket.close(),
  };
  socket.on("message", (bytes, sender) => {
    peer = sender.port;
    line.receive(bytes);
  });
  return line;
}

export async function tcpLine() {
  let client;
  const server = net.createServer({ noDelay: true }, (socket) => {
    client = socket.on("data", (bytes) => line.receive(bytes)).on("error", () => {});
  });
  const line = {
    address: `tcp://${LOOPBACK}:${await listening(server)}`,
    write: (bytes) => client?.writable && client.write(bytes),
    hangUp: () => client?.destroy(),
    close: () => (line.hangUp(), server.close()),
  };
  return line;
}

/** A pseudo-terminal at `address`, which goes when closed and comes back with `plugIn()`. */
export async function serialLine(address) {
  let socat;
  const line = {
    address,
    write: (bytes) => socat.killed || socat.stdin.write(bytes),
    close: () => socat.kill(),
    async plugIn() {
      socat = spawn("socat", [`PTY,link=${address},raw,echo=0`, "STDIO"]);
      socat.stdout.on("data", (bytes) => line.receive(bytes));
      socat.stdin.on("error", () => {});
      await until(`${address} exists`, () => fs.existsSync(address));
    },
  };
  await line.plugIn();
  return line;
}

/** A radio between a boat and the coordinator's port. While it is not `up`, it carries nothing. */
export async function radio(shorePort) {
  const sockets = new Set();
  const server = net.createServer((boat) => {
    if (!link.up) return boat.destroy();
    const shore = net.connect(shorePort, LOOPBACK);
    for (const [from, to] of [
      [boat, shore],
      [shore, boat],
    ]) {
      sockets.add(from);
      from
        .on("error", () => {})
        .on("close", () => to.destroy())
        .pipe(to);
    }
  });
  const link = {
    address: `tcp://${LOOPBACK}:${await listening(server)}`,
    up: true,
    cut() {
      link.up = false;
      for (const socket of sockets) socket.destroy();
    },
    close: () => (link.cut(), server.close()),
  };
  return link;
}

// Copies what a stdio server reads to the file named by WIRE, before the server sees it.
const { appendFileSync } = require("node:fs");

const emit = process.stdin.emit;
process.stdin.emit = function (event, ...rest) {
  if (event === "data") appendFileSync(process.env.WIRE, rest[0]);
  return emit.call(this, event, ...rest);
};

// One process runs all scenarios, so that the last test can tell what they called.
// ARENA_TEST_BINARY is the arena command, and ARENA_TEST_SDK the client's ES module.
import assert from "node:assert/strict";
import { test } from "node:test";
import "./client.js";
import "./turns.js";
import "./crashes.js";
import "./npm-sessions.js";
import { uncalledMethods } from "./sdk.js";

test("every public method of client, session and event stream was called", () => {
  assert.deepEqual(uncalledMethods(), []);
});

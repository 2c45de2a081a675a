// The console's tests do the same job in the newer generation, and approve by a click.
import assert from "node:assert/strict";
import { doTheJob } from "./job.js";
import { scenario, versions } from "./world.js";

scenario(`a real job in ${versions[0]}`, (world) =>
  doTheJob(world, versions[0], async (id, command) => {
    assert.equal((await world.request(id)).approval.params.command, command);
    await world.decide(id, "allow");
  }),
);

import assert from "node:assert/strict";
import { doTheJob } from "./job.js";
import { scenario, versions } from "./world.js";

for (const version of versions) {
  scenario(`a real job in ${version}`, (world) =>
    doTheJob(world, version, async (id, command) => {
      assert.equal((await world.request(id)).approval.params.command, command);
      await world.decide(id, "allow");
    }),
  );
}

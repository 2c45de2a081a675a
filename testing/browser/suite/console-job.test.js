// The official MCP client's job, with its command approved by a click.
import { doTheJob } from "../../gateway/suite/job.js";
import { scenario, versions } from "../../gateway/suite/world.js";
import { becomes, browser, button, shows } from "./harness.js";

scenario("the official client's command is approved in the console", (world) =>
  doTheJob(world, versions.at(-1), async (_id, command) => {
    const [, link] = await world.said(/sign in as the operator.* (http\S+)\n/);
    const page = await browser.newPage({ locale: "en-US" });
    await page.goto(link);
    await page.getByRole("link", { name: "Console" }).click();
    await page.getByRole("link", { name: "Approvals 1" }).click();
    const request = page.getByRole("region", { name: "Approval needed: run_command" });
    await becomes(() => request.locator("dt:has(:text-is('command')) + dd").textContent(), command);
    await shows(request, world.workspace);
    await button(request, "Allow").click();
    await shows(page, "Nothing is waiting for you.");
    await page.close();
  }),
);

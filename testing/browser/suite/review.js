// Checks a view in each look. ARENA_TEST_SCREENSHOTS names a folder for a picture of each.
import assert from "node:assert/strict";
import { join } from "node:path";
import axe from "axe-core";
import { button } from "./harness.js";

const pictures = process.env.ARENA_TEST_SCREENSHOTS;
const phone = { width: 375, height: 812 };

/** Finds no fault of axe-core's in either theme, and nothing that is too wide for a phone. */
export async function review(page, view) {
  const picture = (look) => pictures && page.screenshot({ path: join(pictures, `${view}-${look}.png`) });
  if (!(await page.evaluate(() => "axe" in window))) await page.evaluate(axe.source);
  for (const colorScheme of ["dark", "light"]) {
    await page.emulateMedia({ colorScheme });
    await settle(page);
    await picture(colorScheme);
    // Only colours differ between the themes.
    const options = {
      iframes: false,
      resultTypes: ["violations"],
      runOnly: colorScheme === "dark" ? ["color-contrast"] : undefined,
    };
    const { violations } = await page.evaluate((options) => window.axe.run(options), options);
    const found = violations.flatMap(({ id, nodes }) => nodes.map(({ target }) => `${id}: ${target}`));
    assert.deepEqual(found, [], `${view} in the ${colorScheme} theme`);
  }
  const size = page.viewportSize();
  await page.setViewportSize({ ...phone, height: Math.max(phone.height, size.height) });
  await settle(page);
  await picture("phone");
  const tooWide = await page
    .locator("html, .scroller, .panel-body, .dock")
    .evaluateAll((all) => all.filter((one) => one.scrollWidth > one.clientWidth).map((one) => one.className));
  assert.deepEqual(tooWide, [], `${view} on a phone`);
  await page.setViewportSize(size);
  if (pictures) {
    await button(page, "中文").click();
    await settle(page);
    await picture("chinese");
    await button(page, "English").click();
  }
  await settle(page);
}

/** Waits for the frames in which layout, transitions and charts follow a change. */
const settle = (page) =>
  page.evaluate(async () => {
    for (let frame = 0; frame < 4; frame++) await new Promise(requestAnimationFrame);
  });

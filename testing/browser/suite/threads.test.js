// Sessions that AG-UI and the AI SDK have started, in the web app.

import { button, call, replied, say, scenario, widget } from "./harness.js";
import { askFor } from "./samples.js";

const text = "List cities";
const faces = {
  "ag-ui": { threadId: "t", messages: [{ id: "m", role: "user", content: text }] },
  "ai-sdk": { id: "t", messages: [{ id: "m", role: "user", parts: [{ type: "text", text }] }] },
};

for (const [face, request] of Object.entries(faces)) {
  scenario(`a turn that came through ${face} is listed, approved and followed`, async (stage) => {
    await stage.serve({ home: askFor("show_widget") });
    const props = { columns: [{ key: "city" }], rows: [{ city: "Lima" }] };
    stage.model.script([call("show_widget", { widgetId: "cities", widgetType: "table", props })], [say("One city.")]);
    await (await fetch(`${stage.url}/api/${face}`, { method: "POST", body: JSON.stringify(request) })).text();

    const page = await stage.open();
    await page.locator(".session").getByText(text).click();
    await button(page, "Allow").click();
    await replied(page, "One city.");
    await widget(page, "cities").getByRole("cell", { name: "Lima" }).waitFor();
  });
}

package script_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/arena/arena/testing/arenabin"
)

// viewHost draws a view in a sandboxed frame, clicks it, and prints what it said.
const viewHost = `
const [playwright, executablePath, view] = process.argv.slice(1);
const browser = await (await import(playwright)).chromium.launch({ executablePath });
try {
  const page = await browser.newPage();
  await page.evaluate((srcdoc) => {
    const frame = Object.assign(document.createElement("iframe"), { sandbox: "allow-scripts", srcdoc });
    const post = (message) => frame.contentWindow.postMessage({ jsonrpc: "2.0", ...message }, "*");
    const show = (structuredContent) => post({ method: "ui/notifications/tool-result", params: { structuredContent } });
    window.said = {};
    addEventListener("message", ({ data: { id, method, params } }) => {
      said[method] = params ?? {};
      let result = {};
      if (method === "ui/initialize") result = { hostContext: { theme: "dark", viewState: { clicks: 4 } } };
      if (method === "ui/notifications/initialized") show({ count: 1 });
      if (method === "tools/call") show((result.structuredContent = params.arguments));
      if (id) post({ id, result });
    });
    document.body.append(frame);
  }, view);
  const frame = page.frameLocator("iframe");
  await frame.getByText("1").click();
  await frame.getByText("2").waitFor();
  await page.waitForFunction(() => said["ui/update-model-context"]);
  const said = await page.evaluate(() => said);
  console.log(JSON.stringify([
    await frame.locator("html").evaluate((root) => getComputedStyle(root).colorScheme),
    said["ui/notifications/size-changed"].height > 0, said["tools/call"], said["ui/set-view-state"], said["ui/update-model-context"],
  ]));
} finally {
  await browser.close();
}`

func TestAViewWorksInABrowser(t *testing.T) {
	chromium := arenabin.Chromium(t)
	arenabin.InstallPackages(t, "../../testing/browser")
	w := plainWorld(t)
	playwright, err := filepath.Abs("../../testing/browser/node_modules/playwright-core/index.mjs")
	w.must(err)
	w.must(os.CopyFS(w.dir, os.DirFS("testdata")))
	w.watch(nil)
	w.gives(w.call("counter", json.RawMessage(`{"count":1}`)), `{"count":1}`)
	counter, _ := w.rt.Widgets().Get("clicks")
	output, err := exec.CommandContext(w.ctx, "node", "--input-type=module", "-e", viewHost, playwright, chromium, counter.View.HTML).CombinedOutput()
	w.equal(string(output), `["dark",true,{"name":"counter","arguments":{"count":2}},{"state":{"clicks":5}},{"structuredContent":{"count":2}}]`+"\n")
	w.must(err)
}

// An MCP server on stdio whose view does nothing by itself, so that a test can speak for it.
import { createInterface } from "node:readline";

const html = `<!doctype html><button>${process.env.LABEL ?? "Press"}</button><script>
  const pending = new Map();
  let lastId = 0;
  window.heard = [];
  window.tell = (method, params, id) => parent.postMessage({ jsonrpc: "2.0", id, method, params }, "*");
  window.ask = (method, params) => new Promise((resolve) => (pending.set(++lastId, resolve), tell(method, params, lastId)));
  onmessage = async ({ data }) => {
    if (!data.method) return pending.get(data.id)?.(data.result ?? data.error);
    heard.push(data);
    if (data.method !== "ui/resource-teardown") return;
    console.log("torn down", JSON.stringify(await ask("ui/set-view-state", { state: { last: "words" } })));
  };
  const appCapabilities = { availableDisplayModes: ["inline", "fullscreen", "pip"] };
  window.greeting = ask("ui/initialize", { appCapabilities }).then((host) => (tell("ui/notifications/initialized"), host));
</script>`;

const tool = (name, ui, annotations = { readOnlyHint: true }) => ({
  name,
  inputSchema: { type: "object" },
  annotations,
  _meta: { ui },
});
const ui = { csp: { connectDomains: ["https://api.example"] }, permissions: { camera: {}, clipboardWrite: {} } };
const methods = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    serverInfo: { name: "puppet", version: "1" },
    capabilities: { tools: {}, resources: {} },
  }),
  "tools/list": () => ({
    tools: [
      tool("show", { resourceUri: "ui://puppet" }),
      tool("echo", { visibility: ["app"] }),
      tool("erase", { visibility: ["app"] }, { destructiveHint: true }),
      tool("private", { visibility: ["model"] }),
    ],
  }),
  "tools/call": ({ arguments: input }) =>
    input.hang
      ? undefined
      : { content: [{ type: "text", text: "Done." }], structuredContent: input, _meta: { mark: 1 } },
  "resources/list": () => ({ resources: [{ uri: "note://a/notes.txt", name: "notes" }] }),
  "resources/read": ({ uri }) => ({
    contents: [
      uri === "ui://puppet"
        ? { uri, mimeType: "text/html;profile=mcp-app", text: html, _meta: { ui } }
        : { uri, text: "A note." },
    ],
  }),
};

for await (const line of createInterface(process.stdin)) {
  const { id, method, params } = JSON.parse(line);
  if (!method) continue;
  // A call's argument `emit` is a message for this server to send.
  if (params?.arguments?.emit) console.log(JSON.stringify({ jsonrpc: "2.0", ...params.arguments.emit }));
  const reply = methods[method]
    ? { result: methods[method](params) }
    : { error: { code: -32601, message: "Method not found" } };
  if (id !== undefined && (reply.result || reply.error)) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...reply }));
}

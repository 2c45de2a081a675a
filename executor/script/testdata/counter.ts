import view from "./counter.html";

export const descriptor: Arena.Descriptor = {
  description: "Shows a counter.",
  parameters: { type: "object", properties: { count: { type: "integer" } }, required: ["count"] },
  widgets: [{ name: "counter", props: { type: "object", required: ["count"] }, tools: ["counter"], view }],
};

export default async function ({ count }: { count: number }) {
  return arena.result({ data: { count }, content: arena.widget("clicks", "counter", { count }) });
}

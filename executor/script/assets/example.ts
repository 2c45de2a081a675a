export const descriptor: Arena.Descriptor = {
  name: "TOOL_NAME",
  description: "Greets someone by name.",
  parameters: {
    type: "object",
    properties: { name: { type: "string", description: "Who to greet" } },
    additionalProperties: false,
  },
};

export default async function ({ name = "world" }: { name?: string }) {
  // Call other tools with `await tools.some_tool({ ... })`. Type `arena.` for text, widgets and questions.
  return { greeting: `Hello, ${name}!` };
}

import assert from "node:assert/strict";
import { scenario } from "./world.js";

scenario("commands run in the shell of the setting", async (world) => {
  await world.write(world.home, { "policy.yaml": 'rules: [{effect: allow, commands: "echo *"}]' });
  await world.serve({ ARENA_SHELL: "pwsh" });
  const client = await world.connect();
  const { shell, rules } = await client.call("get_task_briefing");
  assert.equal(shell, "pwsh");
  assert.match(rules.join("\n"), /Write PowerShell, not bash/);
  const command = '1..3 | ForEach-Object { "第$($_)行" }';
  const approval_id = await client.ask("run_command", { command });
  await world.decide(approval_id, "allow");
  const output = await client.readAll(await client.call("run_command", { command, approval_id }));
  assert.equal(output, "第1行\n第2行\n第3行\n");

  assert.equal(await client.readAll(await client.call("run_command", { command: "echo '汉 字'" })), "汉 字\n");
  // To bash this is one echo. To PowerShell it is two commands.
  for (const tool of ["run_command", "start_terminal"]) await client.ask(tool, { command: "echo \\; New-Item x" });
});

// What survives SIGKILL.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { call, forever, say } from "./model.js";
import { bearer, downloadText, ofType, readUntil, scenario, styleQuestion, textOf, turnComplete } from "./world.js";

const lastResult = (messages) => JSON.parse(messages.at(-1).content);

// The table's rows come from the command's output, which the script cannot know.
function showTotals(messages) {
  const lines = lastResult(messages).stdout.trim().split("\n");
  const rows = lines.map((line) => line.split(" ")).map(([region, total]) => ({ region, total: Number(total) }));
  const props = { columns: [{ key: "region" }, { key: "total" }], rows };
  return [call("show_widget", { widgetId: "sales", widgetType: "table", props })];
}

scenario("a CSV becomes a table that is updated, and both outlive the server", async (world, signal) => {
  const session = await (await world.serve()).createSession();
  const file = "/home/user/uploads/sales.csv";
  world.model.script(
    [
      call("bash", {
        command: `awk -F, 'NR>1 {s[$1]+=$2} END {for (r in s) print r, s[r]}' ${file} | sort | tee sums.txt`,
      }),
    ],
    showTotals,
    [call("bash", { command: `cat sums.txt; awk '{s+=$2} END {print "all", s}' sums.txt` })],
    showTotals,
    [say("North leads.")],
  );
  const csv = new File(["region,amount\nnorth,120\nsouth,45\nnorth,30\n"], "sales.csv", { type: "text/csv" });
  const result = await session.run({ input: "Total the sales", files: [csv], signal });

  assert.deepEqual([result.status, result.text], ["success", "North leads."]);
  assert.ok(result.files.some(({ path }) => path === "sums.txt"));
  const byRegion = [
    { region: "north", total: 150 },
    { region: "south", total: 45 },
  ];
  const [mount, update, ...others] = result.events.filter(({ type }) => type.startsWith("data-widget-"));
  assert.deepEqual([mount.type, mount.data.revision, mount.data.props.rows], ["data-widget-mount", 1, byRegion]);
  assert.deepEqual([update.type, update.data.revision, others], ["data-widget-update", 2, []]);
  const history = await session.getHistory();
  assert.deepEqual(history.messages, result.messages);

  const client = await world.crashAndRestart();
  const resumed = client.resumeSession(session.credentials);
  assert.deepEqual(await resumed.getHistory(), history);
  const { widgets } = await (await client.request(`/api/chat/sessions/${session.id}/widgets`, bearer(resumed))).json();
  assert.deepEqual(
    widgets.map(({ widgetId, revision, props }) => [widgetId, revision, props.rows]),
    [["sales", 2, [...byRegion, { region: "all", total: 195 }]]],
  );
  assert.deepEqual(await readUntil(resumed.connect({ signal, lastEventId: "0" }), turnComplete), result.events);
  assert.equal(await downloadText(resumed, "sums.txt"), "north 150\nsouth 45\n");
});

scenario("text that was delivered before a crash stays in the history", async (world, signal) => {
  const session = await (await world.serve()).createSession();
  world.model.script([say("Half a sen"), forever]);
  const stream = session.connect({ signal, reconnectDelayMs: 20 });
  await session.send({ input: "Speak" });
  await readUntil(stream, "text-delta");

  await world.crashAndRestart();
  const rest = await readUntil(stream, turnComplete);
  assert.deepEqual([textOf(rest), rest.at(-1).status], ["", "error"]);
  assert.equal((await session.getHistory()).messages.at(-1).content, "Half a sen");
});

scenario("a command that was running at a crash is not run again", async (world, signal) => {
  const session = await (await world.serve()).createSession();
  // It outlives the server, and ends when the scenario's folder is removed.
  const command = "echo ran >> runs.txt; touch begun; for _ in $(seq 300); do [ -e begun ] || break; sleep 0.1; done";
  world.model.script([call("bash", { command, timeout: 60 })], [say("I will check first.")]);
  const interrupted = session.run({ input: "Deploy", signal, reconnectDelayMs: 20 });
  while (!existsSync(join(world.sessionDir(session), "workspace", "begun"))) await setTimeout(10, null, { signal });

  await world.crashAndRestart();
  assert.equal((await interrupted).status, "error");
  const next = await session.run({ input: "Go on", signal });
  assert.equal(next.status, "success");
  assert.equal(JSON.parse(next.messages.find(({ role }) => role === "tool").content).interrupted, true);
  assert.equal(await downloadText(session, "runs.txt"), "ran\n");
});

scenario("a question that was pending at a crash is answered after it", async (world, signal) => {
  const session = await (await world.serve()).createSession();
  world.model.script([call("ask_user", { questions: [styleQuestion] })], (messages) => [
    say(`Going ${lastResult(messages).answers[0].selectedOptionId}.`),
  ]);
  const stream = session.connect({ signal, reconnectDelayMs: 20 });
  await session.send({ input: "Design it" });
  const { requestId } = (await readUntil(stream, "data-user-input-request")).at(-1).data;

  await world.crashAndRestart();
  await assert.rejects(session.respondToInput(requestId, []), { status: 400 });
  await session.respondToInput(requestId, [{ questionId: "style", optionId: "bold" }]);
  const rest = await readUntil(stream, turnComplete);
  assert.deepEqual([textOf(rest), rest.at(-1).status], ["Going bold.", "success"]);
  assert.deepEqual(ofType(rest, "data-user-input-request"), []);
});

scenario("an approval that was pending at a crash is given after it, and its tool runs once", async (world, signal) => {
  const session = await (await world.serve()).createSession();
  // The default policy asks before a command may have the network.
  const input = { command: "echo ran >> runs.txt", network: true };
  world.model.script([call("bash", input)], (messages) => [say(`Exit ${lastResult(messages).exit_code}.`)]);
  const stream = session.connect({ signal, reconnectDelayMs: 20 });
  await session.send({ input: "Fetch it" });
  const { requestId, questions } = (await readUntil(stream, "data-user-input-request")).at(-1).data;
  assert.ok(questions[0].question.includes(input.command));

  await world.crashAndRestart();
  await assert.rejects(session.download("runs.txt"), { status: 404 });
  const allow = [{ questionId: questions[0].id, optionId: "allow" }];
  await session.respondToInput(requestId, allow);
  const rest = await readUntil(stream, turnComplete);
  assert.deepEqual([textOf(rest), rest.at(-1).status], ["Exit 0.", "success"]);
  await assert.rejects(session.respondToInput(requestId, allow), { status: 409 });
  assert.equal(await downloadText(session, "runs.txt"), "ran\n");
});

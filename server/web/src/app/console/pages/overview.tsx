import { config } from "../../state/server.js";
import { Link } from "../../ui/buttons.js";
import { Facts } from "../../ui/facts.js";
import { at, usePoll } from "../api.js";
import { Badge, Card, Loaded, Warning } from "../parts.js";
import { type PageProps, pathTo, type Section } from "../place.js";
import { w } from "../words/index.js";
import { waiting } from "./approvals.js";
import { AuditRows, type Trail } from "./audit.js";
import type { Command } from "./commands.js";
import type { Setting } from "./settings.js";
import type { Plan } from "./todos.js";
import type { TunnelState } from "./tunnel.js";

export function Overview({ workspaces, workspace }: PageProps) {
  const primary = workspaces.find((one) => one.primary) ?? workspace;
  const commands = usePoll<{ commands: Command[] }>("commands").value?.commands;
  const tunnel = usePoll<TunnelState>("tunnel").value?.status.state;
  const plan = usePoll<Plan>(at`workspaces/${primary.id}/todos`).value;
  const settings = usePoll<{ settings: Setting[] }>("settings").value?.settings ?? [];
  const trail = usePoll<Trail>("audit?order=newest&limit=6");
  const requests = waiting.value.value?.requests.length;
  const done = plan && `${plan.todos.filter(({ status }) => status === "done").length} / ${plan.todos.length}`;
  const tiles: Array<[Section, string, string | number | undefined]> = [
    ["approvals", w().waitingForYou, requests],
    ["commands", w().runningCommands, commands?.filter(({ status }) => status === "running").length],
    ["todos", w().todosDone, done],
    ["tunnel", w().sections.tunnel, tunnel && w().tunnelStates[tunnel]],
  ];
  const loosened = settings.flatMap(({ name, value }) => w().loosened[`${name}=${value}`] ?? []);
  return (
    <>
      <div class="tiles">
        {tiles.map(([to, label, value]) => (
          <Link key={to} href={pathTo(to, { workspace: "" })} class={to === "approvals" && requests ? "urgent" : ""}>
            <strong>{value ?? "…"}</strong> {label}
          </Link>
        ))}
      </div>
      {loosened.map((text) => (
        <Warning key={text}>{text}</Warning>
      ))}
      <Card
        title={w().gateway}
        actions={
          <Link href={pathTo("connection")} class="button small primary">
            {w().connectClient}
          </Link>
        }
      >
        <Facts
          facts={[
            [w().defaultWorkspace, <code key="path">{primary.cwd}</code>],
            [
              w().trust,
              <Badge key="trust" tone={primary.trusted ? "success" : "warning"}>
                {primary.trusted ? w().trusted : w().untrusted}
              </Badge>,
            ],
            [w().sandbox, config.value?.sandbox ? w().hasSandbox : w().noSandbox],
            [w().progress, plan?.notes.at(-1)?.message],
          ]}
        />
      </Card>
      <Card title={w().latestCalls} actions={<Link href={pathTo("audit")}>{w().sections.audit}</Link>}>
        <Loaded of={trail}>{({ entries }) => <AuditRows entries={entries} />}</Loaded>
      </Card>
    </>
  );
}

import { useEffect, useState } from "preact/hooks";
import { t } from "../../i18n/index.js";
import { Revealed } from "../../requests/revealed.js";
import { Link } from "../../ui/buttons.js";
import { Facts } from "../../ui/facts.js";
import { formatSize, formatTime } from "../../ui/format.js";
import { ErrorNote } from "../../ui/notes.js";
import { at, change, get, pause, urlOf, usePoll } from "../api.js";
import { ActionButton } from "../controls.js";
import { Badge, Card, Loaded, Log, Rows } from "../parts.js";
import { parameter, pathTo } from "../place.js";
import { w } from "../words/index.js";

export interface Command {
  command_id: string;
  command?: string;
  workspace: string;
  cwd?: string;
  network?: boolean;
  unsandboxed?: boolean;
  status: "running" | "completed" | "stopped" | "timed_out" | "failed";
  exit_code?: number;
  started_at: string;
  total_bytes: number;
}

const shownBytes = 256 << 10;

export function Commands() {
  const listed = usePoll<{ commands: Command[] }>("commands", 1000);
  return (
    <Loaded of={listed}>
      {({ commands }) => {
        const shown = commands.find(({ command_id }) => command_id === parameter("command")) ?? commands[0];
        return (
          <>
            {shown && <Details key={shown.command_id} command={shown} />}
            <Card title={w().allCommands}>
              <Rows of={commands} empty={w().noCommands}>
                {(one) => (
                  <li key={one.command_id} class="line">
                    <Link
                      href={pathTo("commands", { command: one.command_id })}
                      class="grow ellipsis entry"
                      current={one === shown}
                    >
                      <code>{one.command?.slice(0, 200) || w().terminal}</code>
                    </Link>
                    <Status command={one} />
                    <small>{formatTime(one.started_at)}</small>
                  </li>
                )}
              </Rows>
            </Card>
          </>
        );
      }}
    </Loaded>
  );
}

function Status({ command: { status, exit_code } }: { command: Command }) {
  if (status === "completed") return <Badge tone={exit_code ? "danger" : undefined}>{w().exited(exit_code)}</Badge>;
  return <Badge tone={status === "running" ? "success" : "warning"}>{w().commandStates[status]}</Badge>;
}

function Details({ command }: { command: Command }) {
  const id = command.command_id;
  const { text, error } = useOutput(id);
  const reach = [command.network && t().reach.network, command.unsandboxed && t().reach.unsandboxed];
  return (
    <Card
      title={t().output}
      actions={
        <>
          <Status command={command} />
          <a class="button small" href={urlOf(at`commands/${id}/download`)} download>
            {t().download}
          </a>
          {command.status === "running" && (
            <ActionButton label={t().stop} action={() => change("POST", at`commands/${id}/stop`)} />
          )}
        </>
      }
    >
      <Facts
        facts={[
          [
            w().command,
            <code key="command">
              <Revealed text={command.command || w().terminal} />
            </code>,
          ],
          [w().workspace, command.workspace],
          [w().folder, command.cwd !== "." && command.cwd],
          [t().beyondSandbox, reach.filter(Boolean).join("; ")],
        ]}
      />
      <ErrorNote error={error} />
      <Log label={w().commandOutput} text={plain(text) || w().noOutput} />
      {command.total_bytes > shownBytes && <small>{w().outputCut(formatSize(command.total_bytes))}</small>}
    </Card>
  );
}

/** Leaves out a terminal's escape sequences, and what a progress bar has written over. */
function plain(output: string): string {
  // biome-ignore lint/suspicious/noControlCharactersInRegex: they are what it removes
  const escapes = /\x1b(\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(\x07|\x1b\\)|[()]?[0-~])/g;
  const lines = output.replace(escapes, "").split("\n");
  return lines.map((line) => line.split("\r").findLast(Boolean) ?? "").join("\n");
}

interface OutputPage {
  status: Command["status"];
  output: string;
  next_offset: number;
  has_more: boolean;
}

/** The end of a command's output, kept current until it has ended. */
function useOutput(id: string) {
  const [state, setState] = useState<{ text: string; error?: unknown }>({ text: "" });
  useEffect(() => {
    const stop = new AbortController();
    void (async () => {
      for (let offset = "", text = ""; !stop.signal.aborted; await pause(400)) {
        try {
          const page = await get<OutputPage>(at`commands/${id}/output?offset=${offset}`, stop.signal);
          text = ((offset ? text : "") + page.output).slice(-shownBytes);
          setState({ text });
          if (page.status !== "running" && !page.has_more) return;
          offset = page.has_more ? "" : String(page.next_offset); // Far behind, it skips to the end.
        } catch (error) {
          setState({ text, error });
        }
      }
    })();
    return () => stop.abort();
  }, [id]);
  return state;
}

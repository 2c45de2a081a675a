import { useState } from "preact/hooks";
import type { ArenaTool } from "../../../sdk/index.js";
import { t } from "../../i18n/index.js";
import { formatValue } from "../../ui/format.js";
import { change, usePoll } from "../api.js";
import { ActionButton } from "../controls.js";
import { Badge, Card, Fold, FoldRow, Loaded, Rows, Text, Warning } from "../parts.js";
import { Whole } from "../whole.js";
import { w } from "../words/index.js";

interface Server {
  name: string;
  state: string;
  protocolVersion?: string;
  tools: unknown[] | null;
  diagnostics: Array<{ message: string }> | null;
  stderr?: string;
}

interface Toolbox {
  tools: ArenaTool[];
  servers: Server[];
  problems: string[];
  changes: Array<{ key: string; hash: string; content: string; diff?: string }>;
}

export function Tools() {
  const toolbox = usePoll<Toolbox>("tools");
  return (
    <Loaded of={toolbox}>
      {({ tools, servers, problems, changes }) => (
        <>
          {problems.map((problem) => (
            <Warning key={problem}>{problem}</Warning>
          ))}
          {changes.length > 0 && <Changes changes={changes} />}
          <Card title={w().servers}>
            <Rows of={servers} empty={w().noServers}>
              {(server) => <ServerRow key={server.name} server={server} />}
            </Rows>
          </Card>
          <ToolList tools={tools} />
        </>
      )}
    </Loaded>
  );
}

function Changes({ changes }: Pick<Toolbox, "changes">) {
  return (
    <Card title={w().awaitingTrust}>
      <Rows of={changes} empty="">
        {({ key, hash, content, diff }) => (
          // With the hash in its key, a row that changes while it is being read folds up.
          <li key={key + hash}>
            <Fold
              summary={
                <>
                  <code class="grow">{key}</code>
                  <Badge tone="warning">{diff ? w().skillStates.changed : w().isNew}</Badge>
                </>
              }
            >
              {diff && <Text label={w().diff}>{diff}</Text>}
              <Whole text={content} />
              <div class="line end">
                <ActionButton
                  label={w().trustThis}
                  primary
                  action={() => change("POST", "tools/trust", { key, hash })}
                />
              </div>
            </Fold>
          </li>
        )}
      </Rows>
    </Card>
  );
}

function ServerRow({ server: { name, state, protocolVersion, tools, diagnostics, stderr } }: { server: Server }) {
  const tone = state === "connected" ? "success" : state === "failed" ? "danger" : undefined;
  return (
    <li>
      <Fold
        summary={
          <>
            <code class="grow">{name}</code>
            <small>{[w().toolCount(tools?.length ?? 0), protocolVersion].filter(Boolean).join(" · ")}</small>
            <Badge tone={tone}>{w().serverStates[state] ?? state}</Badge>
          </>
        }
      >
        {diagnostics?.map(({ message }) => (
          <Warning key={message}>{message}</Warning>
        ))}
        <Text label={`${w().log}: ${name}`}>{stderr || w().noOutput}</Text>
      </Fold>
    </li>
  );
}

function ToolList({ tools }: { tools: ArenaTool[] }) {
  const [filter, setFilter] = useState("");
  const words = filter.toLowerCase().split(/\s+/);
  const shown = tools.filter(({ name, description, source }) =>
    words.every((word) => `${name} ${description} ${source}`.toLowerCase().includes(word)),
  );
  return (
    <Card title={w().toolCount(tools.length)}>
      <input
        class="field"
        type="search"
        aria-label={w().filterTools}
        placeholder={w().filterTools}
        onInput={(event) => setFilter(event.currentTarget.value)}
      />
      <Rows of={shown} empty={w().noMatch}>
        {({ name, description, source, hints, parameters }) => (
          <FoldRow
            key={name}
            name={name}
            about={
              <>
                <small class="grow ellipsis gist">{description}</small>
                {hints.readOnly === true && <Badge tone="success">{t().readOnly}</Badge>}
                {source !== "builtin" && <Badge>{source || "host"}</Badge>}
              </>
            }
          >
            <p class="prose-text">{description}</p>
            <Text label={`${t().arguments}: ${name}`}>{formatValue(parameters)}</Text>
          </FoldRow>
        )}
      </Rows>
    </Card>
  );
}

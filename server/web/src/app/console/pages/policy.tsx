import { useState } from "preact/hooks";
import { t } from "../../i18n/index.js";
import { Facts } from "../../ui/facts.js";
import { formatTime } from "../../ui/format.js";
import { at, change, post, usePoll } from "../api.js";
import { ActionButton, Field, Form, type Values } from "../controls.js";
import { Badge, Card, Fold, FoldRow, Loaded, Rows } from "../parts.js";
import type { PageProps } from "../place.js";
import { w } from "../words/index.js";

interface Ruling {
  effect: "allow" | "ask" | "deny";
  reason?: string;
  file?: string;
  line?: number;
}

interface Explanation extends Ruling {
  rule: string;
  skipped?: Array<{ rule: string; why: string }>;
}

interface Remembered {
  name: string;
  tool: string;
  summary: string;
  by?: string;
  added: string;
}

const tones = { allow: "success", ask: "warning", deny: "danger" } as const;
const Effect = ({ effect }: Ruling) => <Badge tone={tones[effect]}>{w().effects[effect]}</Badge>;
const placeOf = ({ file, line }: Ruling) => file && `${file}:${line}`;

export function Policy({ workspace }: PageProps) {
  const remembered = usePoll<{ rules: Remembered[] }>("rules");
  const policy = usePoll<{ rules: Array<Ruling & { name: string; match: object }> }>("policy", 30_000);
  return (
    <>
      <Trial workspace={workspace.id} />
      <Card title={w().remembered}>
        <Loaded of={remembered}>
          {({ rules }) => (
            <Rows of={rules} empty={w().noneRemembered}>
              {({ name, tool, summary, by, added }) => (
                <li key={name} class="line">
                  <code class="grow">{`${tool} ${summary}`}</code>
                  <small>{[by, formatTime(added)].filter(Boolean).join(" · ")}</small>
                  <ActionButton label={w().forget} of={tool} action={() => change("DELETE", at`rules/${name}`)} />
                </li>
              )}
            </Rows>
          )}
        </Loaded>
      </Card>
      <Card title={w().rules}>
        <p class="hint">{w().rulesHint}</p>
        <Loaded of={policy}>
          {({ rules }) => (
            <Rows of={rules} empty={w().noRules}>
              {(rule) => (
                <FoldRow
                  key={rule.name}
                  name={rule.name}
                  about={
                    <>
                      <small class="grow ellipsis gist">{rule.reason}</small>
                      <Effect {...rule} />
                    </>
                  }
                >
                  <Facts
                    facts={[
                      [t().reason, rule.reason],
                      [w().writtenIn, placeOf(rule) ?? w().builtIn],
                      ...Object.entries(rule.match).map(([name, value]): [string, string] => [
                        name,
                        Array.isArray(value) ? value.join(", ") : JSON.stringify(value),
                      ]),
                    ]}
                  />
                </FoldRow>
              )}
            </Rows>
          )}
        </Loaded>
      </Card>
    </>
  );
}

function parseArguments(text: string): unknown {
  try {
    return JSON.parse(text.trim() || "{}");
  } catch {
    throw new Error(t().notAnObject);
  }
}

function Trial({ workspace }: { workspace: string }) {
  const [result, setResult] = useState<Explanation>();
  const check = async ({ name = "", params = "" }: Values) => {
    setResult(undefined);
    const call = { name: name.trim(), params: parseArguments(params) };
    setResult(await post<Explanation>(at`workspaces/${workspace}/policy/check`, call));
  };
  return (
    <Card title={w().tryCall}>
      <Form inline submit={w().check} onSubmit={check}>
        <Field name="name" label={t().tool} value="run_command" required />
        <Field name="params" label={t().argumentsJson} value='{"command": "git push", "network": true}' />
      </Form>
      <div role="status" class="stack tight">
        {result ? (
          <Facts
            facts={[
              [t().result, <Effect key="effect" {...result} />],
              [t().rule, result.rule],
              [w().writtenIn, placeOf(result)],
              [t().reason, result.reason],
            ]}
          />
        ) : (
          <p class="hint">{w().tryHint}</p>
        )}
      </div>
      {result?.skipped && (
        <Fold summary={w().passedOver}>
          <Facts facts={result.skipped.map(({ rule, why }) => [rule, why])} />
        </Fold>
      )}
    </Card>
  );
}

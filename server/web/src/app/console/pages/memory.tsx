import { useState } from "preact/hooks";
import { t } from "../../i18n/index.js";
import { formatTime } from "../../ui/format.js";
import { at, change, usePoll } from "../api.js";
import { DialogButton, Field, Form, type Values } from "../controls.js";
import { Badge, Card, Loaded, Rows } from "../parts.js";
import type { PageProps } from "../place.js";
import { w } from "../words/index.js";

interface Kept {
  id: string;
  scope: "project" | "global";
  title?: string;
  content: string;
  tags?: string[];
  updated: string;
}

const fieldsOf = ({ title, content, tags = "" }: Values) => ({
  title,
  content,
  tags: tags.split(/[,;，；、]/).flatMap((tag) => tag.trim() || []),
});

function Fields({ of }: { of?: Kept }) {
  return (
    <>
      <Field name="title" label={t().title} value={of?.title} />
      <Field name="content" label={w().content} value={of?.content} rows={6} required />
      <Field name="tags" label={w().tags} hint={w().tagsHint} value={of?.tags?.join(", ")} />
    </>
  );
}

export function Memory({ workspace }: PageProps) {
  const [query, setQuery] = useState("");
  const path = at`workspaces/${workspace.id}/memories`;
  const found = usePoll<{ memories: Kept[] }>(path + at`?query=${query}`);
  const add = (values: Values) => change("POST", `${path}/${values.global ? "global" : "project"}`, fieldsOf(values));
  return (
    <>
      <Form inline submit={w().search} onSubmit={async ({ query = "" }) => setQuery(query)}>
        <Field name="query" label={w().searchMemories} />
      </Form>
      <Card
        title={w().memories}
        actions={
          <DialogButton label={w().addMemory} confirm={t().save} primary action={add}>
            <Fields />
            <label class="check">
              <input type="checkbox" name="global" />
              {w().scopes.global}
            </label>
          </DialogButton>
        }
      >
        <Loaded of={found}>
          {({ memories }) => (
            <Rows of={memories} empty={query ? w().noMatch : w().noMemories}>
              {(memory) => <Row key={memory.scope + memory.id} memory={memory} path={path} />}
            </Rows>
          )}
        </Loaded>
      </Card>
    </>
  );
}

function Row({ memory, path }: { memory: Kept; path: string }) {
  const { id, scope, title, content, tags = [], updated } = memory;
  const own = path + at`/${scope}/${id}`;
  const name = title || content.slice(0, 40);
  return (
    <li class="stack tight">
      <div class="line">
        <h3>{title || w().untitled}</h3>
        <Badge tone={scope === "global" ? "success" : undefined}>{w().scopes[scope]}</Badge>
        <span class="line grow end">
          <DialogButton
            label={w().edit}
            of={name}
            confirm={t().save}
            action={(values) => change("PATCH", own, fieldsOf(values))}
          >
            <Fields of={memory} />
          </DialogButton>
          <DialogButton label={t().delete} of={name} danger action={() => change("DELETE", own)}>
            <p>{w().forGood}</p>
          </DialogButton>
        </span>
      </div>
      <p class="prose-text">{content}</p>
      <small>{[...tags.map((tag) => `#${tag}`), formatTime(updated)].join(" · ")}</small>
    </li>
  );
}

import { t } from "../../i18n/index.js";
import { announce } from "../../state/announcer.js";
import { loadConfig } from "../../state/server.js";
import { useAction } from "../../ui/hooks.js";
import { ErrorNote } from "../../ui/notes.js";
import { at, change, post, usePoll } from "../api.js";
import { ActionButton, Form } from "../controls.js";
import { Badge, Card, Loaded, Rows } from "../parts.js";
import { w } from "../words/index.js";

export interface Setting {
  name: string;
  value: string;
  source: "console" | "environment" | "default";
  switch?: boolean;
  locked?: boolean;
  atLaunch?: boolean;
}

export function Settings() {
  return (
    <>
      <div class="card stack">
        <SettingRows />
      </div>
      <Card
        title={w().thisBrowser}
        actions={<ActionButton label={w().signOut} action={() => post("sign-out", {}).then(loadConfig)} />}
      >
        <p class="hint">{w().signOutHint}</p>
      </Card>
    </>
  );
}

export function SettingRows({ only }: { only?: string[] }) {
  const loaded = usePoll<{ settings: Setting[] }>("settings", 5000);
  return (
    <Loaded of={loaded}>
      {({ settings }) => (
        <Rows of={settings.filter(({ name }) => only?.includes(name) ?? true)} empty="">
          {(setting) => <Row key={setting.name} setting={setting} />}
        </Rows>
      )}
    </Loaded>
  );
}

function Row({ setting }: { setting: Setting }) {
  const { name, value, source, locked, atLaunch } = setting;
  const [label, hint] = w().settings[name] ?? [name];
  const { error, run } = useAction();
  const path = at`settings/${name}`;
  const set = async (value?: string) => {
    await change("PUT", path, { value });
    announce(w().saved);
  };
  const flip = (event: Event) => {
    event.preventDefault(); // It shows what the server holds.
    void run(() => set(String(value !== "true")));
  };
  return (
    <li class="setting">
      <div class="stack tight">
        <label for={name}>{label}</label>
        <p class="hint" id={`${name}-hint`}>
          {[hint, locked ? w().locked : atLaunch && w().atLaunch].filter(Boolean).join(" ")}
        </p>
        <div class="line">
          <code class="muted">{name}</code>
          <Badge tone={source === "console" ? "success" : undefined}>{w().sources[source]}</Badge>
          {source === "console" && <ActionButton label={w().reset} of={label} action={() => change("DELETE", path)} />}
        </div>
        <ErrorNote error={error} />
      </div>
      {setting.switch ? (
        <input
          id={name}
          type="checkbox"
          class="switch"
          checked={value === "true"}
          disabled={locked}
          aria-describedby={`${name}-hint`}
          onClick={flip}
        />
      ) : locked ? (
        <input id={name} class="field" value={value} disabled />
      ) : (
        <Form inline submit={t().save} onSubmit={({ value }) => set(value)}>
          <input
            key={value}
            id={name}
            name="value"
            class="field grow"
            defaultValue={value}
            autocomplete="off"
            spellcheck={false}
            aria-describedby={`${name}-hint`}
          />
        </Form>
      )}
    </li>
  );
}

import { t } from "../../i18n/index.js";
import { formatTime } from "../../ui/format.js";
import { useAction } from "../../ui/hooks.js";
import { ErrorNote } from "../../ui/notes.js";
import { at, change, usePoll } from "../api.js";
import { ActionButton, Choice, DialogButton, Field, Form } from "../controls.js";
import { Card, Loaded, Rows } from "../parts.js";
import type { PageProps } from "../place.js";
import { w } from "../words/index.js";

export interface Plan {
  todos: Array<{ id: number; text: string; status: "pending" | "in_progress" | "done" }>;
  notes: Array<{ time: string; message: string }>;
}

export function Todos({ workspace }: PageProps) {
  const path = at`workspaces/${workspace.id}/todos`;
  const plan = usePoll<Plan>(path, 2000);
  const { error, run } = useAction();
  const add = async (text: unknown, form: HTMLFormElement) => {
    await change("POST", path, { text });
    form.reset();
  };
  return (
    <Loaded of={plan}>
      {({ todos, notes }) => (
        <>
          <Card title={w().plan}>
            <Rows of={todos} empty={w().noTodos}>
              {({ id, text, status }) => (
                <li key={id} class="line">
                  <span class={`grow todo ${status}`}>{text}</span>
                  <Choice
                    label={text}
                    options={w().todoStates}
                    value={status}
                    onChange={(status) => run(() => change("PATCH", `${path}/${id}`, { status }))}
                  />
                  <ActionButton label={t().delete} of={text} action={() => change("DELETE", `${path}/${id}`)} />
                </li>
              )}
            </Rows>
            <ErrorNote error={error} />
            <Form inline submit={w().add} onSubmit={({ text }, form) => add(text, form)}>
              <Field name="text" label={w().newTodo} required />
            </Form>
          </Card>
          <Card
            title={w().progress}
            actions={
              notes.length > 0 && (
                <DialogButton
                  label={w().clear}
                  danger
                  action={() => change("DELETE", at`workspaces/${workspace.id}/notes`)}
                >
                  <p>{w().clearWarning}</p>
                </DialogButton>
              )
            }
          >
            <Rows of={notes.toReversed()} empty={w().noNotes}>
              {({ time, message }) => (
                <li key={time + message} class="line">
                  <span class="grow prose-text">{message}</span>
                  <small>{formatTime(time)}</small>
                </li>
              )}
            </Rows>
          </Card>
        </>
      )}
    </Loaded>
  );
}

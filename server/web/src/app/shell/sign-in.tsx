import { t } from "../i18n/index.js";
import { hasStatus, signIn } from "../state/server.js";
import { useAction } from "../ui/hooks.js";
import { Icon } from "../ui/icon.js";
import { ErrorNote } from "../ui/notes.js";
import { Switches } from "./switches.js";

export function SignIn() {
  const { busy, error, run } = useAction();
  const submit = (event: Event & { currentTarget: HTMLFormElement }) => {
    event.preventDefault();
    const form = new FormData(event.currentTarget);
    const token = String(form.get("token")).trim();
    void run(async () => {
      if (/[^ -~]/.test(token)) throw new Error(t().wrongToken); // No header could carry it.
      await signIn(token, form.has("remember"));
    });
  };
  return (
    <main class="centred">
      <form class="stack sign-in" onSubmit={submit}>
        <Icon name="logo" />
        <h1>{t().signInTitle}</h1>
        <p class="hint">{t().signInHint}</p>
        <label class="stack-label">
          {t().apiToken}
          <input class="field" name="token" type="password" autocomplete="current-password" required />
        </label>
        <label class="check">
          <input type="checkbox" name="remember" />
          {t().remember}
        </label>
        <ErrorNote error={hasStatus(error, 401) ? t().wrongToken : error} />
        <button type="submit" class="button primary" aria-disabled={busy}>
          {t().signIn}
        </button>
      </form>
      <Switches />
    </main>
  );
}

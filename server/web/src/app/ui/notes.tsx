import { t } from "../i18n/index.js";
import { Icon } from "./icon.js";

function describe(error: unknown): string {
  // This is how fetch reports a server that cannot be reached, in words that differ by browser.
  if (error instanceof TypeError && /fetch|network|load failed/i.test(error.message)) return t().unreachable;
  return error instanceof Error ? error.message : String(error);
}

/** Shows the error, if there is one. */
export function ErrorNote({ error, onRetry }: { error: unknown; onRetry?: () => void }) {
  if (!error) return null;
  return (
    <div class="note danger" role="alert">
      <Icon name="alert" />
      <p>{describe(error)}</p>
      {onRetry && (
        <button type="button" class="button small" onClick={onRetry}>
          {t().tryAgain}
        </button>
      )}
    </div>
  );
}

export function Loading() {
  return (
    <p class="loading">
      <Icon name="spinner" />
      {t().loading}
    </p>
  );
}

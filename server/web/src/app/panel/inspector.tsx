import type { ArenaWidget } from "../../sdk/index.js";
import { t } from "../i18n/index.js";
import { showPanel } from "../state/layout.js";
import type { LiveSession } from "../state/live-session.js";
import { textField } from "../transcript/model.js";
import { Icon } from "../ui/icon.js";
import { useWidgets } from "../ui/widget.js";
import { WidgetDetails } from "./widget-details.js";

/** The session's widgets, or with an id all that the server knows of one. */
export function Inspector({ live, widgetId }: { live: LiveSession; widgetId?: string }) {
  const widgets = useWidgets(live.session);
  if (widgetId) {
    const widget = widgets.find((candidate) => candidate.widgetId === widgetId);
    if (!widget) return <p class="hint empty">{t().widgetClosed(widgetId)}</p>;
    return <WidgetDetails key={widgetId} live={live} widget={widget} />;
  }
  if (widgets.length === 0) return <p class="hint empty">{t().noWidgets}</p>;
  return (
    <ul class="rows" aria-label={t().widgets}>
      {widgets
        .toSorted((a, b) => Number(a.automatic ?? false) - Number(b.automatic ?? false))
        .map((widget) => (
          <Row key={widget.widgetId} widget={widget} />
        ))}
    </ul>
  );
}

function Row({ widget: { widgetId, widgetType, revision, props, grant, suspended } }: { widget: ArenaWidget }) {
  return (
    <li>
      <button type="button" class="row" onClick={() => showPanel({ tab: "widgets", widgetId })}>
        <Icon name="widgets" />
        <span class="ellipsis">{textField(props, "title", "path", "command") || widgetId}</span>
        {(suspended || grant.revoked) && <span class="badge warning">{suspended ? t().suspended : t().revoked}</span>}
        <small>
          {widgetType} · {t().revision} {revision}
        </small>
      </button>
    </li>
  );
}

import type { ArenaServerEvent } from "../../sdk/index.js";
import { newTurn, type Transcript } from "./model.js";
import { closeWidget, reduceTurn } from "./turn.js";

/** Returns the transcript after an event. It is pure, so a replay shows what the live stream showed. */
export function reduce(transcript: Transcript, event: ArenaServerEvent): Transcript {
  const { earlier, latest } = transcript;
  switch (event.type) {
    case "start":
      return {
        earlier: latest ? [...earlier, latest] : earlier,
        latest: { ...newTurn(event.prompt, event.attachments ?? []), running: true },
      };
    case "data-widget-unmount": {
      const { widgetId } = event.data;
      return {
        earlier: earlier.map((turn) => closeWidget(turn, widgetId)),
        latest: latest && closeWidget(latest, widgetId),
      };
    }
    default: {
      // A host can mount a widget before the first message.
      const before = latest ?? newTurn();
      const after = reduceTurn(before, event);
      return after === before ? transcript : { earlier, latest: after };
    }
  }
}

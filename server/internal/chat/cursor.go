package chat

import (
	"cmp"
	"context"
	"math"
	"strconv"

	"github.com/arena/arena/runtime/agent"
	"github.com/arena/arena/runtime/entry"
)

// idsPerEntry is the room that each entry has for its frames.
const idsPerEntry = 1000

// eventID is the id of an entry's frame. It depends on the log alone.
func eventID(seq int64, index int) int64 { return seq*idsPerEntry + int64(index) }

// resumePoint returns the id after which a stream starts. Known is an entry that
// the log has, or zero. A header that names no place in the log, as from before a
// move from another server, stands for its end.
func resumePoint(ctx context.Context, session *agent.Session, header string, known int64) (int64, error) {
	cursor, err := strconv.ParseInt(cmp.Or(header, "0"), 10, 64)
	if err != nil {
		cursor = math.MaxInt64
	}
	if cursor/idsPerEntry <= known {
		return max(cursor, 0), nil
	}
	for e, err := range session.Entries(ctx, known, 0) {
		if err != nil || e.Seq == cursor/idsPerEntry {
			return cursor, err
		}
		known = e.Seq
	}
	return eventID(known, idsPerEntry-1), nil
}

// lastEventID returns the id of the last frame up to an entry, or zero.
func lastEventID(ctx context.Context, session *agent.Session, through int64) (int64, error) {
	const maxWindow = 256
	for window := int64(1); through > 0; window = min(4*window, maxWindow) {
		after, last, imported := max(through-window, 0), int64(0), false
		for e, err := range session.Entries(ctx, after, int(through-after)) {
			if err != nil {
				return 0, err
			}
			if n := len(framesOf(session.ID(), e)); n > 0 {
				last = eventID(e.Seq, n-1)
			}
			_, added := e.Body.(entry.MessageAdded)
			imported = imported || added && e.Turn == ""
		}
		if last > 0 || imported { // nothing comes before an imported conversation
			return last, nil
		}
		through = after
	}
	return 0, nil
}

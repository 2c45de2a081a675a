package thread

import (
	"strconv"
	"strings"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime/entry"
	"github.com/arena/arena/widget"
)

// Narrator is a face's way of telling a turn. What a [Reader] gives it is in an
// order that strict clients take: whatever starts also ends, and a call is ready
// before it has a result or a request.
type Narrator interface {
	// Begin starts a turn. The id is for its reply, as a whole.
	Begin(id, turn string, started entry.TurnStarted)
	// Step starts a reply of the model. With again, the one so far is withdrawn.
	Step(id string, again bool)
	// Interject is a message that the user sent into the running turn.
	Interject(id, text string)

	StartPart(lane entry.Lane)
	AddText(lane entry.Lane, text string)
	EndPart(lane entry.Lane)

	StartCall(call Call)
	AddArguments(call Call, text string)
	CallReady(call Call)
	// DropCall takes the place of CallReady for a call that the model did not finish.
	DropCall(call Call)
	EndCall(call Call, ended entry.CallEnded)

	// Show is a widget's mount, or an update. Change is nil but for an update that
	// led to exactly this instance.
	Show(instance widget.Instance, change *widget.Updated)
	Remove(gone Gone)

	// Settled says that a request is over. Answer is nil unless a person gave one.
	Settled(request entry.InputRequested, answer *entry.InputAnswered)

	// One of these three is the last of a stream. Requests are told only by Wait, so
	// a replay never asks again for what has been given.
	Wait(requests []entry.InputRequested)
	End(ended entry.TurnEnded)
	Fail(err *arenaerr.Error)
}

// Call is a call that the model made.
type Call struct {
	ID, Name  string
	Arguments string // a JSON object, once the call is ready
	Frontend  bool   // the client executes it
}

// Gone takes the place of a widget that was unmounted, since neither protocol can
// remove what it has sent.
type Gone struct {
	ID        string `json:"widgetId"`
	Unmounted bool   `json:"unmounted"`
	Reason    string `json:"reason"`
}

// idOf names what an entry started. The time keeps it apart from the messages that a
// client still has from a deleted session of the same thread.
func idOf(e entry.Entry) string {
	return "arena-" + strconv.FormatInt(e.Seq, 10) + "-" + strconv.FormatInt(e.Time.UnixMilli(), 36)
}

func seqOf(id string) int64 {
	number, _, _ := strings.Cut(strings.TrimPrefix(id, "arena-"), "-")
	seq, _ := strconv.ParseInt(number, 10, 64) // anything else names no entry
	return seq
}

// Text is a JSON string that grows without being copied.
type Text []byte

// Add appends a piece.
func (t *Text) Add(piece string) { *t = append(*t, piece...) }

// MarshalText returns the text so far.
func (t Text) MarshalText() ([]byte, error) { return t, nil }

package entry

import (
	"bytes"
	"encoding/json"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/runtime/store"
)

var decoders = map[string]func([]byte) (Body, error){}

func init() {
	register[MessageAdded]()
	register[TurnStarted]()
	register[TurnEnded]()
	register[StepStarted]()
	register[PartStarted]()
	register[PartEnded]()
	register[Delta]()
	register[Retried]()
	register[StepReset]()
	register[StepEnded]()
	register[CallInvoked]()
	register[CallReached]()
	register[CallStarted]()
	register[CallEnded]()
	register[InputRequested]()
	register[InputAnswered]()
	register[InputWithdrawn]()
	register[Audited]()
	register[WidgetMounted]()
	register[WidgetUpdated]()
	register[WidgetUnmounted]()
	register[ContextDelivered]()
	register[ResultSupplied]()
	register[Queued]()
	register[Delivered]()
	register[Dequeued]()
	register[QueueResumed]()
	register[Configured]()
	register[Instructed]()
	register[ModelReplaced]()
	register[CompactionStarted]()
	register[CompactionEnded]()
	register[Replied]()
	register[Noted]()
}

func register[B Body]() {
	var zero B
	decoders[zero.kind()] = func(data []byte) (Body, error) {
		var body B
		err := json.Unmarshal(data, &body)
		return body, err
	}
}

// Encode returns e as a store keeps it.
func Encode(e Entry) (store.Record, error) {
	record := store.Record{Seq: e.Seq, Time: e.Time, Turn: e.Turn, Kind: e.Body.kind()}
	switch e.Body.(type) {
	case Delta:
		record.Class = store.Fragment
	case Audited:
		record.Class = store.Audit
	}
	var err error
	if record.Data, err = marshal(e.Body); err != nil {
		return record, arenaerr.Internal.Errorf("encoding a %s entry: %w", record.Kind, err)
	}
	return record, nil
}

// Decode returns the entry that Encode made a record of. A kind that this version
// lacks is Corrupt. Read a session through the package agent, which also fetches
// the large entries that are stored by hash.
func Decode(record store.Record) (Entry, error) {
	decode, known := decoders[record.Kind]
	if !known {
		return Entry{}, arenaerr.Corrupt.Errorf("entry %d is of the kind %q, from a newer version of Arena: upgrade to read this session", record.Seq, record.Kind)
	}
	body, err := decode(record.Data)
	if err != nil {
		return Entry{}, arenaerr.Corrupt.Errorf("entry %d is damaged: %w", record.Seq, err)
	}
	return Entry{Seq: record.Seq, Time: record.Time, Turn: record.Turn, Body: body}, nil
}

// marshal leaves <, > and & alone, so that embedded JSON comes back byte for byte.
func marshal(value any) ([]byte, error) {
	var buffer bytes.Buffer
	encoder := json.NewEncoder(&buffer)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return bytes.TrimSuffix(buffer.Bytes(), []byte("\n")), err
}

package route

import (
	"net/http"
	"slices"
	"time"
)

// A reply may take any time, as long as its reader takes each piece within patience.
const (
	patience   = 5 * time.Minute
	pieceBytes = 64 << 10
	renewAfter = 10 * time.Second // moving the deadline for every write would cost more
)

// response knows how far a reply has come, and gives up on a reader that has stopped.
type response struct {
	http.ResponseWriter
	trusted bool // the caller has shown a credential
	begun   bool
	broken  bool // the client is gone
	renewed time.Time
}

func (w *response) WriteHeader(status int) {
	w.advance()
	w.ResponseWriter.WriteHeader(status)
}

func (w *response) Write(p []byte) (written int, err error) {
	for piece := range slices.Chunk(p, pieceBytes) {
		w.advance()
		n, err := w.ResponseWriter.Write(piece)
		if written += n; err != nil {
			w.broken = true
			return written, err
		}
	}
	return written, nil
}

// FlushError is how http.ResponseController flushes.
func (w *response) FlushError() error {
	w.advance()
	err := http.NewResponseController(w.ResponseWriter).Flush()
	w.broken = w.broken || err != nil
	return err
}

// Flush makes the response an http.Flusher.
func (w *response) Flush() { _ = w.FlushError() } // the next write fails too

func (w *response) Unwrap() http.ResponseWriter { return w.ResponseWriter }

func (w *response) advance() {
	if !w.begun || time.Since(w.renewed) > renewAfter {
		w.begun, w.renewed = true, time.Now()
		// A host's wrapper may have no deadlines; its own server's then apply.
		_ = http.NewResponseController(w.ResponseWriter).SetWriteDeadline(w.renewed.Add(patience))
	}
}

package server_test

import (
	"bytes"
	"strings"
	"testing"

	arenatest "github.com/arena/arena/testing"
)

// BenchmarkStream times a delta's whole way: from the scripted model, through the
// log, to a client's socket.
func BenchmarkStream(b *testing.B) {
	const deltas = 500
	s := newSite(b)
	// One write, or the scripted model's own flushes would be most of the time.
	s.script.Otherwise(arenatest.RawSSE(strings.Repeat(`data: {"choices":[{"delta":{"content":"8 bytes "}}]}`+"\n\n", deltas) +
		`data: {"choices":[{"delta":{},"finish_reason":"stop"}]}` + "\n\ndata: [DONE]\n\n"))
	for b.Loop() {
		c := s.open()
		live := c.listen("0")
		c.send("go").is(b, 202)
		for !bytes.Contains(must(live.lines.ReadBytes('\n')), []byte(complete)) {
			continue
		}
		_ = live.Close()
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*deltas), "ns/delta")
}

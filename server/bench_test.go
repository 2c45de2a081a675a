package server_test

import (
	"bytes"
	"slices"
	"testing"

	arenatest "github.com/arena/arena/testing"
)

// BenchmarkStream times a delta's whole way: from the scripted model, through the
// log, to a client's socket.
func BenchmarkStream(b *testing.B) {
	const deltas = 500
	s := newSite(b)
	s.script.Otherwise(arenatest.Say(slices.Repeat([]string{"8 bytes "}, deltas)...))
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

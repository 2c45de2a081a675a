package postgres_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/arena/arena/runtime/store"
	"github.com/arena/arena/runtime/store/postgres"
	"github.com/arena/arena/testing/pgtest"
)

// BenchmarkEvent commits a fragment of 80 bytes to each of some sessions at a
// time, to a server that waits for its disk. Each watcher is another node that
// hears of every commit, and with readers, one of them streams every session.
func BenchmarkEvent(b *testing.B) {
	server := pgtest.Start(b, "fsync=on")
	for _, load := range []struct{ sessions, watchers, readers int }{{1, 0, 0}, {10, 0, 0}, {100, 0, 0}, {100, 9, 0}, {100, 0, 1}} {
		b.Run(fmt.Sprintf("sessions=%d,watchers=%d,readers=%d", load.sessions, load.watchers, load.readers), func(b *testing.B) {
			url := server.NewDatabase(b)
			s, reader := open(b, url, postgres.Options{}), open(b, url, postgres.Options{})
			batches := make([]store.Batch, load.sessions)
			for i := range batches {
				record := store.Record{Class: store.Fragment, Kind: "delta", Turn: "turn", Data: bytes.Repeat([]byte("x"), 80)}
				batches[i] = store.Batch{Lease: begin(b, s, fmt.Sprint("session-", i)), Records: []store.Record{record}}
			}
			heard := make(chan struct{}, load.watchers)
			for range load.watchers {
				watcher := open(b, url, postgres.Options{})
				go watcher.Watch(b.Context(), func(id string) { //nolint:errcheck // a failure hangs the benchmark
					if id == "session-0" {
						heard <- struct{}{}
					}
				})
			}
			client, database := ownCPU(b), treeCPU(server.PID())
			for b.Loop() {
				for _, batch := range batches {
					batch.Records[0].Seq++
				}
				refused, err := s.Commit(b.Context(), batches)
				ok(b, errors.Join(append(refused, err)...))
				for range load.watchers {
					<-heard
				}
				for _, batch := range batches[:load.readers*len(batches)] {
					_, err := reader.Read(b.Context(), batch.Lease.Session, store.Span{After: batch.Records[0].Seq - 1})
					ok(b, err)
				}
			}
			events := float64(b.N * load.sessions)
			b.ReportMetric(float64((ownCPU(b)-client).Microseconds())/events, "client-µs/event")
			b.ReportMetric(float64((treeCPU(server.PID())-database).Microseconds())/events, "server-µs/event")
			b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "commits/s")
		})
	}
}

func ownCPU(b *testing.B) time.Duration {
	var usage syscall.Rusage
	ok(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// treeCPU returns the time that a process and its children, living or not, have used.
func treeCPU(pid int) (total time.Duration) {
	const tick = 10 * time.Millisecond
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if err != nil {
		return 0 // it has just ended
	}
	for _, field := range strings.Fields(string(stat))[13:17] { // user and system, its own and reaped
		ticks, _ := strconv.Atoi(field)
		total += time.Duration(ticks) * tick
	}
	children, _ := os.ReadFile(fmt.Sprintf("/proc/%d/task/%[1]d/children", pid))
	for field := range strings.FieldsSeq(string(children)) {
		child, _ := strconv.Atoi(field)
		total += treeCPU(child)
	}
	return total
}

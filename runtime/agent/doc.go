// Package agent runs conversations on top of the pipeline, and keeps each in a
// durable log.
//
// A [Host] has the model, the tools and the store. A [Session] is a handle on
// one conversation and its workspace. A turn runs from a user's message to one
// end; a step is one reply of the model and its tool calls.
//
// # What is promised
//
//   - What a method has acknowledged, and what a follower has seen, is committed.
//   - Every accepted turn gets exactly one end, and every call exactly one result.
//   - A call is recorded before it runs. One that was running when its process
//     died ends with an unknown outcome, and is not run again.
//   - A turn that waits for a person holds no goroutine and no lock. It outlives
//     the process, and goes on wherever the answer arrives.
//   - Several processes may share a store. One at a time owns a busy session,
//     and the others reach it through the store.
package agent

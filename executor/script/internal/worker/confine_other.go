//go:build !linux

package worker

// confine leaves the limit on memory to the guard.
func confine(int) error { return nil }

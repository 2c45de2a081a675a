package gateway

// RenewSessionsAfter lowers the number of calls that a session takes.
func (f *Face) RenewSessionsAfter(calls int) {
	f.sessions.mu.Lock()
	defer f.sessions.mu.Unlock()
	f.sessions.maxCalls = calls
}

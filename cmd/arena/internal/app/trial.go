package app

// Try confines a process, and returns why that failed. With no sandbox it is nil.
func (s Sandbox) Try() (err error) {
	if s.box != nil {
		_, err = s.box.Gaps()
	}
	return err
}

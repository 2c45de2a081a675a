package pgtest

import "syscall"

// endWithTest stops the server even if the test dies without cleaning up.
func endWithTest(attributes *syscall.SysProcAttr) { attributes.Pdeathsig = syscall.SIGQUIT }

// Package faults holds the harness that runs real servers and a real database under
// faults, and then checks that nothing was lost or done twice. It runs on Linux.
//
//	go test ./testing/faults -v -timeout 1h -kills 200 -seed 7
//
// The seed fixes the order of faults and what each client chooses. The timing is
// the machine's, so no two runs are the same.
//
// It also holds the soak, which checks that a server under a steady load does not grow.
//
//	go test ./testing/faults -v -timeout 1h -run 'Soak$' -soak 20m
package faults

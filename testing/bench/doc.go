// Package bench measures Arena beside other Go libraries. It is a module of its
// own, so that they stay out of a host's build.
package bench

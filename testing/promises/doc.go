// Package promises holds the tests of two promises: what a release stored opens whole
// in every later one, and the manual's examples work.
package promises

// Package policy decides whether a tool call runs, needs approval or is denied.
//
// A [Policy] is a list of rules, written in Go or read from a file, of which the
// first that matches decides. [Defaults] gives the rules that Arena ships with.
package policy

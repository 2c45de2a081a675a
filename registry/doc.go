// Package registry describes tools, finds them, and checks values against their schemas.
//
// A schema is JSON Schema, of the draft that its $schema names (4, 6, 7, 2019-09
// or 2020-12). One that names none is read as 2020-12, and may also use the older
// list form of "items". Formats are enforced unless $schema names 2019-09 or
// 2020-12, where they only annotate. No file or URL is ever loaded.
//
// # Limits
//
//	tool name    256 bytes
//	any JSON     128 levels; numbers within float64, of 512 characters, exponent within ±400
//	schema       1 MiB, 128 levels, 5,000 subschemas (every object counts), 64 references or combinations in a row
//	validation   250,000 steps plus 16 a byte, at most 4 million; 2 s plus 1 s a MiB
//	one match    250 ms, for a pattern that needs backtracking
package registry

package datafile

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/tidwall/gjson"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/registry"
)

// readJSON reads one array of objects, an object that holds one, or a run of objects.
func readJSON(text, key string, isLines bool) (sheet, error) {
	values, err := topValues(text)
	if err != nil {
		return sheet{}, err
	}
	if len(values) == 1 && (values[0].IsArray() || !isLines) {
		array, err := rowsIn(values[0], key)
		if err != nil {
			return sheet{}, err
		}
		values = nil
		for _, value := range array.ForEach {
			if values = append(values, value); len(values) > MaxRows {
				return sheet{}, tooMany(MaxRows, "rows")
			}
		}
	}
	return sheetOf(text, values)
}

// topValues returns the documents in text, each with its offset.
func topValues(text string) (values []gjson.Result, err error) {
	decoder := json.NewDecoder(strings.NewReader(text))
	for len(values) <= MaxRows {
		var raw json.RawMessage
		start := int(decoder.InputOffset())
		err := decoder.Decode(&raw)
		if errors.Is(err, io.EOF) {
			return values, nil
		} else if err != nil {
			return nil, malformed(text, start, err)
		}
		start = int(decoder.InputOffset()) - len(raw)
		value := gjson.Parse(text[start : start+len(raw)])
		value.Index = start
		values = append(values, value)
	}
	return nil, tooMany(MaxRows, "rows")
}

// malformed says where the document that starts at start goes wrong.
func malformed(text string, start int, cause error) error {
	at := len(strings.TrimRight(text, " \t\n"))
	// A decoder's own offset leaves out the space between documents.
	if fault, ok := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(text[start:]), new(json.RawMessage))); ok {
		at = min(at, start+int(fault.Offset)-1)
	}
	near, _, _ := strings.Cut(text[max(at-20, strings.LastIndexByte(text[:at], '\n')+1):], "\n")
	return arenaerr.Validation.Errorf("line %d is not valid JSON, near %.60q: %w", lineAt(text, at), strings.TrimSpace(near), cause)
}

func rowsIn(document gjson.Result, key string) (gjson.Result, error) {
	if !document.IsObject() {
		return document, nil
	}
	var keys []string
	var found gjson.Result
	for name, value := range document.ForEach {
		if key != "" && name.Str == key && value.IsArray() {
			return value, nil
		} else if value.IsArray() && value.Get("0").IsObject() {
			keys, found = append(keys, name.Str), value
		}
	}
	if len(keys) == 0 {
		return found, arenaerr.Validation.Errorf("it is an object that has no array of objects; for a single row, set source.format to jsonl")
	} else if len(keys) > 1 || key != "" {
		return found, arenaerr.Validation.Errorf("it has arrays of objects under %.500s; set source.key to one of them", fmt.Sprintf("%q", keys))
	}
	return found, nil
}

// sheetOf has a column for each key of the objects, in the order of their appearance.
func sheetOf(text string, objects []gjson.Result) (sheet, error) {
	s, places := sheet{isJSON: true}, map[string]int{}
	line, counted := 1, 0
	for _, object := range objects {
		line, counted = line+strings.Count(text[counted:object.Index], "\n"), object.Index
		if !object.IsObject() {
			return s, arenaerr.Validation.Errorf("line %d has %.60s where a row should be; each row must be an object", line, object.Raw)
		} else if err := registry.CheckJSON([]byte(object.Raw)); err != nil {
			return s, fmt.Errorf("the row in line %d: %w", line, err)
		}
		cells := make([]string, len(s.headers))
		for key, value := range object.ForEach {
			place, known := places[key.Str]
			if !known {
				if place = len(s.headers); place == MaxColumns {
					return s, tooMany(MaxColumns, "columns")
				}
				places[key.Str], s.headers, cells = place, append(s.headers, key.Str), append(cells, "")
			}
			cells[place] = value.Raw
		}
		if s.rows = append(s.rows, record{line, cells}); len(s.rows)*len(cells) > maxCells {
			return s, tooMany(maxCells, "cells")
		}
	}
	if len(s.headers) == 0 {
		return s, arenaerr.Validation.Errorf("it has no rows with values")
	}
	return s, nil
}

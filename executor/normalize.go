package executor

import (
	"bytes"
	"encoding/json"
	"errors"
	"reflect"

	arenaerr "github.com/arena/arena/errors"
	"github.com/arena/arena/widget"
)

// Normalize turns what an executor returned into a complete result, as the
// runtime does. Normalizing a result again changes nothing.
//
//   - A string is the data, and a block of text.
//   - Text, a widget or mixed content is the content, and there is no data.
//   - A Result keeps what it has.
//   - Any other value is encoded as the data, and its JSON is the text.
//
// Only these Go types make widgets. Data that merely looks like content, such as
// a fetched document, stays data. An error that is a nil pointer is no error.
func Normalize(value any, err error) ToolResult {
	result, fault := shape(value)
	switch {
	case !isNil(err):
		result.Error = arenaerr.From(err, arenaerr.Execution)
	case fault != nil:
		result.Error = arenaerr.Execution.Errorf("the tool's result cannot be encoded as JSON: %w", fault)
	}
	result.Success = result.Error == nil
	if len(result.StructuredContent) == 0 {
		result.StructuredContent = contentOf(result)
	}
	return result
}

// anyResult is a Result of any type of data, or a pointer to one.
type anyResult interface{ untyped() (ToolResult, error) }

func (r Result[T]) untyped() (ToolResult, error) {
	data, dataErr := encode(r.Data)
	content, err := clean(r.StructuredContent)
	if err == nil {
		err = dataErr
	}
	return ToolResult{Data: data, Error: r.Error, StructuredContent: content, Images: r.Images, Files: r.Files}, err
}

func shape(value any) (result ToolResult, err error) {
	if isNil(value) {
		return result, nil
	}
	switch v := value.(type) {
	case anyResult:
		return v.untyped()
	case widget.Content:
		result.StructuredContent, err = clean(v)
	case []widget.Block:
		result.StructuredContent, err = clean(v)
	case []widget.Config:
		content := make(widget.Content, len(v))
		for i, config := range v {
			content[i] = config
		}
		result.StructuredContent, err = clean(content)
	case *widget.Content:
		result.StructuredContent, err = clean(*v)
	case widget.Block:
		result.StructuredContent, err = clean(widget.Content{v})
	default:
		result.Data, err = encode(v)
	}
	return result, err
}

// isNil also sees a nil pointer inside an interface.
func isNil(value any) bool {
	v := reflect.ValueOf(value)
	return !v.IsValid() || v.Kind() == reflect.Pointer && v.IsNil()
}

// encode returns value as compact JSON, and nil for null.
func encode(value any) (json.RawMessage, error) {
	if raw, ok := value.(json.RawMessage); ok && len(raw) == 0 {
		return nil, nil
	}
	var buffer bytes.Buffer
	encoder := json.NewEncoder(&buffer)
	encoder.SetEscapeHTML(false) // models read this, and pay for each \u003c
	if err := encoder.Encode(value); err != nil {
		return nil, err
	}
	data := bytes.TrimSuffix(buffer.Bytes(), []byte("\n"))
	if string(data) == "null" {
		return nil, nil
	}
	return data, nil
}

// clean returns a copy of content in which every block is a plain value and
// every widget has props that are JSON.
func clean(content widget.Content) (widget.Content, error) {
	var cleaned widget.Content
	for _, block := range content {
		if isNil(block) {
			continue
		}
		block = block.Value()
		if config, ok := block.(widget.Config); ok {
			var propsErr, stateErr error
			config.Props, propsErr = encode(config.Props)
			config.State, stateErr = encode(config.State)
			if err := errors.Join(propsErr, stateErr); err != nil {
				return nil, err
			}
			if config.Props == nil {
				config.Props = json.RawMessage("{}")
			}
			block = config
		}
		cleaned = append(cleaned, block)
	}
	return cleaned, nil
}

func contentOf(result ToolResult) widget.Content {
	text := string(result.Data)
	switch {
	case result.Error != nil:
		text = result.Error.Error()
	case result.Data == nil:
		return nil
	case result.Data[0] == '"':
		var unquoted string
		_ = json.Unmarshal(result.Data, &unquoted) // encode made it, so it is a string
		text = unquoted
	}
	return widget.Content{widget.Text{Text: text}}
}

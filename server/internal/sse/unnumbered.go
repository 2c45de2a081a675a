package sse

// Data writes an event that has no id, and a JSON value as its data.
func (b Batch) Data(data any) {
	b.out.Raw("data: ")
	b.out.Value(data)
	b.out.Raw("\n\n")
}

// Line writes an event that has no id, and one line of text as its data.
func (b Batch) Line(text string) {
	b.out.Raw("data: " + text + "\n\n")
}

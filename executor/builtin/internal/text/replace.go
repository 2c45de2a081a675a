package text

import "strings"

// Replace puts replacement in place of the first occurrence of old in text. For
// the match, CRLF and LF are the same; the new lines end as those they replace.
func Replace(text, old, replacement string) (replaced string, found bool) {
	old = withLF(old)
	index := strings.Index(withLF(text), old)
	if index < 0 {
		return text, false
	}
	start := advance(text, 0, index)
	end := advance(text, start, len(old))
	if last := endingAt(text, end-1); last != "" {
		replacement = withEndingsOf(text[start:end], last, replacement)
	}
	return text[:start] + replacement + text[end:], true
}

func withLF(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }

// advance returns the offset that lies count bytes after from, when CRLF counts
// as one byte.
func advance(text string, from, count int) int {
	for range count {
		if strings.HasPrefix(text[from:], "\r\n") {
			from++
		}
		from++
	}
	return from
}

// endingAt returns the ending of the line that holds the byte at offset. A last
// line without one takes that of the line above. In a text of one line it is "".
func endingAt(text string, offset int) string {
	offset = max(offset, 0)
	newline := strings.LastIndexByte(text, '\n')
	if next := strings.IndexByte(text[offset:], '\n'); next >= 0 {
		newline = offset + next
	}
	_, ending := splitEnding(text[:newline+1])
	return ending
}

func splitEnding(line string) (content, ending string) {
	content, ended := strings.CutSuffix(line, "\n")
	if ended {
		content = strings.TrimSuffix(content, "\r")
	}
	return content, line[len(content):]
}

// withEndingsOf gives each line of replacement an ending from region: its own if
// the line was there before, else that of the line in its position, else last.
func withEndingsOf(region, last, replacement string) string {
	var byPosition []string
	byContent := map[string][]string{}
	for line := range strings.Lines(region) {
		content, ending := splitEnding(line)
		if ending == "" {
			ending = last
		}
		byPosition = append(byPosition, ending)
		byContent[content] = append(byContent[content], ending)
	}

	var out strings.Builder
	position := 0
	for line := range strings.Lines(replacement) {
		content, ending := splitEnding(line)
		switch own := byContent[content]; {
		case ending == "":
		case len(own) > 0:
			ending, byContent[content] = own[0], own[1:]
		case position < len(byPosition):
			ending = byPosition[position]
		default:
			ending = last
		}
		out.WriteString(content + ending)
		position++
	}
	return out.String()
}

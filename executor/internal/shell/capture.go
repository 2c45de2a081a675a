package shell

import "fmt"

// MaxOutputRunes is the most that is kept of one stream.
const MaxOutputRunes = 20_000

// captureBytes of each end leave enough characters, even after long real paths
// have been mapped to short ones.
const captureBytes = 256 << 10

// Output is what a command wrote to one stream, as valid UTF-8.
type Output struct {
	Text      string
	Truncated bool // a note stands in for the middle
}

// capture takes any amount of output and keeps its two ends.
type capture struct {
	head, tail []byte
	total      int64
}

func (c *capture) Write(p []byte) (int, error) {
	c.total += int64(len(p))
	toHead := min(len(p), captureBytes-len(c.head))
	c.head = append(c.head, p[:toHead]...)
	c.tail = append(c.tail, p[toHead:]...)
	if len(c.tail) > 2*captureBytes {
		c.tail = append(c.tail[:0], c.tail[len(c.tail)-captureBytes:]...)
	}
	return len(p), nil
}

func (c *capture) output(home mapping) Output {
	readable := func(raw string) []rune { return []rune(home.readable(raw)) }
	var head, tail []rune
	if c.total > int64(len(c.head)+len(c.tail)) {
		head, tail = readable(string(c.head)), readable(string(c.tail))
	} else {
		whole := readable(string(c.head) + string(c.tail))
		if len(whole) <= MaxOutputRunes {
			return Output{Text: string(whole)}
		}
		head, tail = whole, whole
	}
	note := fmt.Sprintf("\n[... cut here: the output had %d bytes in all ...]\n", c.total)
	keep := (MaxOutputRunes - len(note)) / 2
	return Output{Text: string(head[:min(keep, len(head))]) + note + string(tail[max(0, len(tail)-keep):]), Truncated: true}
}

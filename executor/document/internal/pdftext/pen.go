package pdftext

import (
	"math"
	"strings"

	"github.com/ledongthuc/pdf"
)

const (
	maxFormDepth = 8
	// In units of the font's size.
	wordGap = 0.15
	lineGap = 0.6
)

// matrix is a PDF transformation: a b c d e f.
type matrix [6]float64

var identity = shift(0, 0)

func shift(x, y float64) matrix { return matrix{1, 0, 0, 1, x, y} }

func (m matrix) then(n matrix) matrix {
	return matrix{
		m[0]*n[0] + m[1]*n[2], m[0]*n[1] + m[1]*n[3],
		m[2]*n[0] + m[3]*n[2], m[2]*n[1] + m[3]*n[3],
		m[4]*n[0] + m[5]*n[2] + n[4], m[4]*n[1] + m[5]*n[3] + n[5],
	}
}

// state is what the operators q and Q save and restore.
type state struct {
	ctm                                            matrix
	font                                           *font
	size, leading, letterSpace, wordSpace, stretch float64
}

// pen follows where a page puts its strings, since a PDF need store no spaces or
// line ends. The library's own extraction ignores forms and the widths of composite fonts.
type pen struct {
	state
	saved    []state
	at, line matrix
	end      matrix // of the last string, on the page

	out   strings.Builder
	limit int // in bytes
}

func (p *pen) draw(content, resources pdf.Value, depth int) {
	fonts := map[string]*font{}
	pdf.Interpret(content, func(stack *pdf.Stack, operator string) {
		args := make([]pdf.Value, max(stack.Len(), len(identity)))
		for i := stack.Len() - 1; i >= 0; i-- {
			args[i] = stack.Pop()
		}
		switch name := args[0].Name(); operator {
		case "Tf":
			if fonts[name] == nil {
				fonts[name] = newFont(resources.Key("Font").Key(name))
			}
			p.font, p.size = fonts[name], args[1].Float64()
		case "Do":
			if form := resources.Key("XObject").Key(name); form.Key("Subtype").Name() == "Form" && depth < maxFormDepth {
				p.drawForm(form, resources, depth+1)
			}
		default:
			p.operate(operator, args)
		}
	})
}

func (p *pen) drawForm(form, resources pdf.Value, depth int) {
	outer := p.state
	if own := form.Key("Resources"); !own.IsNull() {
		resources = own
	}
	if m := form.Key("Matrix"); m.Len() == len(identity) {
		p.ctm = matrixOf(m.Index).then(p.ctm)
	}
	p.draw(form, resources, depth)
	p.state = outer
}

func matrixOf(item func(int) pdf.Value) (m matrix) {
	for i := range m {
		m[i] = item(i).Float64()
	}
	return m
}

func (p *pen) operate(operator string, args []pdf.Value) {
	n := matrixOf(func(i int) pdf.Value { return args[i] })
	switch operator {
	case "q":
		p.saved = append(p.saved, p.state)
	case "Q":
		if last := len(p.saved) - 1; last >= 0 {
			p.state, p.saved = p.saved[last], p.saved[:last]
		}
	case "cm":
		p.ctm = n.then(p.ctm)
	case "BT":
		p.at, p.line = identity, identity
	case "Tm":
		p.at, p.line = n, n
	case "TD":
		p.leading = -n[1]
		p.startLine(n[0], n[1])
	case "Td":
		p.startLine(n[0], n[1])
	case "T*":
		p.startLine(0, -p.leading)
	case "TL":
		p.leading = n[0]
	case "Tc":
		p.letterSpace = n[0]
	case "Tw":
		p.wordSpace = n[0]
	case "Tz":
		p.stretch = n[0] / 100
	case `"`:
		p.wordSpace, p.letterSpace = n[0], n[1]
		p.startLine(0, -p.leading)
		p.show(args[2].RawString())
	case "'":
		p.startLine(0, -p.leading)
		p.show(args[0].RawString())
	case "Tj":
		p.show(args[0].RawString())
	case "TJ":
		for i := range args[0].Len() {
			item := args[0].Index(i)
			p.show(item.RawString())
			p.advance(-item.Float64() / 1000 * p.size)
		}
	}
}

func (p *pen) startLine(x, y float64) {
	p.line = shift(x, y).then(p.line)
	p.at = p.line
}

func (p *pen) advance(width float64) { p.at = shift(width*p.stretch, 0).then(p.at) }

func (p *pen) show(raw string) {
	if raw == "" || p.font == nil || p.out.Len() > p.limit {
		return
	}
	text, start := p.font.text(raw), p.at.then(p.ctm)
	// The gap since the last string, along and across this one's baseline.
	dx, dy, scale := start[4]-p.end[4], start[5]-p.end[5], (start[0]*start[0]+start[1]*start[1])*math.Abs(p.size)
	along, across := (dx*start[0]+dy*start[1])/scale, (dy*start[0]-dx*start[1])/scale
	switch {
	case math.Abs(across) > lineGap:
		p.out.WriteByte('\n')
	case (along > wordGap || along < -2) && !strings.HasPrefix(text, " ") && !strings.HasSuffix(p.out.String(), " "):
		p.out.WriteByte(' ')
	}
	p.out.WriteString(text)
	for n := p.font.codeBytes; len(raw) >= n; raw = raw[n:] {
		p.advance(p.font.width(raw[:n])*p.size + p.letterSpace)
		if raw[:n] == " " {
			p.advance(p.wordSpace)
		}
	}
	p.end = p.at.then(p.ctm)
}

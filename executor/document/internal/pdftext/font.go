package pdftext

import (
	"cmp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/ledongthuc/pdf"
	"golang.org/x/text/unicode/norm"
)

// font tells what a string says and how wide it is.
type font struct {
	encoding  pdf.TextEncoding // nil if nothing names the characters
	codeBytes int
	widths    map[int]float64
	usual     float64 // the width of any other code
	unit      float64
}

func newFont(v pdf.Value) *font {
	source := pdf.Font{V: v}
	f := &font{encoding: source.Encoder(), codeBytes: 1, widths: map[int]float64{}, usual: 500, unit: 0.001}
	if v.Key("Subtype").Name() != "Type0" {
		first := source.FirstChar()
		for i, width := range source.Widths() {
			f.widths[first+i] = width
		}
		f.unit = cmp.Or(v.Key("FontMatrix").Index(0).Float64(), f.unit)
		return f
	}
	if name := v.Key("Encoding").Name(); name != "UniGB-UCS2-H" && (name != "Identity-H" || v.Key("ToUnicode").IsNull()) {
		f.encoding = nil
	}
	glyphs := v.Key("DescendantFonts").Index(0)
	f.codeBytes, f.usual = 2, cmp.Or(glyphs.Key("DW").Float64(), 1000)
	for w, i := glyphs.Key("W"), 0; i+1 < w.Len(); i += 2 {
		first, next := int(w.Index(i).Int64()), w.Index(i+1)
		if next.Kind() == pdf.Array { // first [w w w]
			for j := range next.Len() {
				f.widths[first+j] = next.Index(j).Float64()
			}
			continue
		}
		i++ // first last w
		for code := max(first, 0); code <= min(int(next.Int64()), 0xffff); code++ {
			f.widths[code] = w.Index(i + 1).Float64()
		}
	}
	return f
}

func (f *font) text(raw string) string {
	if f.encoding == nil {
		return strings.Repeat("\uFFFD", len(raw)/f.codeBytes)
	}
	var out strings.Builder
	for _, r := range f.encoding.Decode(raw) {
		switch {
		case r >= 'ﬀ' && r <= 'ﬆ', r >= '⼀' && r <= '⿕': // ligatures, and radicals that share a glyph with a character
			out.WriteString(norm.NFKC.String(string(r)))
		case unicode.IsControl(r) && !unicode.IsSpace(r):
			out.WriteRune(utf8.RuneError)
		default:
			out.WriteRune(r)
		}
	}
	return out.String()
}

// width returns that of one code, for a size of 1.
func (f *font) width(raw string) float64 {
	code := 0
	for _, b := range []byte(raw) {
		code = code<<8 | int(b)
	}
	if width, known := f.widths[code]; known {
		return width * f.unit
	}
	return f.usual * f.unit
}

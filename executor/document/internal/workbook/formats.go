package workbook

import (
	"math"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"
	"github.com/xuri/nfp"
)

// The number formats that stand in for all others.
const (
	number     = ""
	percentage = "0.0#########%"
	date       = "yyyy-mm-dd"
	clock      = "hh:mm:ss"
	dateTime   = date + " " + clock
	duration   = "[h]:mm:ss"
)

// useOneSpelling replaces the workbook's number formats, so that a value reads the
// same whatever the locale, and is not rounded.
func useOneSpelling(book *excelize.File) error {
	if book.Styles == nil || book.Styles.CellXfs == nil {
		return nil
	}
	unformatted := math.MaxInt32 // no format has this id; General would round
	ids := map[string]*int{number: &unformatted}
	for i := range len(book.Styles.CellXfs.Xf) {
		style, err := book.GetStyle(i)
		if err != nil {
			return err
		}
		format := number
		if style.CustomNumFmt != nil {
			format = custom(*style.CustomNumFmt)
		} else if id := book.Styles.CellXfs.Xf[i].NumFmtID; id != nil {
			format = builtIn(*id)
		}
		if ids[format] == nil {
			added, err := book.NewStyle(&excelize.Style{CustomNumFmt: &format})
			if err != nil {
				return err
			}
			ids[format] = book.Styles.CellXfs.Xf[added].NumFmtID
		}
		book.Styles.CellXfs.Xf[i].NumFmtID = ids[format]
	}
	return nil
}

func builtIn(id int) string {
	switch {
	case id == 9, id == 10:
		return percentage
	case id == 22:
		return dateTime
	case id == 46:
		return duration
	case id >= 18 && id <= 21, id >= 32 && id <= 35, id == 45, id == 47, id == 55, id == 56:
		return clock
	case id >= 14 && id <= 17, id >= 27 && id <= 36, id >= 50 && id <= 58:
		return date
	}
	return number
}

func custom(code string) string {
	parser := nfp.NumberFormatParser()
	sections := parser.Parse(code)
	has := func(kind, letters string) bool {
		return len(sections) > 0 && slices.ContainsFunc(sections[0].Items, func(token nfp.Token) bool {
			return token.TType == kind && strings.ContainsAny(strings.ToLower(token.TValue), letters)
		})
	}
	switch timed := has(nfp.TokenTypeDateTimes, "hs"); {
	case has(nfp.TokenTypePercent, "%"):
		return percentage
	case has(nfp.TokenTypeElapsedDateTimes, "hms"):
		return duration
	case timed && has(nfp.TokenTypeDateTimes, "yd"):
		return dateTime
	case timed:
		return clock
	case has(nfp.TokenTypeDateTimes, "ymd"):
		return date
	}
	return number
}

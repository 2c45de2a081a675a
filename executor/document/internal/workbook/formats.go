package workbook

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"
	"github.com/xuri/nfp"
)

// excelize tells a cell's format only by applying it, and its own spelling of times and
// percentages can mislead. So each format becomes the plain number and one of these marks.
const (
	markPrefix = "\uFDD0" // no text has it: Unicode keeps it for a program's own use

	number     = ""
	percentage = "p"
	date       = "d"
	clock      = "c"
	dateTime   = "t"
	duration   = "e"
	dateOrTime = "x" // a date in some East Asian locales, and a time in others
)

const (
	secondsPerDay = 24 * 60 * 60
	lastDay       = 2_958_465 // 9999-12-31
)

// markFormats replaces the workbook's number formats, so that [spell] can write a value
// the same whatever the locale, and not rounded.
func markFormats(book *excelize.File) error {
	if book.Styles == nil || book.Styles.CellXfs == nil {
		return nil
	}
	own := map[int]string{} // these may redefine a built-in id
	if book.Styles.NumFmts != nil {
		for _, format := range book.Styles.NumFmts.NumFmt {
			own[format.NumFmtID] = custom(format.FormatCode)
		}
	}
	unformatted := math.MaxInt32 // no format has this id; General would round
	ids := map[string]*int{number: &unformatted}
	for i, style := range book.Styles.CellXfs.Xf {
		if style.NumFmtID == nil {
			continue
		}
		format, isOwn := own[*style.NumFmtID]
		if !isOwn {
			format = marked(builtIn(*style.NumFmtID))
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

func marked(kind string) string {
	if kind == number {
		return number
	}
	return `0.00000000000000"` + markPrefix + kind + `"`
}

func builtIn(id int) string {
	switch {
	case id == 9, id == 10:
		return percentage
	case id == 22:
		return dateTime
	case id == 46:
		return duration
	case id == 34, id == 35, id == 52, id == 53, id == 55, id == 56:
		return dateOrTime
	case id >= 18 && id <= 21, id == 32, id == 33, id == 45, id == 47:
		return clock
	case id >= 14 && id <= 17, id >= 27 && id <= 36, id >= 50 && id <= 58:
		return date
	}
	return number
}

// custom returns the format that takes the place of a workbook's own.
func custom(code string) string {
	parser := nfp.NumberFormatParser()
	sections := parser.Parse(code)
	has := func(kind, letters string) bool {
		return len(sections) > 0 && slices.ContainsFunc(sections[0].Items, func(token nfp.Token) bool {
			return token.TType == kind && strings.ContainsAny(strings.ToLower(token.TValue), letters)
		})
	}
	switch timed := has(nfp.TokenTypeDateTimes, "hs"); {
	case strings.HasPrefix(code, "00") && strings.Trim(code, "0") == "": // a postcode's leading zeros belong to it
		return code
	case has(nfp.TokenTypePercent, "%"):
		return marked(percentage)
	case has(nfp.TokenTypeElapsedDateTimes, "hms"):
		return marked(duration)
	case timed && has(nfp.TokenTypeDateTimes, "yd"):
		return marked(dateTime)
	case timed:
		return marked(clock)
	case has(nfp.TokenTypeDateTimes, "ymd"):
		return marked(date)
	}
	return number
}

// spell writes out a marked value, and returns any other as it is.
func spell(cell string, from1904 bool) string {
	digits, kind, isMarked := strings.Cut(cell, markPrefix)
	value, err := strconv.ParseFloat(digits, 64)
	if !isMarked || err != nil {
		return cell
	}
	timeOnly := value < 1 && kind != date
	switch {
	case kind == percentage:
		return strconv.FormatFloat(value*100, 'g', 15, 64) + "%"
	case math.Abs(value) > lastDay, kind == date && value < 1 && !from1904:
		return strconv.FormatFloat(value, 'g', 15, 64)
	case kind == duration, timeOnly, kind == clock && value < 366: // more is a moment whose date is hidden
		return hours(value)
	}
	moment, err := excelize.ExcelDateToTime(value, from1904)
	switch {
	case err != nil:
		return strconv.FormatFloat(value, 'g', 15, 64)
	case kind == date, kind == dateOrTime && value == math.Trunc(value):
		return moment.Format(time.DateOnly)
	}
	return moment.Round(time.Second).Format(time.DateTime)
}

func hours(days float64) string {
	sign, seconds := "", int64(math.Round(math.Abs(days)*secondsPerDay))
	if days < 0 {
		sign = "-"
	}
	return fmt.Sprintf("%s%02d:%02d:%02d", sign, seconds/3600, seconds/60%60, seconds%60)
}

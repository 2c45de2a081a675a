package workbook

import (
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"path"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
	"golang.org/x/net/html/charset"
)

// maxSurveyedBytes is several times the XML of all the text that one reading gives.
const maxSurveyedBytes = 16 << 20

// survey is what excelize does not tell of a sheet: it ends one in silence where its
// XML breaks, and gives a formula that was never worked out as an empty value.
type survey struct {
	broken        bool
	unsaved       map[string]string // formulas, by cell
	sharedStrings int               // how many its cells need
}

// sheetParts returns each sheet's XML, by the sheet's name.
func sheetParts(book *excelize.File) map[string][]byte {
	var relations struct {
		All []struct {
			ID     string `xml:"Id,attr"`
			Target string `xml:"Target,attr"`
		} `xml:"Relationship"`
	}
	byName, byID, bySheet := map[string][]byte{}, map[string][]byte{}, map[string][]byte{}
	short := func(name string) string { return path.Base(path.Dir(name)) + "/" + path.Base(name) }
	for name, content := range book.Pkg.Range {
		name, _ := name.(string)
		byName[short(name)], _ = content.([]byte)
	}
	_ = xml.Unmarshal(byName["_rels/workbook.xml.rels"], &relations) // without them, no sheet is surveyed
	for _, relation := range relations.All {
		byID[relation.ID] = byName[short(relation.Target)]
	}
	for _, sheet := range book.WorkBook.Sheets.Sheet {
		bySheet[sheet.Name] = byID[sheet.ID]
	}
	return bySheet
}

// surveySheet takes a saved 0 for no value if zeroIsUnsaved, as XlsxWriter means it.
func surveySheet(part []byte, zeroIsUnsaved bool) survey {
	found := survey{unsaved: map[string]string{}}
	decoder := xml.NewDecoder(bytes.NewReader(part))
	decoder.CharsetReader = charset.NewReaderLabel
	for decoder.InputOffset() < maxSurveyedBytes {
		token, err := decoder.Token()
		var cell struct {
			Name    string  `xml:"r,attr"`
			Type    string  `xml:"t,attr"`
			Formula *string `xml:"f"`
			Value   *string `xml:"v"`
		}
		if start, ok := token.(xml.StartElement); ok && start.Name.Local == "c" {
			err = decoder.DecodeElement(&cell, &start)
		}
		if err != nil {
			found.broken = !errors.Is(err, io.EOF)
			break
		}
		switch value := cell.Value; {
		case cell.Type == "s" && value != nil && *value != "":
			index, _ := strconv.Atoi(strings.TrimSpace(*value))
			found.sharedStrings = max(found.sharedStrings, index+1)
		case cell.Formula == nil:
		case value == nil, *value == "" && cell.Type != "str", *value == "0" && zeroIsUnsaved:
			found.unsaved[cell.Name] = *cell.Formula
		}
	}
	return found
}

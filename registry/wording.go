package registry

import (
	"encoding/json"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
)

const (
	maxChoices = 20 // allowed values that a message lists
	maxQuoted  = 80 // characters of a key, value or pattern that a message repeats
)

// describe says in plain words what one keyword wants.
func describe(breach *jsonschema.ValidationError) []problem {
	at := breach.InstanceLocation
	eachField := func(names []string, text string) (problems []problem) {
		for _, name := range names[:min(len(names), maxGathered)] {
			problems = append(problems, problem{at: append(slices.Clip(at), name), text: text})
		}
		return problems
	}
	switch k := breach.ErrorKind.(type) {
	case *kind.Required:
		return eachField(k.Missing, "is required")
	case *kind.Dependency:
		return eachField(k.Missing, "is required when "+literal(k.Prop)+" is given")
	case *kind.DependentRequired:
		return eachField(k.Missing, "is required when "+literal(k.Prop)+" is given")
	case *kind.AdditionalProperties:
		return eachField(k.Properties, "is not a known field")
	case *kind.PropertyNames:
		return eachField([]string{k.Property}, "its name "+gather(nil, breach.Causes[0])[0].wanted())
	case *kind.Type:
		var choices []string
		for _, name := range k.Want {
			choices = append(choices, typePhrase(name))
		}
		return []problem{{at: at, choices: choices, given: typePhrase(k.Got)}}
	case *kind.Const:
		return []problem{{at: at, choices: []string{literal(k.Want)}}}
	case *kind.Enum:
		p := problem{at: at, text: "is not allowed"} // the text serves an empty enum
		for _, value := range k.Want[:min(len(k.Want), maxChoices+1)] {
			p.choices = append(p.choices, literal(value))
		}
		return []problem{p}
	}
	return []problem{{at: at, text: requirement(breach.ErrorKind)}}
}

func requirement(errorKind jsonschema.ErrorKind) string {
	switch k := errorKind.(type) {
	case *kind.Minimum:
		return "must be at least " + decimal(k.Want)
	case *kind.Maximum:
		return "must be at most " + decimal(k.Want)
	case *kind.ExclusiveMinimum:
		return "must be greater than " + decimal(k.Want)
	case *kind.ExclusiveMaximum:
		return "must be less than " + decimal(k.Want)
	case *kind.MultipleOf:
		return "must be a multiple of " + decimal(k.Want)
	case *kind.MinLength:
		return "must have at least " + counted(k.Want, "character")
	case *kind.MaxLength:
		return "must have at most " + counted(k.Want, "character")
	case *kind.Pattern:
		return "must match the pattern " + clip(k.Want)
	case *kind.Format:
		return "must be a valid " + k.Want
	case *kind.MinItems:
		return "must have at least " + counted(k.Want, "item")
	case *kind.MaxItems:
		return "must have at most " + counted(k.Want, "item")
	case *kind.AdditionalItems:
		return "has " + counted(k.Count, "item") + " too many"
	case *kind.UniqueItems:
		return fmt.Sprintf("must not repeat an item, but [%d] and [%d] are equal", k.Duplicates[0], k.Duplicates[1])
	case *kind.Contains:
		return "must have at least 1 item of the required kind"
	case *kind.MinContains:
		return "must have at least " + counted(k.Want, "item") + " of the required kind"
	case *kind.MaxContains:
		return "must have at most " + counted(k.Want, "item") + " of the limited kind"
	case *kind.MinProperties:
		return "must have at least " + counted(k.Want, "field")
	case *kind.MaxProperties:
		return "must have at most " + counted(k.Want, "field")
	case *kind.OneOf:
		return "must fit exactly one of the allowed forms, but fits several"
	case *kind.Not:
		return "has a form that is ruled out"
	default:
		return "is not allowed"
	}
}

func (p problem) wanted() string {
	var text string
	switch last := len(p.choices) - 1; {
	case last < 0:
		return p.text
	case last == 0:
		text = p.choices[0]
	case last < maxChoices:
		text = strings.Join(p.choices[:last], ", ") + " or " + p.choices[last]
	default:
		text = strings.Join(p.choices[:maxChoices], ", ") + " or another allowed value"
	}
	if p.given != "" {
		text += ", not " + p.given
	}
	return "must be " + text
}

func typePhrase(name string) string {
	switch name {
	case "null":
		return name
	case "array", "integer", "object":
		return "an " + name
	default:
		return "a " + name
	}
}

func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

func decimal(number *big.Rat) string {
	digits, _ := number.FloatPrec()
	return clip(number.FloatString(digits))
}

// literal writes a part of a decoded schema as JSON.
func literal(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // it came from JSON
	return clip(strings.TrimSpace(text.String()))
}

// clip shortens text that a message repeats.
func clip(text string) string {
	if short := fmt.Sprintf("%.*s", maxQuoted, text); len(short) < len(text) {
		return short + "…"
	}
	return text
}

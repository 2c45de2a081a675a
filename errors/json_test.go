package errors_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	arenaerr "github.com/arena/arena/errors"
)

func roundTrip(t interface{ Fatal(...any) }, original *arenaerr.Error) (restored *arenaerr.Error, encoded string) {
	data, err := json.Marshal(original)
	if err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(data, &restored); err != nil {
		t.Fatal(err)
	}
	return restored, string(data)
}

func TestJSONKeepsTheChain(t *testing.T) {
	inner := arenaerr.Timeout.Errorf("slow: %w", io.EOF)
	restored, encoded := roundTrip(t, arenaerr.Execution.Errorf("failed: %w", inner).With("tool", "bash"))
	want := `{"code":"execution","message":"failed: slow: EOF","context":{"tool":"bash"},` +
		`"cause":{"code":"timeout","message":"slow: EOF","cause":{"message":"EOF"}}}`
	if encoded != want {
		t.Errorf("got  %s\nwant %s", encoded, want)
	}
	if !errors.Is(restored, arenaerr.Execution) || !errors.Is(restored, arenaerr.Timeout) || errors.Is(restored, arenaerr.Denied) {
		t.Errorf("%#v matches the wrong codes", restored)
	}
}

func TestJSONKeepsTheCodesOfJoinedCauses(t *testing.T) {
	first := arenaerr.Timeout.Errorf("slow: %w", io.EOF)
	restored, encoded := roundTrip(t, arenaerr.Execution.Errorf("%w, then %w", first, fmt.Errorf("x: %w", arenaerr.Storage)))
	if !errors.Is(restored, arenaerr.Timeout) || !errors.Is(restored, arenaerr.Storage) {
		t.Errorf("a code is lost in %s", encoded)
	}
}

func TestJSONNamesContextThatItCannotEncode(t *testing.T) {
	cycle := map[string]any{}
	cycle["self"] = cycle
	restored, _ := roundTrip(t, arenaerr.Internal.Errorf("odd").
		With("channel", make(chan int)).With("nan", math.NaN()).With("cycle", cycle).With("fine", 1))
	want := map[string]any{"channel": "(chan int)", "nan": "(float64)", "cycle": "(map[string]interface {})", "fine": 1.0}
	if diff := cmp.Diff(want, restored.Context); diff != "" {
		t.Error(diff)
	}
}

func TestJSONCutsACycleOfCauses(t *testing.T) {
	cycle := arenaerr.Internal.Errorf("again")
	cycle.Cause = cycle
	if _, encoded := roundTrip(t, cycle); strings.Count(encoded, `"cause"`) != 16 {
		t.Errorf("got %s", encoded)
	}
}

func TestMalformedJSONIsRefused(t *testing.T) {
	if err := json.Unmarshal([]byte(`{"code":5}`), new(arenaerr.Error)); err == nil {
		t.Error("a number was taken for a code")
	}
}

func TestJSONRoundTripChangesNothing(t *testing.T) {
	codes := rapid.SampledFrom([]arenaerr.Code{arenaerr.Timeout, arenaerr.Denied, arenaerr.Widget, "from_a_newer_version"})
	values := rapid.OneOf(rapid.String().AsAny(), rapid.Bool().AsAny(), rapid.Float64Range(-1e18, 1e18).AsAny())
	rapid.Check(t, func(t *rapid.T) {
		var cause error
		var original *arenaerr.Error
		for range rapid.IntRange(1, 17).Draw(t, "links") {
			original = &arenaerr.Error{
				Code:    codes.Draw(t, "code"),
				Message: rapid.String().Draw(t, "message"),
				Context: rapid.MapOfN(rapid.String(), values, 0, 3).Draw(t, "context"),
				Cause:   cause,
			}
			cause = original
		}
		restored, _ := roundTrip(t, original)
		if diff := cmp.Diff(original, restored, cmpopts.EquateEmpty()); diff != "" {
			t.Fatal(diff)
		}
	})
}

package widget

import (
	"encoding/json"
	"fmt"

	jsonpatch "github.com/evanphx/json-patch/v5"

	arenaerr "github.com/arena/arena/errors"
)

const (
	noPatch            = "[]"
	maxPatchOperations = 1000
)

// applyPatch returns props after a JSON Patch, read as strictly as a browser will.
func applyPatch(props, patch json.RawMessage) (patched json.RawMessage, err error) {
	if string(patch) == noPatch {
		return props, nil
	}
	defer func() {
		if value := recover(); value != nil { // the library has panicked on odd patches
			err = fmt.Errorf("it cannot be applied: %v", value)
		}
	}()
	operations, err := jsonpatch.DecodePatch(patch)
	if err != nil {
		return nil, err
	}
	if len(operations) > maxPatchOperations {
		return nil, arenaerr.Limit.Errorf("it has more than %d operations", maxPatchOperations)
	}
	return operations.ApplyWithOptions(props, &jsonpatch.ApplyOptions{AccumulatedCopySizeLimit: maxPropsBytes})
}

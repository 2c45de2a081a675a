// Package widget is what a tool shows, and how it is governed.
//
// A result's [Content] is text and widgets. A [Manager] owns each widget from
// mount to unmount:
//
//   - A new id mounts and a known id updates. Each mount has exactly one unmount.
//   - Every accepted change raises the instance's revision by one. An id that is
//     mounted again goes on counting.
//   - An instance belongs to the source that mounted it, and keeps its type.
//   - Props and state are checked against the schemas of the instance's [Type].
//   - Props come from tools. State is the view's own, and is compared and swapped.
//     Context is what the view tells the model.
//   - An instance calls only what its [Grant] permits, within a [Budget]. One that
//     keeps exceeding them is suspended.
package widget

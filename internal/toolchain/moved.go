package toolchain

import "slices"

// Moved returns the recipe for a copy of its sources. move is given each argument and the folder
// that is built, and returns what to use in its place.
func (r *Recipe) Moved(move func(word string) (string, error)) (_ *Recipe, err error) {
	moved := *r
	moved.Args = slices.Clone(r.Args)
	for i, word := range r.Args {
		if moved.Args[i], err = move(word); err != nil {
			return nil, err
		}
	}
	if r.Folder != "" {
		moved.Folder, err = move(r.Folder)
	}
	return &moved, err
}

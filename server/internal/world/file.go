package world

import (
	"fmt"
	"io"
	"os"
)

// Load reads a world file. An empty path gives the default world.
func Load(path string) (*World, error) {
	const maxBytes = 8 << 20
	if path == "" {
		return Default(), nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the world file: %w", err)
	}
	defer func() { _ = file.Close() }() // it was only read
	data, err := io.ReadAll(io.LimitReader(file, maxBytes+1))
	if err != nil {
		return nil, fmt.Errorf("cannot read the world file: %w", err)
	}
	if len(data) > maxBytes {
		return nil, fmt.Errorf("%s is over %d MB, which no world file needs; is it the right file?", path, maxBytes>>20)
	}
	return Parse(path, data)
}

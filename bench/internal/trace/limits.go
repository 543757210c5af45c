package trace

const (
	maxCoordinateM = 1e6
	maxSpanS       = 24 * 60 * 60

	// The header is sought only this far into a file.
	maxPreambleLines = 1000
	maxPreambleBytes = 256 << 10

	// maxQuotedRunes caps each piece of the user's text in an error.
	maxQuotedRunes = 48
)

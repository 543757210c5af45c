package replay

import (
	"bytes"

	"github.com/vmihailenco/msgpack/v5"
)

// A file of version 1 differs in four ways. It has no stepStaleness, so its claims are judged with the usual
// staleness, as they were then. Its header lacks the later rules, whose zero values allow what was allowed then.
// Its checks cover no objects and no time scale.
// And its stances are messages, which are skipped, since a replay does not show them.

// isVersion1Stance looks for the number 56 at the start of a MessagePack array, however the client wrote it.
func isVersion1Stance(message []byte) bool {
	const stanceChange = 56
	decoder := msgpack.GetDecoder()
	defer msgpack.PutDecoder(decoder)
	decoder.Reset(bytes.NewReader(message))
	if fields, err := decoder.DecodeArrayLen(); err != nil || fields < 1 {
		return false
	}
	number, err := decoder.DecodeInt64()
	return err == nil && number == stanceChange
}

package campaign

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/binary"

	"github.com/battlesync/battlesync/netcode/wire"
)

// A claim is its format (1), its Unix time in milliseconds (8), and a signature of those, the lobby's code and the player's ID.
const claimFormat, claimHeadBytes = 1, 9

// sign takes parts that have no zero byte, but for the last.
func (c *Campaign) sign(parts ...string) []byte {
	mac := hmac.New(sha256.New, c.Secret)
	for _, part := range parts {
		mac.Write(append([]byte(part), 0))
	}
	return mac.Sum(nil)
}

func (c *Campaign) signClaim(atMs int64, code string, id wire.PlayerID) []byte {
	head := binary.BigEndian.AppendUint64([]byte{claimFormat}, uint64(atMs))
	return append(head, c.sign("claim", code, string(id), string(head))...)
}

func (c *Campaign) readClaim(claim []byte, code string, id wire.PlayerID) (atMs int64, genuine bool) {
	if len(claim) < claimHeadBytes {
		return 0, false
	}
	atMs = int64(binary.BigEndian.Uint64(claim[1:]))
	return atMs, hmac.Equal(claim, c.signClaim(atMs, code, id))
}

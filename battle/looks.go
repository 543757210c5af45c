package battle

import (
	"bytes"
	"hash/crc32"

	"github.com/battlesync/battlesync/agentmap"
	"github.com/battlesync/battlesync/netcode/wire"
)

// look is visuals, which any number of agents may have alike. Each viewer gets them once.
type look struct {
	data    []byte
	wearers int
	hash    uint32
	// number is 0 until it has been saved.
	number uint64
}

func (b *Battle) dress(a *agent, data []byte) {
	hash := crc32.ChecksumIEEE(data)
	known := b.looks[hash]
	a.visuals = known
	if known == nil || !bytes.Equal(known.data, data) {
		a.visuals = (&look{data: data, hash: hash})
		if known == nil {
			b.looks[hash] = a.visuals
		}
	}
	a.visuals.wearers++
}

func (b *Battle) undress(a *agent) {
	if worn := a.visuals; worn != nil {
		worn.wearers--
		if worn.wearers == 0 && b.looks[worn.hash] == worn {
			delete(b.looks, worn.hash)
		}
		a.visuals = nil
		if worn.wearers == 0 {
			worn.data = nil // viewers' numberings may still point to it
		}
	}
}

// showLook numbers a look that several wear, so that it need not be sent again.
func (m *Member) showLook(agent agentmap.Index, worn *look) *wire.Visuals {
	if number := m.lookNumbers[worn]; number != 0 {
		return &wire.Visuals{Agent: agent, Look: number}
	}
	visuals := &wire.Visuals{Agent: agent, Data: worn.data}
	if worn.wearers > 1 {
		if m.lookNumbers == nil || len(m.lookNumbers) == wire.MaxLooks {
			m.lookNumbers = map[*look]uint16{}
		}
		visuals.Look = uint16(len(m.lookNumbers) + 1)
		m.lookNumbers[worn] = visuals.Look
	}
	return visuals
}

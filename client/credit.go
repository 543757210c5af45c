package client

// keptFallen are more agents than leave a battle while a missile flies.
const keptFallen = 4096

// Credit says who struck a blow, even if he has left the battle since, as an archer may have. It is zero if this client never knew him.
type Credit struct {
	Party PartyID
	Side  Side
	Troop string
	Tag   uint32
}

// fallen remembers the agents that have left lately.
type fallen struct{ present, previous map[Index]Credit }

func (a *agent) credit() Credit { return Credit{a.Party, a.Side, a.Troop, a.Tag} }

func (f *fallen) add(a *agent) {
	if f.present == nil || len(f.present) == keptFallen {
		f.present, f.previous = map[Index]Credit{}, f.present
	}
	f.present[a.Index] = a.credit()
}

func (b *Battle) creditOf(index Index) Credit {
	if a := b.announcedAgent(index); a != nil {
		return a.credit()
	}
	if credit, known := b.fallen.present[index]; known {
		return credit
	}
	return b.fallen.previous[index]
}

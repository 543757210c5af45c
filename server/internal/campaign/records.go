package campaign

import "github.com/battlesync/battlesync/netcode/wire"

// Record is an effect that stores JSON under a kind and a key, or with no Data deletes it.
// Fields and kinds are only ever added.
type Record struct {
	Kind, Key string
	Data      []byte
}

const (
	lobbyKind   = "lobby"   // by invite code
	worldKind   = "world"   // by invite code
	guildKind   = "guild"   // by name
	profileKind = "profile" // by player ID
	receiptKind = "receipt" // by player ID, a slash and the serial
	missedKind  = "missed"  // by player ID
	lootKind    = "loot"    // by its ID
)

// Times are Unix time.
type (
	lobbyRecord struct {
		Code        string         `json:"-"`
		Description string         `json:"description,omitempty"`
		Privacy     wire.Privacy   `json:"privacy,omitempty"`
		Guild       string         `json:"guild,omitempty"`
		CreatedMs   int64          `json:"created_ms"`
		UsedMs      int64          `json:"used_ms"`
		LastClaimMs int64          `json:"last_claim_ms"`
		Reports     []reportRecord `json:"reports,omitempty"`
	}
	reportRecord struct {
		AtMs int64         `json:"at_ms"`
		By   wire.PlayerID `json:"by"`
		Name string        `json:"name"`
		Text string        `json:"text"`
	}
	guildRecord struct {
		// Proof is a signature of the key.
		Proof []byte `json:"proof"`
	}
	profileRecord struct {
		FirstMs   int64           `json:"first_ms"`
		UsedMs    int64           `json:"used_ms"`
		Character []byte          `json:"character,omitempty"`
		Blocked   []wire.PlayerID `json:"blocked,omitempty"`
		Guilds    []string        `json:"guilds,omitempty"`
	}
	receiptRecord struct {
		Serial int64         `json:"serial"`
		Lobby  string        `json:"lobby"`
		With   wire.PlayerID `json:"with,omitempty"`
		Gave   []byte        `json:"gave,omitempty"`
		Got    []byte        `json:"got,omitempty"`
		Loot   *lootRecord   `json:"loot,omitempty"`
	}
	lootRecord struct {
		ID   wire.DropID   `json:"id"`
		By   wire.ClientID `json:"by"`
		Item string        `json:"item"`
		Data []byte        `json:"data,omitempty"`
	}
	unclaimedRecord struct {
		Lobby string `json:"lobby"`
		lootRecord
	}
	worldRecord struct {
		Places    []placeRecord        `json:"places,omitempty"`
		Locations []battlefieldsRecord `json:"locations,omitempty"`
		Terrains  []battlefieldsRecord `json:"terrains,omitempty"`
	}
	placeRecord struct {
		Location string `json:"location"`
		Name     string `json:"name"`
		Scene    string `json:"scene,omitempty"`
		Combat   bool   `json:"combat,omitempty"`
	}
	battlefieldsRecord struct {
		Name   string   `json:"name"`
		Scenes []string `json:"scenes"`
	}
)

func (r *receiptRecord) message() *wire.Receipt {
	return &wire.Receipt{Serial: r.Serial, Lobby: r.Lobby, With: r.With, Gave: r.Gave, Got: r.Got, Loot: (*wire.Loot)(r.Loot)}
}

func convert[From, To any](items []From, one func(From) To) (converted []To) {
	for _, item := range items {
		converted = append(converted, one(item))
	}
	return converted
}

func worldRecordOf(w wire.World) worldRecord {
	fields := func(b wire.Battlefields) battlefieldsRecord { return battlefieldsRecord(b) }
	return worldRecord{convert(w.Places, func(p wire.Place) placeRecord { return placeRecord(p) }), convert(w.Locations, fields), convert(w.Terrains, fields)}
}

func (r *worldRecord) upload() wire.World {
	fields := func(b battlefieldsRecord) wire.Battlefields { return wire.Battlefields(b) }
	return wire.World{Places: convert(r.Places, func(p placeRecord) wire.Place { return wire.Place(p) }), Locations: convert(r.Locations, fields), Terrains: convert(r.Terrains, fields)}
}

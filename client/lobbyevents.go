package client

// Challenged means that another player wants a battle. Call Accept or Decline.
type Challenged struct {
	By       ID
	Name     string
	Location string
}

// ChallengeEnded means that a challenge can no longer be answered.
type ChallengeEnded struct{ By ID }

// Summoned means that a campaign server has made a battle for the player, who has 30 s to Rejoin it, or to Forfeit.
type Summoned struct {
	Battle   BattleID
	Side     Side
	Location string
}

// Disconnected is the lobby's last event. Err is a *RefusedError if the server said
// goodbye, ErrTimeout if it could not be reached again, and ErrClosed after Close.
type Disconnected struct{ Err error }

// Reconnected follows the lobby's Interrupted. With NewGame the server no longer knew
// the player, who now has a new ID and session and is in no battle.
type Reconnected struct{ NewGame bool }

// LobbyChanged means that the player's lobby has other settings or another owner, or is another lobby.
type LobbyChanged struct{ Lobby }

// EntryChanged tells of each leaf that the player subscribes to, at first and when it changes or is Gone.
type EntryChanged struct {
	Entry
	// New means that the game has not been told of it before.
	New bool
}

// EncounterChanged means that somebody has joined or left the encounter that the player is in.
type EncounterChanged struct{ Encounter }

// EncounterEnded means that the player's encounter or dialog is over. The Reason is started, attacked, traded,
// cancelled, timed_out, blocked, not_saved or interrupted. A player who was attacked has 30 s to Rejoin the Battle, or to Forfeit.
type EncounterEnded struct {
	ID     EncounterID
	Reason Reason
	Battle BattleID
}

// Approached means that another player has opened a dialog. Call Offer, StartBattle or EndEncounter.
type Approached struct{ Dialog }

// TermsChanged means that the other player has made an offer, or accepted one.
type TermsChanged struct{ Terms }

// Traded is a concluded trade. The server keeps it until the game has polled it, through breaks and restarts.
// Handle all events of a poll, and then save the client's Identity together with the goods: no crash then loses it or repeats it.
type Traded struct {
	Serial    int64
	Lobby     string
	With      PlayerID
	Gave, Got []byte
}

// LootDropped tells of each piece of loot in the lobby.
type LootDropped struct{ Loot }

// LootTaken says who won a piece. By is 0 if it perished, or went while the player was away.
type LootTaken struct {
	ID DropID
	By ID
}

// LootWon means that this player's claim came first. It is kept like Traded.
type LootWon struct {
	Serial int64
	Lobby  string
	Loot
}

// Awarded means that one player has honoured another.
type Awarded struct {
	From, To   ID
	Name, Note string
}

// Received is a mod message, in the lobby or a scene. Ignore channels that are not yours.
type Received struct{ Message }

// Undelivered means that a Player, or with 0 everybody, did not get one of this client's mod messages.
type Undelivered struct {
	Channel string
	Player  ID
	Reason  Reason
	// Tag is the message's.
	Tag uint32
}

// ResultArrived is the result of a battle that the player fought in and left, or was away from, before its end. It is kept like Traded.
type ResultArrived struct {
	Serial int64
	Lobby  string
	Result Result
}

// FileOffered means that another player wants to send a file. Call FetchFile or DeclineFile within five minutes.
type FileOffered struct{ FileOffer }

// FileOfferEnded means that a file which the game has not begun to fetch is no longer on offer.
type FileOfferEnded struct {
	FileOffer
	Reason Reason
}

// MapFull means that the server has no room for all of the parties that this game publishes.
type MapFull struct{}

// Missed stands for mod messages and awards that were dropped, since 16,384 or 16 MB were waiting for the game to poll.
type Missed struct{ Count int }

func (Challenged) event()       {}
func (Summoned) event()         {}
func (ChallengeEnded) event()   {}
func (Disconnected) event()     {}
func (Reconnected) event()      {}
func (LobbyChanged) event()     {}
func (EntryChanged) event()     {}
func (EncounterChanged) event() {}
func (EncounterEnded) event()   {}
func (Approached) event()       {}
func (TermsChanged) event()     {}
func (Traded) event()           {}
func (LootDropped) event()      {}
func (LootTaken) event()        {}
func (LootWon) event()          {}
func (Awarded) event()          {}
func (Received) event()         {}
func (Undelivered) event()      {}
func (Missed) event()           {}
func (ResultArrived) event()    {}
func (FileOffered) event()      {}
func (FileOfferEnded) event()   {}
func (MapFull) event()          {}

package wire

// Reason says, for programs, why something was refused or ended. Later versions may add more.
type Reason string

// Why a connection is refused or closed.
const (
	ReasonWrongVersion  Reason = "wrong_version"
	ReasonWrongPassword Reason = "wrong_password"
	ReasonServerFull    Reason = "server_full"
	ReasonBadTicket     Reason = "bad_ticket"
	ReasonMalformed     Reason = "malformed"
	ReasonShutdown      Reason = "shutdown"
	ReasonBattleOver    Reason = "battle_over"
	ReasonBattleFailed  Reason = "battle_failed"
	ReasonUnseated      Reason = "unseated"
)

// Why a request in the lobby is refused.
const (
	ReasonNoSuchPlayer Reason = "no_such_player"
	ReasonNoSuchBattle Reason = "no_such_battle"
	ReasonNoChallenge  Reason = "no_challenge"
	ReasonBusy         Reason = "busy"
	ReasonDeclined     Reason = "declined"
	ReasonUnanswered   Reason = "unanswered"
	ReasonBattleFull   Reason = "battle_full"
	ReasonTooOften     Reason = "too_often"
)

// Why something is refused in a battle.
const (
	ReasonNotOwner      Reason = "not_owner"
	ReasonNoSuchAgent   Reason = "no_such_agent"
	ReasonTooManyAgents Reason = "too_many_agents"
	ReasonBadAgent      Reason = "bad_agent"
	ReasonRetreated     Reason = "retreated"
	ReasonOutOfBounds   Reason = "out_of_bounds"
	ReasonTooFast       Reason = "too_fast"
	ReasonTooSteep      Reason = "too_steep"
	ReasonNoWeapon      Reason = "no_weapon"
	ReasonNoSwing       Reason = "no_swing"
	ReasonDuplicate     Reason = "duplicate"
	ReasonTooManyHit    Reason = "too_many_victims"
	ReasonOverDamage    Reason = "over_damage"
	ReasonOutOfReach    Reason = "out_of_reach"
	ReasonAttackerDead  Reason = "attacker_dead"
	ReasonTooOld        Reason = "too_old"
	// ReasonLate is no fault of the sender's: the victim or the attacker had just left the battle.
	ReasonLate Reason = "late"
)

// Why a battle ended.
const (
	ReasonDefeat    Reason = "defeat"
	ReasonRetreat   Reason = "retreat"
	ReasonAbandoned Reason = "abandoned"
)

func (c *Codec) reason(r *Reason) { text(c, r, MaxNameBytes) }

package wire

// Reason says, for programs, why something was refused or ended. Later versions may add more.
type Reason string

// Why a connection is refused or closed.
const (
	ReasonWrongVersion  Reason = "wrong_version"
	ReasonWrongPassword Reason = "wrong_password"
	ReasonNotInvited    Reason = "not_invited"
	ReasonServerFull    Reason = "server_full"
	ReasonBadTicket     Reason = "bad_ticket"
	ReasonMalformed     Reason = "malformed"
	ReasonShutdown      Reason = "shutdown"
	ReasonBattleOver    Reason = "battle_over"
	ReasonBattleFailed  Reason = "battle_failed"
	ReasonEmptied       Reason = "emptied"
	ReasonReplaced      Reason = "replaced"
	ReasonUnseated      Reason = "unseated"
	ReasonKicked        Reason = "kicked"
	ReasonBanned        Reason = "banned"
	ReasonModsDiffer    Reason = "mods_differ"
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

	ReasonUnderWay        Reason = "under_way"
	ReasonNoSuchEncounter Reason = "no_such_encounter"
	ReasonLordEngaged     Reason = "lord_engaged"
	ReasonNotOpener       Reason = "not_opener"
	ReasonTermsChanged    Reason = "terms_changed"
	ReasonBlocked         Reason = "blocked"
	ReasonNoSuchPlace     Reason = "no_such_place"
	ReasonBadClaim        Reason = "bad_claim"
	ReasonLobbyClosed     Reason = "lobby_closed"
	ReasonWrongKey        Reason = "wrong_key"
	ReasonNotMember       Reason = "not_member"
	ReasonNoSuchNode      Reason = "no_such_node"
	ReasonTooMany         Reason = "too_many"
	ReasonTooLarge        Reason = "too_large"
	ReasonStorageFull     Reason = "storage_full"
	ReasonNotSaved        Reason = "not_saved"
	ReasonServerError     Reason = "server_error"
	ReasonTaken           Reason = "taken"
	ReasonNoCapacity      Reason = "no_capacity"
	ReasonReceiverBehind  Reason = "receiver_behind"
	ReasonNoSuchResult    Reason = "no_such_result"
	ReasonNoSuchTransfer  Reason = "no_such_transfer"
	ReasonBadChecksum     Reason = "bad_checksum"
	ReasonFileError       Reason = "file_error"
)

// Why an encounter ended, besides ReasonInterrupted and ReasonBlocked.
const (
	ReasonStarted   Reason = "started"
	ReasonAttacked  Reason = "attacked"
	ReasonTraded    Reason = "traded"
	ReasonCancelled Reason = "cancelled"
	ReasonTimedOut  Reason = "timed_out"
)

// Why something is refused in a battle.
const (
	ReasonNotOwner       Reason = "not_owner"
	ReasonNoSuchAgent    Reason = "no_such_agent"
	ReasonTooManyAgents  Reason = "too_many_agents"
	ReasonBadAgent       Reason = "bad_agent"
	ReasonRetreated      Reason = "retreated"
	ReasonOutOfBounds    Reason = "out_of_bounds"
	ReasonTooFast        Reason = "too_fast"
	ReasonTooSteep       Reason = "too_steep"
	ReasonNoWeapon       Reason = "no_weapon"
	ReasonNoSwing        Reason = "no_swing"
	ReasonDuplicate      Reason = "duplicate"
	ReasonTooManyHit     Reason = "too_many_victims"
	ReasonOverDamage     Reason = "over_damage"
	ReasonOutOfReach     Reason = "out_of_reach"
	ReasonAttackerDead   Reason = "attacker_dead"
	ReasonTooOld         Reason = "too_old"
	ReasonNoShot         Reason = "no_shot"
	ReasonBadFlight      Reason = "impossible_flight"
	ReasonNoCharge       Reason = "no_charge"
	ReasonNoFall         Reason = "no_fall"
	ReasonNoShield       Reason = "no_shield"
	ReasonOverHealing    Reason = "over_healing"
	ReasonNoSuchObject   Reason = "no_such_object"
	ReasonTooManyObjects Reason = "too_many_objects"
	ReasonNoSuchParty    Reason = "no_such_party"
	ReasonTooManyParties Reason = "too_many_parties"
	ReasonBadMount       Reason = "bad_mount"
	ReasonUnitLimit      Reason = "unit_limit"
	ReasonOutsideStart   Reason = "outside_start_rect"
	ReasonSpectator      Reason = "spectator"
	ReasonNotHost        Reason = "not_host"
	ReasonRestrictedKey  Reason = "restricted_key"
	ReasonOffFlight      Reason = "off_flight"
	ReasonOffDeck        Reason = "off_deck"
	ReasonNotAllowed     Reason = "not_allowed"
	ReasonUnknownTroop   Reason = "unknown_troop"
)

// Refusals that are no fault of the sender's.
const (
	// ReasonLate means that an agent had just left the battle or changed owner, or a shield had just broken.
	ReasonLate         Reason = "late"
	ReasonFriendlyFire Reason = "friendly_fire"
	ReasonDeploying    Reason = "deploying"
	ReasonHorseTaken   Reason = "horse_taken"
	ReasonNoCombat     Reason = "no_combat"
	ReasonPaused       Reason = "paused"
	// ReasonInterrupted is the client library's own: the link broke before the verdict came.
	ReasonInterrupted Reason = "interrupted"
)

// Blameless reports whether honest play meets this refusal.
func (r Reason) Blameless() bool {
	switch r {
	case ReasonLate, ReasonFriendlyFire, ReasonDeploying, ReasonHorseTaken, ReasonNoCombat, ReasonPaused, ReasonTaken, ReasonInterrupted:
		return true
	}
	return false
}

// Why a battle ended.
const (
	ReasonDefeat    Reason = "defeat"
	ReasonRetreat   Reason = "retreat"
	ReasonSurrender Reason = "surrender"
	ReasonAbandoned Reason = "abandoned"
	// ReasonAborted means that the battle was ended from outside.
	ReasonAborted Reason = "aborted"
)

func (c *Codec) reason(r *Reason) { text(c, r, MaxNameBytes) }

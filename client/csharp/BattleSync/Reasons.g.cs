// Generated from netcode/wire. Do not edit: change that, and run BATTLESYNC_UPDATE=1 go test ./netcode/wire
#nullable enable

namespace BattleSync;

/// <summary>Why something was refused or ended. A later server may give other reasons too.</summary>
public static partial class Reasons
{
    /// <summary>Why a connection is refused or closed.</summary>
    public const string WrongVersion = "wrong_version";

    /// <summary>Why a connection is refused or closed.</summary>
    public const string WrongPassword = "wrong_password";

    /// <summary>Why a connection is refused or closed.</summary>
    public const string NotInvited = "not_invited";

    /// <summary>Why a connection is refused or closed.</summary>
    public const string ServerFull = "server_full";

    /// <summary>Why a connection is refused or closed.</summary>
    public const string BadTicket = "bad_ticket";

    /// <summary>Why a connection is refused or closed.</summary>
    public const string Malformed = "malformed";

    /// <summary>Why a connection is refused or closed.</summary>
    public const string Shutdown = "shutdown";

    /// <summary>Why a connection is refused or closed.</summary>
    public const string BattleOver = "battle_over";

    /// <summary>Why a connection is refused or closed.</summary>
    public const string BattleFailed = "battle_failed";

    /// <summary>Why a connection is refused or closed.</summary>
    public const string Emptied = "emptied";

    /// <summary>Why a connection is refused or closed.</summary>
    public const string Replaced = "replaced";

    /// <summary>Why a connection is refused or closed.</summary>
    public const string Unseated = "unseated";

    /// <summary>Why a connection is refused or closed.</summary>
    public const string Kicked = "kicked";

    /// <summary>Why a connection is refused or closed.</summary>
    public const string Banned = "banned";

    /// <summary>Why a connection is refused or closed.</summary>
    public const string ModsDiffer = "mods_differ";

    /// <summary>Why a request in the lobby is refused.</summary>
    public const string NoSuchPlayer = "no_such_player";

    /// <summary>Why a request in the lobby is refused.</summary>
    public const string NoSuchBattle = "no_such_battle";

    /// <summary>Why a request in the lobby is refused.</summary>
    public const string NoChallenge = "no_challenge";

    /// <summary>Why a request in the lobby is refused.</summary>
    public const string Busy = "busy";

    /// <summary>Why a request in the lobby is refused.</summary>
    public const string Declined = "declined";

    /// <summary>Why a request in the lobby is refused.</summary>
    public const string Unanswered = "unanswered";

    /// <summary>Why a request in the lobby is refused.</summary>
    public const string BattleFull = "battle_full";

    /// <summary>Why a request in the lobby is refused.</summary>
    public const string TooOften = "too_often";

    /// <summary>Why a request in the lobby is refused.</summary>
    public const string UnderWay = "under_way";

    /// <summary>Why a request in the lobby is refused.</summary>
    public const string NoSuchEncounter = "no_such_encounter";

    /// <summary>Why a request in the lobby is refused.</summary>
    public const string LordEngaged = "lord_engaged";

    /// <summary>Why a request in the lobby is refused.</summary>
    public const string NotOpener = "not_opener";

    /// <summary>Why a request in the lobby is refused.</summary>
    public const string TermsChanged = "terms_changed";

    /// <summary>Why a request in the lobby is refused.</summary>
    public const string Blocked = "blocked";

    /// <summary>Why a request in the lobby is refused.</summary>
    public const string NoSuchPlace = "no_such_place";

    /// <summary>Why a request in the lobby is refused.</summary>
    public const string BadClaim = "bad_claim";

    /// <summary>Why a request in the lobby is refused.</summary>
    public const string LobbyClosed = "lobby_closed";

    /// <summary>Why a request in the lobby is refused.</summary>
    public const string WrongKey = "wrong_key";

    /// <summary>Why a request in the lobby is refused.</summary>
    public const string NotMember = "not_member";

    /// <summary>Why a request in the lobby is refused.</summary>
    public const string NoSuchNode = "no_such_node";

    /// <summary>Why a request in the lobby is refused.</summary>
    public const string TooMany = "too_many";

    /// <summary>Why a request in the lobby is refused.</summary>
    public const string TooLarge = "too_large";

    /// <summary>Why a request in the lobby is refused.</summary>
    public const string StorageFull = "storage_full";

    /// <summary>Why a request in the lobby is refused.</summary>
    public const string NotSaved = "not_saved";

    /// <summary>Why a request in the lobby is refused.</summary>
    public const string ServerError = "server_error";

    /// <summary>Why a request in the lobby is refused.</summary>
    public const string Taken = "taken";

    /// <summary>Why a request in the lobby is refused.</summary>
    public const string NoCapacity = "no_capacity";

    /// <summary>Why a request in the lobby is refused.</summary>
    public const string ReceiverBehind = "receiver_behind";

    /// <summary>Why a request in the lobby is refused.</summary>
    public const string NoSuchResult = "no_such_result";

    /// <summary>Why a request in the lobby is refused.</summary>
    public const string NoSuchTransfer = "no_such_transfer";

    /// <summary>Why a request in the lobby is refused.</summary>
    public const string BadChecksum = "bad_checksum";

    /// <summary>Why a request in the lobby is refused.</summary>
    public const string FileError = "file_error";

    /// <summary>Why an encounter ended, besides Interrupted and Blocked.</summary>
    public const string Started = "started";

    /// <summary>Why an encounter ended, besides Interrupted and Blocked.</summary>
    public const string Attacked = "attacked";

    /// <summary>Why an encounter ended, besides Interrupted and Blocked.</summary>
    public const string Traded = "traded";

    /// <summary>Why an encounter ended, besides Interrupted and Blocked.</summary>
    public const string Cancelled = "cancelled";

    /// <summary>Why an encounter ended, besides Interrupted and Blocked.</summary>
    public const string TimedOut = "timed_out";

    /// <summary>Why something is refused in a battle.</summary>
    public const string NotOwner = "not_owner";

    /// <summary>Why something is refused in a battle.</summary>
    public const string NoSuchAgent = "no_such_agent";

    /// <summary>Why something is refused in a battle.</summary>
    public const string TooManyAgents = "too_many_agents";

    /// <summary>Why something is refused in a battle.</summary>
    public const string BadAgent = "bad_agent";

    /// <summary>Why something is refused in a battle.</summary>
    public const string Retreated = "retreated";

    /// <summary>Why something is refused in a battle.</summary>
    public const string OutOfBounds = "out_of_bounds";

    /// <summary>Why something is refused in a battle.</summary>
    public const string TooFast = "too_fast";

    /// <summary>Why something is refused in a battle.</summary>
    public const string TooSteep = "too_steep";

    /// <summary>Why something is refused in a battle.</summary>
    public const string NoWeapon = "no_weapon";

    /// <summary>Why something is refused in a battle.</summary>
    public const string NoSwing = "no_swing";

    /// <summary>Why something is refused in a battle.</summary>
    public const string Duplicate = "duplicate";

    /// <summary>Why something is refused in a battle.</summary>
    public const string TooManyHit = "too_many_victims";

    /// <summary>Why something is refused in a battle.</summary>
    public const string OverDamage = "over_damage";

    /// <summary>Why something is refused in a battle.</summary>
    public const string OutOfReach = "out_of_reach";

    /// <summary>Why something is refused in a battle.</summary>
    public const string AttackerDead = "attacker_dead";

    /// <summary>Why something is refused in a battle.</summary>
    public const string TooOld = "too_old";

    /// <summary>Why something is refused in a battle.</summary>
    public const string NoShot = "no_shot";

    /// <summary>Why something is refused in a battle.</summary>
    public const string BadFlight = "impossible_flight";

    /// <summary>Why something is refused in a battle.</summary>
    public const string NoCharge = "no_charge";

    /// <summary>Why something is refused in a battle.</summary>
    public const string NoFall = "no_fall";

    /// <summary>Why something is refused in a battle.</summary>
    public const string NoShield = "no_shield";

    /// <summary>Why something is refused in a battle.</summary>
    public const string OverHealing = "over_healing";

    /// <summary>Why something is refused in a battle.</summary>
    public const string NoSuchObject = "no_such_object";

    /// <summary>Why something is refused in a battle.</summary>
    public const string TooManyObjects = "too_many_objects";

    /// <summary>Why something is refused in a battle.</summary>
    public const string NoSuchParty = "no_such_party";

    /// <summary>Why something is refused in a battle.</summary>
    public const string TooManyParties = "too_many_parties";

    /// <summary>Why something is refused in a battle.</summary>
    public const string BadMount = "bad_mount";

    /// <summary>Why something is refused in a battle.</summary>
    public const string UnitLimit = "unit_limit";

    /// <summary>Why something is refused in a battle.</summary>
    public const string OutsideStart = "outside_start_rect";

    /// <summary>Why something is refused in a battle.</summary>
    public const string Spectator = "spectator";

    /// <summary>Why something is refused in a battle.</summary>
    public const string NotHost = "not_host";

    /// <summary>Why something is refused in a battle.</summary>
    public const string RestrictedKey = "restricted_key";

    /// <summary>Why something is refused in a battle.</summary>
    public const string OffFlight = "off_flight";

    /// <summary>Why something is refused in a battle.</summary>
    public const string OffDeck = "off_deck";

    /// <summary>Why something is refused in a battle.</summary>
    public const string NotAllowed = "not_allowed";

    /// <summary>Why something is refused in a battle.</summary>
    public const string UnknownTroop = "unknown_troop";

    /// <summary>Refusals that are no fault of the sender's. Late means that an agent had just left the battle or changed owner, or a shield had just broken.</summary>
    public const string Late = "late";

    /// <summary>Refusals that are no fault of the sender's.</summary>
    public const string FriendlyFire = "friendly_fire";

    /// <summary>Refusals that are no fault of the sender's.</summary>
    public const string Deploying = "deploying";

    /// <summary>Refusals that are no fault of the sender's.</summary>
    public const string HorseTaken = "horse_taken";

    /// <summary>Refusals that are no fault of the sender's.</summary>
    public const string NoCombat = "no_combat";

    /// <summary>Refusals that are no fault of the sender's.</summary>
    public const string Paused = "paused";

    /// <summary>Refusals that are no fault of the sender's. Interrupted is the client library's own: the link broke before the verdict came.</summary>
    public const string Interrupted = "interrupted";

    /// <summary>Why a battle ended.</summary>
    public const string Defeat = "defeat";

    /// <summary>Why a battle ended.</summary>
    public const string Retreat = "retreat";

    /// <summary>Why a battle ended.</summary>
    public const string Surrender = "surrender";

    /// <summary>Why a battle ended.</summary>
    public const string Abandoned = "abandoned";

    /// <summary>Why a battle ended. Aborted means that the battle was ended from outside.</summary>
    public const string Aborted = "aborted";
}

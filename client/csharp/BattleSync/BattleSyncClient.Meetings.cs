using System.Threading;
using System.Threading.Tasks;
using BattleSync.Links;

namespace BattleSync;

// Meeting others: the ways into a scene, trades, loot and awards.
public sealed partial class BattleSyncClient
{
    /// <summary>Asks another player for a battle at a location, and waits up to a minute. The challenger attacks. Cancelling takes it back.</summary>
    public Task<Seat> ChallengeAsync(ClientId opponent, string location, CancellationToken cancellation = default) =>
        Seek(new Wire.Challenge { Opponent = opponent.Value, Location = location }, cancellation);

    /// <summary>Takes up a challenge.</summary>
    public Task<Seat> AcceptChallengeAsync(ClientId challenger) => Seek(new Wire.Answer { Challenger = challenger.Value, Accept = true }, default);

    /// <summary>Turns a challenge down.</summary>
    public Task DeclineChallengeAsync(ClientId challenger) => link.Do(new Wire.Answer { Challenger = challenger.Value });

    /// <summary>Says that the player has met NPC lords, so that others can join. Then start its battle, or end it.</summary>
    /// <param name="location">Where on the campaign map.</param>
    /// <param name="lords">The IDs of the lords met.</param>
    /// <param name="side">The player's. The lords are on the other.</param>
    /// <param name="terrain">Picks the scene, if the location has none of its own.</param>
    public Task<Encounter> OpenEncounterAsync(string location, IEnumerable<string> lords, Side side = Side.Attackers, string terrain = "") =>
        Open(new Wire.OpenEncounter { Meeting = new() { Location = location, Terrain = terrain, Side = (byte)side, Lords = [.. lords] } });

    /// <summary>Opens an encounter, and declares the lords' armies once. The server keeps them, and has their owner field them through <see cref="BattleHandler{TAgent}.Muster"/>.</summary>
    /// <param name="location">Where on the campaign map.</param>
    /// <param name="armies">Those of the lords met, and of any NPC allies: 2,048 entries in all.</param>
    /// <param name="side">The player's.</param>
    /// <param name="terrain">Picks the scene, if the location has none of its own.</param>
    /// <param name="battleSize">The men on the field at once, which the sides share in proportion to their strength.</param>
    public Task<Encounter> OpenEncounterAsync(string location, IEnumerable<LordsArmy> armies, Side side = Side.Attackers, string terrain = "", int battleSize = 1000) => Open(new Wire.OpenEncounter
    {
        Meeting = new() { Location = location, Terrain = terrain, Side = (byte)side },
        Armies = armies.Map(army => army.Declared),
        BattleSize = (ushort)Math.Min(Math.Max(battleSize, 0), Wire.Limits.MaxAgents),
    });

    /// <summary>Takes a side in the encounter with the lords met, and waits until its opener starts the battle. Cancelling leaves it again.</summary>
    public Task<Seat> JoinEncounterAsync(IEnumerable<string> lords, Side side, CancellationToken cancellation = default) =>
        Seek(new Wire.JoinEncounter { Lords = [.. lords], Side = (byte)side }, cancellation);

    /// <summary>Takes a side in an encounter, and waits until its opener starts the battle. Cancelling leaves it again.</summary>
    public Task<Seat> JoinEncounterAsync(EncounterId encounter, Side side, CancellationToken cancellation = default) =>
        Seek(new Wire.JoinEncounter { Encounter = encounter.Value, Side = (byte)side }, cancellation);

    /// <summary>Starts the battle of the encounter that the player opened, or attacks the player that it is in a dialog with.</summary>
    public Task<Seat> StartBattleAsync() => Seek(new Wire.StartBattle(), default);

    /// <summary>Cancels the player's encounter or dialog, or leaves one that it waits in.</summary>
    public Task EndEncounterAsync() => link.Do(new Wire.EndEncounter());

    /// <summary>Takes a side in a battle that is under way, if the server allows that.</summary>
    public Task<Seat> JoinBattleAsync(BattleId battle, Side side) => Seek(new Wire.Join { Battle = battle.Value, Side = (byte)side }, default);

    /// <summary>Goes to a place, such as Sargot's arena. It works like a battle that has no phases, no sides and no end.</summary>
    public Task<Seat> VisitAsync(string location, string place) => Seek(new Wire.Visit { Location = location, Place = place }, default);

    /// <summary>Watches a battle or a place. Enter it with no agents. A scoreboard needs only <see cref="Topics.Damage"/>.</summary>
    public Task<Seat> SpectateAsync(BattleId battle, Topics topics = Topics.All) =>
        link.Seek(new Wire.Spectate { Battle = battle.Value }, Adopt, Topics.All & ~topics, default);

    /// <summary>Takes a seat that the player has: after it was attacked or summoned, or in its <see cref="UnfinishedBattle"/>. If that is over, the seat ends at once, with the result.</summary>
    public Task<Seat> RejoinAsync(BattleId battle) => Seek(new Wire.Rejoin { Battle = battle.Value }, default);

    /// <summary>Gives such a seat up instead.</summary>
    public Task ForfeitAsync(BattleId battle) => link.Do(new Wire.Leave { Battle = battle.Value });

    /// <summary>Opens a dialog with another player. The location and the terrain pick the scene, should it come to a battle.</summary>
    public Task<Dialog> ApproachAsync(ClientId player, string location, string terrain = "") =>
        link.Ask<Wire.Dialog, Dialog>(new Wire.Approach { Player = player.Value, Location = location, Terrain = terrain }, opened =>
        {
            link.NoteEncounter(opened.Id, isDialog: true);
            return new Dialog(opened);
        });

    /// <summary>Puts goods on the table in place of any that were there: the mod's own bytes, 8 KB a side at most. Offering is not accepting.</summary>
    public Task<OfferId> OfferAsync(byte[] give, byte[] get) => link.Ask<Wire.Terms, OfferId>(new Wire.Offer { Give = give, Get = get }, terms => new OfferId(terms.Offer));

    /// <summary>Accepts terms, unless newer ones have replaced them. When both players have, each gets <see cref="Traded"/>.</summary>
    public Task AcceptOfferAsync(OfferId offer) => link.Do(new Wire.AcceptOffer { Offer = offer.Value });

    /// <summary>Announces a piece of loot to the lobby, with up to 512 of the mod's own bytes. Unclaimed, it lasts ten minutes.</summary>
    public Task<DropId> DropLootAsync(string item, byte[]? data = null) =>
        link.Ask<Wire.Reply, DropId>(new Wire.DropLoot { Item = item, Data = data ?? [] }, reply => new DropId(reply.Number));

    /// <summary>Tries for a piece of loot. The first claim gets <see cref="LootWon"/>, and the rest are refused as taken.</summary>
    public Task ClaimLootAsync(DropId loot) => link.Do(new Wire.ClaimLoot { Id = loot.Value });

    /// <summary>Lists what lies unclaimed in the lobby, oldest first.</summary>
    public IReadOnlyList<Loot> GetLoot() => link.Locked(() => link.Loot.Values.Map(loot => new Loot(loot)));

    /// <summary>Honours another player before the lobby.</summary>
    public Task GiveAwardAsync(ClientId to, string name, string note = "") => link.Do(new Wire.Award { To = to.Value, Name = name, Note = note });

    private Task<Encounter> Open(Wire.OpenEncounter request) => link.Ask<Wire.Encounter, Encounter>(request, opened =>
    {
        link.NoteEncounter(opened.Info.Id, isDialog: false);
        return new Encounter(opened.Info);
    });

    private Task<Seat> Seek(Wire.Numbered request, CancellationToken cancellation) => link.Seek(request, Adopt, Topics.None, cancellation);
}

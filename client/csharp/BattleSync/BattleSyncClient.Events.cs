using BattleSync.Campaign;
using BattleSync.Files;
using BattleSync.Links;

namespace BattleSync;

public sealed partial class BattleSyncClient
{
    /// <summary>The link has broken, and the client is reconnecting. Open challenges and encounters are void.</summary>
    public event Action? Interrupted;

    /// <summary>The link is back. The argument is true for a new game: the server no longer knew the player, who has a new ID and is in no battle.</summary>
    public event Action<bool>? Reconnected;

    /// <summary>The client is out for good, and why. It also follows a failure to connect.</summary>
    public event Action<BattleSyncException>? Disconnected;

    /// <summary>There is a newer identity to save: after connecting, after moving to another lobby, and after each trade, won loot and missed result.</summary>
    public event Action<PlayerIdentity>? IdentityChanged;

    /// <summary>The player's lobby has other settings or another owner, or is another lobby.</summary>
    public event Action<Lobby>? LobbyChanged;

    /// <summary>Tells of each leaf that the player subscribes to, at first and when it changes or is gone.</summary>
    public event Action<Entry>? EntryChanged;

    /// <summary>Another player wants a battle. Accept or decline.</summary>
    public event Action<Challenge>? Challenged;

    /// <summary>That player's challenge can no longer be answered.</summary>
    public event Action<ClientId>? ChallengeEnded;

    /// <summary>A campaign server has made a battle for the player, who has 30 s to rejoin it, or to forfeit.</summary>
    public event Action<Summons>? Summoned;

    /// <summary>Somebody has joined or left the encounter that the player is in.</summary>
    public event Action<Encounter>? EncounterChanged;

    /// <summary>The player's encounter or dialog is over.</summary>
    public event Action<EncounterEnding>? EncounterEnded;

    /// <summary>Another player has opened a dialog. Make an offer, attack, or end it.</summary>
    public event Action<Dialog>? Approached;

    /// <summary>The other player has made an offer, or accepted one.</summary>
    public event Action<Terms>? TermsChanged;

    /// <summary>Hand goods over on this alone, and save the game before the handler returns. The server keeps a trade, through breaks and restarts, until a handler has returned from it.</summary>
    public event Action<Trade>? Traded;

    /// <summary>Tells of each piece of loot in the lobby.</summary>
    public event Action<Loot>? LootDropped;

    /// <summary>Says who won a piece of loot: nobody if it perished, or went while the player was away.</summary>
    public event Action<DropId, ClientId>? LootTaken;

    /// <summary>Hand the item over on this alone. It is kept like <see cref="Traded"/>.</summary>
    public event Action<Prize>? LootWon;

    /// <summary>The result of a battle that the player fought in and left, or was away from, before its end. It is kept like <see cref="Traded"/>.</summary>
    public event Action<MissedResult>? ResultArrived;

    /// <summary>Another player wants to send a file. With no handler, it is declined.</summary>
    public event Action<FileOffer>? FileOffered;

    /// <summary>The server has no room for all of the parties that this game publishes.</summary>
    public event Action? MapFull;

    /// <summary>One player has honoured another.</summary>
    public event Action<Award>? Awarded;

    /// <summary>A mod message has come from somebody in the lobby.</summary>
    public event Action<ModMessage>? MessageReceived;

    /// <summary>One of this client's mod messages did not reach somebody.</summary>
    public event Action<UndeliveredMessage>? MessageUndelivered;

    /// <summary>So many mod messages and awards were dropped, because 16,384 or 16 MB were waiting for the game to poll.</summary>
    public event Action<int>? MessagesMissed;

    private void Deliver(Notice notice)
    {
        if (link.IsDisposed)
        {
            return;
        }
        switch (notice)
        {
            case Completion completion: completion.Complete(); break;
            case Heard heard: Deliver(heard.Message); break;
            case EntryChange change: EntryChanged?.Invoke(new Entry(change.Entry, change.IsNew)); break;
            case FileOnOffer(var file): (FileOffered ?? (static offer => offer.Decline())).Invoke(new FileOffer(file)); break;
            case IdentityChange: IdentityChanged?.Invoke(Identity); break;
            case Missed missed: MessagesMissed?.Invoke(missed.Count); break;
            case Interruption: Interrupted?.Invoke(); break;
            case Reconnection back: Reconnected?.Invoke(back.NewGame); break;
            case Ended ended: Disconnected?.Invoke(ended.Cause); break;
        }
    }

    private void Deliver(Wire.Message message)
    {
        switch (message)
        {
            case Wire.Lobby lobby: LobbyChanged?.Invoke(new Lobby(lobby)); break;
            case Wire.Summoned summons: Summoned?.Invoke(new Summons(summons)); break;
            case Wire.Challenged challenge: Challenged?.Invoke(new Challenge(challenge)); break;
            case Wire.ChallengeEnded challenge: ChallengeEnded?.Invoke(new ClientId(challenge.By)); break;
            case Wire.Encounter encounter: EncounterChanged?.Invoke(new Encounter(encounter.Info)); break;
            case Wire.EncounterEnded ending: EncounterEnded?.Invoke(new EncounterEnding(ending)); break;
            case Wire.Dialog dialog: Approached?.Invoke(new Dialog(dialog)); break;
            case Wire.Terms terms: TermsChanged?.Invoke(new Terms(terms)); break;
            case Wire.Receipt { Loot: { } loot } receipt: HandOver(receipt.Serial, LootWon, new Prize(receipt, loot)); break;
            case Wire.Receipt { Result: { } result } receipt when result.Key == link.LastResult: HandOver(receipt.Serial, static _ => { }, result); break;
            case Wire.Receipt { Result: { } result } receipt: HandOver(receipt.Serial, ResultArrived, new MissedResult(receipt.Lobby, new BattleResult(result))); break;
            case Wire.MapFull: MapFull?.Invoke(); break;
            case Wire.Receipt receipt: HandOver(receipt.Serial, Traded, new Trade(receipt)); break;
            case Wire.Loot loot: LootDropped?.Invoke(new Loot(loot)); break;
            case Wire.LootTaken taken: LootTaken?.Invoke(new DropId(taken.Id), new ClientId(taken.By)); break;
            case Wire.Award award: Awarded?.Invoke(new Award(award)); break;
            case Wire.ModMessage modMessage: MessageReceived?.Invoke(new ModMessage(modMessage, [])); break;
            case Wire.Undelivered modMessage: MessageUndelivered?.Invoke(new UndeliveredMessage(modMessage)); break;
        }
    }

    private void HandOver<T>(long serial, Action<T>? handlers, T goods)
    {
        bool delivered = false;
        try
        {
            handlers?.Invoke(goods);
            delivered = handlers is not null;
        }
        finally
        {
            link.Locked(() => link.SettleReceipt(serial, delivered));
        }
        if (delivered)
        {
            link.Locked(() => link.Send(new Wire.Seen { Serial = serial }));
            IdentityChanged?.Invoke(Identity);
        }
    }
}

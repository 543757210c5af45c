using System.Threading.Tasks;
using BattleSync.Links;
using BattleSync.Wire;

namespace BattleSync.Campaign;

// The lobby as the server has told it.
internal sealed partial class LobbyLink
{
    /// <summary>More than the server lets wait.</summary>
    private const int KeptReceipts = 256;

    /// <summary>The serials of those that wait for Poll.</summary>
    private readonly List<long> receipts = [];
    private uint encounter;
    private bool isDialog;

    /// <summary>Counts through the last mod message that was sent in the lobby before this one.</summary>
    private long staleModMessages;

    public Wire.Lobby Lobby { get; private set; } = new();

    public SortedDictionary<uint, Wire.Loot> Loot { get; } = [];

    /// <summary>Needs no gate.</summary>
    public Task<Lobby> Announce(string code)
    {
        lock (Gate)
        {
            var promise = Promise<Lobby>();
            Try(Identity.ClaimTo(Fingerprint, code));
            return promise.Task;

            void Try(byte[] claim) => Request(new Announce { Code = code, Claim = claim }, (answer, failure) =>
            {
                if (answer is Arrived arrived)
                {
                    bool hasMoved = arrived.Lobby.Code != Lobby.Code;
                    OnArrived(arrived);
                    if (hasMoved)
                    {
                        OpenMap();
                    }
                    promise.Keep(() => new Lobby(arrived.Lobby));
                }
                else if (failure?.Reason == Reasons.BadClaim && claim.Length > 0)
                {
                    Try([]);
                }
                else
                {
                    promise.Break(failure ?? BattleSyncException.Senseless());
                }
            });
        }
    }

    /// <summary>Notes the encounter that a request has opened, which a break may end.</summary>
    public void NoteEncounter(uint id, bool isDialog) => (encounter, this.isDialog) = (id, isDialog);

    /// <summary>Notes whether the game has had a receipt. One that it has not had will come again with the next connection.</summary>
    public void SettleReceipt(long serial, bool delivered)
    {
        receipts.Remove(serial);
        if (delivered)
        {
            Identity = Identity.WithDelivery(Fingerprint, serial);
        }
    }

    protected override void OnMessage(Message message)
    {
        bool isNews = message switch
        {
            Wire.Lobby lobby => Lobby != (Lobby = lobby),
            Wire.Loot loot => Loot.Count < Limits.MaxDrops && Loot.AddIfNew(loot.Id, loot),
            LootTaken taken => Loot.Remove(taken.Id),
            Receipt receipt => IsNew(receipt),
            Wire.ModMessage modMessage => modMessage.Unreliable || ++ModMessages > staleModMessages,
            // A challenge that the game has not seen yet just vanishes, which bounds them by the players.
            ChallengeEnded ended => Notices.Waiting.RemoveAll(notice => notice is Heard(Challenged challenge) && challenge.By == ended.By) == 0,
            Summoned => Notices.Waiting.RemoveAll(notice => notice is Heard(Summoned)) >= 0, // a player has one seat
            Challenged or Wire.Encounter or EncounterEnded or Wire.Dialog or Wire.Terms or Wire.Award or Undelivered or MapFull => true,
            _ => false,
        };
        (encounter, isDialog) = message switch { Wire.Encounter m => (m.Info.Id, false), Wire.Dialog m => (m.Id, true), EncounterEnded => (0u, false), _ => (encounter, isDialog) };
        if (isNews)
        {
            Notices.Push(new Heard(message));
        }
        else if (message is Wire.Entry entry)
        {
            OnEntry(entry);
        }
        else if (message is Moved moved)
        {
            scenes.ForEach(scene => scene.OnMoved(moved));
        }
        else
        {
            Files.OnMessage(message);
        }
    }

    private void OnArrived(Arrived arrived)
    {
        staleModMessages = arrived.Lobby.Code == Lobby.Code ? staleModMessages : arrived.ModMessages;
        Identity = Identity.WithClaim(Fingerprint, arrived.Lobby.Code, arrived.Claim);
        Notices.Push(new IdentityChange());
        OnMessage(arrived.Lobby);
        ReplaceLoot(arrived.Loot);
    }

    private void ReplaceLoot(Wire.Loot[] present)
    {
        foreach (uint gone in Loot.Keys.Except(present.Select(loot => loot.Id)).ToList())
        {
            OnMessage(new LootTaken { Id = gone });
        }
        Array.ForEach(present, OnMessage);
    }

    private bool IsNew(Receipt receipt)
    {
        if (Identity.HasHad(Fingerprint, receipt.Serial))
        {
            Send(new Seen { Serial = receipt.Serial }); // a break or a crash lost the word of it
            return false;
        }
        if (receipts.Contains(receipt.Serial))
        {
            return false;
        }
        receipts.RemoveRange(0, Math.Max(receipts.Count + 1 - KeptReceipts, 0));
        receipts.Add(receipt.Serial);
        return true;
    }
}

using System.Text;
using System.Threading.Tasks;
using BattleSync.Links;
using BattleSync.Transport;
using BattleSync.Ways;
using BattleSync.Wire;

namespace BattleSync.Campaign;

internal sealed record Reconnection(bool NewGame) : Notice;

internal sealed record IdentityChange : Notice;

/// <summary>The connection to the lobby, and the session that outlasts it.</summary>
internal sealed partial class LobbyLink : Link
{
    private JoinString? join;
    private Promise<bool>? connecting;

    // Only the link's thread uses these. Stretching is slow, so it is not done again when the handshake is.
    private (string Server, byte[] Key) stretched = ("", []);
    private bool withholdClaim;

    public LobbyLink(ClientOptions options) : base(new object(), Limits.MaxLobbyMessageBytes)
    {
        (Options, Identity) = (options, options.Identity ?? PlayerIdentity.Create());
        (Notices, Promises) = (new NoticeQueue(Gate, LobbyCondenser.Condense), new Promises(Gate));
        (map, Files) = (new CampaignMap.MapStream(Gate), new Files.FileExchange(this));
    }

    public override NoticeQueue Notices { get; }

    public override Promises Promises { get; }

    public ClientOptions Options { get; }

    public PlayerIdentity Identity { get; private set; }

    public Endpoint? Endpoint { get; private set; }

    public Route? Route { get; private set; }

    /// <summary>Is empty until the first welcome.</summary>
    public string Fingerprint { get; private set; } = "";

    public Welcome Welcome { get; private set; } = new();

    /// <summary>Counts the sessions that the server did not know.</summary>
    public int Game { get; private set; }

    public bool IsDisposed { get; private set; }

    public bool WasStarted => join is not null;

    public override Promise<T> Promise<T>() => Promises.Make<T>(Notices);

    public Task Start(JoinString server)
    {
        (join, connecting) = (server, Promise<bool>());
        Start("battlesync lobby");
        return connecting.Task;
    }

    public void OnWelcome(Welcome welcome, string fingerprint, TimeSpan roundTrip)
    {
        bool first = Fingerprint.Length == 0;
        bool resumed = welcome.Resumed && (first || welcome.Session.SequenceEqual(Welcome.Session));
        (Welcome, Fingerprint, Identity) = (welcome, fingerprint, Identity.WithSession(fingerprint, welcome.Session));
        if (encounter != 0 && (!resumed || welcome.Encounter != encounter))
        {
            LoseEncounter();
            Suspend();
        }
        Open(roundTrip, default);
        if (first)
        {
            Lobby = welcome.Arrived.Lobby; // the first is no change
            connecting?.Keep(() => true);
        }
        else
        {
            Notices.Push(new Reconnection(!resumed));
        }
        if (!resumed)
        {
            Game++;
            leaves.Clear();
            if (!first)
            {
                Files.Fail(new BattleSyncException(Reasons.Interrupted, "the server no longer knows this player"));
            }
            ReplaceLoot([]); // its numbers start again
        }
        OnArrived(welcome.Arrived);
        ModMessages = staleModMessages = welcome.Arrived.ModMessages;
        Resubscribe();
        RepeatLeaves();
        Files.Resume();
        OpenMap();
    }

    public void Interrupt()
    {
        // An encounter with lords, and the wait for its battle, outlast a restart of the server.
        bool mayLast = encounter != 0 && !isDialog;
        Suspend(mayLast ? joinRequest : 0);
        // The server forgets challenges. Of earlier breaks that the game has not seen, only a new game still matters.
        var newGame = Notices.Waiting.Find(notice => notice is Reconnection { NewGame: true });
        Notices.Waiting.RemoveAll(notice => notice is Heard(Challenged or ChallengeEnded) or Interruption or Reconnection && !ReferenceEquals(notice, newGame));
        if (!mayLast)
        {
            LoseEncounter();
        }
        Notices.Push(new Interruption());
    }

    private void LoseEncounter()
    {
        if (encounter != 0)
        {
            OnMessage(new EncounterEnded { Id = encounter, Reason = Reasons.Interrupted });
        }
    }

    protected override Connection Connect()
    {
        (Endpoint, Route) = Reach(join!, Options.Timeout, Options.Tunnel);
        return Greet(Options.ConnectFor);
    }

    protected override Connection Reconnect(BattleSyncException cause)
    {
        lock (Gate)
        {
            if (HasEnded || !IsBreak(cause) || Options.ReconnectFor <= TimeSpan.Zero)
            {
                throw cause;
            }
            Interrupt();
        }
        return Greet(Options.ReconnectFor);
    }

    protected override void End(BattleSyncException cause, Result? result = null)
    {
        connecting?.Break(cause);
        Files.Fail(cause);
        if (!HasEnded && Failure is not null) // in a break
        {
            LoseEncounter();
        }
        base.End(cause, result);
    }

    /// <summary>A scene that is under way outlives the lobby's link, and shares its socket.</summary>
    protected override void OnFinished()
    {
        Task.WaitAll(ScenesFinished());
        Endpoint?.Dispose();
    }

    private Connection Greet(TimeSpan patience)
    {
        for (withholdClaim = false; ; withholdClaim = true)
        {
            try
            {
                var (connection, welcome) = Dial<Welcome>(Endpoint!, Route!, Hello, patience);
                connection.Relax(TimeSpan.FromMilliseconds(welcome.TimeoutMs));
                connection.ExpectReset(welcome.ResetToken);
                connection.State = map;
                lock (Gate)
                {
                    OnWelcome(welcome, connection.ServerKey.Fingerprint, connection.RoundTrip);
                }
                return connection;
            }
            catch (BattleSyncException refusal) when (refusal.Reason == Reasons.BadClaim && !withholdClaim)
            {
                continue; // a saved claim that has gone bad must not lock the player out
            }
        }
    }

    private Hello Hello(Connection connection)
    {
        var key = connection.ServerKey;
        if (Options.Password.Length > 0 && stretched.Server != key.Fingerprint)
        {
            stretched = (key.Fingerprint, key.StretchPassword(Options.Password));
        }
        byte[] proof = Options.Password.Length > 0 ? connection.ProvePassword(stretched.Key) : [];
        lock (Gate)
        {
            bool first = Fingerprint.Length == 0;
            string lobby = first ? Options.Lobby : Lobby.Code;
            return new Hello
            {
                OldestVersion = Limits.OldestVersion,
                Version = Limits.Version,
                Name = Options.Name,
                Mods = Options.DeclareMods(),
                PasswordProof = proof,
                KeyProof = join!.Key is { } admissionKey ? connection.ProvePassword(Encoding.ASCII.GetBytes(admissionKey)) : [],
                Identity = Identity.ShowTo(key.Bytes),
                Session = Identity.SessionAt(key.Fingerprint),
                Restarted = first && Identity.SessionAt(key.Fingerprint).Length > 0,
                Lobby = lobby,
                Claim = withholdClaim ? [] : Identity.ClaimTo(key.Fingerprint, lobby),
                NextModMessage = first ? 0 : ModMessages + 1,
            };
        }
    }
}

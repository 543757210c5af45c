using System.Threading;
using BattleSync.Campaign;
using BattleSync.Links;
using BattleSync.Motion;
using BattleSync.Transport;
using BattleSync.Wire;

namespace BattleSync.Scenes;

/// <summary>The connection to one scene, and all that the server has said of it. This part dials and keeps time.</summary>
internal sealed partial class SceneLink : Link
{
    private static readonly TimeSpan DialPatience = TimeSpan.FromSeconds(15), RejoinPause = TimeSpan.FromMilliseconds(200);

    private readonly LobbyLink lobby;
    private readonly Message firstAnswer;
    private Action<BattleSyncException?>? onSeated;
    private Endpoint? ownEndpoint;
    private TimeSpan nextFlushAt = TimeSpan.MaxValue;
    /// <summary>How often it looks whether the lobby's link is back.</summary>
    private static readonly TimeSpan LobbyPoll = TimeSpan.FromMilliseconds(10);

    private Admitted admitted = new() { TickRateHz = 30 };

    /// <summary>Is that of the latest ticket. It is null once the scene is known to have left it.</summary>
    private string? server = "";

    /// <summary>Takes a Ticket or an Outcome. Then onSeated is called once, with the gate.</summary>
    public SceneLink(LobbyLink lobby, Message answer, Topics ignored, Action<BattleSyncException?> onSeated) : base(lobby.Gate, Limits.MaxSceneMessageBytes)
    {
        (this.lobby, firstAnswer, this.ignored, this.onSeated) = (lobby, answer, ignored, onSeated);
        (Ticket, Self, Game) = (answer as Ticket ?? ((Outcome)answer).Ticket, lobby.Welcome.Client, lobby.Game);
        Diary = lobby.Diary;
        Notices = new NoticeQueue(Gate, notices => SceneCondenser.Condense(notices, Self, Describe));
    }

    public override NoticeQueue Notices { get; }

    public override Promises Promises => lobby.Promises;

    public Ticket Ticket { get; }

    public uint Self { get; }

    /// <summary>The lobby's, when the ticket was given.</summary>
    public int Game { get; }

    /// <summary>Counts the connections that it has had.</summary>
    public int Connections { get; private set; }

    public double TickRateHz => admitted.TickRateHz;

    public Moment Now => MomentAt(Clock.Now);

    protected override TimeSpan NextDuty => Durations.Min(HaltsAt, nextFlushAt);

    /// <summary>Is short, since hits travel behind the messages.</summary>
    protected override TimeSpan ModBurst => TimeSpan.FromSeconds(0.5);

    /// <summary>Once the scene has ended, nobody polls its own queue.</summary>
    public override Promise<T> Promise<T>() => Promises.Make<T>(HasEnded ? lobby.Notices : Notices);

    public Moment MomentAt(TimeSpan at, double secondsEarlier = 0)
    {
        double ticks = ((at + PeerClockOffset.At(at)).TotalSeconds - admitted.ClockMicros * 1e-6 - secondsEarlier) * TickRateHz;
        double whole = Math.Floor(ticks);
        return new Moment(admitted.Tick + (uint)(long)whole, ticks - whole);
    }

    /// <summary>Says that the game has the result, which the server can then stop keeping.</summary>
    public void ConfirmResult(string key)
    {
        lobby.LastResult = key;
        if (lobby.Game == Game)
        {
            lobby.Undo(new Leave { Battle = Ticket.Battle, HasResult = true });
        }
    }

    public void OnAdmitted(Admitted answer, TimeSpan roundTrip, ClockOffset peerClockOffset)
    {
        (admitted, ModMessages, Connections) = (answer, answer.ModMessages, Connections + 1);
        ModBytesPerS = answer.BudgetKbps == 0 ? MostModBytesPerS : (int)Math.Min((long)answer.BudgetKbps * Pacer.BytesPerKilobit / 2, MostModBytesPerS);
        Open(roundTrip, peerClockOffset);
        Seated(null);
        if (!HasEnded)
        {
            RestartUpload();
            RestartStances();
            Reestablish();
        }
    }

    /// <summary>Leaves a node that no longer has the scene, though it may still answer.</summary>
    public void OnMoved(Moved moved)
    {
        if (moved.Battle == Ticket.Battle && moved.Server != server)
        {
            server = null;
            Flush(Clock.Now, default);
        }
    }

    protected override Connection? Connect()
    {
        try
        {
            return TakeSeat(firstAnswer);
        }
        catch (BattleSyncException refusal) when (refusal.Reason == Reasons.BadTicket)
        {
            return TakeSeat(AskToRejoin()); // it may have a result already
        }
    }

    protected override Connection? Reconnect(BattleSyncException cause)
    {
        var patience = lobby.Options.ReconnectFor;
        lock (Gate)
        {
            bool resultWasLost = cause.Reason == Reasons.BattleOver;
            if (HasEnded || !resultWasLost && !(IsBreak(cause) && patience > TimeSpan.Zero))
            {
                throw cause;
            }
            Interrupt();
        }
        for (var deadline = Clock.Now + (patience > DialPatience ? patience : DialPatience); Clock.Now < deadline;)
        {
            Message? answer = null;
            try
            {
                return TakeSeat(answer = AskToRejoin());
            }
            catch (BattleSyncException failure) when (answer is not null || failure.Reason is Reasons.Interrupted or Reasons.TooOften)
            {
                Life.ThrowIfCancellationRequested();
                Thread.Sleep(answer is null && failure.Reason == Reasons.Interrupted ? LobbyPoll : RejoinPause);
            }
        }
        throw new BattleSyncException(Reasons.NoAnswer, "the battle could not be reached again");
    }

    protected override void End(BattleSyncException cause, Result? result = null)
    {
        Seated(result is null ? cause : null);
        IsLive = false;
        base.End(cause, result);
    }

    protected override void BeforeFlush(Connection connection, TimeSpan now)
    {
        if (server is null)
        {
            connection.Drop();
            return;
        }
        SendVisuals(connection);
        HaltIfStalled(now);
        var relocationsDue = FlushRelocations(now);
        var putsDue = FlushPuts(now);
        nextFlushAt = Durations.Min(Durations.Min(relocationsDue, putsDue), FlushPace(now));
    }

    protected override void OnFinished() => ownEndpoint?.Dispose();

    private void Seated(BattleSyncException? failure)
    {
        onSeated?.Invoke(failure);
        onSeated = null;
    }

    private void EndWith(Result result) => End(new BattleSyncException(Reasons.BattleOver, "the battle is over"), result);

    private Connection? TakeSeat(Message answer)
    {
        if (answer is not Ticket ticket)
        {
            lock (Gate)
            {
                EndWith((answer as Outcome)?.Result ?? throw BattleSyncException.Senseless());
            }
            return null;
        }
        Locked(() => server = ticket.Server);
        var hello = new Hello
        {
            OldestVersion = Limits.OldestVersion,
            Version = Limits.Version,
            Capabilities = lobby.Options.UseOlderCommands ? [] : [Limits.BattleDataCapability],
            Ticket = ticket.Token,
            NextModMessage = Connections > 0 ? ModMessages + 1 : 0,
        };
        var (connection, terms) = ticket.Server.Length == 0
            ? Dial<Admitted>(lobby.Endpoint!, lobby.Route!, _ => hello, DialPatience)
            : DialBattleNode(ticket.Server, hello);
        if (terms.TickRateHz == 0)
        {
            connection.Abandon();
            throw BattleSyncException.Senseless();
        }
        connection.SetTick(Clock.Seconds(1.0 / terms.TickRateHz));
        connection.SetBudget((int)Math.Min(terms.BudgetKbps, 1_000_000));
        connection.ExpectReset(terms.ResetToken);
        connection.State = this;
        lock (Gate)
        {
            if (isRostered && !terms.Entered)
            {
                End(new BattleSyncException(Reasons.Unseated, "the server has restarted, and has no record of your army"));
                lobby.Undo(new Leave { Battle = Ticket.Battle });
                connection.Close();
            }
            OnAdmitted(terms, connection.RoundTrip, connection.PeerClockOffset);
        }
        return connection;
    }

    /// <summary>Uses a socket of its own, since the lobby's may be on loopback or of another family.</summary>
    private (Connection, Admitted) DialBattleNode(string joinString, Hello hello)
    {
        JoinString join;
        try
        {
            join = JoinString.Parse(joinString);
        }
        catch (FormatException)
        {
            throw BattleSyncException.Senseless();
        }
        ownEndpoint?.Dispose();
        (ownEndpoint, var route) = Reach(join, lobby.Options.Timeout);
        return Dial<Admitted>(ownEndpoint, route, _ => hello, DialPatience);
    }

    /// <summary>Waits, without the gate, for a new Ticket or the Outcome.</summary>
    private Message AskToRejoin()
    {
        var answered = new Signal();
        (Message? Answer, BattleSyncException? Failure) outcome = default;
        lock (Gate)
        {
            ThrowIfNewGame();
            lobby.Request(new Rejoin { Battle = Ticket.Battle }, (answer, failure) =>
            {
                outcome = (answer, failure);
                answered.Set();
            });
        }
        while (true)
        {
            answered.Wait(RejoinPause);
            Life.ThrowIfCancellationRequested();
            lock (Gate)
            {
                ThrowIfNewGame();
                if (outcome != default)
                {
                    return outcome.Answer ?? throw outcome.Failure!;
                }
            }
        }
    }

    private void ThrowIfNewGame()
    {
        if (lobby.Game != Game)
        {
            throw new BattleSyncException(Reasons.NewGame, "the game that this battle was part of is over");
        }
    }
}

using System.Diagnostics.CodeAnalysis;
using System.Threading;
using System.Threading.Tasks;
using BattleSync.Transport;
using BattleSync.Wire;

namespace BattleSync.Links;

/// <summary>
/// Keeps a connection going on a thread of its own, whatever the game is doing, and replaces one that breaks.
/// All links of a client share one gate, which every member needs unless it says otherwise. Their threads hold it for
/// one message or frame at a time, and never while they wait, use a socket, decrypt or decode.
/// </summary>
[SuppressMessage("Design", "CA1001", Justification = "A token source with no timer holds nothing, and may be cancelled at any time.")]
internal abstract partial class Link
{
    private static readonly Lane[] Lanes = [Lane.Events, Lane.Bulk, Lane.Unreliable];

    private readonly CancellationTokenSource life = new();
    private readonly TaskCompletionSource<bool> finished = new(TaskCreationOptions.RunContinuationsAsynchronously);
    private readonly Signal wake = new();
    private readonly Codec decoder = new();
    private List<(Lane Lane, byte[] Message)> outbox = [], leaving = [];

    protected Link(object gate, int maxMessageBytes) => (Gate, this.maxMessageBytes) = (gate, maxMessageBytes);

    public object Gate { get; }

    public abstract NoticeQueue Notices { get; }

    public abstract Promises Promises { get; }

    /// <summary>Why requests fail just now.</summary>
    public BattleSyncException? Failure { get; private set; } = BattleSyncException.Interrupted();

    public bool HasEnded { get; private set; }

    /// <summary>Whether the game has closed it.</summary>
    public bool IsClosed { get; private set; }

    /// <summary>Finishes when the thread has. It needs no gate.</summary>
    public Task Finished => finished.Task;

    public TimeSpan RoundTrip { get; private set; }

    protected ClockOffset PeerClockOffset { get; private set; }

    /// <summary>Is cancelled when the game closes the link.</summary>
    protected CancellationToken Life => life.Token;

    /// <summary>Until then, flushing is left to the game's frames, so that datagrams are few and full.</summary>
    protected TimeSpan QuietUntil { get; private set; }

    /// <summary>When BeforeFlush is next needed, if that is before the connection needs a flush.</summary>
    protected virtual TimeSpan NextDuty => TimeSpan.MaxValue;

    private bool FlushDue { get; set; }

    /// <summary>Takes the gate for a call.</summary>
    public T Locked<T>(Func<T> read)
    {
        lock (Gate)
        {
            return read();
        }
    }

    public void Locked(System.Action act)
    {
        lock (Gate)
        {
            act();
        }
    }

    public void Start(string name) => new Thread(Run) { Name = name, IsBackground = true }.Start();

    /// <summary>Ends the link at once for the game. The thread says goodbye, which takes up to three seconds on a dead path.</summary>
    public virtual void Close()
    {
        End(BattleSyncException.Closed());
        (IsClosed, QuietUntil) = (true, default);
        life.Cancel();
        wake.Set();
    }

    /// <summary>Takes a message from the server. It needs no gate.</summary>
    public void Take(Message message)
    {
        lock (Gate)
        {
            if (HasEnded)
            {
                OnLateMessage(message);
            }
            else if (!TakeReply(message))
            {
                OnMessage(message);
            }
            if (!HasEnded) // or else the summary would follow the last notice
            {
                Notices.CondenseIfLong();
            }
        }
    }

    /// <summary>Turns the end of a connection into what the game is told.</summary>
    protected static BattleSyncException Explain(Ending ending, byte[] goodbye, string detail = "the server has gone silent") => ending switch
    {
        Ending.Goodbye when new Codec().Decode(new ArraySegment<byte>(goodbye)) is Goodbye said => new(said.Reason, said.Detail),
        Ending.Goodbye or Ending.Backlog or Ending.Protocol => new(Reasons.Interrupted, "the connection broke down"),
        Ending.Reset => new(Reasons.Interrupted, "the server has forgotten the connection"),
        Ending.Closed => BattleSyncException.Closed(),
        Ending.WrongServer => new(Reasons.WrongServer, detail),
        Ending.WrongVersion => new(Reasons.WrongVersion, detail),
        _ => new(Reasons.NoAnswer, detail),
    };

    /// <summary>Tells an end that nobody meant, which is worth reconnecting after.</summary>
    protected static bool IsBreak(BattleSyncException cause) => cause.Reason is Reasons.NoAnswer or Reasons.Interrupted;

    /// <summary>Lets requests through, once a new connection has been accepted.</summary>
    protected void Open(TimeSpan roundTrip, ClockOffset peerClockOffset)
    {
        (RoundTrip, PeerClockOffset, QuietUntil) = (roundTrip, peerClockOffset, default);
        Failure = HasEnded ? Failure : null;
    }

    /// <summary>Drops all that was meant for a connection that has broken. One request may go on waiting.</summary>
    protected void Suspend(uint lastingRequest = 0)
    {
        outbox.Clear();
        FailModMessages();
        FailRequests(Failure = HasEnded ? Failure! : BattleSyncException.Interrupted(), lastingRequest);
    }

    protected virtual void End(BattleSyncException cause, Result? result = null)
    {
        if (!HasEnded)
        {
            HasEnded = true;
            NoteEnd(cause, result is not null);
            ReleaseModMessages(Clock.Now, all: true);
            FailRequests(Failure = cause);
            Notices.Push(new Ended(cause, result));
        }
    }

    /// <summary>Has the thread flush now, and then wait for the next call for up to a span.</summary>
    protected void Flush(TimeSpan now, TimeSpan quietFor)
    {
        (FlushDue, QuietUntil) = (true, now + quietFor);
        wake.Set();
    }

    /// <summary>Has the thread flush, unless the game's next frame will.</summary>
    protected void FlushSoon(TimeSpan now)
    {
        if (now >= QuietUntil)
        {
            wake.Set();
        }
    }

    /// <summary>Makes the first connection, without the gate. It returns null if none is needed.</summary>
    protected abstract Connection? Connect();

    /// <summary>Replaces a connection that has ended, without the gate, or throws why not.</summary>
    protected abstract Connection? Reconnect(BattleSyncException cause);

    protected abstract void OnMessage(Message message);

    protected virtual void BeforeFlush(Connection connection, TimeSpan now)
    {
    }

    /// <summary>Whether a link that the game has closed has more to send first.</summary>
    protected virtual bool HoldsGoodbye(TimeSpan now) => false;

    /// <summary>Takes what comes once the link has ended for the game.</summary>
    protected virtual void OnLateMessage(Message message)
    {
    }

    /// <summary>Is the thread's last act, without the gate.</summary>
    protected virtual void OnFinished()
    {
    }

    private void Run()
    {
        var cause = BattleSyncException.Closed();
        try
        {
            for (var connection = Connect(); connection is not null; connection = Reconnect(Explain(connection.Ending, connection.GoodbyeReason)))
            {
                Diary.NoteEvent($"{DiaryName} connected");
                Serve(connection);
                Diary.NoteEvent($"{DiaryName} lost its connection: {connection.Ending}");
            }
        }
        catch (BattleSyncException ending)
        {
            cause = ending;
        }
        catch (OperationCanceledException)
        {
            // The game has closed the link, or its client.
        }
        catch (Exception fault) // one that left this thread would end the game's process
        {
            cause = new BattleSyncException(Reasons.InternalError, $"the network library failed: {fault.Message}", fault);
        }
        lock (Gate)
        {
            End(cause);
        }
        OnFinished();
        finished.SetResult(true);
    }

    private void Serve(Connection connection)
    {
        connection.Arrived = wake.Set;
        while (true)
        {
            connection.Receive();
            foreach (var lane in Lanes)
            {
                while (connection.TryTakeMessage(lane, out var bytes))
                {
                    if (decoder.Decode(bytes) is { } message) // what does not decode is from a later version
                    {
                        Take(message);
                    }
                }
            }
            var now = Clock.Now;
            var next = SendWhatIsDue(connection, now);
            NoteFigures(connection, now);
            if (connection.Ending != Ending.None)
            {
                connection.Flush(now); // answers a goodbye
                return;
            }
            wake.Wait(next - now);
        }
    }

    /// <summary>Returns when to look again.</summary>
    private TimeSpan SendWhatIsDue(Connection connection, TimeSpan now)
    {
        bool close;
        TimeSpan nextDuty;
        lock (Gate)
        {
            (RoundTrip, PeerClockOffset) = (connection.RoundTrip, connection.PeerClockOffset);
            if (!FlushDue && now < QuietUntil)
            {
                return QuietUntil;
            }
            ReleaseModMessages(now);
            BeforeFlush(connection, now);
            (nextDuty, close) = (Durations.Min(NextDuty, NextModMessageAt), IsClosed && !HoldsGoodbye(now));
            (outbox, leaving, FlushDue) = (leaving, outbox, false);
        }
        foreach (var (lane, message) in leaving)
        {
            connection.Send(lane, message);
        }
        leaving.Clear();
        if (close)
        {
            connection.Close();
        }
        connection.Flush(now);
        return Durations.Min(connection.NextFlush(now), nextDuty);
    }
}

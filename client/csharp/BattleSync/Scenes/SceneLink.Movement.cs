using BattleSync.Links;
using BattleSync.Motion;
using BattleSync.Transport;
using BattleSync.Wire;

namespace BattleSync.Scenes;

// The movement stream, up and down. The members of IFeed run on the link's thread, and take the gate themselves.
internal sealed partial class SceneLink : IFeed
{
    /// <summary>How long the thread waits for the game's next frame before it sends by itself.</summary>
    private static readonly TimeSpan FrameGap = TimeSpan.FromMilliseconds(45);

    private readonly FrameReader frames = new();
    private readonly ViewDelay viewDelay = new();
    private readonly List<Mover> movers = [];
    private Sender sender = new(30, everySample: false);
    private Point[] foci = [];
    private int stoppedMovers;
    private uint sampledTick;
    private TimeSpan flushedAt;

    /// <summary>Is set from a break until a frame has shown the present state. Until then, the game sees others where they were at the break.</summary>
    private bool viewIsStale;

    public ChangedAgents Changed { get; } = new();

    public double ViewDelayS => viewDelay.Seconds;

    /// <summary>The moment at which others' agents were last shown.</summary>
    public Moment ViewMoment { get; private set; }

    /// <summary>Takes the movers' poses as those of a moment, has what is due sent, and moves the view on.</summary>
    public void OnFrame(TimeSpan now)
    {
        viewDelay.Advance(now, RoundTrip, TickRateHz);
        ViewMoment = MomentAt(now, viewDelay.Seconds);
        viewIsStale &= !IsLive;
        if (!IsLive || Stage.Alone)
        {
            return;
        }
        var moment = MomentAt(now);
        SampleMovers(moment);
        bool newTick = moment.Tick.Since(sampledTick) > 0;
        if (newTick || HasUnsent && (now - flushedAt).TotalSeconds * TickRateHz > 0.5)
        {
            (sampledTick, flushedAt) = (newTick ? moment.Tick : sampledTick, now);
            Flush(now, FrameGap);
        }
    }

    public int Wanted()
    {
        lock (Gate)
        {
            return sender.Rank(sampledTick, foci);
        }
    }

    public void Allow(int bytes)
    {
        lock (Gate)
        {
            sender.Allow(bytes);
        }
    }

    public int Fill(ulong packet, byte[] buffer, int offset, int roomBytes)
    {
        lock (Gate)
        {
            return sender.Fill(packet, buffer, offset, roomBytes);
        }
    }

    public void Settle(ulong packet, bool delivered)
    {
        lock (Gate)
        {
            sender.Settle(packet, delivered);
        }
    }

    public bool Receive(ArraySegment<byte> payload, TimeSpan arrived)
    {
        if (!frames.Open(payload))
        {
            return false;
        }
        bool whole = true;
        lock (Gate)
        {
            viewDelay.Observe(MomentAt(arrived).Since(frames.Tick), frames.LagTicks);
            while (frames.MoveNext())
            {
                whole &= TryExpect(frames.Agent, out var agent);
                if (agent is not null)
                {
                    whole &= frames.ApplyTo(agent.Track, out bool isNewest);
                    agent.NoteChange();
                    agent.HeardAt = isNewest ? arrived : agent.HeardAt;
                }
            }
        }
        return whole && !frames.IsMalformed;
    }

    private byte ViewLagTicks() => (byte)Math.Min(Math.Max(Math.Round(-ViewMoment.Since(Now.Tick)), 0), Math.Min(TickRateHz, byte.MaxValue));

    private void RestartUpload()
    {
        (sender, sampledTick, foci) = (new Sender(admitted.TickRateHz, everySample: admitted.BudgetKbps == 0), admitted.Tick, []);
        ViewMoment = MomentAt(Clock.Now, viewDelay.Seconds);
        foreach (var mover in movers)
        {
            mover.Stream = null;
            mover.Restart(newEpoch: 0);
        }
    }

    private Mover StartMoving(Mover mover)
    {
        (mover.Agent.Mover, mover.Agent.WasOurs) = (mover, true);
        movers.Add(mover);
        return mover;
    }

    private void StopMoving(MirrorAgent agent)
    {
        if (agent.Mover is not { } mover)
        {
            return;
        }
        agent.Mover = null;
        if (mover.Stream is not null)
        {
            sender.Drop(mover.Stream);
        }
        if (++stoppedMovers > movers.Count / 2)
        {
            movers.RemoveAll(static mover => mover.IsOver);
            stoppedMovers = 0;
        }
    }

    private void SampleMovers(Moment at)
    {
        foreach (var mover in movers)
        {
            if (mover.IsSampling && !mover.IsOver && mover.TrySample(at, out var sample))
            {
                mover.Stream ??= sender.Add(mover.Agent.Index, sample);
                mover.Stream.Set(sample);
            }
        }
    }

    /// <summary>Says where the agents have got to, without waiting for a game that may be paused.</summary>
    private void EndSolitude()
    {
        (sampledTick, bursting) = (Now.Tick, true); // the burst is for the visuals
        movers.ForEach(mover => mover.Restart());
        SampleMovers(new Moment(sampledTick - 1));
        SampleMovers(new Moment(sampledTick));
    }

    /// <summary>Leaves each agent where it is shown.</summary>
    private void ForgetMovement()
    {
        var now = Now;
        foreach (var (agent, pose) in agents.Values.Map(agent => (agent, agent.PoseAt(now))))
        {
            agent.LastPose = pose;
            agent.Track.Clear();
        }
    }

    private void OnCorrection(Correction correction)
    {
        if (agents.Find(correction.Agent)?.Mover is { } mover)
        {
            Notices.Push(new Corrected(correction, mover, Connections));
        }
    }
}

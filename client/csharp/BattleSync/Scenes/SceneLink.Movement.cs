using BattleSync.Links;
using BattleSync.Motion;
using BattleSync.Transport;
using BattleSync.Wire;

namespace BattleSync.Scenes;

// The movement stream, up and down.
internal sealed partial class SceneLink
{
    /// <summary>Events go between two ticks' flushes, if the last was this much of a tick ago.</summary>
    private const double EventFlushTicks = 0.4;

    /// <summary>Alone, the client says this often where its agents are, so that a restarted game finds them there.</summary>
    private const double SolitaryReportS = 2;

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

    /// <summary>Is set from a frame until the agents are halted for want of the next.</summary>
    private bool isGameRunning;

    public ChangedAgents Changed { get; } = new();

    public FramePace Frames { get; } = new();

    public double ViewDelayS => viewDelay.Seconds;

    /// <summary>The moment at which others' agents were last shown.</summary>
    public Moment ViewMoment { get; private set; }

    /// <summary>The moment that a frame would show now.</summary>
    public Moment PresentView => MomentAt(Clock.Now, viewDelay.Seconds);

    /// <summary>Whether frames are coming, and each is sampled.</summary>
    private bool IsStreaming => isGameRunning && IsLive && !Stage.Alone;

    private TimeSpan HaltsAt => IsStreaming ? Frames.HaltsAt : TimeSpan.MaxValue;

    /// <summary>Takes the movers' poses as those of a moment, has what is due sent, and moves the view on.</summary>
    public void OnFrame(TimeSpan now)
    {
        Frames.NoteFrame(now, Clock.Seconds(1 / TickRateHz), (double)Time.Percent / TimeScale.NormalPercent);
        NoteTick(now);
        viewDelay.Advance(now, RoundTrip, TickRateHz);
        ViewMoment = MomentAt(now, viewDelay.Seconds);
        viewIsStale &= !IsLive;
        if (!IsLive)
        {
            return;
        }
        var moment = MomentAt(now);
        if (Stage.Alone)
        {
            ReportSolitude(moment, now);
            return;
        }
        if (!Frames.IsHeld)
        {
            SampleMovers(moment);
        }
        isGameRunning = true;
        bool newTick = !Frames.IsHeld && moment.Tick.Since(sampledTick) > 0;
        if (newTick || HasUnsent && (now - flushedAt).TotalSeconds * TickRateHz > EventFlushTicks)
        {
            (sampledTick, flushedAt) = (newTick ? moment.Tick : sampledTick, now);
            Flush(now, FrameGap);
        }
    }

    /// <summary>Returns whether all of the frame was kept. It takes the gate itself.</summary>
    private bool ReceiveMovement(ArraySegment<byte> payload, TimeSpan arrived)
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
                var agent = ObjectParts.Includes(frames.Agent) ? ExpectPart(frames.Agent) : null;
                whole &= agent is not null || TryExpect(frames.Agent, out agent);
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
        ViewMoment = PresentView;
        Frames.Release();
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
        mover.Stance.IsDropped = true;
        if (mover.Stream is not null)
        {
            sender.Drop(mover.Stream);
        }
        stoppedMovers++;
        if (stoppedMovers > movers.Count / 2)
        {
            movers.RemoveAll(static mover => mover.IsOver);
            stoppedMovers = 0;
        }
    }

    private void SampleMovers(Moment at, bool evenRestarted = true)
    {
        foreach (var mover in movers)
        {
            if (mover is { IsSampling: true, IsOver: false, IsRelocating: false } && (evenRestarted || !mover.IsRestarted) && mover.TrySample(at, out var sample))
            {
                mover.Stream ??= sender.Add(mover.Agent.Index, sample);
                mover.Stream.Set(sample);
                if (sample.DeckNumber != 0)
                {
                    mover.Stream.InScene = Sample.Steps((mover.Horse?.Mover ?? mover).PositionInScene);
                }
            }
        }
    }

    /// <summary>
    /// Says that the agents stand where a stalled game left them. Viewers would otherwise carry them on for a second.
    /// It does not vouch for their rest from then on, so they may be further on when the game is back.
    /// </summary>
    private void HaltIfStalled(TimeSpan now)
    {
        if (now < HaltsAt)
        {
            return;
        }
        SampleHeldFrame();
        isGameRunning = false;
        sampledTick++;
        foreach (var mover in movers)
        {
            if (mover is { IsOver: false, IsRelocating: false, Stream: { } stream } && mover.TryHalt(new Moment(sampledTick), out var sample))
            {
                stream.Set(sample);
            }
        }
    }

    /// <summary>Leaves out the agents that have been placed since that frame.</summary>
    private void SampleHeldFrame()
    {
        if (Frames.IsHeld)
        {
            Frames.Release();
            var moment = MomentAt(Frames.LastFrameAt);
            sampledTick = moment.Tick.Since(sampledTick) > 0 ? moment.Tick : sampledTick;
            SampleMovers(moment, evenRestarted: false);
        }
    }

    private void ReportSolitude(Moment moment, TimeSpan now)
    {
        if (moment.Since(sampledTick) >= SolitaryReportS * TickRateHz)
        {
            SampleAtRest();
            FlushSoon(now);
        }
    }

    /// <summary>Says where the agents have got to, without waiting for a game that may be paused.</summary>
    private void SampleAtRest()
    {
        sampledTick = Now.Tick;
        Frames.Release();
        isGameRunning = false; // these samples are at rest already
        movers.ForEach(mover => mover.Restart());
        SampleMovers(new Moment(sampledTick - 1));
        SampleMovers(new Moment(sampledTick));
    }

    /// <summary>Leaves each agent and object where it is shown.</summary>
    private void ForgetMovement()
    {
        var now = Now;
        foreach (var (agent, pose) in agents.Values.Concat(parts.Values).Map(agent => (agent, agent.PoseAt(now))))
        {
            agent.LastPose = pose;
            agent.Track.Clear();
        }
    }
}

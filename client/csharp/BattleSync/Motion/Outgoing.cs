using BattleSync.Wire;

namespace BattleSync.Motion;

/// <summary>One agent's recent samples on one connection, and which of them the server has. Serials number the samples.</summary>
internal sealed class Outgoing
{
    public const int None = -1;

    /// <summary>So many can serve as baselines.</summary>
    private const int Kept = 16;

    private readonly Sample[] kept = new Sample[Kept];
    private bool newestWasSent;
    private uint lastRest, certainThrough;

    public Outgoing(uint index, in Sample first)
    {
        (Index, kept[0]) = (index, first);
        lastRest = certainThrough = first.Tick;
    }

    public uint Index { get; }

    public int Serial { get; private set; }

    public ref Sample Newest => ref kept[Serial % Kept];

    /// <summary>The newest that is not known to be lost, and the tick at which it was sent.</summary>
    public (int Serial, uint SentAt) Shown { get; private set; } = (None, 0);

    public (int Serial, uint SentAt) Acked { get; private set; } = (None, 0);

    /// <summary>The times that it is still to be sent without waiting for an ack.</summary>
    public int Repeats { get; private set; }

    /// <summary>Is set if it fell overdue with nothing to send, which leaves no time for a loss.</summary>
    public bool HasWaited { get; set; }

    /// <summary>Is set from a new sample until the next ranking.</summary>
    public bool IsFresh { get; set; }

    public bool IsDropped { get; set; }

    /// <summary>Where in the scene it is, while its samples are on a deck.</summary>
    public Point InScene { get; set; }

    public int Leniency { get; set; } = None;

    public int Rank { get; set; }

    /// <summary>A sample that is not later, or that repeats a rest, is no news.</summary>
    public void Set(in Sample sample)
    {
        if (sample.Tick.Since(Newest.Tick) <= 0)
        {
            return;
        }
        if (sample.IsRiding && Newest.IsRiding)
        {
            (Newest.X, Newest.Y, Newest.Z) = (sample.X, sample.Y, sample.Z);
        }
        if (sample.IsResting)
        {
            if (sample with { Tick = Newest.Tick } == Newest)
            {
                return;
            }
            lastRest = sample.Tick;
        }
        Serial += newestWasSent ? 1 : 0;
        (Newest, newestWasSent, IsFresh) = (sample, false, true);
    }

    public Sample? Recall(int serial) => serial != None && Serial - serial < Kept ? kept[serial % Kept] : null;

    public Sample? Baseline() => Acked.Serial != Serial && Recall(Acked.Serial) is { } acked && acked.IsRiding == Newest.IsRiding ? acked : null;

    public void NoteSent(uint now)
    {
        Shown = (Serial, Shown.Serial == Serial ? Shown.SentAt : now); // a repeat is no news
        Repeats = HasWaited ? 1 : Math.Max(Repeats - 1, 0);
        (newestWasSent, HasWaited) = (true, false);
    }

    public void NoteDelivery(int serial, uint sentAt)
    {
        if (serial > Acked.Serial)
        {
            Acked = (serial, sentAt);
            if (serial >= Shown.Serial)
            {
                (Shown, Repeats) = ((serial, Shown.Serial == None ? sentAt : Shown.SentAt), 0);
            }
        }
    }

    public void NoteLoss(int serial, uint now, int refreshTicks, int lateRepeats)
    {
        const int doubtBaselineTicks = 90;
        if (serial <= Acked.Serial)
        {
            return;
        }
        int sinceAcked = now.Since(Acked.SentAt);
        if (sinceAcked > doubtBaselineTicks)
        {
            Acked = (None, Acked.SentAt); // starts afresh, in case the server lacks the baseline
        }
        if (serial == Shown.Serial)
        {
            Shown = Acked;
        }
        if (sinceAcked >= refreshTicks)
        {
            Repeats = lateRepeats;
        }
    }

    /// <summary>Returns the last tick through which the server may take the agent to be still at any rest that it knows of.</summary>
    public uint VouchForRest(uint now)
    {
        if (Acked.Serial == Serial)
        {
            return certainThrough = now;
        }
        if (Recall(Acked.Serial) is not { } acked)
        {
            return certainThrough;
        }
        certainThrough = acked.Tick.Since(certainThrough) > 0 ? acked.Tick : certainThrough;
        return lastRest.Since(acked.Tick) < 0 ? now : certainThrough;
    }
}

namespace BattleSync.Motion;

/// <summary>The newest samples that were received of one agent, in the order of their ticks.</summary>
internal sealed class Track
{
    /// <summary>Enough for every baseline that the server may use, and for a second at the full rate.</summary>
    private const int Capacity = 32;

    private readonly Sample[] ring = new Sample[Capacity];
    private int count, head;

    // While hiding, the samples up to hiddenThrough serve only as baselines.
    private bool hiding;
    private uint hiddenThrough, hiddenUntil;

    public void Clear() => (count, hiding) = (0, false);

    /// <summary>
    /// Stops showing what is too old now, for an agent whose samples had stopped coming.
    /// If none comes within waitTicks, the server's present word had come already, and is shown again.
    /// </summary>
    public void HideStale(uint now, uint waitTicks) => (hiding, hiddenThrough, hiddenUntil) = (true, now - Sample.HorizonTicks, now + waitTicks);

    public bool TryFind(uint tick, out Sample sample)
    {
        int later = CountAfter(tick);
        sample = Back(later);
        return later < count && sample.Tick == tick;
    }

    /// <summary>Finds the latest sample up to a tick that is not a rider's.</summary>
    public bool TryFindOnFoot(uint tick, out Sample sample)
    {
        int older = CountAfter(tick);
        while (older < count && Back(older).IsRiding)
        {
            older++;
        }
        sample = Back(older);
        return older < count;
    }

    /// <summary>Returns whether the sample is now the newest.</summary>
    public bool Add(in Sample sample, bool replace)
    {
        int later = CountAfter(sample.Tick);
        if (hiding && later == 0 && sample.Tick.Since(hiddenThrough) <= 0)
        {
            hiddenThrough = sample.Tick - 1; // however old, it is the server's present word
        }
        if (later == Capacity)
        {
            return false;
        }
        if (later < count && Back(later).Tick == sample.Tick)
        {
            Back(later) = replace ? sample : Back(later);
            return false;
        }
        hiding &= count < Capacity || Back(Capacity - 1).Tick.Since(hiddenThrough) <= 0;
        (head, count) = ((head + 1) % Capacity, Math.Min(count + 1, Capacity));
        for (int i = 0; i < later; i++)
        {
            Back(i) = Back(i + 1);
        }
        Back(later) = sample;
        return later == 0;
    }

    /// <summary>Interpolates where it can, and predicts past the newest sample. With none it fails. A rider's curve still needs its mount's.</summary>
    public bool TryFitCurve(uint tick, ref Curve curve)
    {
        int shown = IsHiding(tick) ? CountAfter(hiddenThrough) : count, later = Math.Min(CountAfter(tick), shown);
        if (shown == 0)
        {
            return false;
        }
        if (later == shown)
        {
            curve.Await(tick, Back(shown - 1));
        }
        else if (later == 0)
        {
            curve.Extend(tick, Back(0));
        }
        else
        {
            curve.Join(tick, Back(later), Back(later - 1));
        }
        return true;
    }

    /// <summary>Keeps a curve from outlasting the hiding, whose end nothing announces.</summary>
    public void EndWithHiding(uint tick, ref Curve curve)
    {
        if (IsHiding(tick))
        {
            curve.EndAt(hiddenUntil);
        }
    }

    private bool IsHiding(uint tick) => hiding && tick.Since(hiddenUntil) < 0;

    /// <summary>Returns the sample that is so many older than the newest.</summary>
    private ref Sample Back(int older) => ref ring[(head - older) & (Capacity - 1)];

    private int CountAfter(uint tick)
    {
        int later = 0;
        while (later < count && Back(later).Tick.Since(tick) > 0)
        {
            later++;
        }
        return later;
    }
}

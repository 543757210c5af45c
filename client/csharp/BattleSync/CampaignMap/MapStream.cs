using BattleSync.Motion;
using BattleSync.Transport;
using BattleSync.Wire;

namespace BattleSync.CampaignMap;

/// <summary>The movement stream of the lobby's connection. Its members need the gate, but for those that the transport calls, which take it.</summary>
internal sealed class MapStream(object gate) : IStateStream
{
    /// <summary>A step above this is shown at once.</summary>
    public const float Jump = 20;

    /// <summary>The map is shown so far in the past: one tick for the server's turn, and two for both ways.</summary>
    private const int DelayTicks = 3;

    private const int FrameHeaderBytes = 27;

    private readonly FrameReader frames = new();
    private readonly List<PublishedParty?> published = [];
    private readonly List<ShownParty?> shown = [];
    private Sender sender = NewSender();
    private MapOpened? opened;
    private long publications;
    private uint sampledTick;
    private bool isRankDue;
    private int rationBytes;

    public ClockOffset PeerClockOffset { private get; set; }

    /// <summary>When <see cref="Sample"/> is next needed.</summary>
    public TimeSpan NextTickAt { get; private set; } = TimeSpan.MaxValue;

    /// <summary>Starts afresh, as on a new connection or in another lobby. With null, it waits for the server's word.</summary>
    public void Open(MapOpened? answer)
    {
        (opened, sender, sampledTick, isRankDue, NextTickAt) = (answer, NewSender(), (answer?.Tick ?? 0) - 1, false, TimeSpan.MaxValue);
        shown.Clear();
        published.ForEach(party => party?.Stream = null);
    }

    public void Publish(List<MapParty> parties, TimeSpan now)
    {
        publications++;
        foreach (var party in parties)
        {
            EntryAt(published, party.Number).List(party, publications, now);
        }
    }

    public void Show(ICollection<MapParty> parties, TimeSpan now)
    {
        var view = ViewAt(now);
        for (int number = 0; number < shown.Count; number++)
        {
            if (shown[number] is { } party && !Hides(number, party) && party.TryShow(view, now, out var pose))
            {
                parties.Add(new MapParty(number, pose.Position, pose.Yaw, (byte)pose.Flags));
            }
        }
    }

    /// <summary>Readies what is due, once in each tick.</summary>
    public void Sample(TimeSpan now)
    {
        if (opened is null || published.Count == 0)
        {
            return;
        }
        var moment = MomentAt(now);
        var began = now - Clock.Seconds(moment.Fraction / Limits.MapTickRateHz);
        NextTickAt = began + Clock.Seconds(1.0 / Limits.MapTickRateHz);
        if (moment.Tick.Since(sampledTick) <= 0)
        {
            return;
        }
        (sampledTick, isRankDue) = (moment.Tick, true);
        for (int number = 0; number < published.Count; number++)
        {
            if (published[number] is { } party && party.TrySample(party.Publication == publications, sampledTick, began, out var sample))
            {
                (party.Stream ??= sender.Add((uint)number, sample)).Set(sample);
            }
        }
    }

    public int Wanted()
    {
        lock (gate)
        {
            int wantedBytes = isRankDue ? sender.Rank(sampledTick, []) : 0;
            isRankDue = false;
            return Math.Min(wantedBytes, Limits.MapBytesPerTick);
        }
    }

    public void Allow(int bytes)
    {
        lock (gate)
        {
            sender.Allow(rationBytes = Math.Min(bytes, Limits.MapBytesPerTick));
        }
    }

    public int Fill(ulong packet, byte[] buffer, int offset, int roomBytes)
    {
        lock (gate)
        {
            int sizeBytes = rationBytes > FrameHeaderBytes ? sender.Fill(packet, buffer, offset, Math.Min(roomBytes, rationBytes)) : 0;
            rationBytes -= sizeBytes;
            return sizeBytes;
        }
    }

    public void Settle(ulong packet, bool delivered)
    {
        lock (gate)
        {
            sender.Settle(packet, delivered);
        }
    }

    /// <summary>Refuses frames from before the map was opened, which may be another lobby's.</summary>
    public bool Receive(ArraySegment<byte> payload, TimeSpan arrived)
    {
        lock (gate)
        {
            if (!frames.Open(payload) || opened is null || frames.Tick.Since(opened.Tick) <= 0)
            {
                return false;
            }
            var (now, whole) = (Clock.Now, true);
            var view = ViewAt(now);
            while (frames.MoveNext())
            {
                whole &= frames.Agent >= Limits.MaxMapParties || EntryAt(shown, (int)frames.Agent).Take(frames, view, now);
            }
            return whole && !frames.IsMalformed;
        }
    }

    private static Sender NewSender() => new(Ranking.ForCampaignMap());

    private static T EntryAt<T>(List<T?> entries, int number) where T : class, new()
    {
        while (entries.Count <= number)
        {
            entries.Add(null);
        }
        return entries[number] ??= new T();
    }

    /// <summary>Whether this game has had the last word on a party.</summary>
    private bool Hides(int number, ShownParty party) =>
        number < published.Count && published[number] is { } own && (own.Publication == publications || own.Stream is not null && own.MovedTick.Since(party.NewestTick) > 0);

    private Moment MomentAt(TimeSpan at)
    {
        double ticks = ((at + PeerClockOffset.At(at)).TotalSeconds - (opened?.ClockMicros ?? 0) * 1e-6) * Limits.MapTickRateHz;
        double whole = Math.Floor(ticks);
        return new Moment((opened?.Tick ?? 0) + (uint)(long)whole, ticks - whole);
    }

    private Moment ViewAt(TimeSpan now)
    {
        var moment = MomentAt(now);
        return new Moment(moment.Tick - DelayTicks, moment.Fraction);
    }
}

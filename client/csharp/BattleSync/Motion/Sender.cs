using BattleSync.Wire;

namespace BattleSync.Motion;

/// <summary>Streams this client's agents to the server over one connection: the samples that it would miss most, as far as there is room.</summary>
internal sealed class Sender(Ranking ranking)
{
    /// <summary>About what a frame takes besides its updates.</summary>
    private const int HeaderBytes = 27, AbsoluteCostBits = 130;

    private readonly FrameWriter writer = new();
    private readonly List<Outgoing> agents = [];
    private readonly int[] bitsAtRank = new int[Ranking.Count];
    private readonly List<Flight> flying = [];
    private readonly Stack<Flight> spareFlights = new();
    private bool unsorted, headerOwed;
    private int dropped, next, wantedBits, costBitsTimes16 = 16 * 60;
    private uint tick, restingThrough;

    // Higher ranks than the cutoff are sent, and that one as far as cutoffBits go.
    private int cutoff, cutoffBits;
    private double usualCutoff;

    public Sender(int tickRateHz, bool everySample) : this(new Ranking(tickRateHz, everySample))
    {
    }

    public Outgoing Add(uint index, in Sample first)
    {
        var agent = new Outgoing(index, first);
        unsorted |= agents.Count > 0 && agents[agents.Count - 1].Index >= index;
        agents.Add(agent);
        return agent;
    }

    public void Drop(Outgoing agent)
    {
        agent.IsDropped = true;
        dropped++;
    }

    /// <summary>Makes the next flush send a frame even if no agent needs one. That tells the server that those at rest still are.</summary>
    public void SendHeader() => headerOwed = true;

    /// <summary>Opens a flush, and returns about how many bytes it could use. Agents near a focus matter more.</summary>
    public int Rank(uint now, Point[] foci)
    {
        Tidy();
        (tick, restingThrough, next, wantedBits) = (now, now, 0, 0);
        Array.Clear(bitsAtRank, 0, bitsAtRank.Length);
        foreach (var agent in agents)
        {
            (agent.Rank, agent.IsFresh) = (ranking.Rank(agent, now, foci), false);
            int costBits = agent.Rank == 0 ? 0 : agent.Rank == Ranking.Count - 1 ? AbsoluteCostBits : costBitsTimes16 / 16;
            bitsAtRank[agent.Rank] += costBits;
            wantedBits += costBits;
            uint vouched = agent.VouchForRest(now);
            restingThrough = vouched.Since(restingThrough) < 0 ? vouched : restingThrough;
        }
        return wantedBits == 0 && !headerOwed ? 0 : HeaderBytes + wantedBits / 7; // generous, since the cost of an update is a guess
    }

    public void Allow(int bytes)
    {
        cutoffBits = Math.Max(8 * (bytes - (1 + bytes / Frame.MaxBytes) * HeaderBytes), 1);
        for (cutoff = wantedBits < cutoffBits ? 0 : Ranking.Count - 1; cutoff > 0 && cutoffBits > bitsAtRank[cutoff]; cutoff--)
        {
            cutoffBits -= bitsAtRank[cutoff];
        }
        usualCutoff += (Math.Min(cutoff, 16) - usualCutoff) / 8;
    }

    public int Fill(ulong packet, byte[] buffer, int offset, int roomBytes)
    {
        var flight = spareFlights.Count > 0 ? spareFlights.Pop() : new Flight();
        writer.Start(tick, restingThrough, roomBytes);
        while (next < agents.Count && Offer(agents[next], flight))
        {
            next++;
        }
        int sizeBytes = flight.Samples.Count > 0 || headerOwed ? writer.Finish(buffer, offset) : 0;
        if (sizeBytes == 0)
        {
            spareFlights.Push(flight);
            return 0;
        }
        (headerOwed, flight.Packet, flight.Tick) = (false, packet, tick);
        flying.Add(flight);
        return sizeBytes;
    }

    /// <summary>Takes the fate of all of a packet's frames.</summary>
    public void Settle(ulong packet, bool delivered)
    {
        int kept = 0;
        for (int i = 0; i < flying.Count; i++)
        {
            if (flying[i].Packet == packet)
            {
                Land(flying[i], delivered);
            }
            else
            {
                flying[kept++] = flying[i];
            }
        }
        flying.RemoveRange(kept, flying.Count - kept);
    }

    /// <summary>Returns false once the frame is full.</summary>
    private bool Offer(Outgoing agent, Flight flight)
    {
        if (agent.Rank == 0 || agent.Rank < cutoff || agent.Rank == cutoff && cutoffBits <= 0 || agent.IsDropped)
        {
            return true;
        }
        var baseline = agent.Baseline();
        int bits = writer.Add(agent.Index, agent.Newest, baseline);
        if (bits == 0)
        {
            return false;
        }
        cutoffBits -= agent.Rank == cutoff ? bits : 0;
        costBitsTimes16 += baseline.HasValue ? Math.Min(bits, 255) - costBitsTimes16 / 16 : 0;
        agent.NoteSent(tick);
        flight.Samples.Add((agent, agent.Serial));
        return true;
    }

    private void Land(Flight flight, bool delivered)
    {
        // An overdue update has no time to be lost again, but a path that is overfull has no room.
        int lateRepeats = usualCutoff > 8 ? 1 : 3;
        foreach (var (agent, serial) in flight.Samples)
        {
            if (delivered)
            {
                agent.NoteDelivery(serial, flight.Tick);
            }
            else
            {
                agent.NoteLoss(serial, tick, ranking.RefreshTicks, lateRepeats);
            }
        }
        flight.Samples.Clear();
        spareFlights.Push(flight);
    }

    private void Tidy()
    {
        if (dropped > 0)
        {
            agents.RemoveAll(static agent => agent.IsDropped);
        }
        if (unsorted)
        {
            agents.Sort(static (a, b) => a.Index.CompareTo(b.Index));
        }
        (dropped, unsorted) = (0, false);
    }

    private sealed class Flight
    {
        public readonly List<(Outgoing Agent, int Serial)> Samples = [];
        public ulong Packet;
        public uint Tick;
    }
}

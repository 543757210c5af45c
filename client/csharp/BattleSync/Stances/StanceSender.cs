namespace BattleSync.Stances;

/// <summary>
/// Streams the parts of stances that have changed, oldest first, and again if they are lost. A flush calls Wanted,
/// Allow and Fill, and agents may change or be dropped between those calls.
/// </summary>
internal sealed class StanceSender
{
    /// <summary>About what a frame takes besides its updates.</summary>
    private const int HeaderBytes = StanceFrame.FixedBytes + 3;

    // What an update is taken to cost, and each animation that it spells out.
    private const int UpdateCostBits = 22, DefinitionCostBits = 125;

    private readonly Dictionary<Animation, NumberedAnimation> animations = [];
    private readonly StanceWriter writer = new();

    /// <summary>The agents that have unsent parts, oldest first, and those that were sent in the last flush.</summary>
    private readonly List<OutgoingStance> waiting = [];

    /// <summary>Those of them that this flush may send.</summary>
    private readonly List<OutgoingStance> due = [];

    /// <summary>Has each agent's index above its place in due, so that they sort in the order of writing.</summary>
    private readonly List<ulong> picked = [];
    private readonly List<Flight> flying = [];
    private readonly Stack<Flight> spareFlights = new();
    private int next;
    private long frame;
    private uint tick;

    /// <summary>Starts afresh on a new connection. The animations keep their numbers and timings, and are spelt out again.</summary>
    public void Restart()
    {
        flying.Clear();
        picked.Clear();
        foreach (var animation in animations.Values)
        {
            animation.Delivered = null;
        }
    }

    /// <summary>Has parts of an agent's state sent.</summary>
    public void Change(OutgoingStance agent, Parts parts)
    {
        for (int channel = 0; channel < Part.Channels; channel++)
        {
            if (parts.Has(channel))
            {
                agent.Numbered[channel] = Number(agent.State[channel].Animation);
                agent.Learn(channel, agent.State[channel].Timing);
            }
        }
        MarkUnsent(agent, parts);
    }

    /// <summary>Opens a flush, and returns about how many bytes it could use. While it is paused, that is none.</summary>
    public int Wanted(uint now, bool paused)
    {
        tick = now;
        due.Clear();
        picked.Clear();
        int kept = 0, wantedBits = 0;
        for (int i = 0; i < waiting.Count; i++)
        {
            var agent = waiting[i];
            agent.IsWaiting = agent.Unsent != Parts.None && !agent.IsDropped;
            if (agent.IsWaiting)
            {
                waiting[kept++] = agent;
            }
            if (agent is { IsWaiting: true, MaySend: true, AwaitedSlots: 0 } && !paused)
            {
                due.Add(agent);
                wantedBits += CostBits(agent);
            }
        }
        waiting.RemoveRange(kept, waiting.Count - kept);
        return wantedBits == 0 ? 0 : HeaderBytes + (wantedBits + 7) / 8;
    }

    public void Allow(int bytes)
    {
        int leftBits = 8 * (bytes - HeaderBytes);
        for (int i = 0; i < due.Count && leftBits > 0; i++)
        {
            leftBits -= CostBits(due[i]);
            picked.Add((ulong)due[i].Index << 32 | (uint)i);
        }
        picked.Sort();
        next = 0;
    }

    /// <summary>Writes one frame of what was picked, and returns its size: 0 when nothing is left, or fits.</summary>
    public int Fill(ulong packet, byte[] buffer, int offset, int roomBytes)
    {
        if (next >= picked.Count)
        {
            return 0;
        }
        var flight = spareFlights.Count > 0 ? spareFlights.Pop() : new Flight();
        writer.Start(tick, (ushort)frame, roomBytes);
        while (next < picked.Count && Offer(due[(int)(uint)picked[next]], flight))
        {
            next++;
        }
        if (flight.Updates.Count == 0)
        {
            spareFlights.Push(flight);
            return 0;
        }
        frame++;
        flight.Packet = packet;
        flying.Add(flight);
        return writer.Finish(buffer, offset);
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

    private NumberedAnimation? Number(Animation animation)
    {
        if (!animations.TryGetValue(animation, out var numbered) && animations.Count < StanceFrame.MaxAnimations)
        {
            numbered = new NumberedAnimation((uint)animations.Count + 1);
            animations[animation] = numbered;
        }
        return numbered;
    }

    private void MarkUnsent(OutgoingStance agent, Parts parts)
    {
        agent.Unsent |= parts;
        if (!agent.IsWaiting && agent.Unsent != Parts.None)
        {
            agent.IsWaiting = true;
            waiting.Add(agent);
        }
    }

    /// <summary>Returns the unsent channels whose animations the present frame must spell out.</summary>
    private Parts Undefined(OutgoingStance agent)
    {
        var channels = Parts.None;
        for (int channel = 0; channel < Part.Channels; channel++)
        {
            bool isDefined = agent.Numbered[channel] is { } numbered && (numbered.Delivered == numbered.Timing || numbered.DefinedInFrame == frame);
            channels |= isDefined ? Parts.None : Part.Only(channel);
        }
        return channels & agent.Unsent;
    }

    private int CostBits(OutgoingStance agent)
    {
        var undefined = Undefined(agent);
        return UpdateCostBits + (undefined.Has(0) ? DefinitionCostBits : 0) + (undefined.Has(1) ? DefinitionCostBits : 0);
    }

    /// <summary>Returns false once the frame is full.</summary>
    private bool Offer(OutgoingStance agent, Flight flight)
    {
        if (agent.IsDropped)
        {
            return true;
        }
        var defining = Undefined(agent);
        for (int channel = 0; channel < Part.Channels; channel++)
        {
            agent.Learn(channel, agent.State[channel].Timing); // another agent may have timed it since
        }
        if (!writer.TryAdd(agent, defining))
        {
            return false;
        }
        for (int channel = 0; channel < Part.Channels; channel++)
        {
            if (defining.Has(channel) && agent.Numbered[channel] is { } numbered)
            {
                numbered.DefinedInFrame = frame;
                flight.Definitions.Add((numbered, agent.State[channel].Timing));
            }
        }
        flight.Updates.Add((agent, agent.Unsent));
        agent.Unsent = Parts.None;
        return true;
    }

    private void Land(Flight flight, bool delivered)
    {
        if (delivered)
        {
            foreach (var (animation, timing) in flight.Definitions)
            {
                animation.Delivered = animation.Delivered.GetValueOrDefault().Learn(timing);
            }
        }
        else
        {
            foreach (var (agent, parts) in flight.Updates)
            {
                MarkUnsent(agent, parts);
            }
        }
        flight.Definitions.Clear();
        flight.Updates.Clear();
        spareFlights.Push(flight);
    }

    /// <summary>A frame whose fate is not known.</summary>
    private sealed class Flight
    {
        public readonly List<(OutgoingStance Agent, Parts Parts)> Updates = [];
        public readonly List<(NumberedAnimation Animation, Timing Timing)> Definitions = [];
        public ulong Packet;
    }
}

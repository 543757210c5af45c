namespace BattleSync.Stances;

/// <summary>The stance of one of this client's agents, on its way to the server.</summary>
internal sealed class OutgoingStance(uint index, StanceState state)
{
    public uint Index { get; } = index;

    public StanceState State { get; } = state;

    /// <summary>By channel. It is null for an animation that came when the numbers had run out.</summary>
    public NumberedAnimation?[] Numbered { get; } = new NumberedAnimation?[Part.Channels];

    /// <summary>The parts that have changed since they were sent, or were lost.</summary>
    public Parts Unsent { get; set; }

    /// <summary>Until it is set, changes wait.</summary>
    public bool MaySend { get; set; }

    /// <summary>Has a bit for each slot whose weapon the server has yet to confirm. Until then, changes wait.</summary>
    public int AwaitedSlots { get; set; }

    /// <summary>Whether it is in its sender's list.</summary>
    public bool IsWaiting { get; set; }

    public bool IsDropped { get; set; }

    /// <summary>Adds to what is known of the timing of a channel's animation. The server hears of it when that is next played.</summary>
    public void Learn(int channel, Timing timing)
    {
        if (Numbered[channel] is { } numbered)
        {
            numbered.Timing = numbered.Timing.Learn(timing);
        }
        State[channel].Timing = Numbered[channel]?.Timing ?? timing;
    }
}

using BattleSync.Motion;

namespace BattleSync.Stances;

/// <summary>A whole stance, by part.</summary>
internal sealed class StanceState
{
    private StanceValue channel0, channel1, hands;

    public ref StanceValue this[int part] => ref part == 0 ? ref channel0 : ref part == 1 ? ref channel1 : ref hands;

    public void CopyFrom(StanceState other) => (channel0, channel1, hands) = (other.channel0, other.channel1, other.hands);

    /// <summary>Returns the parts in which a stance differs by more than its progress.</summary>
    public Parts Differing(in Stance stance)
    {
        var parts = Parts.None;
        for (int part = 0; part < Part.Count; part++)
        {
            parts |= this[part].Continues(StanceValue.Of(stance, part, 0)) ? Parts.None : Part.Only(part);
        }
        return parts;
    }

    /// <summary>Has parts of a stance begin at a tick.</summary>
    public void Set(Parts parts, in Stance stance, uint began)
    {
        for (int part = 0; part < Part.Count; part++)
        {
            if (parts.Has(part))
            {
                this[part] = StanceValue.Of(stance, part, began);
            }
        }
    }

    /// <summary>Returns the stance with the progress that it has at a moment.</summary>
    public Stance At(Moment at, double tickRateHz) => new()
    {
        MainHand = Weapon.SlotOf(hands.MainHand),
        OffHand = Weapon.SlotOf(hands.OffHand),
        Channel0 = channel0.ChannelAfter(at.Since(channel0.Began) / tickRateHz),
        Channel1 = channel1.ChannelAfter(at.Since(channel1.Began) / tickRateHz),
    };
}

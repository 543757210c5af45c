using BattleSync.Links;

namespace BattleSync;

/// <summary>Men of one troop who are still to come. The server keeps them, and calls for them in their order.</summary>
/// <param name="Troop">Their troop ID.</param>
/// <param name="Count">How many: 65,535 at most.</param>
/// <param name="FirstTag">The first one's tag. The others' count up from it. By default it follows on from the entry before, and a list begins at 1.</param>
public readonly record struct ReserveTroop(string Troop, int Count, uint? FirstTag = null)
{
    internal static Wire.Reserve[] ToWire(IEnumerable<ReserveTroop> troops)
    {
        uint nextTag = 1;
        return troops.Map(entry =>
        {
            var reserve = new Wire.Reserve
            {
                Troop = entry.Troop,
                Count = entry.Count is >= 0 and <= ushort.MaxValue ? (ushort)entry.Count : throw new ArgumentException($"{entry.Troop} has a count of {entry.Count}; it must be from 0 to {ushort.MaxValue}"),
                FirstTag = entry.FirstTag ?? nextTag,
            };
            nextTag = reserve.FirstTag + reserve.Count;
            return reserve;
        });
    }
}

/// <summary>An NPC party that the opener of an encounter declares.</summary>
/// <param name="lord">Its lord's ID.</param>
/// <param name="troops">All of its men, the lord included, in the order of their coming.</param>
/// <param name="side">By default, the side against the opener.</param>
public sealed class LordsArmy(string lord, IEnumerable<ReserveTroop> troops, Side side = default)
{
    internal Wire.LordsArmy Declared { get; } = new() { Lord = lord, Troops = ReserveTroop.ToWire(troops), Side = (byte)side };
}

/// <summary>A man whom the server has called from a party's reserves.</summary>
public sealed class MusteredMan
{
    internal MusteredMan(Party party, string troop, uint tag) => (Party, Troop, Tag) = (party, troop, tag);

    /// <summary>His party, which this client simulates.</summary>
    public Party Party { get; }

    /// <summary>His troop ID.</summary>
    public string Troop { get; }

    /// <summary>His tag.</summary>
    public uint Tag { get; }
}

namespace BattleSync.Motion;

/// <summary>The layout of a movement frame, which docs/protocol.md specifies.</summary>
internal static class Frame
{
    public const int Format = 1, MaxBytes = 1200, MarksBits = 24, OnsetBits = 2, OrderBits = 3, ShapeBits = 2, PrecisionBits = 2;

    /// <summary>Stands in place of a shape, before an update with another precision, with marks, or with no baseline.</summary>
    public const uint Unusual = 3;

    public const int RestingOrder = 1, LagOrder = 1, UsualAgeOrder = 2;

    /// <summary>Every agent's index is below it.</summary>
    public const uint IndexLimit = 1 << 30;
}

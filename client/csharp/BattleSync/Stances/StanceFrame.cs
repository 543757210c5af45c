namespace BattleSync.Stances;

/// <summary>The layout of a stance frame, which docs/protocol.md specifies.</summary>
internal static class StanceFrame
{
    public const int Format = 2, MaxBytes = 1200;

    /// <summary>The format, the tick (4) and the sequence number (2).</summary>
    public const int FixedBytes = 7;

    public const int CountBits = 10, MaxUpdates = (1 << CountBits) - 1, OrderBits = 3, HandBits = 3;

    public const int UsualAgeOrder = 2, StartOrder = 0, DefinedNumberOrder = 7, DurationOrder = 9;

    /// <summary>So many animations have a number in one stream. The game has about 4,500 in all. Any more are spelt out each time.</summary>
    public const int MaxAnimations = 8192;

    /// <summary>Tells a frame of stances from one of movement.</summary>
    public static bool Is(ArraySegment<byte> frame) => frame.Count > 0 && frame.Array![frame.Offset] == Format;
}

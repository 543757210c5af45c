namespace BattleSync.Bits;

/// <summary>Follows the size of one code's recent values.</summary>
internal struct Scale
{
    /// <summary>A frame has three bits for an order.</summary>
    private const int MaxOrder = 7;

    private uint meanTimes32;

    public readonly uint Mean => (meanTimes32 + 16) / 32;

    /// <summary>Rounds up only from three quarters.</summary>
    public readonly uint LowMean => (meanTimes32 + 8) / 32;

    public readonly int Order => Math.Min(Codes.BitLength((meanTimes32 + 12) >> 6), MaxOrder);

    /// <summary>One outlier does not inflate the codes after it by much.</summary>
    public void Observe(uint value) => meanTimes32 += Math.Min(value, Math.Min(meanTimes32 / 8 + 8, 1 << 20)) - ((meanTimes32 + 31) >> 5);
}
